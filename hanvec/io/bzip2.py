"""Decompress a bz2 file on all cores with indexed_bzip2, and check what that library passes over."""

import bz2
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import BinaryIO

from hanvec.parallel import workers

# In bits: the header that opens a stream, and the mark and checksum that end it.
_HEADER, _FOOTER = 32, 80


def decompress(file: BinaryIO, size: int, advance: Callable[[float], object]) -> Iterator[bytes]:
    """Yield the content in pieces of `size`, and leave `file` after the last stream that was read.

    Raises ValueError if the file is cut or damaged. The library stops with a mere warning at a damaged
    header, so the caller must look at what is left of the file.
    """
    import indexed_bzip2

    done = 0
    try:
        with indexed_bzip2.open(file.name, parallelization=min(workers(), 16)) as reader:
            while piece := reader.read(size):
                position = max(done, reader.tell_compressed() // 8)
                advance(position - done)
                done = position
                yield piece
            blocks = sorted(reader.block_offsets().items())
        # On several threads it also skips, in silence, a stream whose only block has a damaged mark.
        for (bit, offset), (next_bit, next_offset) in pairwise(blocks[:-1]):
            if offset == next_offset:  # a stream's end
                file.seek((bit + _FOOTER + 7) // 8)
                if bz2.decompress(file.read((next_bit - _HEADER) // 8 - file.tell())):
                    raise ValueError
    except (RuntimeError, OSError) as error:
        raise ValueError from error
    file.seek(blocks[-1][0] // 8 if len(blocks) > 1 else 0)
