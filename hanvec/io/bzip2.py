"""Decompress bz2 on all cores, whether the file is one stream or many.

A stream is a header, blocks of up to 900 kB, and a checksum. Blocks are independent, but start at any bit.
We find them by their 48-bit mark and hand each to the standard decompressor as a stream of its own.
"""

import bz2
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from itertools import islice, product
from typing import BinaryIO, NamedTuple

import numpy as np

from hanvec.parallel import workers

BLOCK, END = 0x314159265359, 0x177245385090
MARK_BITS, HEAD_BITS = 48, 80  # a mark, and a mark with the checksum that follows it
FIRST_MARK = 32  # the bit after a file's header
LARGEST_BLOCK = 4 << 20
_HEADER = re.compile(rb"\0*BZh[1-9]")


class _Span(NamedTuple):
    """The bits from one mark to the next, or to the end of the file."""

    data: bytes
    start: int
    stop: int
    last: bool = False

    def bits(self, offset: int, count: int) -> int:
        stop = self.start + offset + count
        if stop > self.stop:
            raise EOFError if self.last else ValueError
        number = int.from_bytes(self.data[(self.start + offset) // 8 : -(-stop // 8)])
        return number >> -stop % 8 & (1 << count) - 1

    def joined(self, after: "_Span") -> "_Span":
        whole = self.stop // 8
        return _Span(self.data[:whole] + after.data, self.start, 8 * whole + after.stop, after.last)


def decompress(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """Raises EOFError if the file is cut, and ValueError if it is damaged."""
    return (data for _, data in _checked(_inflated(_spans(pieces, FIRST_MARK)), FIRST_MARK))


def decompress_from(pieces: Iterator[bytes], start: int, compiled: bool) -> Iterator[tuple[int, bytes]]:
    """The blocks from the mark at bit `start` on, each with the bit at which it ends, on this thread alone.

    `pieces` begin at the byte that holds that bit. The `compiled` decoder is quicker, once it has loaded.
    """
    inflate = _inflate_compiled if compiled else _inflate
    return _checked(((span, inflate(span)) for span in _spans(pieces, start % 8)), start)


def mark_near(file: BinaryIO, offset: int, reach: int) -> int | None:
    """The bit of a mark in the `reach` bytes after byte `offset`: the end of a stream, or else a block."""
    file.seek(offset)
    data = file.read(min(reach, LARGEST_BLOCK // 4))
    for mark in (END, BLOCK):
        if found := list(_marks(data, 0, [mark])):
            return 8 * offset + min(found)
    return None


def _checked(blocks: Iterator[tuple[_Span, bytes | None]], position: int) -> Iterator[tuple[int, bytes]]:
    # Of a stream that is entered in the middle, only each block's own checksum can be tested.
    checksum = 0 if position == FIRST_MARK else None
    for span, data in blocks:
        if span.bits(0, MARK_BITS) == END:
            _check_end(span, checksum)
            checksum, position = 0, position + span.stop - span.start
            continue
        if data is None and not span.last:
            # In one dump of ten thousand, the bits of a mark turn up by chance inside a block.
            span = span.joined(next(blocks)[0])
            data = _inflate(span)
        if span.last:
            raise EOFError
        if data is None:
            raise ValueError
        if checksum is not None:
            checksum = (checksum << 1 & 0xFFFFFFFF | checksum >> 31) ^ span.bits(MARK_BITS, 32)
        position += span.stop - span.start
        yield position, data


def _check_end(span: _Span, checksum: int | None) -> None:
    """The stream's checksum proves that no block was lost. Only another stream may follow it."""
    if checksum not in (span.bits(MARK_BITS, 32), None):
        raise ValueError
    after = span.data[-(-(span.start + HEAD_BITS) // 8) :]
    if after.strip(b"\0") if span.last else not _HEADER.fullmatch(after):
        raise ValueError


def _inflated(spans: Iterator[_Span]) -> Iterator[tuple[_Span, bytes | None]]:
    threads = min(workers(), 16)  # more would only wait for the reader
    with ThreadPoolExecutor(threads) as pool:
        started = ((span, pool.submit(_inflate, span)) for span in spans)
        pending: deque[tuple[_Span, Future[bytes | None]]] = deque(islice(started, 2 * threads))
        while pending:
            span, future = pending.popleft()
            yield span, future.result()
            pending.extend(islice(started, 1))


def _inflate(span: _Span) -> bytes | None:
    """The content of a span that is one whole block."""
    count = span.stop - span.start
    if count < HEAD_BITS or span.bits(0, MARK_BITS) != BLOCK:
        return None
    ending = END << 32 | span.bits(MARK_BITS, 32)
    stream = (span.bits(0, count) << HEAD_BITS | ending) << -count % 8
    try:
        return bz2.decompress(b"BZh9" + stream.to_bytes(-(-(count + HEAD_BITS) // 8)))
    except (OSError, ValueError):
        return None


def _inflate_compiled(span: _Span) -> bytes | None:
    from hanvec.io.bzip2_block import decode_block

    if span.stop - span.start < HEAD_BITS or span.bits(0, MARK_BITS) != BLOCK:
        return None
    return decode_block(span.data, span.start, span.stop) or _inflate(span)


def _spans(pieces: Iterator[bytes], start: int) -> Iterator[_Span]:
    data = b""
    for piece in pieces:
        searched = max(len(data) - 7, 0)
        data += piece
        for stop in sorted(_marks(data, searched, [BLOCK, END])):
            if stop > start:
                yield _Span(data[start // 8 : -(-stop // 8)], start % 8, stop - start // 8 * 8)
                start = stop
        data, start = data[start // 8 :], start % 8
        if len(data) > LARGEST_BLOCK:
            raise ValueError
    yield _Span(data, start, 8 * len(data), last=True)


def _marks(data: bytes, searched: int, marks: list[int]) -> Iterator[int]:
    """The bit offsets of the marks that start at byte `searched` or later, in no order."""
    sieve, clues = _clues()
    pairs = np.frombuffer(data, "<u2", len(data) // 2)[searched // 4 * 2 :: 2]
    for at in (searched // 4 * 4 + 4 * np.flatnonzero(sieve.take(pairs))).tolist():
        for mark, shift, offset in clues[data[at : at + 2]]:
            start = at - offset
            if mark in marks and searched <= start <= len(data) - 6:
                around = data[start : start + 7].ljust(7, b"\0")
                if int.from_bytes(around) >> 8 - shift & (1 << MARK_BITS) - 1 == mark:
                    yield 8 * start + shift


@cache
def _clues() -> tuple[np.ndarray, dict[bytes, list[tuple[int, int, int]]]]:
    """The pairs of bytes that a mark may hold, as a table, and with each one's mark, shift and offset.

    At any shift a mark fills five whole bytes, and so holds a pair that starts at a multiple of four.
    """
    sieve, clues = np.zeros(1 << 16, bool), defaultdict(list)
    for mark, shift, offset in product((BLOCK, END), range(8), range(1, 5)):
        pair = (mark << 8 - shift).to_bytes(7)[offset : offset + 2]
        sieve[int.from_bytes(pair, "little")] = True
        clues[pair].append((mark, shift, offset))
    return sieve, clues
