"""Cut an epoch into rounds of slices, and a slice into context windows.

Whether a token is kept, and how far its window reaches, depend only on the seed and its position in the
corpus. So slices can start anywhere, even inside a paragraph, and yield exactly the windows of the whole.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hanvec.corpus.encoded import Vocabulary
from hanvec.train.kernels.jit import inline
from hanvec.train.kernels.maths import draw, key, shuffled

SLICES = 16  # in a round, from all over the corpus
_ALWAYS = 2**31


class Corpus(NamedTuple):
    """What a kernel needs to read one epoch."""

    ids: np.ndarray
    offsets: np.ndarray
    rows: np.ndarray  # each id's word, or -1
    keep: np.ndarray  # each id's chance to be kept, out of 2**31
    window: int
    seed: int


class Windows(NamedTuple):
    """A round's kept words, a row a slice. The window of `words[s, i]` runs from `low` up to `high`."""

    words: np.ndarray
    low: np.ndarray
    high: np.ndarray
    spans: np.ndarray  # the range of `i` that is the slice's own; the words around it are only context

    @classmethod
    def empty(cls, tokens: int, window: int) -> "Windows":
        words, low, high = np.zeros((3, SLICES, tokens + 2 * window + 1), np.int32)
        return cls(words, low, high, np.zeros((SLICES, 2), np.int64))


@dataclass(frozen=True)
class Rounds:
    tokens: int
    count: int  # in an epoch

    @classmethod
    def of(cls, tokens: int, most: int) -> "Rounds":
        """Of `most` tokens at most. The learning rate falls between rounds, so any corpus has several."""
        return cls(tokens, max(-(-tokens // most), min(16, tokens // 1000 + 1)))

    @property
    def slice_tokens(self) -> int:
        return -(-self.tokens // (self.count * SLICES))

    def epoch(self, seed: int) -> Iterator[np.ndarray]:
        """For each round, its slices' starts and stops."""
        slices = self.count * SLICES
        for numbers in shuffled(slices, key(seed, "slices")).reshape(self.count, SLICES):
            yield np.column_stack([numbers, numbers + 1]) * self.tokens // slices


def keep_chances(seen: np.ndarray, sample: float) -> np.ndarray:
    """word2vec.c's chance to keep a token of each word."""
    if not sample:
        return np.ones(len(seen))
    ratio = sample * int(seen.sum()) / np.maximum(seen, 1)
    return np.minimum(np.sqrt(ratio) + ratio, 1)


def thresholds(vocabulary: Vocabulary, chances: np.ndarray) -> np.ndarray:
    """`Corpus.keep`."""
    return np.where(vocabulary.rows < 0, 0, chances[vocabulary.rows] * _ALWAYS).astype(np.uint32)


@inline
def cut(corpus: Corpus, start: int, stop: int, windows: Windows, number: int) -> None:
    """Fill slice `number` from the tokens between `start` and `stop`."""
    ids, offsets, rows, keep, window, seed = corpus
    words, low, high = windows.words[number], windows.low[number], windows.high[number]
    paragraph, beyond = 0, len(offsets) - 1
    while beyond - paragraph > 1:
        middle = (paragraph + beyond) // 2
        paragraph, beyond = (middle, beyond) if offsets[middle] <= start else (paragraph, middle)

    count, position = window, start
    while position < stop:
        floor, first = count, count
        end = offsets[paragraph + 1]
        for token in range(position, min(end, stop)):
            # Written even if not kept, and then overwritten: a branch here would often be mispredicted.
            bits, word = draw(seed, token), np.uint32(ids[np.uint64(token)])
            words[np.uint64(count)] = rows[word]
            high[np.uint64(count)] = 1 + ((bits & 0xFFFFFFFF) * window >> 32)
            count += bits >> 32 < keep[word]
        ceiling = count
        if count > first:
            # Only the first and the last paragraph can have tokens outside the slice.
            token = position - 1
            while token >= offsets[paragraph] and first - floor < window:
                words[floor - 1] = rows[ids[token]]
                floor -= draw(seed, token) >> 32 < keep[ids[token]]
                token -= 1
            token = stop
            while token < end and ceiling - count < window:
                words[ceiling] = rows[ids[token]]
                ceiling += draw(seed, token) >> 32 < keep[ids[token]]
                token += 1
        for centre in range(np.uint64(first), np.uint64(count)):
            reach = high[centre]
            low[centre] = max(np.int64(centre) - reach, floor)
            high[centre] = min(np.int64(centre) + reach + 1, ceiling)
        # A word alone in its paragraph predicts nothing.
        count = first if ceiling - floor == 1 else count
        paragraph, position = paragraph + 1, end
    windows.spans[number, 0], windows.spans[number, 1] = window, count
