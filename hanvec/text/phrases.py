"""Find any of many phrases in long text, at NumPy's speed."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

_SLOTS = 1 << 20


def to_codes(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def from_codes(codes: np.ndarray) -> str:
    return str(codes.data, "utf-32-le", "surrogatepass")


class Translation:
    """`str.translate` for one character in place of one, about ten times as fast on Chinese."""

    def __init__(self, characters: Mapping[int, str]) -> None:
        self.table = np.arange(0x110000, dtype="<u4")
        self.table[list(characters)] = to_codes("".join(characters.values()))

    def __call__(self, text: str) -> str:
        return from_codes(self.table.take(to_codes(text)))


class Phrases:
    """A set of strings of two characters or more."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self.phrases = set(phrases)
        lengths: dict[str, set[int]] = {}
        for phrase in self.phrases:
            lengths.setdefault(phrase[:2], set()).add(len(phrase))
        self._lengths = {head: sorted(sizes, reverse=True) for head, sizes in lengths.items()}
        self._heads = np.zeros(_SLOTS, bool)
        self._heads[_pairs("".join(lengths))[::2]] = True

    def find(self, text: str) -> Iterator[tuple[int, int]]:
        """Yield the span of every occurrence, overlapping or not: leftmost first, then longest."""
        # Python looks only at the few places whose first two characters hash as some phrase's do.
        for start in np.flatnonzero(self._heads.take(_pairs(text))).tolist():
            for length in self._lengths.get(text[start : start + 2], ()):
                if start + length <= len(text) and text[start : start + length] in self.phrases:
                    yield start, start + length


def _pairs(text: str) -> np.ndarray:
    codes = to_codes(text)
    return (codes[:-1] * np.uint32(40503) + codes[1:]) & np.uint32(_SLOTS - 1)
