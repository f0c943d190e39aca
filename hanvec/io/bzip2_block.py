"""Decode one bz2 block, several times as fast as libbz2, which would take a third of the time on a dump.

libbz2 undoes the Burrows-Wheeler transform by following one chain of pointers, and waits for memory at every
byte. Here the chain is cut into segments, and many are followed side by side. The result is used only if the
block's checksum agrees. Whatever is damaged or unusual is left to libbz2.
"""

import zlib

import numpy as np
from numba import njit

from hanvec.io.bzip2_column import WIDE, compiled, read_column

LARGEST = 900_000
LANES, SEGMENT = 16, 2048
# The kernels test for the end of the input only now and then, and never read further than this in between.
_PADDING = 256


def decode_block(data: bytes, start: int, stop: int) -> bytes | None:
    """The content of the block whose mark is at bit `start`, and which ends at bit `stop`; or None."""
    padded = data + bytes(_PADDING)
    words = np.ndarray(len(padded) // 4 - 1, ">i8", padded, strides=4).astype(np.int64)
    # After the mark come the checksum, a flag that has long been unused, and the row of the text itself.
    head = int.from_bytes(padded[start // 8 + 6 : start // 8 + 14]) >> 7 - start % 8
    checksum, first = head >> 25 & 0xFFFFFFFF, head & 0xFFFFFF
    column = np.empty(LARGEST + WIDE, np.uint8)
    size = read_column(words, start + 105, stop, column)
    if first >= size:
        return None
    content, mirrored = _unsort(column[:size], first)
    # bz2's CRC is zlib's with the bits of each byte, and of the result, in reverse.
    if len(content) and int(f"{zlib.crc32(mirrored):032b}"[::-1], 2) == checksum:
        return bytes(content.data)
    return None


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
            link = links[np.uint64(rows[lane])]
            written[lane, np.uint64(step)], rows[lane] = link & 255, link >> 8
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
        length = min(len(source), len(text) - size)
        for at in range(length):
            text[np.uint64(size + at)] = source[at]
        size, segment = size + length, next_of[segment]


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
            content[np.uint64(size)], last, size = byte, byte, size + 1
    return size


@compiled
def _unsort(column: np.ndarray, first: int) -> tuple[np.ndarray, np.ndarray]:
    """The content, which is empty if it is too long, and a copy with the bits of each byte in reverse."""
    _follow(_links(column), first, column)
    content = np.empty(2 * LARGEST, np.uint8)
    content = content[: _expand(column, content)]
    mirrored = np.empty_like(content)
    for at in range(len(content)):
        byte = np.uint8(content[at] >> 4 | content[at] << 4)
        byte = np.uint8(byte >> 2 & 0x33 | (byte & 0x33) << 2)
        mirrored[at] = byte >> 1 & 0x55 | (byte & 0x55) << 1
    return content, mirrored
