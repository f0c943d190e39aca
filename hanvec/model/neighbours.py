"""Exact nearest neighbours by cosine, over vectors that stay memory-mapped."""

from collections.abc import Sequence

import numpy as np

# Rows compared at a time, so that many queries at once need little memory.
BLOCK = 16_384


def unit(vectors: np.ndarray) -> np.ndarray:
    """Rows of length 1, in float32. A row of zeros stays one, and so has a cosine of 0 with every other."""
    return np.asarray(vectors * _inverse_lengths(vectors)[..., None], np.float32)


class Search:
    def __init__(self, vectors: np.ndarray) -> None:
        self.vectors = np.asarray(vectors)
        self.scales = _inverse_lengths(self.vectors)

    def nearest(
        self, queries: np.ndarray, n: int, exclude: Sequence[Sequence[int]]
    ) -> list[list[tuple[int, float]]]:
        """For each query, its `n` nearest rows but those it excludes, with their cosines. Ties go by row."""
        queries = unit(queries)
        keep = min(n + max(map(len, exclude), default=0), len(self.vectors))
        if n < 1 or not keep:
            return [[] for _ in queries]
        best = np.zeros((len(queries), keep), np.int64)
        scores = np.full(best.shape, -np.inf, np.float32)
        for start in range(0, len(self.vectors), BLOCK):
            cosines = queries @ self.vectors[start : start + BLOCK].T
            cosines *= self.scales[start : start + BLOCK]
            # Only what beats the worst so far is sorted, which after the first block is next to nothing.
            floor = scores[:, -1]
            if not start and keep < cosines.shape[1]:
                floor = np.partition(cosines, -keep, axis=1)[:, -keep]
            query, column = np.divmod(np.flatnonzero(cosines >= floor[:, None]), cosines.shape[1])
            owners = np.concatenate([np.repeat(np.arange(len(queries)), keep), query])
            rows = np.concatenate([best.ravel(), column + start])
            values = np.concatenate([scores.ravel(), cosines[query, column]])
            order = np.lexsort((-values, owners))
            top = order[np.searchsorted(owners[order], np.arange(len(queries)))[:, None] + np.arange(keep)]
            best, scores = rows[top], values[top]
        return [
            [pair for pair in zip(found, cosine, strict=True) if pair[0] not in left_out][:n]
            for found, cosine, left_out in zip(
                best.tolist(), scores.clip(-1, 1).tolist(), exclude, strict=True
            )
        ]


class FastSearch(Search):
    """As `Search`, for queries that need not be exact."""


def _inverse_lengths(vectors: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors, dtype=np.float64))
    return np.asarray(1 / np.where(lengths == 0, 1, lengths), np.float32)
