"""A table of characters in SentencePiece's compiled form, which `tokenizers` applies in one pass.

The form is a double-array trie over UTF-8 bytes, followed by the replacements. `tokenizers` reads it, but
cannot build it. Its other normalisers would take a pass over the text for each of thousands of characters.
"""

import struct
from typing import Any

_HAS_VALUE, _IS_VALUE, _OFFSET_SHIFT = 1 << 8, 1 << 31, 10
_BLOCK = 256


def compile_table(table: dict[str, str]) -> bytes:
    """Compile a mapping from single characters, other than NUL, to the text that replaces each."""
    replacements = bytearray()
    root: dict[int, Any] = {}
    starts = []
    for number, (char, replacement) in enumerate(sorted(table.items())):
        *path, last = char.encode()
        node = root
        for byte in path:
            node = node.setdefault(byte, {})
        node[last] = number
        starts.append(len(replacements))
        replacements += replacement.encode() + b"\0"

    # The first block holds the root. The values follow in blocks of their own, where no byte can match.
    units = [0] * _BLOCK + [_IS_VALUE | start for start in starts]
    units += [0] * (-len(units) % _BLOCK)

    def place(position: int, label: int, node: dict[int, Any] | int) -> None:
        """Fill a node's unit. Each node's children get a whole block, at the place that their byte gives."""
        if isinstance(node, int):
            units[position] = (position ^ (_BLOCK + node)) << _OFFSET_SHIFT | _HAS_VALUE | label
            return
        base = len(units)
        units.extend([0] * _BLOCK)
        units[position] = (position ^ base) << _OFFSET_SHIFT | label
        for byte, child in node.items():
            place(base + byte, byte, child)

    place(0, 0, root)
    return struct.pack(f"<I{len(units)}I", 4 * len(units), *units) + replacements
