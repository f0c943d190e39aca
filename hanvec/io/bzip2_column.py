"""The first half of decoding a bz2 block: from its bits to the last column of its sorted rotations.

In Chinese text, no processor can guess whether the next symbol is a run, or how far back it reaches. So
every symbol takes the same instructions, which move `WIDE` bytes at once.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic

# Huffman codes of up to QUICK bits are looked up in a table. None is longer than LONGEST.
QUICK, LONGEST = 11, 20
GROUP = 50  # symbols between two choices of a code
WIDE = 64
_BYTE = ir.IntType(8)
_BYTES = ir.VectorType(_BYTE, WIDE)


def compiled(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls."""
    try:
        return njit(nogil=True, cache=True)(function)
    except RuntimeError:  # no folder is writable, so every run compiles
        return njit(nogil=True)(function)


@njit(inline="always")
def _bits(words: np.ndarray, at: int, count: int) -> Any:
    """`words` has the 64 bits that start at every fourth byte."""
    return words[np.uint64(at >> 5)] >> 64 - (at & 31) - count & (1 << count) - 1


def _wide(context: Any, builder: Any, kind: Any, array: Any, at: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [at]), _BYTES.as_pointer())


def _shuffled(builder: Any, first: Any, second: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(ir.IntType(32), WIDE), lanes))


def _repeated(builder: Any, number: Any) -> Any:
    one = builder.insert_element(ir.Constant(_BYTES, None), builder.trunc(number, _BYTE), number.type(0))
    return _shuffled(builder, one, one, [0] * WIDE)


@intrinsic
def _fill(_: Any, array: Any, at: Any, byte: Any) -> Any:
    """`array[at : at + WIDE] = byte`, unchecked."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(_repeated(builder, values[2]), _wide(context, builder, array, *values[:2]), align=1)
        return context.get_dummy_value()

    return types.void(array, types.int64, types.int64), generate


@intrinsic
def _push(_: Any, array: Any, at: Any, last: Any, byte: Any) -> Any:
    """Move `array[at : at + last]` up by one, and put `byte` before it. `last` is under `WIDE`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _wide(context, builder, array, *values[:2])
        old = builder.load(address, align=1)
        new = _shuffled(builder, old, _repeated(builder, values[3]), [WIDE, *range(WIDE - 1)])
        moved = builder.icmp_signed("<=", ir.Constant(_BYTES, [*range(WIDE)]), _repeated(builder, values[2]))
        builder.store(builder.select(moved, new, old), address, align=1)
        return context.get_dummy_value()

    return types.void(array, types.int64, types.int64, types.int64), generate


@njit(inline="always")
def _move_to_front(front: np.ndarray, place: int) -> Any:
    byte = front[np.uint64(place)]
    while place >= WIDE:
        start = place - place % WIDE
        _push(front, start, place - start, front[np.uint64(start - 1)])
        place = start - 1
    _push(front, 0, place, byte)
    return byte


@njit
def _read_alphabet(words: np.ndarray, at: int, front: np.ndarray) -> tuple[int, int]:
    """Put the bytes that the block uses in `front`. Returns their number too."""
    ranges, used = _bits(words, at, 16), 0
    at += 16
    for byte in range(256):
        if ranges >> 15 - byte // 16 & 1:
            if _bits(words, at, 1):
                front[used], used = byte, used + 1
            at += 1
    return at, used


@njit
def _read_selectors(words: np.ndarray, at: int, stop: int, codes: int, selectors: np.ndarray) -> int:
    """Which code each group of symbols uses. Like the others, it returns -1 at a fault."""
    front = np.arange(WIDE).astype(np.uint8)
    for group in range(len(selectors)):
        place = 0
        while place < codes and _bits(words, at + place, 1):
            place += 1
        at += place + 1
        if place == codes or at > stop:
            return -1
        selectors[group] = _move_to_front(front, place)
    return at


@njit
def _read_code(
    words: np.ndarray, at: int, stop: int, symbols: int, quick: np.ndarray, slow: np.ndarray
) -> int:
    """Fill a code's tables. An entry is a symbol and its length, in `slow` below its first code word."""
    lengths, length = np.zeros(symbols, np.int64), _bits(words, at, 5)
    at += 5
    for symbol in range(symbols):
        while at <= stop and _bits(words, at, 1):
            length += 1 - 2 * _bits(words, at + 1, 1)
            at += 2
        lengths[symbol], at = length, at + 1
        if at > stop or not 1 <= length <= LONGEST:
            return -1
    word = rank = 0
    for length in range(1, LONGEST + 1):
        for symbol in range(symbols):
            if lengths[symbol] == length:
                end = word + (1 << LONGEST - length)
                if length <= QUICK:
                    quick[word >> LONGEST - QUICK : end >> LONGEST - QUICK] = symbol << 5 | length
                else:
                    slow[rank], rank = word << 16 | symbol << 5 | length, rank + 1
                word = end
    return at if word == 1 << LONGEST else -1


@njit(inline="always")
def _long_symbol(slow: np.ndarray, code: int, word: int) -> Any:
    """The last entry whose code word is no higher. The unused entries at the end are higher than any."""
    rank, step = 0, slow.shape[1] // 2
    while step:
        rank += step * (slow[code, rank + step] >> 16 <= word)
        step >>= 1
    return slow[code, rank] & 0xFFFF


@compiled
def read_column(words: np.ndarray, at: int, stop: int, column: np.ndarray) -> int:
    """Undo the Huffman codes, the runs and the move-to-front. Returns the column's length, or -1.

    The last `WIDE` bytes of `column` are only scratch space.
    """
    space = np.zeros(256 + WIDE, np.uint8)
    front = space[-np.int64(space.ctypes.data) % WIDE :]  # on a cache line
    at, used = _read_alphabet(words, at, front)
    codes, selectors = _bits(words, at, 3), np.zeros(_bits(words, at + 3, 15), np.int64)
    if not used or not 2 <= codes <= 6:
        return -1
    at = _read_selectors(words, at + 18, stop, codes, selectors)
    quick, slow = np.zeros((codes, 1 << QUICK), np.int16), np.full((codes, 512), 1 << 40, np.int64)
    for code in range(codes):
        if at >= 0:
            at = _read_code(words, at, stop, used + 2, quick[code], slow[code])
    size, digits = 0, 0
    for code in selectors:
        if not 0 <= at <= stop:
            break
        for _ in range(GROUP):
            entry = quick[np.uint64(code), np.uint64(_bits(words, at, QUICK))]
            entry = entry or _long_symbol(slow, code, _bits(words, at, LONGEST))
            symbol, at = entry >> 5, at + (entry & 31)
            # Symbols 0 and 1 are binary digits of the length of a run of the front byte.
            in_run = symbol - 2 >> 63
            times, digits = 1 << (digits + symbol & in_run), digits + 1 & in_run
            if symbol > used:
                return size if at == stop else -1
            if size + times > len(column) - WIDE:
                return -1
            byte = _move_to_front(front, symbol - 1 & ~in_run)
            _fill(column, size, byte)
            for more in range(WIDE, times, WIDE):
                _fill(column, size + more, byte)
            size += times
    return -1
