"""Read a source's files, and the files inside its archives, each with the reader of its format."""

import io
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import IO

from hanvec.io.compression import read_bytes
from hanvec.io.funnel import Tally
from hanvec.io.text import NotText
from hanvec.sources.read import archives, documents, kinds
from hanvec.sources.read.page import Page
from hanvec.sources.read.reader import Reader
from hanvec.sources.settings import SourceSettings

_DOCUMENTS = ("pdf", "docx", "epub")


def read_pages(
    files: list[Path], settings: SourceSettings, tally: Tally, advance: Callable[[float], None] | None = None
) -> Iterator[Page]:
    """A file that holds no text is counted, and named in a warning. Alone, it is an error."""
    reader = Reader(settings, tally)
    try:
        for path in files:
            walk = _Walk(reader, path, advance)
            with closing(read_bytes(path, walk.advance)) as pieces:
                yield from walk.pages(pieces, path, depth=0, is_alone=len(files) == 1)
            walk.advance(walk.unread)
    finally:  # `max_articles` may stop the reading
        reader.warn()


class _Walk:
    """Goes through one file on disk, which may hold others."""

    def __init__(self, reader: Reader, path: Path, advance: Callable[[float], None] | None) -> None:
        self.reader, self.tally, self.report = reader, reader.tally, advance
        self.unread: float = path.stat().st_size if path.exists() else 0
        self.allowance = archives.Allowance(path, int(self.unread))

    def advance(self, amount: float) -> None:
        amount = min(amount, self.unread)
        self.unread -= amount
        if self.report:
            self.report(amount)

    def pages(
        self, pieces: Iterator[bytes], path: Path, depth: int, is_alone: bool = False
    ) -> Iterator[Page]:
        if not is_alone and path.name.startswith((".", "~$")):
            self.tally.skip("hidden files", path.name, files=1)
            return
        try:
            yield from self._read(pieces, path, depth)
        except NotText as error:
            if is_alone:
                raise
            self.tally.skip(error.reason, path.name, files=1)
            self.reader.remarks.add(path, f"left out, as it {error.cause}")

    def _read(self, pieces: Iterator[bytes], path: Path, depth: int) -> Iterator[Page]:
        head = next(filter(None, pieces), b"")
        pieces = chain([head], pieces)
        kind, signature = self.reader.settings.format or kinds.by_suffix(path), kinds.by_signature(head)
        if signature == "tar":
            yield from self._members(archives.tar_members(pieces, path, self.allowance), path, depth)
        elif signature == "zip":
            with _seekable(head, pieces, path, depth) as file:
                if kinds.by_suffix(path) not in _DOCUMENTS:
                    archive = archives.open_zip(file, path)
                    if (kind := documents.inside_zip(archive, path)) == "zip":
                        members = archives.zip_members(archive, path, self.allowance, self.advance)
                        yield from self._members(members, path, depth)
                        return
                yield from self._counted(self.reader.document(file, path, kind))
        elif signature or kind in _DOCUMENTS:
            with _seekable(head, pieces, path, depth) as file:
                yield from self._counted(self.reader.document(file, path, signature or kind))
        else:
            yield from self._counted(self.reader.text(pieces, path, kind))

    def _counted(self, pages: Iterator[Page]) -> Iterator[Page]:
        first = next(pages, None)  # a file that cannot be read says so by now
        self.tally.taken["files"] += 1
        self.tally.given["files"] += 1
        if first:
            yield from chain([first], pages)

    def _members(self, members: Iterator[archives.Member], path: Path, depth: int) -> Iterator[Page]:
        if depth == archives.DEEPEST:
            cause = f"is nested past the limit of {archives.DEEPEST} archives. Unpack it."
            raise NotText(path, cause, "archives nested too deeply")
        for name, pieces in members:
            if any(part.startswith((".", "__MACOSX")) for part in name.relative_to(path).parent.parts):
                self.tally.skip("hidden files", name.name, files=1)
            else:
                yield from self.pages(pieces, name, depth + 1)


def _seekable(head: bytes, pieces: Iterator[bytes], path: Path, depth: int) -> IO[bytes]:
    """The file itself, or else its content in memory, if that had to be unpacked or comes from a pipe."""
    if not depth and path.is_file():
        file = path.open("rb")
        if file.peek(8)[:8] == head[:8]:
            return file
        file.close()
    content = io.BytesIO()
    for piece in pieces:
        if content.write(piece) and content.tell() > documents.LARGEST:
            raise documents.too_large(path, "content", documents.LARGEST)
    content.seek(0)
    return content
