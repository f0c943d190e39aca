"""Sums and products whose bytes depend on no thread count, processor or other row of their batch."""

import numpy as np

# Rows gathered at a time: few enough to stay in the processor's cache.
_GATHERED = 512
_NEWTON_STEPS = 30


def product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return `left @ right` in float64, with about the precision of float32.

    Both sides are first rounded so coarsely that every sum is exact. BLAS may then add in any order.
    """
    bits = (53 - len(right).bit_length()) // 2
    return np.asarray(_rounded(left, bits) @ _rounded(right.T, bits).T)


def _rounded(rows: np.ndarray, bits: int) -> np.ndarray:
    """Round each row to whole multiples of a power of two, with `bits` bits for its largest value."""
    _, exponents = np.frexp(np.abs(rows).max(axis=1, keepdims=True, initial=0))
    steps = np.ldexp(1.0, exponents - bits)
    return np.asarray(np.rint(rows * (1 / steps)) * steps)


def inverse_root(matrix: np.ndarray) -> np.ndarray:
    """Return the symmetric inverse square root of a positive definite matrix, by Newton-Schulz steps."""
    scale, identity = np.trace(matrix), np.eye(len(matrix))
    root, inverse = matrix / scale, identity
    for _ in range(_NEWTON_STEPS):
        step = (3 * identity - product(inverse, root)) / 2
        root, inverse = product(root, step), product(step, inverse)
        if np.abs(step - identity).max() < 1e-4:
            break
    return np.asarray((inverse + inverse.T) / (2 * np.sqrt(scale)))


def sums(table: np.ndarray, rows: np.ndarray, weights: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Return, for each run of `lengths` entries of `rows`, the weighted sum of those rows of `table`."""
    totals = np.zeros((len(lengths), table.shape[1]), weights.dtype)
    starts = np.cumsum(lengths) - lengths
    # Runs of one length make a rectangle, so that no Python loop goes over the runs.
    for length in set(lengths.tolist()) - {0}:
        alike = np.flatnonzero(lengths == length)
        height = max(_GATHERED // length, 1)
        for top in range(0, len(alike), height):
            runs = alike[top : top + height]
            places = starts[runs, None] + np.arange(length)
            for left in range(0, length, _GATHERED):
                part = places[:, left : left + _GATHERED]
                totals[runs] += np.einsum("ij,ijk->ik", weights[part], table.take(rows[part], axis=0))
    return totals
