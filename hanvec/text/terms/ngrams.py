"""Statistics of runs of tokens, in two passes and in memory that does not grow with the text."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hanvec.io.places import DocumentCounter
from hanvec.text.terms.runs import BUCKETS, Runs

# The memory budget: 256 MB of counters, and about 200 MB for this many candidates.
COUNTER_BITS, CANDIDATES = 25, 500_000
# Runs whose parts meet less than e times as often as chance would have it are not followed.
LEAST_COHESION = 1.0


class Counts:
    """The first pass: a count-min sketch, which may overrate a rare run and never underrates one."""

    def __init__(self) -> None:
        self._rows = np.zeros((2, 1 << COUNTER_BITS), np.uint32)
        self.tokens = 0

    def add(self, runs: Runs) -> None:
        self.tokens += len(runs.starts)
        for _, keys in runs.by_length():
            for row, slots in zip(self._rows, _slots(keys), strict=True):
                np.add.at(row, slots, np.uint32(1))

    def of(self, keys: np.ndarray) -> np.ndarray:
        first, second = _slots(keys)
        return np.minimum(self._rows[0].take(first), self._rows[1].take(second))

    def floor(self, least: int) -> int:
        """Return the lowest count, from `least` up, that few enough runs reach for all to be followed."""
        while np.count_nonzero(self._rows[0] >= least) > 0.9 * CANDIDATES:
            least += 1 + least // 8
        return least


class Statistics(NamedTuple):
    """A row for each candidate."""

    counts: np.ndarray
    documents: np.ndarray
    document_length: np.ndarray  # the mean of the whole text, in tokens
    cohesion: np.ndarray  # pointwise mutual information at the weakest joint
    share: np.ndarray  # at that joint, the share of the rarer side's occurrences that lie in this run
    share_of_commoner: np.ndarray  # the same for the commonest of all its parts
    variety: np.ndarray  # the entropy of the neighbouring characters, on the less varied side
    at_edge: np.ndarray  # the share of its occurrences beside a stop or a link, on the side that has fewer
    after_de: np.ndarray  # the share that follow 的, as nouns often do
    places: np.ndarray  # the batch, start and end of the first occurrence

    def rows(self, chosen: np.ndarray) -> "Statistics":
        return Statistics(*(column[chosen] for column in self))


class Candidates:
    """The second pass: exact counts and neighbours of the runs that are frequent and cohere."""

    def __init__(self, counts: Counts, floor: int) -> None:
        self._counts, self._floor = counts, floor
        self._numbers: dict[int, int] = {}
        self._neighbours = np.zeros((CANDIDATES, 2, BUCKETS), np.uint32)
        self._edges = np.zeros((3, CANDIDATES), np.uint32)
        self._documents = DocumentCounter(CANDIDATES)
        self.cohesion, self.share, self._share_of_commoner = np.zeros((3, CANDIDATES))
        self.places = np.zeros((CANDIDATES, 3), np.int64)

    def add(self, runs: Runs, batch: int, documents: np.ndarray) -> None:
        """Count a batch. `documents` numbers each paragraph's document, rising through the text."""
        (before, after), (opens, closes, after_de) = runs.neighbours(), runs.edges()
        for at, last, keys, measures in self._hopeful(runs):
            distinct, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
            known = len(self._numbers)
            numbers = np.array([self._number(key) for key in distinct.tolist()], np.intp)
            new, first = numbers[numbers >= known], first[numbers >= known]
            self.cohesion[new], self.share[new], self._share_of_commoner[new] = measures[:, first]
            self.places[new, 0] = batch
            self.places[new, 1], self.places[new, 2] = runs.starts[at[first]], runs.ends[last[first]]

            numbers = numbers[inverse]
            at, last, numbers = (array[numbers >= 0] for array in (at, last, numbers))
            for side, buckets in enumerate((before[at], after[last])):
                cells = (2 * numbers + side) * BUCKETS + buckets
                np.add.at(self._neighbours.reshape(-1), cells, np.uint32(1))
            for row, holds in zip(self._edges, (opens[at], closes[last], after_de[at]), strict=True):
                np.add.at(row, numbers[holds], np.uint32(1))
            self._documents.add(numbers, documents[runs.paragraphs[at]])

    def _hopeful(self, runs: Runs) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]]:
        """Yield the runs worth following, by length: first and last tokens, hashes, cohesion and shares."""
        counts: dict[int, np.ndarray] = {}  # by length and first token; 0 below the floor
        for length, (at, keys) in enumerate(runs.by_length(), 1):
            if length > 1:
                hopeful = (counts[length - 1][at] > 0) & (counts[length - 1][at + 1] > 0)
                at, keys = at[hopeful], keys[hopeful]
            found = self._counts.of(keys)
            at, keys, found = (array[found >= self._floor] for array in (at, keys, found))
            counts[length] = np.zeros(len(runs.starts))
            counts[length][at] = found
            if length == 1:
                continue
            joints = np.array([(counts[cut][at], counts[length - cut][at + cut]) for cut in range(1, length)])
            cohesion = np.log(found * (self._counts.tokens / joints.prod(axis=1).max(axis=0)))
            shares = found / joints.min(axis=1).max(axis=0), found / joints.max(axis=(0, 1))
            coheres = cohesion >= LEAST_COHESION
            yield (
                at[coheres],
                at[coheres] + length - 1,
                keys[coheres],
                np.array([cohesion, *shares])[:, coheres],
            )

    def _number(self, key: int) -> int:
        numbers = self._numbers
        return numbers.setdefault(key, len(numbers)) if len(numbers) < CANDIDATES else numbers.get(key, -1)

    def statistics(self) -> Statistics:
        neighbours = self._neighbours[: len(self._numbers)]
        counts = neighbours[:, 0].sum(axis=1, dtype=np.int64)
        entropy = np.zeros((len(counts), 2))
        for bucket in range(BUCKETS):
            shares = neighbours[:, :, bucket] / counts[:, None]
            entropy -= shares * np.log(shares, where=shares > 0, out=np.zeros_like(shares))
        used = slice(len(counts))
        opens, closes, after_de = self._edges[:, used] / counts
        length = np.full(CANDIDATES, self._counts.tokens / (self._documents.last.max() + 1 or 1))
        return Statistics(
            counts=counts,
            documents=self._documents.counts[used],
            document_length=length[used],
            cohesion=self.cohesion[used],
            share=self.share[used],
            share_of_commoner=self._share_of_commoner[used],
            variety=entropy.min(axis=1),
            at_edge=np.minimum(opens, closes),
            after_de=after_de,
            places=self.places[used],
        )


def _slots(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mask = (1 << COUNTER_BITS) - 1
    return keys.view(np.int64) & mask, (keys.view(np.int64) >> 32) & mask
