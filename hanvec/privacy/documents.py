"""In how many documents each word is, counted a shard at a time, for `min_documents`."""

from typing import NamedTuple

import numpy as np


class Spread(NamedTuple):
    """For each word of one shard: the number of its documents there, and the first and last of them."""

    counts: np.ndarray
    first: np.ndarray
    last: np.ndarray
    documents: np.ndarray  # all of the shard's, rising


def spread_of(words: np.ndarray, documents: np.ndarray) -> Spread:
    """Both arrays have an entry for each token. Every word from 0 to the highest must occur."""
    pairs = np.sort(words.astype(np.int64) << 32 | documents)
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    counts, found = np.bincount(pairs >> 32), pairs & 0xFFFFFFFF
    ends = counts.cumsum()
    return Spread(
        counts, found[ends - counts], found[ends - 1], documents[np.diff(documents, prepend=-1) != 0]
    )


class DocumentCounter:
    def __init__(self) -> None:
        self.total = 0
        self.counts = np.zeros(0, np.int32)
        # A document can span shards, and must count once.
        self._last = np.zeros(0, np.int64)
        self._latest = -1

    def add(self, words: np.ndarray, spread: Spread, known: int) -> None:
        """Count the next shard. `words` numbers its words among the `known` ones of the whole corpus."""
        if more := known - len(self.counts):
            self.counts = np.pad(self.counts, (0, more))
            self._last = np.pad(self._last, (0, more), constant_values=-1)
        self.counts[words] += spread.counts - (self._last[words] == spread.first)
        self._last[words] = spread.last
        self.total += int(np.count_nonzero(spread.documents != self._latest))
        self._latest = int(spread.documents[-1])
