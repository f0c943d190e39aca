"""Segmented text as arrays, so that millions of tokens need no Python loop."""

import re

import numpy as np

from hanvec.text import letters
from hanvec.text.phrases import to_codes

# A bit for each kind of character.
BASIC, RARE, LATIN, FOREIGN, DIGIT, SIGN, SYMBOL, SPACE = (1 << bit for bit in range(8))
ANY_HAN = BASIC | RARE

_KINDS = np.zeros(0x110000, np.uint8)  # filled as characters are met
_PATTERNS = {
    SPACE: re.compile(r"\s"),
    BASIC: re.compile(f"[{letters.BASIC}]"),
    RARE: re.compile(f"[{letters.HAN}]"),
    LATIN: re.compile(f"[{letters.LATIN}Ａ-Ｚａ-ｚ]"),
    SIGN: re.compile("[+#&._%'’·-]"),  # of C++, Wi-Fi, AT&T and 约翰·史密斯
}


class Spaced:
    """Paragraphs whose tokens are set apart by white space."""

    def __init__(self, paragraphs: list[str]) -> None:
        self.text = "\n".join(["", *paragraphs, ""])
        self.codes = to_codes(self.text)
        kinds = _kinds(self.codes)
        self.spaces = kinds == SPACE
        edges = np.flatnonzero(self.spaces[1:] != self.spaces[:-1]) + 1
        self.starts, self.ends = edges[::2], edges[1::2]
        # For each token, the bits of all of its characters.
        self.kinds = np.bitwise_or.reduceat(kinds, self.starts) & ~np.uint8(SPACE)


def _kinds(codes: np.ndarray) -> np.ndarray:
    kinds = _KINDS.take(codes)
    if kinds.all():
        return kinds
    for code in np.flatnonzero(np.bincount(codes[kinds == 0])).tolist():
        char = chr(code)
        other = FOREIGN if char.isalpha() else DIGIT if char.isnumeric() else SYMBOL
        _KINDS[code] = next((bit for bit, pattern in _PATTERNS.items() if pattern.match(char)), other)
    return _KINDS.take(codes)
