"""Read files of `<doc>` blocks: WikiExtractor's output, and news corpora in Sogou's or TREC's form."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from hanvec.errors import HanvecError
from hanvec.io.funnel import Tally
from hanvec.io.records import Record
from hanvec.io.text import LIMIT, too_long
from hanvec.sources.read.fields import wiki_page
from hanvec.sources.read.page import Page

EXTRACTED = re.compile(r'\s*<doc (?:[^>\n]*title="(.*)")?[^>\n]*>')
TAGGED = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?(?:<\w+>\s*)?<(?:doc|DOC(?: [^>]*)?)>\s*<\w+>")
# The tags that open and close a block. WikiExtractor gives each a line, and its text may hold others.
_LINE_TAG = re.compile(r"^\s*+(<doc .*>|</doc>)\s*+$")
_ANY_TAG = re.compile(r"(</?doc(?: [^<>]*+)?>)", re.IGNORECASE)
_ELEMENT = re.compile(r"<([A-Za-z][\w-]*+)(?: [^<>]*+)?>(.*?)(?:</\1>|\Z)", re.IGNORECASE | re.DOTALL)
_BETWEEN = re.compile(r"(?>(?:\s++|<[^<>]*+>)*)")


def read_extracted(lines: Iterable[str], path: Path, tally: Tally) -> Iterator[Page]:
    """Yield WikiExtractor's articles."""
    for start, opening, body in _blocks(lines, path, _LINE_TAG):
        title = EXTRACTED.match(opening)
        yield wiki_page(Page(body, (title and title[1]) or "", str(path), "line", start, True), tally)


def tagged_records(lines: Iterable[str], path: Path) -> Iterator[Record]:
    """Yield each `<doc>` with its elements as fields. No XML parser takes these files' bare `&`."""
    for start, _, body in _blocks(lines, path, _ANY_TAG):
        body = body.replace("<![CDATA[", "").replace("]]>", "")
        fields = defaultdict(list)
        for name, text in [*_ELEMENT.findall(body), ("doc", _ELEMENT.sub("", body))]:
            fields[name.lower()].append(text.strip())
        yield Record(fields, "line", start)


def _blocks(lines: Iterable[str], path: Path, tags: re.Pattern[str]) -> Iterator[tuple[int, str, str]]:
    """Yield each block's first line number, its opening tag and its content."""
    opening, body, start, size = "", list[str](), 0, 0
    for number, line in enumerate(lines, 1):
        for place, part in enumerate(tags.split(line + "\n")):
            is_tag = place % 2
            if is_tag and not opening and part[1] != "/":
                opening, body, start, size = part, [], number, 0
            elif is_tag and opening and part[1] == "/":
                yield start, opening, "".join(body)
                opening = ""
            elif is_tag or not (opening or _BETWEEN.fullmatch(part)):
                raise HanvecError(f"{path}, line {number}: the <doc> blocks are damaged or incomplete")
            elif opening:
                body.append(part)
                size += len(part)
        if size > LIMIT:
            raise too_long(f"{path}, line {number}", "record")
    if opening:
        raise HanvecError(f"{path} is incomplete: it ends before </doc>. Fetch or copy it again.")
