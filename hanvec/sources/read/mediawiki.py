"""Read the articles of a MediaWiki XML export.

The export is first split, as bytes, into pieces of whole pages, which workers can parse by themselves.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.parsers.expat import ErrorString

import numpy as np

from hanvec.errors import HanvecError
from hanvec.io.compression import read_bytes
from hanvec.io.funnel import Tally
from hanvec.io.text import LIMIT, exceeds, too_long
from hanvec.sources.read.page import Page

START = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<mediawiki[\s>]", re.DOTALL)
_REDIRECT = re.compile(r"\s*[#＃](?:redirect|重定向|重新導向|重新导向)\s*[:：]?\s*\[\[", re.IGNORECASE)
# In XML one character of a page can take six, as &quot; does.
_LONGEST_XML = 6 * LIMIT
_END = b"</page>"
_NAMESPACE = re.compile(rb"<namespace [^<>]*(?<!/)>([^<]+)")
# A page as Wikimedia writes it: its title, namespace, mark of a redirect, and text.
_PAGE = re.compile(
    rb"\s*+<page>\s*+<title>([^<]*+)</title>\s*+<ns>(\d++)</ns>\s*+<id>\d++</id>\s*+(<redirect[ /])?"
    rb"(?>(?:[^<]*+<(?!text[ >]|/page>|!))*)[^<]*+<text(?: [^<>]*+)?(?:(?<=/)>|>([^<]*+)</text>)"
    rb"\s*+(?:<sha1[^<]*+(?:</sha1>\s*+)?)?</revision>\s*+</page>"
)
_ENTITY = re.compile("&([a-z]*+;?)")
_USUAL_ENTITIES = {"lt;": "<", "gt;": ">", "amp;": "&", "quot;": '"'}

# A page's title, its text, and why it is no article, if it is none.
_Entry = tuple[str, str, str]


class Piece(NamedTuple):
    """Whole pages of an export, in UTF-8. The first piece also has its opening, and the last its end."""

    xml: bytes
    path: Path
    line: int  # where it starts
    namespaces: frozenset[str]
    is_first: bool
    is_last: bool

    def articles(self, tally: Tally) -> Iterator[Page]:
        """Yield the articles, and count the other pages."""
        for title, text, reason in _scanned(self) or _parsed(self):
            if reason or _REDIRECT.match(text):
                tally.skip(reason or "redirects", title, pages=1)
            elif exceeds(text):
                raise too_long(f"{self.path}, page {title[:80]!r}", "page")
            else:
                yield Page(text, title, str(self.path), "article", is_document=True)


def is_plain_export(path: Path) -> bool:
    """Whether a file, compressed or not, is an export in UTF-8."""
    with closing(read_bytes(path)) as pieces, suppress(UnicodeDecodeError):
        return bool(START.match(next(pieces).rpartition(b">")[0].decode("utf-8-sig") + ">"))
    return False


def split_export(data: Iterable[bytes], path: Path, size: int) -> Iterator[Piece]:
    """Yield pieces that end with the first page to reach `size` bytes. Raises if the export is cut."""
    rest, line, namespaces = bytearray(), 1, None
    for chunk in data:
        searched = max(len(rest) - len(_END), size)
        rest += chunk
        while (end := rest.find(_END, searched)) >= 0:
            xml, is_first = bytes(memoryview(rest)[: end + len(_END)]), namespaces is None
            del rest[: len(xml)]
            namespaces = _namespaces(xml) if namespaces is None else namespaces
            yield Piece(xml, path, line, namespaces, is_first, False)
            line += int(np.count_nonzero(np.frombuffer(xml, np.uint8) == ord("\n")))
            searched = size
        if len(rest) > size + _LONGEST_XML:
            raise too_long(f"{path}, after line {line}", "page")
    if b"</mediawiki>" not in rest.rpartition(_END)[2]:
        raise HanvecError(f"{path} is incomplete: it ends before </mediawiki>. Fetch or copy it again.")
    yield Piece(bytes(rest), path, line, namespaces or _namespaces(bytes(rest)), namespaces is None, True)


def read_articles(text: Iterable[str], path: Path, tally: Tally, size: int = 0) -> Iterator[Page]:
    """Yield the articles of an export in order, reading about `size` bytes ahead."""
    for piece in split_export((part.encode(errors="replace") for part in text), path, size):
        yield from piece.articles(tally)


def count_articles(dump: Path, limit: int) -> int:
    """Count the articles of a dump, up to `limit`."""
    pieces = split_export(read_bytes(dump), dump, 1 << 16)
    articles = (page for piece in pieces for page in piece.articles(Tally("extract")))
    return sum(1 for _ in islice(articles, limit))


def _namespaces(header: bytes) -> frozenset[str]:
    return frozenset(name.decode(errors="replace") for name in _NAMESPACE.findall(header))


def _scanned(piece: Piece) -> list[_Entry]:
    """Read pages of the usual form without a parser, decoding only articles. Gives none if any is unusual."""
    entries, at = [], 0
    with suppress(UnicodeDecodeError, KeyError):  # bad bytes, which the parser will place, or a rare entity
        while page := _PAGE.match(piece.xml, at):
            reason = "not an article" if page[2] != b"0" else "redirects" if page[3] else ""
            entries.append((_unescaped(page[1]), "" if reason else _unescaped(page[4] or b""), reason))
            at = page.end()
    return [] if at < len(piece.xml) or b"\r" in piece.xml or b"\0" in piece.xml else entries


def _unescaped(xml: bytes) -> str:
    text = xml.decode()
    parts = _ENTITY.split(text.replace("\ufeff", "") if "\ufeff" in text else text)
    parts[1::2] = map(_USUAL_ENTITIES.__getitem__, parts[1::2])
    return "".join(parts)


def _parsed(piece: Piece) -> Iterator[_Entry]:
    """Parse any piece. Exports that were joined may end and begin inside it."""
    opening, ending = "" if piece.is_first else "<mediawiki>", "" if piece.is_last else "</mediawiki>"
    try:
        xml = re.sub(r"<\?xml[^>]*>", "", piece.xml.decode().replace("\ufeff", ""))
        top = ElementTree.fromstring(f"<top>{opening}{xml}{ending}</top>")
    except UnicodeDecodeError as error:
        line = piece.line + piece.xml.count(b"\n", 0, error.start)
        cure = "Fetch it again, or set `errors: replace` (--errors replace)."
        raise HanvecError(f"{piece.path}, line {line}: not valid utf-8. {cure}") from None
    except ElementTree.ParseError as error:
        where = f"{piece.path}, line {piece.line + error.position[0] - 1}"
        raise HanvecError(f"{where}: the dump is damaged or incomplete ({ErrorString(error.code)})") from None
    for page in top.iterfind("*/{*}page"):
        title, namespace = page.findtext("{*}title", ""), page.findtext("{*}ns")
        text = [page, *page.findall("{*}revision")][-1].findtext("{*}text", "")
        # Exports from before 2011 give the namespace only in the title.
        is_prefixed = ":" in title and title.partition(":")[0] in piece.namespaces
        if namespace.strip() != "0" if namespace else is_prefixed:
            yield title, "", "not an article"
        else:
            yield title, text, "" if page.find("{*}redirect") is None else "redirects"
