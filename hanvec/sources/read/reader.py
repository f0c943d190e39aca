"""Turn one file into pages, with the reader of its format."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path

from hanvec.errors import HanvecError
from hanvec.io.archives import DEEPEST, read_whole, seekable
from hanvec.io.compression import peek
from hanvec.io.funnel import Tally
from hanvec.io.records import json_records, parquet_records, sheet_tables
from hanvec.io.tables import parse_table
from hanvec.io.text import NotText, decode, split_lines
from hanvec.sources.read import (
    blocks,
    chats,
    documents,
    kinds,
    markdown,
    markup,
    mediawiki,
    pdf,
    printed,
    rows,
)
from hanvec.sources.read.fields import Fields
from hanvec.sources.read.page import Page
from hanvec.sources.read.word import word_paragraphs
from hanvec.sources.settings import SourceSettings
from hanvec.text.letters import count_characters
from hanvec.text.unwrap import Unwrapper


@dataclass
class Reader:
    """Reads the files of one source. `remark` takes a file, and a warning about it."""

    settings: SourceSettings
    tally: Tally
    remark: Callable[[Path, str], object]

    def pages(self, data: Iterator[bytes], path: Path, depth: int = 0) -> Iterator[Page]:
        """Yield a file's pages. `depth` is the number of Word files that it lies in."""
        head, data = peek(data)
        kind = kinds.of_file(path, head, self.settings.format)
        if depth and head.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<"):  # Word names its parts freely
            kind = "html"
        fields = Fields(self.settings.text_field, self.tally, self._unwrapper().text)
        match kind:
            case "parquet":
                yield from fields.pages(parquet_records(path, data), path)
            case "workbook":
                tables = sheet_tables(path, data, fields.header_names)
                for name, table in tables.items():
                    sheet = path / name if len(tables) > 1 else path
                    yield from fields.pages(rows.records(table, sheet, self.tally), sheet)
            case "pdf":
                yield from self._pdf(data, path)
            case "mht":
                yield from self._lines(self._web_pages(documents.archived_pages(data, path), path), path)
            case "package" | "docx" | "epub":
                yield from self._lines(self._package(data, path, depth), path)
            case _:
                yield from self._text(self._decoded(data, path), path, kind, fields)
        fields.check(path)

    def _text(self, pieces: Iterator[str], path: Path, kind: str | None, fields: Fields) -> Iterator[Page]:
        head = next(pieces)
        pieces = chain([head], pieces)
        lines = split_lines(pieces, path)
        match kind or kinds.by_start(head, path):
            case "dump":
                return mediawiki.read_articles(pieces, path, self.tally, 1 << 18)
            case "extracted":
                return blocks.read_extracted(lines, path, self.tally)
            case "tagged":
                return fields.pages(blocks.tagged_records(lines, path), path)
            case "json":
                return fields.pages(json_records(pieces, path), path)
            case "table":
                table = parse_table(lines, path, fields.header_names)
                return fields.pages(rows.records(table, path, self.tally), path)
            case "html":
                return self._lines(self._html(_whole(pieces, path), path), path)
            case "markdown" | "subtitles" as marked:
                return self._marked_up(_whole(pieces, path), path, marked)
            case None if rows.is_table(head, path, fields.header_names, fields.named):
                table = parse_table(lines, path, fields.header_names, rows.TXT_SEPARATORS)
                return fields.pages(rows.records(table, path, self.tally, has_prose=True), path)
        if fields.named:
            self.remark(
                path, "read as plain text, since it is no table with the column that `text_field` names"
            )
        return self._lines(lines, path, "line")

    def _decoded(self, data: Iterator[bytes], path: Path) -> Iterator[str]:
        def on_bad(fault: str, count: int) -> None:
            if self.settings.errors == "strict":
                raise HanvecError(f"{fault} To read on, set `errors: replace` (--errors replace).")
            self.tally.notes["bad bytes replaced"] += count
            self.remark(path, "bytes that are not valid were replaced. The funnel counts them.")

        return decode(data, path, self.settings.encoding, self.remark, on_bad)

    def _marked_up(self, source: str, path: Path, kind: str) -> Iterator[Page]:
        if kind == "markdown":
            unwrapper, paragraphs = self._unwrapper(), markdown.markdown_paragraphs(source, path)
            unit, found = "line", [(number, unwrapper.text(text)) for number, text in paragraphs]
        else:
            unit, found = "subtitle", list(enumerate(documents.subtitle_lines(source, path), 1))
        self._count_markup(source, (text for _, text in found))
        return _pages(found, path, unit)

    def _html(self, source: str, path: Path) -> list[str]:
        paragraphs = markup.html_paragraphs(source, path)
        self._count_markup(source, paragraphs)
        return paragraphs

    def _web_pages(self, contents: Iterable[bytes], path: Path) -> list[str]:
        sources = ("".join(self._decoded(iter([content]), path)) for content in contents)
        return [paragraph for source in sources for paragraph in self._html(source, path)]

    def _count_markup(self, source: str, texts: Iterable[str]) -> None:
        lost = count_characters(source) - sum(map(count_characters, texts))
        self.tally.skip("tags and other markup", characters=max(lost, 0))

    def _package(self, data: Iterator[bytes], path: Path, depth: int) -> list[str]:
        with seekable(path, data) as file, documents.open_package(file, path) as package:
            if documents.EPUB_INDEX in package.namelist():
                return self._web_pages(documents.epub_chapters(package, path), path)
            return word_paragraphs(package, path, self.tally, partial(self._embedded, path, depth + 1))

    def _embedded(self, path: Path, depth: int, name: str, content: bytes) -> list[str]:
        """Return the paragraphs of a file that a Word file includes in its body."""
        try:
            if depth > DEEPEST or not content:
                raise NotText(path)
            pages = self.pages(iter([content]), path / name, depth)
            return [line for page in pages for line in page.text.split("\n")]
        except NotText:
            self.tally.skip("parts of Word files that cannot be read", path.name, pages=1)
            self.remark(path, "a part is missing or is RTF, and was left out. Save the file again in Word.")
            return []

    def _pdf(self, data: Iterator[bytes], path: Path) -> Iterator[Page]:
        with seekable(path, data) as file:
            pages, scans = pdf.read_layer(file, path)
        body = printed.without_running_heads(pages)
        if not any(body):
            cause = "is a scanned PDF, or has no text that can be copied. Put it through OCR first."
            raise NotText(path, cause, "scanned PDFs")
        if scans:
            self.tally.skip("scanned pages of PDFs", path.name, pages=scans)
            self.remark(path, "some pages are scans, and were left out. Put them through OCR first.")
        before, after = ("".join(line.text for lines in some for line in lines) for some in (pages, body))
        self.tally.skip("titles and headers", characters=count_characters(before) - count_characters(after))
        if pdf.UNNAMED in after:  # They are counted later, with the invisible characters.
            self.remark(path, "some characters are drawn but not named, and were left out.")
        unwrapper, paragraphs = self._unwrapper(), printed.printed_paragraphs(body)
        return _pages(((number, unwrapper.text(text)) for number, text in paragraphs), path, "page")

    def _lines(self, lines: Iterable[str], path: Path, unit: str = "paragraph") -> Iterator[Page]:
        """Read lines, or paragraphs: a document made from print or from a chat has one for each line."""
        rest = iter(lines)
        first = list(islice(rest, 300))
        lines = chain(first, rest)
        if self.settings.format != "text" and (header := chats.header_of(first)):
            return _pages(chats.messages(lines, header, self.tally), path, unit)
        return _pages(self._unwrapper().lines(lines), path, unit)

    def _unwrapper(self) -> Unwrapper:
        return Unwrapper(self.settings.unwrap, self.settings.segmented, self.tally)


def _pages(texts: Iterable[tuple[int, str]], path: Path, unit: str) -> Iterator[Page]:
    file = str(path)
    return (Page(text, None, file, unit, number) for number, text in texts if text and not text.isspace())


def _whole(pieces: Iterator[str], path: Path) -> str:
    encoded = (piece.encode(errors="replace") for piece in pieces)
    return read_whole(path, encoded, documents.LARGEST_TEXT).decode()
