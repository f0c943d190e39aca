"""Tell what kind of file a source holds, and read its pages."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path

from hanvec.corpus.read import mediawiki
from hanvec.corpus.read.page import Page
from hanvec.corpus.read.records import TEXT_NAMES, read_json_records, read_rows
from hanvec.corpus.settings import SourceSettings
from hanvec.errors import HanvecError, warn
from hanvec.io.compression import SUFFIXES
from hanvec.io.funnel import Tally
from hanvec.io.tables import TOP, parse_table
from hanvec.io.text import LIMIT, NotText, read_text, split_lines, too_long
from hanvec.text.letters import count_characters

HEAD = 1 << 16
_DOC = re.compile(r'\s*<doc (?:[^>\n]*title="(.*)")?[^>\n]*>')
_MARKUP = re.compile(r"\s*<(?:\?xml|!doctype|html)", re.IGNORECASE)
_ARRAY = re.compile(r'\s*\[\s*\{\s*"')


def read_pages(
    files: list[Path], settings: SourceSettings, tally: Tally, advance: Callable[[float], None] | None = None
) -> Iterator[Page]:
    """In a folder, files that are not text are counted and named in a warning. Alone, one is an error."""
    skipped = []
    for path in files:
        if len(files) > 1 and path.name.startswith((".", "~$")):
            tally.skip("hidden files", files=1)
            continue
        try:
            with closing(read_text(path, settings.encoding, advance)) as pieces:
                pages = _pages(pieces, path, settings.text_field, tally)
                tally.taken["files"] += 1
                tally.given["files"] += 1
                yield from pages
        except NotText:
            if len(files) == 1:
                raise
            tally.skip("not text", files=1)
            skipped.append(path.name)
    if skipped:
        more = f" and {len(skipped) - 5:,} more" if len(skipped) > 5 else ""
        warn(f"left out files that are not text: {', '.join(skipped[:5])}{more}. Save them as text or CSV.")


def _pages(pieces: Iterator[str], path: Path, field: str | None, tally: Tally) -> Iterator[Page]:
    head = ""
    for piece in pieces:
        head += piece
        if len(head) > HEAD:
            break
    text = chain([head], pieces)
    suffix = (path.with_suffix("") if path.suffix.lower() in SUFFIXES else path).suffix.lower()
    if mediawiki.START.match(head):
        return mediawiki.read_articles(text, path, tally)
    if _DOC.match(head):
        return _extracted(split_lines(text, path), path, tally)
    if _MARKUP.match(head):
        raise NotText(path, "is a web page, or XML that is not a MediaWiki export. Save it as text.")
    if suffix in (".json", ".jsonl", ".ndjson") or _is_json(head):
        return read_json_records(text, path, field, tally)
    if suffix in (".csv", ".tsv", ".tab") or _has_header(head, path, field):
        return read_rows(split_lines(text, path), path, field, tally)
    file, lines = str(path), enumerate(split_lines(text, path), 1)
    return (Page(line, None, file, "line", number) for number, line in lines if line and not line.isspace())


def _is_json(head: str) -> bool:
    first, ended, _ = head.lstrip().partition("\n")
    if not ended and len(head) > HEAD:
        return first.startswith(('{"', '[{"'))
    try:
        return bool(_ARRAY.match(head)) or isinstance(json.loads(first), dict)
    except (ValueError, RecursionError):
        return False


def _has_header(head: str, path: Path, field: str | None) -> bool:
    """Excel's "Unicode text" is a table named `.txt`."""
    names = [field] if field else TEXT_NAMES
    table = parse_table(head[:HEAD].replace('"', "").split("\n")[: 2 * TOP], path, names)
    header = table.header or []
    even = sum(len(row.cells) >= len(header) for row in table.sample) > len(table.sample) / 2
    return len(header) > 1 and even and max(map(len, header)) < 40 and table.column(names) is not None


def _extracted(lines: Iterable[str], path: Path, tally: Tally) -> Iterator[Page]:
    """WikiExtractor's `<doc>` blocks. They go through our cleaner, for the markup that it leaks."""
    body: list[str] = []
    title, size = None, 0
    for number, line in enumerate(lines, 1):
        if title is None and (opening := _DOC.match(line)):
            title, body, size = opening[1] or "", [], 0
        elif title is None or line.startswith("<doc id="):
            if line.strip():
                raise HanvecError(f"{path}, line {number}: the <doc> blocks are damaged or incomplete")
        elif line.strip() == "</doc>":
            yield Page("\n\n".join(body), title)
            title = None
        elif not size and line.strip() == title:
            tally.skip("titles and headers", characters=count_characters(line))
            size = 1
        elif (size := size + len(line)) > LIMIT:
            raise too_long(f"{path}, line {number}", "page")
        else:
            body.append(line)
    if title is not None:
        raise HanvecError(f"{path} is incomplete: it ends before </doc>. Fetch or copy it again.")
