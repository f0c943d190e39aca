"""Statistics of runs of tokens, in two passes and in memory that does not grow with the text."""

from collections.abc import Iterator

import numpy as np

from hanvec.text.spaced import ANY_HAN, DIGIT, LATIN, Spaced

MOST_TOKENS, MOST_CHARACTERS = 6, 8
# The memory budget: 256 MB of counters, and about 200 MB for this many candidates.
COUNTER_BITS, CANDIDATES = 25, 500_000
# Neighbours are hashed into this many kinds, which is enough to tell few from many.
BUCKETS = 32
# Runs whose parts meet less than e times as often as chance would have it are not followed.
LEAST_COHESION = 1.0

_ODD = np.uint64(0x9E3779B97F4A7C15)


class Runs:
    """The runs of up to `MOST_TOKENS` words in a batch of segmented paragraphs."""

    def __init__(self, paragraphs: list[str]) -> None:
        spaced = Spaced(paragraphs)
        self.text, self.starts, self.ends = spaced.text, spaced.starts, spaced.ends
        self.kinds, self._codes = spaced.kinds, spaced.codes
        self._sizes = self.ends - self.starts
        self._words = (self.kinds & (ANY_HAN | LATIN)).astype(bool) & ~(
            self.kinds & ~np.uint8(ANY_HAN | LATIN | DIGIT)
        ).astype(bool)
        # Whether each token goes on from the one before it, in the same paragraph.
        self._follows = np.append(self._codes[self.starts - 1] != ord("\n"), False)
        firsts = self._sizes.cumsum() - self._sizes
        places = np.arange(self._sizes.sum()) - np.repeat(firsts, self._sizes)
        self._keys = np.add.reduceat(
            _mix((places << 21 | self._codes[~spaced.spaces]).view(np.uint64)), firsts
        )

    def by_length(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For runs of 1, 2, ... tokens: the number of each run's first token, and a hash of the run."""
        at = np.flatnonzero(self._words)
        keys, sizes = self._keys[at], self._sizes[at]
        extends = np.append(self._words, False) & self._follows
        for length in range(1, MOST_TOKENS + 1):
            yield at, keys
            fits = extends[at + length] & (
                sizes + self._sizes.take(at + length, mode="clip") <= MOST_CHARACTERS
            )
            at = at[fits]
            keys, sizes = _mix(keys[fits]) + self._keys[at + length], sizes[fits] + self._sizes[at + length]

    def neighbours(self) -> tuple[np.ndarray, np.ndarray]:
        """The bucket of the character before each token, and of the one after it."""
        # A word may end at any stop, so each stop counts as a new neighbour. All numbers count as one.
        stops = ~(self.kinds & (ANY_HAN | LATIN | DIGIT)).astype(bool)
        fresh = np.arange(len(stops)) + 0x110000
        sides = []
        for shift, edge, joined in (
            (1, self.ends - 1, self._follows[:-1]),
            (-1, self.starts, self._follows[1:]),
        ):
            chars = np.where(self.kinds & (ANY_HAN | LATIN), self._codes[edge], 0)
            beside = np.where(joined & ~np.roll(stops, shift), np.roll(chars, shift), fresh)
            sides.append((_mix(beside.astype(np.uint64)) % BUCKETS).astype(np.intp))
        return sides[0], sides[1]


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
        """The lowest count, from `least` up, that few enough runs reach for all of them to be followed."""
        while np.count_nonzero(self._rows[0] >= least) > 0.9 * CANDIDATES:
            least += 1 + least // 8
        return least


class Candidates:
    """The second pass: exact counts and neighbours of the runs that are frequent and cohere."""

    def __init__(self, counts: Counts, floor: int) -> None:
        self._counts, self._floor = counts, floor
        self._numbers: dict[int, int] = {}
        self._neighbours = np.zeros((CANDIDATES, 2, BUCKETS), np.uint32)
        # Pointwise mutual information at the weakest joint.
        self.cohesion = np.zeros(CANDIDATES)
        # At the weakest joint, the share of the rarer side's occurrences that lie in this run.
        self.share = np.zeros(CANDIDATES)
        # The batch, start and end of the first occurrence.
        self.places = np.zeros((CANDIDATES, 3), np.int64)

    def add(self, runs: Runs, batch: int) -> None:
        before, after = runs.neighbours()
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
            joints = [(counts[cut][at], counts[length - cut][at + cut]) for cut in range(1, length)]
            cohesion = np.log(found * (self._counts.tokens / np.max([a * b for a, b in joints], axis=0)))
            share = found / np.max([np.minimum(a, b) for a, b in joints], axis=0)
            at, keys, cohesion, share = (a[cohesion >= LEAST_COHESION] for a in (at, keys, cohesion, share))

            distinct, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
            known = len(self._numbers)
            numbers = np.array([self._number(key) for key in distinct.tolist()], np.intp)
            new, first = numbers[numbers >= known], first[numbers >= known]
            self.cohesion[new], self.share[new], self.places[new, 0] = cohesion[first], share[first], batch
            self.places[new, 1], self.places[new, 2] = (
                runs.starts[at[first]],
                runs.ends[at[first] + length - 1],
            )
            at, numbers = at[numbers[inverse] >= 0], numbers[inverse][numbers[inverse] >= 0]
            for side, buckets in enumerate((before[at], after[at + length - 1])):
                np.add.at(
                    self._neighbours.reshape(-1), (2 * numbers + side) * BUCKETS + buckets, np.uint32(1)
                )

    def _number(self, key: int) -> int:
        numbers = self._numbers
        return numbers.setdefault(key, len(numbers)) if len(numbers) < CANDIDATES else numbers.get(key, -1)

    def counts_and_variety(self) -> tuple[np.ndarray, np.ndarray]:
        """How often each candidate occurs, and the entropy of its neighbours on the less varied side."""
        neighbours = self._neighbours[: len(self._numbers)]
        counts = neighbours[:, 0].sum(axis=1, dtype=np.int64)
        entropy = np.zeros((len(counts), 2))
        for bucket in range(BUCKETS):
            shares = neighbours[:, :, bucket] / counts[:, None]
            entropy -= shares * np.log(shares, where=shares > 0, out=np.zeros_like(shares))
        return counts, entropy.min(axis=1)


def _mix(keys: np.ndarray) -> np.ndarray:
    keys = keys * _ODD
    keys ^= keys >> np.uint64(32)
    keys *= _ODD
    return keys ^ (keys >> np.uint64(29))


def _slots(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mask = (1 << COUNTER_BITS) - 1
    return keys.view(np.int64) & mask, (keys.view(np.int64) >> 32) & mask
