"""Cut a dump's files into pieces that workers can read by themselves, each from its own place in the file.

A piece starts at a bz2 block, which can be in the middle of anything. It owns the pages whose `<page>` tag
starts inside it: it skips the end of an earlier page, and reads on to finish its last one.
"""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from pathlib import Path

from hanvec.io import bzip2
from hanvec.io.funnel import Tally
from hanvec.sources.read import mediawiki
from hanvec.sources.read.page import Page

# A dump is cut into about this many pieces, within these bounds in bytes. The largest takes some 20 seconds.
PIECES = 32
SMALLEST, LARGEST = 1 << 20, 16 << 20
# From this many bytes of bz2 on, the compiled decoder repays the second that it takes to load.
COMPILED = 16 << 20
_READ = 1 << 18
_LONGEST_HEADER = 1 << 20
_OPEN, _CLOSE = b"<page>", b"</page>"


@dataclass(frozen=True)
class Piece:
    path: Path
    compressed: bool
    # The export's opening tag and `<siteinfo>`, which only the first piece holds itself.
    header: bytes
    # In bits. A file's last piece has no `stop`.
    start: int
    stop: int | None
    compiled: bool

    @property
    def size(self) -> int:
        """In bytes."""
        end = self.path.stat().st_size if self.stop is None else self.stop // 8
        return end - self.start // 8

    def read(self, tally: Tally) -> Iterator[Page]:
        """Any fault raises, but with no useful line number."""
        text = (piece.replace("\ufeff", "") for piece in codecs.iterdecode(self._xml(), "utf-8"))
        return mediawiki.read_articles(text, self.path, tally)

    def _xml(self) -> Iterator[bytes]:
        """The piece's pages, as an export of their own."""
        chunks, text, found = self._chunks(), b"", not self.header
        # A little is held back each time, since a tag can be cut in two.
        for end, data in chunks:
            text += data
            if not found and (at := text.find(_OPEN)) >= 0:
                text, found = self.header + text[at:], True
            if self.stop is not None and end >= self.stop:
                break
            if found:
                yield text[:-100]
            text = text[-100:]
        if not found:
            raise ValueError("no page starts in this piece")
        if self.stop is None:
            yield text
            return
        if not text.rstrip().endswith(_CLOSE):
            searched = len(text)
            for _, data in chunks:
                text += data
                if (at := text.find(_OPEN, searched)) >= 0:
                    text = text[:at]
                    break
                kept = max(len(text) - len(_OPEN), searched)
                yield text[:kept]
                text, searched = text[kept:], 0
            else:
                raise ValueError("no page starts in the next piece")
        yield text + b"</mediawiki>"

    def _chunks(self) -> Iterator[tuple[int, bytes]]:
        """The content from `start` on, with the bit of the file at which each chunk ends."""
        with self.path.open("rb") as file:
            file.seek(self.start // 8)
            if self.compressed:
                yield from bzip2.decompress_from(
                    iter(partial(file.read, _READ), b""), self.start, self.compiled
                )
                return
            left = self.size
            while data := file.read(min(left, _READ) if left > 0 else _READ):
                left -= len(data)
                yield 8 * file.tell(), data


def cut_dump(files: list[Path]) -> list[Piece]:
    """The pieces of all the files, or none if they are small, or not all plain or bz2 exports in UTF-8."""
    total = sum(file.stat().st_size for file in files)
    if total < 2 * SMALLEST:
        return []
    pieces: list[Piece] = []
    step = min(max(total // PIECES, SMALLEST), LARGEST)
    for file in files:
        if not (more := _cut_file(file.absolute(), step, total >= COMPILED)):
            return []
        pieces += more
    return pieces


def _cut_file(path: Path, step: int, compiled: bool) -> list[Piece]:
    if not path.is_file():
        return []
    try:
        with path.open("rb") as file:
            compressed = file.read(3) == b"BZh"
            whole = Piece(path, compressed, b"", bzip2.FIRST_MARK if compressed else 0, None, compiled)
            if not (header := _header(whole)):
                return []
            size = path.stat().st_size
            count = max(size // step, 1)
            offsets = [size * number // count for number in range(1, count)]
            cuts = [
                bzip2.mark_near(file, offset, step // 2) if compressed else 8 * offset for offset in offsets
            ]
    except (OSError, EOFError, ValueError):  # the ordinary reader will say what is wrong
        return []
    bounds = [*filter(None, cuts), None]
    later = (
        replace(whole, header=header, start=start, stop=stop) for start, stop in pairwise(bounds) if start
    )
    return [replace(whole, stop=bounds[0]), *later]


def _header(whole: Piece) -> bytes | None:
    head = b""
    for _, data in whole._chunks():
        head += data
        header, found, _ = head.partition(_OPEN)
        if found and mediawiki.START.match(header.decode("utf-8-sig")):
            return header
        if found or len(head) > _LONGEST_HEADER:
            break
    return None
