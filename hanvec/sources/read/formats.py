"""Read a source's files, and the files inside its archives, each with the reader of its format."""

import zipfile
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

from hanvec.io.archives import HIDDEN, files_in, seekable
from hanvec.io.compression import peek
from hanvec.io.funnel import Tally
from hanvec.io.text import NotText
from hanvec.sources.read import documents, kinds
from hanvec.sources.read.page import Page
from hanvec.sources.read.reader import Reader
from hanvec.sources.settings import SourceSettings

_DOCUMENTS = ("pdf", "docx", "epub")


def read_pages(
    files: list[Path], settings: SourceSettings, tally: Tally, advance: Callable[[float], None] | None = None
) -> Iterator[Page]:
    """A file that holds no text is counted, and named in a warning. Alone, it is an error."""
    reader = Reader(settings, tally)

    def skip(error: NotText) -> None:
        if [error.path] == files:
            raise error
        tally.skip(error.reason, error.path.name, files=1)
        if error.reason != HIDDEN:
            reader.remarks.add(error.path, f"left out, as it {error.cause}")

    try:
        for file in files:
            if len(files) > 1 and file.name.startswith((".", "~$")):
                skip(NotText(file, reason=HIDDEN))
                continue
            for path, pieces in files_in(file, advance, skip):
                try:
                    pages = _read(reader, pieces, path)
                    first = next(pages, None)  # a file that cannot be read says so by now
                    tally.taken["files"] += 1
                    tally.given["files"] += 1
                    yield from chain([first], pages) if first else ()
                except NotText as error:
                    skip(error)
    finally:  # `max_articles` may stop the reading
        reader.warn()


def _read(reader: Reader, pieces: Iterator[bytes], path: Path) -> Iterator[Page]:
    head, pieces = peek(pieces)
    kind, signature = reader.settings.format or kinds.by_suffix(path), kinds.by_signature(head)
    if not signature and kind not in _DOCUMENTS:
        yield from reader.text(pieces, path, kind)
        return
    with seekable(path, pieces) as file:
        if signature == "zip" and kind not in _DOCUMENTS:
            kind = documents.inside_zip(zipfile.ZipFile(file), path)
        yield from reader.document(file, path, "pdf" if signature == "pdf" else kind)
