"""String functions for the compiled passes, in which a text is an array of code points.

A pass is a kernel that reads `text` and appends to `out`, whose first element is the length of the rest.
Sets of characters must be constant strings, since they are compiled into comparisons.
"""

import operator
from functools import reduce
from typing import Any

import numpy as np
from numba import types
from numba.extending import lower_builtin, type_callable

from hanvec.io.jit import inline

Text = np.ndarray


def to_text(string: str) -> Text:
    return np.array([string]).view(np.uint32)[: len(string)]


def scan(string: str, *passes: Any) -> str:
    """Run compiled passes in turn. None may write more than two characters for each that it reads."""
    text = to_text(string)
    for rewrite in passes:
        out = np.empty(2 * len(text) + 4, np.uint32)
        out[0] = 0
        rewrite(text, out)
        text = out[1 : out[0] + 1]
    # NumPy's strings lose any NUL at their end.
    return str(np.ndarray((), f"U{len(text)}", text).item()).ljust(len(text), "\0") if len(text) else ""


@type_callable(operator.contains)
def _type_of_in(context: Any) -> Any:
    """Let kernels write `code in "*#"`."""
    return lambda characters, code: types.boolean if isinstance(characters, types.StringLiteral) else None


@lower_builtin(operator.contains, types.StringLiteral, types.Integer)
def _code_of_in(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    code, characters = arguments[1], signature.args[0].literal_value
    return reduce(builder.or_, [builder.icmp_unsigned("==", code, code.type(ord(c))) for c in characters])


@inline
def is_at(text: Text, place: int, characters: str) -> bool:
    """Return whether the text has such a place, with one of the characters there."""
    return 0 <= place < len(text) and text[place] in characters


@inline
def find(text: Text, place: int, characters: str) -> int:
    """Return the first place, from this one on, that has one of the characters; or the text's length."""
    while place < len(text) and text[np.uint64(place)] not in characters:
        place += 1
    return place


@inline
def has(text: Text, characters: str) -> bool:
    return find(text, 0, characters) < len(text)


@inline
def skip(text: Text, place: int, characters: str) -> int:
    """Return the first place, from this one on, that has none of the characters."""
    while is_at(text, place, characters):
        place += 1
    return place


@inline
def stripped_length(text: Text, characters: str) -> int:
    """Return the text's length without those of the characters that it ends in."""
    length = len(text)
    while is_at(text, length - 1, characters):
        length -= 1
    return length


@inline
def put(out: Text, code: int) -> None:
    out[0] += 1
    out[out[0]] = code


@inline
def copy(out: Text, text: Text) -> None:
    rest = out[out[0] + 1 :]
    for place in range(len(text)):
        rest[place] = text[place]
    out[0] += len(text)
