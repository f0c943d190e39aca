"""Statistics of runs of tokens, in two passes and in memory that does not grow with the text."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import entr

from hanvec.io.places import DocumentCounter
from hanvec.text.terms.runs import BUCKETS, Runs

# The memory budget: 256 MB of counters, and about 400 MB for this many candidates.
COUNTER_BITS, CANDIDATES = 25, 500_000
# Runs whose parts meet less than e times as often as chance would have it are not followed.
LEAST_COHESION = 1.0
# Characters that are kept on each side of a candidate's first occurrence.
REACH = 50
# What is known of each candidate.
STATISTICS = np.dtype(
    [
        ("run", object),  # its tokens, with spaces between them
        ("before", object),  # the segmented text on each side of its first occurrence
        ("after", object),
        ("counts", int),
        ("documents", int),
        ("document_length", float),  # the mean of the whole text, in tokens
        ("cohesion", float),  # pointwise mutual information at the weakest joint
        ("share", float),  # at that joint, the share of the rarer side's occurrences that lie in this run
        ("share_of_commoner", float),  # the same for the commonest of all its parts
        ("variety", float),  # the entropy of the neighbouring characters, on the less varied side
        ("at_edge", float),  # the share of its uses beside a stop or a link, on the side that has fewer
        ("after_de", float),  # the share that follow 的, as nouns often do
    ]
)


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


class Candidates:
    """The second pass: exact counts and neighbours of the runs that are frequent and cohere."""

    def __init__(self, counts: Counts, floor: int) -> None:
        self._counts, self._floor = counts, floor
        self._numbers: dict[int, int] = {}
        self._found: Any = np.zeros(CANDIDATES, STATISTICS).view(np.recarray)
        self._neighbours = np.zeros((CANDIDATES, 2, BUCKETS), np.uint32)
        self._edges = np.zeros((3, CANDIDATES), np.uint32)
        self._documents = DocumentCounter(CANDIDATES)

    def add(self, runs: Runs, documents: np.ndarray) -> None:
        """Count a batch. `documents` numbers each paragraph's document, rising through the text."""
        (before, after), (opens, closes, after_de) = runs.neighbours(), runs.edges()
        for at, last, keys, measures in self._hopeful(runs):
            numbers = self._numbered(keys, runs.text, runs.starts[at], runs.ends[last])
            at, last, measures, numbers = (
                array[..., numbers >= 0] for array in (at, last, measures, numbers)
            )
            for name, values in zip(("cohesion", "share", "share_of_commoner"), measures, strict=True):
                self._found[name][numbers] = values
            for side, buckets in enumerate((before[at], after[last])):
                np.add.at(
                    self._neighbours.reshape(-1), (2 * numbers + side) * BUCKETS + buckets, np.uint32(1)
                )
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
            counts[length] = np.bincount(at, found, len(runs.starts))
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

    def _numbered(self, keys: np.ndarray, text: str, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Return each run's number, or -1 if there is no room for it. A new one's text is noted."""
        distinct, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        numbers, texts = self._numbers, self._found[["run", "before", "after"]]
        for key, start, end in zip(
            distinct.tolist(), starts[first].tolist(), ends[first].tolist(), strict=True
        ):
            if key not in numbers and len(numbers) < CANDIDATES:
                texts[len(numbers)] = (
                    text[start:end],
                    text[max(start - REACH, 0) : start],
                    text[end : end + REACH],
                )
                numbers[key] = len(numbers)
        return np.array([numbers.get(key, -1) for key in distinct.tolist()], np.intp)[inverse]

    def statistics(self) -> np.recarray:
        """Return a row of `STATISTICS` for each candidate."""
        used = slice(len(self._numbers))
        found, neighbours = self._found[used], self._neighbours[used]
        found.counts = neighbours[:, 0].sum(axis=1)
        # A bucket at a time, to save memory.
        entropy: Any = sum(entr(bucket / found.counts) for bucket in neighbours.T)
        opens, closes, found.after_de = self._edges[:, used] / found.counts
        found.variety, found.at_edge = entropy.min(axis=0), np.minimum(opens, closes)
        found.documents = self._documents.counts[used]
        found.document_length = self._counts.tokens / (self._documents.last.max() + 1 or 1)
        return found


def _slots(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mask = (1 << COUNTER_BITS) - 1
    return keys.view(np.int64) & mask, (keys.view(np.int64) >> 32) & mask
