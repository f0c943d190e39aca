"""Nearest neighbours by cosine, exactly or through an index, over vectors that stay memory-mapped."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

# Rows compared at a time, so that many queries at once need little memory.
BLOCK = 16_384
# Among fewer rows, an exact search takes under 10 ms.
INDEXED_FROM = 200_000
# The index groups the rows into this many lists, around centres that it learns from a sample.
LISTS, SAMPLE = 512, 16_384
# The four values that best stand for a standard normal one (Lloyd-Max).
LEVELS = np.array([-1.510, -0.453, 0.453, 1.510], np.float32)
# The rows that the index proposes at first, and the margin, in standard errors, that ends the search.
CANDIDATES, MARGIN = 192, 3


def unit(vectors: np.ndarray) -> np.ndarray:
    """Return rows of length 1, in float32. A row of zeros stays one, and has a cosine of 0 with all."""
    return np.asarray(vectors * _inverse_lengths(vectors)[..., None], np.float32)


class Search:
    """Exact search: each query is compared with every row."""

    def __init__(self, vectors: np.ndarray) -> None:
        self.vectors = np.asarray(vectors)
        self.scales = _inverse_lengths(self.vectors)

    def nearest(
        self, queries: np.ndarray, n: int, exclude: Sequence[Sequence[int]]
    ) -> list[list[tuple[int, float]]]:
        """Return each query's `n` nearest rows but those it excludes, with their cosines. Ties go by row."""
        keep = min(n + max(map(len, exclude), default=0), len(self.vectors))
        if n < 1 or not keep:
            return [[] for _ in queries]
        best, scores = self._best(unit(queries), keep)
        return [
            [pair for pair in zip(found, cosine, strict=True) if pair[0] not in left_out][:n]
            for found, cosine, left_out in zip(
                best.tolist(), scores.clip(-1, 1).tolist(), exclude, strict=True
            )
        ]

    def _best(self, queries: np.ndarray, keep: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the `keep` nearest rows of each unit query, in order, and their cosines."""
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
        return best, scores


class FastSearch(Search):
    """Search a large vocabulary through a Faiss inverted file, and rescore its candidates exactly.

    A scan is bound by memory, so a value has two bits. With int8 it is only three times as fast as the exact
    scan, and a graph takes minutes to build.
    """

    @np.errstate(all="ignore")  # lists with too few rows give absurd estimates, and so a wider search
    def _best(
        self,
        queries: np.ndarray,
        keep: int,
        width: int = CANDIDATES,
        read: range = range(LISTS // 4),
        earlier: np.ndarray | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Rescore `width` candidates and the `earlier` best rows, and go on while in doubt.

        The candidates come from the lists whose nearness to the query ranks within `read`.
        """
        width = max(width, 8 * keep)
        if len(self.vectors) < max(INDEXED_FROM, 16 * width):
            return super()._best(queries, keep)
        index, centres, lists = self._index
        nearest = np.argsort(-_padded(queries) @ centres.T)
        chosen = np.full_like(nearest, -1)
        chosen[:, : len(read)] = nearest[:, read.start : read.stop]
        estimates, proposed = index.search_preassigned(_padded(queries), width, chosen, None)
        rows = proposed if earlier is None else np.hstack([earlier, proposed])
        cosines = np.array([self.vectors[found] @ query for found, query in zip(rows, queries, strict=True)])
        cosines *= self.scales[rows]
        order = np.lexsort((rows, -cosines))[:, :keep]
        best, scores = np.take_along_axis(rows, order, 1), np.take_along_axis(cosines, order, 1)
        # Start again if the index's error could hide a better row, or it ranked one of the best late.
        errors = cosines[:, -width:] - estimates
        highest_unseen = estimates[:, -1] + errors.mean(axis=1).clip(0) + MARGIN * errors.std(axis=1)
        unsure = ~(highest_unseen < scores[:, -1]) | (order.max(axis=1) >= rows.shape[1] - width // 2)
        if unsure.any():
            best[unsure], scores[unsure] = self._best(queries[unsure], keep, 8 * width, range(LISTS))
        # Read as many lists again if one of the best was not in the nearest third of those read so far.
        farthest = np.take_along_axis(np.argsort(nearest), lists[best], 1).max(axis=1)
        more = (farthest >= read.stop // 3) & ~unsure
        if more.any() and read.stop < LISTS:
            further = range(read.stop, 2 * read.stop)
            best[more], scores[more] = self._best(queries[more], keep, width, further, best[more])
        return best, scores

    @cached_property
    def _index(self) -> tuple[Any, np.ndarray, np.ndarray]:
        """The index, its lists' centres, and each row's list. Faiss's own encoder is five times as slow."""
        import faiss

        sample = _padded(unit(self.vectors[:: max(len(self.vectors) // SAMPLE, 1)]))
        size = sample.shape[1]
        kmeans: Any = faiss.Kmeans(size, LISTS, niter=5, spherical=True, min_points_per_centroid=1)
        kmeans.train(sample)
        index: Any = faiss.IndexIVFPQ(kmeans.index, size, LISTS, size // 2, 4, faiss.METRIC_INNER_PRODUCT)
        index.is_trained, index.by_residual = True, False
        # A product code of four bits names the levels of two neighbouring values.
        levels = sample.mean(axis=0) + sample.std(axis=0) * LEVELS[:, None]
        pairs = np.dstack([np.tile(levels.T[::2], 4), np.repeat(levels.T[1::2], 4, axis=1)])
        faiss.copy_array_to_vector(pairs.ravel(), index.pq.centroids)
        blocks = map(_padded, np.array_split(self.vectors, len(self.vectors) // 4096 + 1))
        lists = np.concatenate([(rows @ kmeans.centroids.T).argmax(axis=1) for rows in blocks]).astype("<u2")
        for start in range(0, len(self.vectors), 1024):
            block = slice(start, start + 1024)
            rows = _padded(self.vectors[block] * self.scales[block, None])
            codes: Any = sum((rows > edge).view(np.uint8) for edge in (levels[1:] + levels[:-1]) / 2)
            packed = sum(codes[:, place::4] << 2 * place for place in range(4))
            index.add_sa_codes(np.hstack([lists[block, None].view(np.uint8), packed]))
        fast: Any = faiss.IndexIVFPQFastScan(index)
        fast.nprobe = LISTS
        fast.referenced_objects = [kmeans.index]  # which it uses, and does not own
        return fast, kmeans.centroids, lists


def _padded(rows: np.ndarray) -> np.ndarray:
    """Add zeros until the rows' codes fill whole bytes."""
    return np.pad(rows, [(0, 0), (0, -rows.shape[1] % 4)]) if rows.shape[1] % 4 else rows


def _inverse_lengths(vectors: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors, dtype=np.float64))
    return np.asarray(1 / np.where(lengths == 0, 1, lengths), np.float32)
