"""Sparse matrix products that round every multiplication and addition, in a fixed order.

SciPy's own are compiled to fused multiply-adds on some processors, such as arm64, and so differ there.
"""

import numpy as np
from scipy import sparse

from hanvec.io.jit import kernel

Parts = tuple[np.ndarray, np.ndarray, np.ndarray]  # where each row starts, the columns, and the values


def times(left: sparse.csr_array, right: np.ndarray) -> np.ndarray:
    """Multiply a sparse matrix by a dense one, in float32."""
    out = np.zeros((left.shape[0], right.shape[1]), np.float32)
    _add_rows(_parts(left), np.ascontiguousarray(right, np.float32), out)
    return out


def sparse_times(left: sparse.csr_array, right: sparse.csr_array) -> sparse.csr_array:
    """Multiply two sparse matrices that hold no negative number, in float32."""
    out = left @ right  # SciPy finds the places that are not zero, and we fill them again
    parts = _parts(out)
    _refill(_parts(left), _parts(right), parts, np.zeros(right.shape[1], np.float32))
    out.data = parts[2]
    return out


def _parts(matrix: sparse.csr_array) -> Parts:
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64), matrix.data.astype(np.float32)


@kernel
def _add_rows(left: Parts, right: np.ndarray, out: np.ndarray) -> None:
    starts, columns, values = left
    for row in range(len(out)):
        for at in range(starts[row], starts[row + 1]):
            value, source, target = values[at], right[columns[at]], out[row]
            for column in range(len(target)):
                target[column] += value * source[column]


@kernel
def _refill(left: Parts, right: Parts, out: Parts, sums: np.ndarray) -> None:
    left_starts, left_columns, left_values = left
    right_starts, right_columns, right_values = right
    starts, columns, values = out
    for row in range(len(starts) - 1):
        for at in range(left_starts[row], left_starts[row + 1]):
            middle = left_columns[at]
            for other in range(right_starts[middle], right_starts[middle + 1]):
                sums[right_columns[other]] += left_values[at] * right_values[other]
        for at in range(starts[row], starts[row + 1]):
            values[at] = sums[columns[at]]
            sums[columns[at]] = 0
