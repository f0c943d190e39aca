"""Read files of `<doc>` blocks: WikiExtractor's output, and news corpora in Sogou's or TREC's form."""

import re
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
_TAG = re.compile(r"<(/?)([A-Za-z][\w-]*+)(?: [^<>]*+)?>")


def read_extracted(lines: Iterable[str], path: Path, tally: Tally) -> Iterator[Page]:
    body: list[str] = []
    title, start, size = None, 0, 0
    for number, line in enumerate(lines, 1):
        if title is None and (opening := EXTRACTED.match(line)):
            title, body, start, size = opening[1] or "", [], number, 0
        elif title is None or line.startswith("<doc id="):
            if line.strip():
                raise HanvecError(f"{path}, line {number}: the <doc> blocks are damaged or incomplete")
        elif line.strip() == "</doc>":
            yield wiki_page(Page("\n".join(body), title, str(path), "line", start, True), tally)
            title = None
        elif (size := size + len(line)) > LIMIT:
            raise too_long(f"{path}, line {number}", "page")
        else:
            body.append(line)
    if title is not None:
        raise _cut(path)


def tagged_records(lines: Iterable[str], path: Path) -> Iterator[Record]:
    """Yield each `<doc>` with its elements as fields. No XML parser takes these files' bare `&`."""
    fields: dict[str, list[str]] | None = None
    field, start, size = "", 0, 0
    for number, line in enumerate(lines, 1):
        line, at = line.replace("<![CDATA[", "").replace("]]>", "") + "\n", 0
        if (size := size + len(line)) > LIMIT:
            raise too_long(f"{path}, line {number}", "record")
        for tag in _TAG.finditer(line):
            is_end, name = bool(tag[1]), tag[2].lower()
            if field and name not in (field, "doc"):
                continue  # markup inside the field
            if fields is not None:
                fields.setdefault(field or "doc", []).append(line[at : tag.start()] + "\n")
            if name == "doc" and is_end != (fields is not None):
                raise HanvecError(f"{path}, line {number}: the <doc> blocks are damaged or incomplete")
            if name == "doc" and fields is not None:
                yield Record({name: "".join(texts).strip() for name, texts in fields.items()}, "line", start)
                fields = None
            elif name == "doc":
                fields, start, size = {}, number, 0
            at, field = tag.end(), ""
            if fields is not None and name != "doc" and not is_end:
                field = name
        if fields is not None:
            fields.setdefault(field or "doc", []).append(line[at:])
    if fields is not None:
        raise _cut(path)


def _cut(path: Path) -> HanvecError:
    return HanvecError(f"{path} is incomplete: it ends before </doc>. Fetch or copy it again.")
