"""Runs of adjacent tokens and what stands beside them, as arrays."""

from collections.abc import Iterator

import numpy as np

from hanvec.text.phrases import to_codes
from hanvec.text.spaced import ANY_HAN, DIGIT, LATIN, Spaced

MOST_TOKENS, MOST_CHARACTERS = 6, 10
# Neighbours are hashed into this many kinds, which is enough to tell few from many.
BUCKETS = 32

# Beside one of these words, as beside a stop, a term has surely ended.
_LINKS = to_codes("的和与及或在是了对等为将把被从向由")
_PARTS = to_codes("-αβγδεκλμω")
_ODD = np.uint64(0x9E3779B97F4A7C15)


class Runs:
    """The runs of up to `MOST_TOKENS` words in a batch of segmented paragraphs."""

    def __init__(self, paragraphs: list[str]) -> None:
        spaced = Spaced(paragraphs)
        self.text, self.starts, self.ends = spaced.text, spaced.starts, spaced.ends
        self.kinds, self._codes = spaced.kinds, spaced.codes
        self._sizes = self.ends - self.starts
        # A short number, a Greek letter or a hyphen can be part of a term: 2型糖尿病, β-内酰胺酶.
        firsts = self._codes[self.starts]
        is_part = ((self.kinds == DIGIT) & (self._sizes <= 2)) | (
            (self._sizes == 1) & np.isin(firsts, _PARTS)
        )
        self._words = (self.kinds & (ANY_HAN | LATIN)).astype(bool) | is_part
        # Whether each token goes on from the one before it, in the same paragraph.
        self._follows = np.append(self._codes[self.starts - 1] != ord("\n"), False)
        self.paragraphs = np.searchsorted(np.flatnonzero(self._codes == ord("\n")), self.starts) - 1
        self._stops = ~(self.kinds & (ANY_HAN | LATIN | DIGIT)).astype(bool)
        firsts = self._sizes.cumsum() - self._sizes
        places = np.arange(self._sizes.sum()) - np.repeat(firsts, self._sizes)
        self._keys = np.add.reduceat(
            _mix((places << 21 | self._codes[~spaced.spaces]).view(np.uint64)), firsts
        )

    def by_length(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield the runs of 1, 2, ... tokens, as the number of each one's first token and its hash."""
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
        """Return the bucket of the character before each token, and of the one after it."""
        # A word may end at any stop, so each stop counts as a new neighbour. All numbers count as one.
        fresh = np.arange(len(self.starts)) + 0x110000
        sides = []
        for shift, edge, joined in (
            (1, self.ends - 1, self._follows[:-1]),
            (-1, self.starts, self._follows[1:]),
        ):
            chars = np.where(self.kinds & (ANY_HAN | LATIN), self._codes[edge], 0)
            beside = np.where(joined & ~np.roll(self._stops, shift), np.roll(chars, shift), fresh)
            sides.append((_mix(beside.astype(np.uint64)) % BUCKETS).astype(np.intp))
        return sides[0], sides[1]

    def edges(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return whether each token has a stop or link before it, or after it, and whether it follows 的."""
        alone = np.where(self._sizes == 1, self._codes[self.starts], 0)
        parts = self._stops | np.isin(alone, _LINKS)
        opens, closes = np.roll(parts, 1) | ~self._follows[:-1], np.roll(parts, -1) | ~self._follows[1:]
        return opens, closes, np.roll(alone == ord("的"), 1) & self._follows[:-1]


def _mix(keys: np.ndarray) -> np.ndarray:
    keys = keys * _ODD
    keys ^= keys >> np.uint64(32)
    keys *= _ODD
    return keys ^ (keys >> np.uint64(29))
