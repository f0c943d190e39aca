"""The tokens' rows and weights while they are tuned, and one step of Adagrad on them.

A token's learnt and fixed parts lie side by side here, and are added only when they are served. No product
then mixes the two, so what is tuned survives the rotation into a champion's space, which turns the first.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from hanvec.model.pooling import PIECE
from hanvec.train.kernels.jit import kernel

# A sparse matrix with a row for each text, which counts its tokens.
Bags = Any
# From the unit vectors of a batch's texts to the gradient of a loss with respect to them.
Gradient = Callable[[np.ndarray], np.ndarray]


class Rows:
    """A token's row is its own plus those of its characters, so that tokens which are spelt alike share."""

    def __init__(self, tokens: list[str], rows: np.ndarray, weights: np.ndarray) -> None:
        numbers: dict[str, int] = {}
        spelt = [[numbers.setdefault(piece, len(numbers)) for piece in PIECE.findall(one)] for one in tokens]
        pieces = count(spelt, len(numbers))
        pieces = sparse.diags_array(pieces.sum(axis=1) ** -0.5) @ pieces
        self.spelling = sparse.hstack([sparse.eye_array(len(tokens)), pieces], "csr", np.float32)
        table = np.vstack([rows, np.zeros((len(numbers), rows.shape[1]), np.float32)])
        self.restart(table, np.log(weights)[:, None])

    def state(self) -> tuple[np.ndarray, np.ndarray]:
        return self.table.copy(), self.log_weights.copy()

    def restart(self, table: np.ndarray, log_weights: np.ndarray) -> None:
        """Go on from a state, with no memory of past gradients, and so with long steps."""
        self.table, self.log_weights = table, log_weights
        self._squares = np.zeros(len(table)), np.zeros(len(log_weights))

    def of(self, tokens: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return these tokens' rows, and a column of their weights."""
        return times(self.spelling[tokens], self.table), np.exp(self.log_weights[tokens])

    def served(self, bags: Bags) -> np.ndarray:
        """Return the texts' vectors as the tuned model would give them, but for their lengths."""
        tokens, bags = _used(bags)
        rows, weights = self.of(tokens)
        return times(bags, np.add(*np.hsplit(rows, 2)) * weights)

    def step(self, bags: Bags, gradient: Gradient, rate: float, weight_rate: float) -> None:
        tokens, bags = _used(bags)
        rows, weights = self.of(tokens)
        bags.data *= weights[bags.indices, 0]
        sums = times(bags, rows)
        lengths = np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-6)
        units = sums / lengths

        by_unit = gradient(units)
        by_sum = (by_unit - units * _dots(units, by_unit)) / lengths
        by_row = times(bags.T.tocsr(), by_sum)
        places, spelling = _used(self.spelling[tokens])
        _adagrad(self.table, self._squares[0], places, times(spelling.T.tocsr(), by_row), rate)
        _adagrad(self.log_weights, self._squares[1], tokens, _dots(rows, by_row), weight_rate)


def count(texts: list[list[int]], width: int) -> Bags:
    """Return the bags of texts whose tokens are numbers below `width`."""
    starts = np.cumsum([0, *map(len, texts)], dtype=np.int32)
    tokens = np.array([token for text in texts for token in text], np.int32)
    return sparse.csr_array((np.ones(len(tokens), np.float32), tokens, starts), (len(texts), width))


def times(matrix: Any, table: np.ndarray) -> np.ndarray:
    """Return `matrix @ table` for a CSR matrix, in a third of SciPy's time."""
    out = np.zeros((matrix.shape[0], table.shape[1]), np.float32)
    _add_products(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64), matrix.data, table, out)
    return out


def _used(matrix: Any) -> tuple[np.ndarray, Any]:
    """Return the columns of a CSR matrix that hold anything, and a copy with only those."""
    columns, renumbered = np.unique(matrix.indices, return_inverse=True)
    shape = matrix.shape[0], len(columns)
    return columns, sparse.csr_array((matrix.data.astype(np.float32), renumbered, matrix.indptr), shape)


def _dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.asarray(np.einsum("ij,ij->i", left, right)[:, None])


def _adagrad(
    table: np.ndarray, squares: np.ndarray, rows: np.ndarray, by_row: np.ndarray, rate: float
) -> None:
    """Each row has one step size, so a step keeps its gradient's direction however the space is turned."""
    squares[rows] += _dots(by_row, by_row)[:, 0]
    by_row *= (rate / np.sqrt(squares[rows, None] + 1e-12)).astype(np.float32)
    table[rows] -= by_row


@kernel
def _add_products(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, table: np.ndarray, out: np.ndarray
) -> None:
    for row in range(len(out)):
        for entry in range(starts[row], starts[row + 1]):
            total, value, added = out[row], values[entry], table[columns[entry]]
            for place in range(len(total)):
                total[place] += value * added[place]
