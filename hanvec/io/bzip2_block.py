"""Decode one bz2 block, several times as fast as libbz2, which would take a third of the time on a dump.

libbz2 undoes the Burrows-Wheeler transform by following one chain of pointers, and waits for memory at every
byte. Here the chain is cut into segments, and many are followed side by side. The result is used only if the
block's checksum agrees. Whatever is damaged or unusual is left to libbz2.
"""

import zlib
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit

LARGEST = 900_000
# Huffman codes of up to QUICK bits are looked up in a table. None is longer than LONGEST.
QUICK, LONGEST = 10, 20
GROUP = 50  # symbols between two choices of a code
LANES, SEGMENT = 16, 2048
# The kernels test for the end of the input only now and then, and never read further than this in between.
_PADDING = 256
_REVERSED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def decode_block(data: bytes, start: int, stop: int) -> bytes | None:
    """The content of the block whose mark is at bit `start`, and which ends at bit `stop`; or None."""
    words = np.frombuffer(data + bytes(_PADDING + -len(data) % 4), ">u4").astype(np.int64)
    content, checksum = _decode(words, start, stop)
    found = content.tobytes()
    # bz2's CRC is zlib's with the bits of each byte, and of the result, in reverse.
    if found and int(f"{zlib.crc32(found.translate(_REVERSED)):032b}"[::-1], 2) == checksum:
        return found
    return None


def _compiled(function: Callable[..., Any]) -> Any:
    try:
        return njit(nogil=True, cache=True)(function)
    except RuntimeError:  # no folder is writable, so every run compiles
        return njit(nogil=True)(function)


@njit(inline="always")
def _bits(words: np.ndarray, at: int, count: int) -> Any:
    pair = words[at >> 5] << 32 | words[(at >> 5) + 1]
    return pair >> 64 - (at & 31) - count & (1 << count) - 1


@njit
def _read_alphabet(words: np.ndarray, at: int, front: np.ndarray) -> tuple[int, int]:
    """Put the bytes that the block uses in `front`, eight to an integer. Returns their number too."""
    ranges, used = _bits(words, at, 16), 0
    at += 16
    for byte in range(256):
        if ranges >> 15 - byte // 16 & 1:
            if _bits(words, at, 1):
                front[used >> 3] |= byte << 8 * (used & 7)
                used += 1
            at += 1
    return at, used


@njit(inline="always")
def _move_to_front(front: np.ndarray, place: int) -> Any:
    word, shift = place >> 3, 8 * (place & 7)
    byte = carry = front[word] >> shift & 255
    for earlier in range(word):
        front[earlier], carry = front[earlier] << 8 | carry, front[earlier] >> 56 & 255
    moved = (256 << shift) - 1
    front[word] = front[word] & ~moved | (front[word] << 8 | carry) & moved
    return byte


@njit
def _read_selectors(words: np.ndarray, at: int, stop: int, codes: int, selectors: np.ndarray) -> int:
    """Which code each group of symbols uses. Like the others, it returns -1 at a fault."""
    front = np.full(1, 0x050403020100, np.int64)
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
def _long_symbol(slow: np.ndarray, word: int) -> Any:
    """The last entry whose code word is no higher. The unused entries at the end are higher than any."""
    rank, step = 0, len(slow) // 2
    while step:
        rank += step * (slow[rank + step] >> 16 <= word)
        step >>= 1
    return slow[rank] & 0xFFFF


