"""A worker's part of `extract`: from pages to paragraphs that are clean, guarded and placed."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hanvec.io.funnel import Tally
from hanvec.io.places import Batch, Places
from hanvec.privacy.scrub import Scrubber
from hanvec.sources.deduplicate import fingerprints
from hanvec.sources.paragraphs import split_page
from hanvec.sources.read.page import Page
from hanvec.sources.settings import SourceSettings
from hanvec.text.hints import without_hints

# About how many characters of pages are cleaned at a time.
BATCH = 1_000_000

# Some pages, and the file of the page before them.
Pages = tuple[list[Page], str | None]


def group_pages(pages: Iterable[Page]) -> Iterator[Pages]:
    group, size, previous = [], 0, None
    for page in pages:
        group.append(page)
        if (size := size + len(page.text) + 10) >= BATCH:
            yield group, previous
            group, size, previous = [], 0, page.file
    if group:
        yield group, previous


def count_text(paragraphs: list[str]) -> int:
    """The characters of paragraphs whose only white space is the ordinary one."""
    text = "".join(paragraphs)
    return len(text) - text.count(" ")


@dataclass
class Cleaned:
    """A batch before deduplication. Its documents count from 1, and 0 goes on from the batch before."""

    batch: Batch
    keys: np.ndarray  # each paragraph's fingerprint
    tally: Tally

    def to_line(self) -> bytes:
        """JSON, and then the paragraphs, with tabs between. Neither can hold a tab of its own."""
        parts = [vars(self.batch.places), self.keys.tobytes().hex(), self.tally.to_json()]
        return "\t".join([json.dumps(parts, separators=(",", ":")), *self.batch, "\n"]).encode()

    @classmethod
    def from_line(cls, line: bytes) -> "Cleaned":
        parts, *paragraphs, _ = line.decode().split("\t")
        places, keys, tally = json.loads(parts)
        batch = Batch(paragraphs, Places(**places))
        return cls(batch, np.frombuffer(bytes.fromhex(keys), "<u8"), Tally.from_json(tally))


@dataclass(frozen=True)
class Cleaner:
    settings: SourceSettings
    scrubber: Scrubber
    # Where the source's path starts.
    root: Path
    # The source's file, if it has only one.
    lone: str | None
    # Whether paragraphs carry their conversion hints.
    hints: bool

    def __call__(self, group: Pages) -> Cleaned:
        pages, previous = group
        tally, batch, document = Tally("extract"), Batch([], Places()), 0
        places, name = batch.places, self._name(previous or "")
        for page in pages:
            if page.file != previous:
                name = self._name(page.file)
            document += page.file != previous or self._is_document(page)
            previous = page.file
            if paragraphs := split_page(page, tally, self.hints):
                batch += paragraphs
                places.files.append(name)
                places.spots.append(_spot(page))
                places.documents.append(document)
                places.sizes.append(len(paragraphs))
        # An empty page at the end still tells the next batch which document it goes on from.
        if not places.documents or places.documents[-1] != document:
            places.extend(Places([name], [""], [document], [0]))
        if self.scrubber:
            batch = self.scrubber(batch, tally)
            tally = tally.unquoted()
        plain = list(map(without_hints, batch))
        tally.given.update(paragraphs=len(batch), characters=count_text(plain))
        return Cleaned(batch, fingerprints(plain if self.settings.deduplicate else []), tally)

    def _is_document(self, page: Page) -> bool:
        if self.settings.document:
            return self.settings.document == "line"
        return page.is_document or (page.unit == "line" and page.file == self.lone)

    def _name(self, file: str) -> str:
        """The path as the user would write it, so that it is the same wherever the workspace lies."""
        source, path = Path(self.settings.source), Path(file)
        for top in (source.expanduser(), self.root / source.expanduser()):
            if self.settings.kind == "local" and path.is_relative_to(top):
                return _printable((source / path.relative_to(top)).as_posix())
        # A download lies in a folder of ours. What follows its name is a member of an archive.
        stored = next((parent for parent in path.parents if parent.is_file()), path)
        return _printable(path.relative_to(stored.parent).as_posix())


def _spot(page: Page) -> str:
    if not page.title:
        return f"{page.unit} {page.number}"
    if page.number:
        return f"{page.unit} {page.number}, {_printable(page.title)}"
    return _printable(page.title)


def _printable(text: str) -> str:
    """A place is one line, which is safe to print."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else " " if char.isspace() else "?" for char in text)
