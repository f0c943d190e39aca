"""Resolve the four entities that Wikimedia writes in its XML, several times as fast as a parser does."""

import re

import numpy as np

from hanvec.io.jit import kernel

_RARE = re.compile(rb"&(?!lt;|gt;|amp;|quot;)")
# By an entity's first letter: the character that it stands for, and its length.
_ENTITIES = np.zeros((256, 2), np.uint8)
_ENTITIES[list(b"lgaq")] = [(ord("<"), 4), (ord(">"), 4), (ord("&"), 5), (ord('"'), 6)]
_AMPERSAND = ord("&")


def unescape(xml: bytes) -> bytes:
    """Return the text that the XML stands for. Raises ValueError if it has any other entity."""
    if _RARE.search(xml):
        raise ValueError("a rare entity")
    out = np.empty(len(xml), np.uint8)
    return out[: _unescape(np.frombuffer(xml, np.uint8), out)].tobytes()


@kernel
def _unescape(xml: np.ndarray, out: np.ndarray) -> int:
    """Return how many bytes were written."""
    place = length = 0
    while place < len(xml):
        # Unsigned places spare numba a test for negative ones.
        code, size = xml[np.uint64(place)], 1
        if code == _AMPERSAND:
            code, size = _ENTITIES[xml[place + 1]]
        out[np.uint64(length)] = code
        place += size
        length += 1
    return length