@njit
def _read_column(words: np.ndarray, at: int, stop: int, column: np.ndarray) -> int:
    """Undo the Huffman codes, the runs and the move-to-front. Returns the length of the last column."""
    front = np.zeros(32, np.int64)
    at, used = _read_alphabet(words, at, front)
    codes, selectors = _bits(words, at, 3), np.zeros(_bits(words, at + 3, 15), np.int64)
    if not used or not 2 <= codes <= 6:
        return -1
    at = _read_selectors(words, at + 18, stop, codes, selectors)
    quick, slow = np.zeros((codes, 1 << QUICK), np.int32), np.full((codes, 512), 1 << 40, np.int64)
    for code in range(codes):
        if at >= 0:
            at = _read_code(words, at, stop, used + 2, quick[code], slow[code])
    size, run, weight = 0, 0, 1
    for code in selectors:
        if not 0 <= at <= stop:
            break
        for _ in range(GROUP):
            word = _bits(words, at, LONGEST)
            entry = quick[code, word >> LONGEST - QUICK] or _long_symbol(slow[code], word)
            symbol, at = entry >> 5, at + (entry & 31)
            if symbol < 2:  # a digit of the length of a run of the front byte
                run, weight = run + (weight << symbol), 2 * weight
            if size + run >= len(column):
                return -1
            if symbol >= 2:
                for _ in range(run):
                    column[size], size = front[0] & 255, size + 1
                if symbol > used:
                    return size if at == stop else -1
                column[size] = _move_to_front(front, symbol - 1)
                size, run, weight = size + 1, 0, 1
    return -1


@njit
def _links(column: np.ndarray) -> np.ndarray:
    """For each row of the sorted rotations: the row that follows it in the text, and its first byte."""
    starts, links = np.zeros(257, np.int64), np.empty(len(column), np.int32)
    for byte in column:
        starts[byte + 1] += 1
    for byte in range(256):
        starts[byte + 1] += starts[byte]
    for row in range(len(column)):
        byte = column[row]
        links[starts[byte]] = row << 8 | byte
        starts[byte] += 1
    return links


@njit
def _follow(links: np.ndarray, first: int, text: np.ndarray) -> None:
    """Write the text that starts at row `first`. Segments start there, and SEGMENT rows apart."""
    phase = first % SEGMENT
    count = (len(links) - phase + SEGMENT - 1) // SEGMENT
    # Each lane writes segment after segment to its own row of `written`.
    written = np.empty((LANES, len(links)), np.uint8)
    lane_of, start_of, end_of, next_of = np.zeros((4, count), np.int64)
    rows, current = np.zeros((2, LANES), np.int64)
    busy = waiting = min(LANES, count)
    for lane in range(LANES):
        rows[lane], current[lane] = (phase + lane * SEGMENT if lane < count else -1), lane
    step = 0
    while busy:
        for lane in range(LANES):
            if rows[lane] < 0:
                continue
            link = links[rows[lane]]
            written[lane, step], rows[lane] = link & 255, link >> 8
            if link >> 8 & SEGMENT - 1 == phase:
                segment = current[lane]
                lane_of[segment], end_of[segment], next_of[segment] = lane, step + 1, rows[lane] // SEGMENT
                if waiting < count:
                    rows[lane], current[lane], start_of[waiting] = (
                        phase + waiting * SEGMENT,
                        waiting,
                        step + 1,
                    )
                    waiting += 1
                else:
                    rows[lane], busy = -1, busy - 1
        step += 1
    # A text that repeats itself has a short chain, which is then followed several times.
    size, segment = 0, first // SEGMENT
    while size < len(text):
        source = written[lane_of[segment], start_of[segment] : end_of[segment]]
        for byte in source[: len(text) - size]:
            text[size], size = byte, size + 1
        segment = next_of[segment]


@njit
def _expand(text: np.ndarray, content: np.ndarray) -> int:
    """After four equal bytes, the next says how many more there are."""
    size, last, equal = 0, -1, 0
    for byte in text:
        if size + 256 > len(content):
            return 0
        if equal == 4:
            content[size : size + byte] = last
            size, equal = size + byte, 0
        else:
            equal = equal * (byte == last) + 1
            content[size], last, size = byte, byte, size + 1
    return size


@_compiled
def _decode(words: np.ndarray, start: int, stop: int) -> tuple[np.ndarray, int]:
    """The content, empty at a fault, and the checksum that it should have."""
    checksum, first = _bits(words, start + 48, 32), _bits(words, start + 81, 24)
    column, content = np.empty(LARGEST + 1, np.uint8), np.empty(2 * LARGEST, np.uint8)
    size = _read_column(words, start + 105, stop, column)
    if first >= size:
        return content[:0], checksum
    text = column[:size]
    _follow(_links(text), first, text)
    return content[: _expand(text, content)], checksum
