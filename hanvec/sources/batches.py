"""A worker's part of `extract`: from pages to paragraphs that are clean, guarded and placed."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

import numpy as np

from hanvec.io.funnel import Tally, public_key
from hanvec.io.places import Batch, Places
from hanvec.privacy.forget import ForgetList, read_forget_file
from hanvec.privacy.messages import filtered_messages, without_source
from hanvec.privacy.scrub import Scrubber
from hanvec.sources.deduplicate import fingerprints
from hanvec.sources.paragraphs import split_page
from hanvec.sources.read.page import Page
from hanvec.sources.settings import SourceSettings
from hanvec.text.hints import without_hints
from hanvec.text.letters import count_in_lines, lines_of
from hanvec.text.settings import ConvertSettings
from hanvec.text.unwrap import SOFT_SPACE

# About how many characters of pages are cleaned at a time.
BATCH = 1_000_000
# How many pages, and characters of them, a guard sees of the batches beside its own.
_NEAR_PAGES, _NEAR = 20, 600


class Pages(NamedTuple):
    """One batch's pages."""

    pages: list[Page]
    previous: str | None = None  # the file of the page before them
    # The text on either side, where a document goes on there. A name or a number may lie across the edge.
    before: str = ""
    after: str = ""


def group_pages(pages: Iterable[Page]) -> Iterator[Pages]:
    """Gather pages into batches."""
    previous, before = None, ""
    for group, following in pairwise(chain(_groups(pages), [[]])):
        goes_on = bool(following) and _goes_on(following[0], group[-1].file)
        after = _text_of(following[:_NEAR_PAGES])[:_NEAR] if goes_on else ""
        yield Pages(group, previous, before, after)
        previous, before = group[-1].file, _text_of(group[-_NEAR_PAGES:])[-_NEAR:] if goes_on else ""


def _groups(pages: Iterable[Page]) -> Iterator[list[Page]]:
    group, size = [], 0
    for page in pages:
        group.append(page)
        size += len(page.text) + 10
        if size >= BATCH:
            yield group
            group, size = [], 0
    if group:
        yield group


def _goes_on(page: Page, previous: str | None) -> bool:
    """Return whether the page is a line or a paragraph that follows another of its file."""
    return page.file == previous and not page.is_document


def _text_of(pages: list[Page]) -> str:
    return "\n".join(lines_of("\n".join(page.text for page in pages).replace(SOFT_SPACE, "\n")))


