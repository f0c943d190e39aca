"""Turn one file of a known or likely format into pages, as a source's settings ask."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO

from hanvec.errors import HanvecError
from hanvec.io.funnel import Tally
from hanvec.io.text import BadBytes, NotText, decode, split_lines
from hanvec.sources.read import blocks, documents, kinds, markdown, markup, mediawiki, pdf, printed, records
from hanvec.sources.read.fields import record_pages
from hanvec.sources.read.page import Page
from hanvec.sources.read.remarks import Remarks
from hanvec.sources.settings import SourceSettings
from hanvec.text import unwrap
from hanvec.text.letters import count_characters

# Markdown's tables are in `.md` files, and a `.txt` that has one is a document too.
_TXT_SEPARATORS = "\t;,"
# How many of a file's records are looked at for hard-wrapped text.
LOOKED_AT = 20
_BAD = "bad bytes replaced"


class Reader:
    """Reads the files of one source, and gathers what there is to say of them."""

    def __init__(self, settings: SourceSettings, tally: Tally) -> None:
        self.settings, self.tally = settings, tally
        self.remarks = Remarks()
        self.damaged: list[Path] = []
        self.wrapped: dict[str, str] = {}

    def warn(self) -> None:
        """Give the warnings about all the files that were read."""
        total = self.tally.notes[_BAD]
        for path in self.damaged:
            self.remarks.add(path, f"bytes that are not valid were replaced, {total:,} in all")
        self.remarks.say()
        unwrap.warn_of_wrapping(self.wrapped)

    def text(self, data: Iterator[bytes], path: Path, kind: str | None) -> Iterator[Page]:
        """Read a file of text. Without a `kind`, its start tells what it is."""
        pieces, head = self._decoded(data, path), ""
        while len(head) <= kinds.HEAD and (piece := next(pieces, None)) is not None:
            head += piece
        pieces = chain([head], pieces)
        lines = split_lines(pieces, path)
        field, tally, remark = self.settings.text_field, self.tally, self.remarks.add
        match kind or kinds.by_start(head, path):
            case "dump":
                return mediawiki.read_articles(pieces, path, tally, 1 << 18)
            case "extracted":
                return blocks.read_extracted(lines, path, tally)
            case "tagged":
                tagged = blocks.tagged_records(lines, path)
                return self._unwrapped(record_pages(tagged, path, records.listed(field), tally, remark), path)
            case "json":
                return self._unwrapped(records.read_json_records(pieces, path, field, tally, remark), path)
            case "table":
                return self._unwrapped(records.read_rows(lines, path, field, tally, remark), path)
            case "html" | "markdown" | "subtitles" as marked:
                return self._marked_up(_whole(pieces, path), path, marked)
            case None if self._is_table(head, path):
                table = records.corpus_table(lines, path, field, _TXT_SEPARATORS)
                rows = records.table_pages(table, path, field, tally, remark, has_prose=True)
                return self._unwrapped(rows, path)
        if field:
            remark(path, "read as plain text, since it is no table with the column that `text_field` names")
        return self._lines(lines, head, path, "line")

    def document(self, file: IO[bytes], path: Path, kind: str | None) -> Iterator[Page]:
        """Read a PDF, an EPUB book or a Word file."""
        if kind == "pdf":
            return self._pdf(file, path)
        if kind == "epub":
            chapters = (
                "".join(self._decoded(iter([data]), path)) for data in documents.epub_chapters(file, path)
            )
            paragraphs = [paragraph for source in chapters for paragraph in self._html(source, path)]
        else:
            paragraphs = documents.word_paragraphs(file, path)
        return self._paragraphs(paragraphs, path)

    def _decoded(self, data: Iterator[bytes], path: Path) -> Iterator[str]:
        def on_guess(path: Path, encoding: str) -> None:
            self.remarks.add(path, f"not UTF-8, and read as {encoding}. If that is wrong, name the encoding.")

        def on_bad(path: Path, count: int) -> None:
            self.tally.notes[_BAD] += count
            self.damaged.append(path)

        replaces = self.settings.errors == "replace"
        try:
            yield from decode(data, path, self.settings.encoding, on_guess, on_bad if replaces else None)
        except BadBytes as error:
            if replaces:  # so many that no encoding fits
                raise NotText(path, "is in no encoding that could be told.") from None
            raise HanvecError(f"{error} To read on, set `errors: replace` (--errors replace).") from None

    def _is_table(self, head: str, path: Path) -> bool:
        lines = head[: kinds.HEAD].split("\n")
        if len(head) > kinds.HEAD and len(lines) > 2:
            lines.pop()  # it is cut
        try:
            table = records.corpus_table(lines, path, self.settings.text_field, _TXT_SEPARATORS)
        except HanvecError:  # a quote that is never closed
            return False
        return records.is_table(table, self.settings.text_field)

    def _marked_up(self, source: str, path: Path, kind: str) -> Iterator[Page]:
        if kind == "html":
            return self._paragraphs(self._html(source, path), path)
        if kind == "markdown":
            unit, found = "line", list(markdown.markdown_paragraphs(source, path))
        else:
            unit, found = "subtitle", list(enumerate(documents.subtitle_lines(source, path), 1))
        self._count_markup(source, (text for _, text in found))
        return self._unwrapped(_pages(found, path, unit), path)

    def _html(self, source: str, path: Path) -> list[str]:
        paragraphs = markup.html_paragraphs(source, path)
        self._count_markup(source, paragraphs)
        return paragraphs

    def _count_markup(self, source: str, texts: Iterable[str]) -> None:
        lost = count_characters(source) - sum(map(count_characters, texts))
        self.tally.skip("tags and other markup", characters=max(lost, 0))

    def _pdf(self, file: IO[bytes], path: Path) -> Iterator[Page]:
        pages, scans = pdf.read_layer(file, path)
        body = printed.without_running_heads(pages)
        if not any(body):
            cause = "is a scanned PDF, or has no text that can be copied. Put it through OCR first."
            raise NotText(path, cause, "scanned PDFs")
        if scans:
            self.tally.skip("scanned pages of PDFs", path.name, pages=scans)
            self.remarks.add(path, "some pages are scans, and were left out. Put them through OCR first.")
        before, after = ("".join(line.text for lines in some for line in lines) for some in (pages, body))
        self.tally.skip("titles and headers", characters=count_characters(before) - count_characters(after))
        if pdf.UNNAMED in after:  # They are counted later, with the invisible characters.
            self.remarks.add(path, "some characters are drawn but not named, and were left out.")
        for page in _pages(printed.printed_paragraphs(body), path, "page"):
            is_spaced = self.settings.unwrap or unwrap.is_spaced_out(page.text)
            if is_spaced and not self.settings.segmented:
                page = page._replace(text=unwrap.close_spaces(page.text))
            yield page

    def _paragraphs(self, paragraphs: list[str], path: Path) -> Iterator[Page]:
        """A document that was converted from print has a paragraph for each line."""
        return self._lines(paragraphs, "\n".join(paragraphs[:300]), path, "paragraph")

    def _lines(self, lines: Iterable[str], head: str, path: Path, unit: str) -> Iterator[Page]:
        if self.settings.unwrap:
            return _pages(unwrap.unwrap(lines, self.settings.segmented), path, unit)
        self._look_for_wrapping(head, path)
        return _pages(enumerate(lines, 1), path, unit)

    def _unwrapped(self, pages: Iterator[Page], path: Path) -> Iterator[Page]:
        """Unwrap each page by itself, or else look whether the first few need it."""
        if not self.settings.unwrap:
            for page in islice(pages, LOOKED_AT):
                self._look_for_wrapping(page.text, path)
                yield page
            yield from pages
            return
        for page in pages:
            if page.title is None:
                page = page._replace(text=unwrap.unwrap_text(page.text, self.settings.segmented))
            yield page

    def _look_for_wrapping(self, sample: str, path: Path) -> None:
        if not self.settings.segmented and (fault := unwrap.needs_unwrap(sample)):
            self.wrapped[str(path)] = fault


def _pages(texts: Iterable[tuple[int, str]], path: Path, unit: str) -> Iterator[Page]:
    file = str(path)
    return (Page(text, None, file, unit, number) for number, text in texts if text and not text.isspace())


def _whole(pieces: Iterator[str], path: Path) -> str:
    taken, size = [], 0
    for piece in pieces:
        taken.append(piece)
        if (size := size + len(piece.encode(errors="replace"))) > documents.LARGEST_TEXT:
            raise documents.too_large(path, "text and markup", documents.LARGEST_TEXT)
    return "".join(taken)
