"""Cut an epoch into rounds of slices, and a slice into context windows.

Whether a token is kept, and how far its window reaches, depend only on the seed, the epoch and its position.
So slices can start anywhere, even inside a paragraph, and yield exactly the windows of the whole.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hanvec.corpus.encoded import Vocabulary
from hanvec.io.jit import inline
from hanvec.train.kernels.maths import draw, key, shuffled

SLICES = 4  # in a round, from all over the corpus
_ALWAYS = 2**31
# Irrational shares of a turn, by which a token's two draws move on each epoch.
_GOLDEN, _SILVER = round(2**31 * (5**0.5 - 1) / 2), round(2**32 * (2**0.5 - 1))


class Corpus(NamedTuple):
    """What a kernel needs to read one epoch."""

    ids: np.ndarray
    offsets: np.ndarray
    rows: np.ndarray  # each id's word, or -1
    keep: np.ndarray  # each id's chance to be kept, out of 2**31
    window: int
    seed: int
    epoch: int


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
        """Plan rounds of up to `most` tokens. The rate falls between rounds, so any corpus has several."""
        return cls(tokens, max(-(-tokens // most), min(16, tokens // 1000 + 1)))

    @property
    def slice_tokens(self) -> int:
        return -(-self.tokens // (self.count * SLICES))

    def slices(self, seed: int, number: int) -> np.ndarray:
        """Return the starts and stops of the slices of round `number`, in the epoch that has this `seed`."""
        count = self.count * SLICES
        chosen = shuffled(count, key(seed, "slices")).reshape(self.count, SLICES)[number]
        return np.column_stack([chosen, chosen + 1]) * self.tokens // count


def keep_chances(seen: np.ndarray, sample: float) -> np.ndarray:
    """Return word2vec.c's chance to keep a token of each word."""
    if not sample:
        return np.ones(len(seen))
    ratio = sample * int(seen.sum()) / np.maximum(seen, 1)
    return np.minimum(np.sqrt(ratio) + ratio, 1)


def thresholds(vocabulary: Vocabulary, sample: float) -> np.ndarray:
    """Return `Corpus.keep`."""
    chances = keep_chances(vocabulary.seen, sample)
    return np.where(vocabulary.rows < 0, 0, chances[vocabulary.rows] * _ALWAYS).astype(np.uint32)


@inline
def luck(corpus: Corpus, token: int) -> tuple[int, int]:
    """Return whether a token is kept in this epoch, and its window's reach.

    Both start at random and then take turns, so that over the epochs every token gets its fair share.
    """
    bits = draw(corpus.seed, token)
    chance = (bits >> 32) + corpus.epoch * _GOLDEN & _ALWAYS - 1
    reach = (bits & 0xFFFFFFFF) + corpus.epoch * _SILVER & 0xFFFFFFFF
    return chance < corpus.keep[np.uint32(corpus.ids[np.uint64(token)])], 1 + (reach * corpus.window >> 32)


@inline
def cut(corpus: Corpus, start: int, stop: int, windows: Windows, number: int) -> None:
    """Fill slice `number` from the tokens between `start` and `stop`."""
    ids, offsets, rows, _, window, _, _ = corpus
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
            words[np.uint64(count)] = max(rows[np.uint32(ids[np.uint64(token)])], 0)
            kept, high[np.uint64(count)] = luck(corpus, token)
            count += kept
        ceiling = count
        if count > first:
            # Only the first and the last paragraph can have tokens outside the slice.
            token = position - 1
            while token >= offsets[paragraph] and first - floor < window:
                words[floor - 1] = max(rows[ids[token]], 0)
                floor -= luck(corpus, token)[0]
                token -= 1
            token = stop
            while token < end and ceiling - count < window:
                words[ceiling] = max(rows[ids[token]], 0)
                ceiling += luck(corpus, token)[0]
                token += 1
        for centre in range(np.uint64(first), np.uint64(count)):
            reach = high[centre]
            low[centre] = max(np.int64(centre) - reach, floor)
            high[centre] = min(np.int64(centre) + reach + 1, ceiling)
        # A word alone in its paragraph predicts nothing.
        count = first if ceiling - floor == 1 else count
        paragraph, position = paragraph + 1, end
    windows.spans[number, 0], windows.spans[number, 1] = window, count
