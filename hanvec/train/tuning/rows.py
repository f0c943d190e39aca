"""The tokens' rows and weights while they are tuned, and one step of Adagrad on them.

A token's learnt and fixed parts lie side by side here, and are added only when they are served. No product
then mixes the two, so what is tuned survives the rotation into a champion's space, which turns the first.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit
from scipy import sparse

from hanvec.io.jit import inline, kernel
from hanvec.model.pooling import PIECE
from hanvec.train.kernels.products import times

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
        self.pieces = sparse.diags_array(pieces.sum(axis=1) ** -0.5).tocsr() @ pieces
        # The table has a row for each token, and then one for each character.
        self.spelling = sparse.hstack([sparse.eye_array(len(tokens)), self.pieces], "csr", np.float32)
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
        by_token, (used, pieces) = bags.tocsc(), _used(self.pieces[tokens])
        by_piece, by_weight = np.zeros((len(used), rows.shape[1]), np.float32), np.zeros_like(weights)
        own = tokens.astype(np.int64), self.table, self._squares[0], rate
        _backward(
            (by_token.indptr, by_token.indices, by_token.data),
            (pieces.indptr, pieces.indices, pieces.data),
            by_sum,
            rows,
            own,
            by_piece,
            by_weight,
            np.empty_like(sums[0]),
        )
        _adagrad(self.table, self._squares[0], used + len(self.log_weights), by_piece, rate)
        _adagrad(self.log_weights, self._squares[1], tokens, by_weight, weight_rate)


def count(texts: list[list[int]], width: int) -> Bags:
    """Return the bags of texts whose tokens are numbers below `width`."""
    starts = np.cumsum([0, *map(len, texts)], dtype=np.int32)
    tokens = np.array([token for text in texts for token in text], np.int32)
    return sparse.csr_array((np.ones(len(tokens), np.float32), tokens, starts), (len(texts), width))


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
def _backward(
    texts: Any,
    pieces: Any,
    by_sum: np.ndarray,
    rows: np.ndarray,
    own: Any,
    by_piece: np.ndarray,
    by_weight: np.ndarray,
    by_row: np.ndarray,
) -> None:
    """Sum each token's gradient from its texts, pass it on to its characters and weight, and take its step.

    Token by token, the gradient stays in the cache. As matrices, this took two thirds of a step.
    """
    tokens, table, squares, rate = own
    for number, token in enumerate(tokens):
        by_row[:] = 0
        for entry in range(texts[0][number], texts[0][number + 1]):
            _add(by_row, texts[2][entry], by_sum[texts[1][entry]])
        for entry in range(pieces[0][number], pieces[0][number + 1]):
            _add(by_piece[pieces[1][entry]], pieces[2][entry], by_row)
        by_weight[number, 0] = _dot(by_row, rows[number])
        squares[token] += _dot(by_row, by_row)
        _add(table[token], np.float32(-rate / np.sqrt(squares[token] + 1e-12)), by_row)


@inline
def _add(total: np.ndarray, factor: Any, row: np.ndarray) -> None:
    for place in range(len(total)):
        total[place] += factor * row[place]


@njit(fastmath={"reassoc"})  # the order of the sum goes by the processor, as BLAS's does, and by nothing else
def _dot(left: np.ndarray, right: np.ndarray) -> Any:
    total = np.float32(0)
    for place in range(len(left)):
        total += left[place] * right[place]
    return total