class Cleaned(NamedTuple):
    """A batch before deduplication. Its documents count from 1, and 0 goes on from the batch before."""

    batch: Batch
    keys: np.ndarray  # each paragraph's fingerprint
    tally: Tally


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
    # The digest of the `forget` lists.
    forgotten: str | None = None

    @classmethod
    def of(
        cls,
        files: list[Path],
        settings: SourceSettings,
        forget: ForgetList | None = None,
        convert: ConvertSettings | None = None,
        root: Path | None = None,
        hints: bool = False,
    ) -> "Cleaner":
        """Build the cleaner of a source's files. `convert` is the conversion that will follow."""
        visible = [file for file in files if not file.name.startswith((".", "~$"))] or files
        lone = str(visible[0]) if len(visible) == 1 else None
        root = root or Path.cwd()
        if settings.forget and not forget:
            path = root / Path(settings.forget).expanduser()
            forget = ForgetList(read_forget_file(path, settings.forget_encoding))
        scrubber = Scrubber.of(settings.redact, forget, convert)
        return cls(settings, scrubber, root, lone, hints, forget.digest if forget else None)

    def start(self, tally: Tally) -> None:
        """Note the source's origin and guards in its tally, from where every later stage learns of them."""
        settings = self.settings
        tally.origin = {"public": settings.public, "settings": settings.digest, "forgotten": self.forgotten}
        tally.guards |= self.scrubber.guards()
        if settings.min_documents:
            tally.guards["min_documents"] = Counter(least=settings.min_documents)
        # Only the last name, since a path tells of this machine, and a URL may hold a password.
        source = unquote(urlsplit(settings.source).path) if settings.kind == "url" else settings.source
        (tally.label,) = self.scrubber.blank([_printable(Path(source).name)])

    def messages(self, name: str, files: list[Path]) -> AbstractContextManager[None]:
        """Return a context whose warnings and errors show nothing private. `name` is the source's."""
        if self.settings.public:
            return filtered_messages(lambda message: self.scrubber.blank([message])[0], "")
        note = (
            "(Names and text are withheld, since this source is private. To see them, run `hanvec text` "
            f"on it, or set {public_key(name)}: true.)"
        )
        return filtered_messages(lambda text: self.scrubber.blank([without_source(text, files)])[0], note)

    def quotable(self, tally: Tally) -> Tally:
        """Return the tally without the examples and names that the guards have not seen."""
        if not self.settings.public:
            return tally.unquoted()
        if not self.scrubber:
            return tally
        names = list(tally.templates)
        safe = set(names).intersection(self.scrubber.blank(names))
        return replace(tally, examples={}, templates=Counter({name: tally.templates[name] for name in safe}))

    def __call__(self, group: Pages) -> Cleaned:
        pages, previous, before, after = group
        tally, places, document = Tally("extract"), Places(), 0
        name, texts = self._name(previous or ""), [list[str]()]
        for page in self._parted(group) if self.scrubber else pages:
            if page.file != previous:
                name = self._name(page.file)
            if not _goes_on(page, previous):
                texts.append([])
            document += page.file != previous or self._is_document(page)
            previous = page.file
            paragraphs = split_page(page, tally, self.hints)
            if paragraphs:
                texts[-1] += paragraphs
                places.add(name, _spot(page), document, len(paragraphs))
        # An empty page at the end still tells the next batch which document it goes on from.
        if not places.documents or places.documents[-1] != document:
            places.add(name, "", document, 0)
        batch = Batch(chain.from_iterable(texts), places)
        if self.scrubber:
            left = self.scrubber.clean_documents(texts, tally, before, after)
            places.files, places.spots = self.scrubber.blank(places.files), self.scrubber.blank(places.spots)
            batch = Batch(left, places).without_blanks()
        plain = list(map(without_hints, batch))
        tally.given.update(paragraphs=len(batch), characters=count_in_lines(plain))
        return Cleaned(batch, fingerprints(plain if self.settings.deduplicate else []), self.quotable(tally))

    def _parted(self, group: Pages) -> Iterator[Page]:
        """Yield the pages with a paragraph's end for each line break that lies in something private."""
        whole = "\n".join([group.before, *(page.text for page in group.pages), group.after])
        end = len(group.before)
        for page in group.pages:
            start, end, near = end + 1, end + 1 + len(page.text), 0 if page.is_document else _NEAR
            before, after = whole[max(start - near, 0) : start], whole[end : end + near]
            yield page._replace(
                text=self.scrubber.part_lines(page.text, page.title is not None, before, after)
            )

    def _is_document(self, page: Page) -> bool:
        if self.settings.document:
            return self.settings.document == "line"
        return page.is_document or (page.unit == "line" and page.file == self.lone)

    def _name(self, file: str) -> str:
        """Return the path as the user would write it, which is the same wherever the workspace lies."""
        source, path = Path(self.settings.source), Path(file)
        for top in (source.expanduser(), self.root / source.expanduser()):
            if self.settings.kind == "local" and path.is_relative_to(top):
                return _printable((source / path.relative_to(top)).as_posix())
        # A download lies in a folder of ours. What follows its name is a member of an archive.
        stored = next((parent for parent in path.parents if parent.is_file()), path)
        return _printable(path.relative_to(stored.parent).as_posix())


def _spot(page: Page) -> str:
    """Return where in its file the page is, with its title if it has one."""
    parts = f"{page.unit} {page.number}" if page.number else "", page.title or page.name
    return _printable(", ".join(filter(None, parts)))


def _printable(text: str) -> str:
    """Return the text as one line that is safe to print."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else " " if char.isspace() else "?" for char in text)
