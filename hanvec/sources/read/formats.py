"""Read a source's files, and the files inside its archives, as pages."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from hanvec.errors import warn
from hanvec.io.archives import HIDDEN, files_in
from hanvec.io.compression import Advance
from hanvec.io.funnel import Tally
from hanvec.io.text import NotText
from hanvec.sources.read.chats import without_codes
from hanvec.sources.read.page import Page
from hanvec.sources.read.reader import Reader
from hanvec.sources.settings import SourceSettings

# How many files a warning names.
NAMED = 5


def read_pages(
    files: list[Path], settings: SourceSettings, tally: Tally, advance: Advance = bool
) -> Iterator[Page]:
    """Yield the pages in order. A file with no text is counted and warned of; alone, it is an error."""
    remarks: defaultdict[str, dict[Path, None]] = defaultdict(dict)
    reader = Reader(settings, tally, lambda path, message: remarks[message].setdefault(path))

    def skip(error: NotText) -> None:
        if [error.path] == files:
            raise error
        tally.skip(error.reason, error.path.name, files=1)
        if error.reason != HIDDEN:
            reader.remark(error.path, f"left out, as it {error.cause}")

    visible = [file for file in files if len(files) == 1 or not file.name.startswith((".", "~$"))]
    tally.skip(HIDDEN, files=len(files) - len(visible))
    try:
        for path, pieces in chain.from_iterable(files_in(file, advance, skip) for file in visible):
            tally.taken["files"] += 1
            tally.given["files"] += 1
            try:
                for page in reader.pages(pieces, path):
                    is_raw = page.title is not None or settings.format == "text"
                    yield page if is_raw else without_codes(page, tally)
            except NotText as error:
                tally.taken["files"] -= 1
                tally.given["files"] -= 1
                skip(error)
    finally:  # `max_articles` may stop the reading
        for message, paths in remarks.items():
            more = f" and {len(paths) - NAMED:,} more" if len(paths) > NAMED else ""
            warn(f"{', '.join(map(str, list(paths)[:NAMED]))}{more}: {message}")
