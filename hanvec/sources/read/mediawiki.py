"""The articles of a MediaWiki XML export, one at a time."""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers.expat import ErrorString, ExpatError, ParserCreate, XMLParserType

from hanvec.errors import HanvecError
from hanvec.io.funnel import Tally
from hanvec.io.text import LIMIT, exceeds, read_text, too_long
from hanvec.sources.read.page import Page

START = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<mediawiki[\s>]", re.DOTALL)
_REDIRECT = re.compile(r"\s*[#＃](?:redirect|重定向|重新導向|重新导向)\s*[:：]?\s*\[\[", re.IGNORECASE)
# In XML one character of a page can take six, as &quot; does.
_LONGEST_XML = 6 * LIMIT


def read_articles(pieces: Iterable[str], path: Path, tally: Tally) -> Iterator[Page]:
    """Raises unless the export is whole, so that a cut dump never passes for a shorter one."""
    builder = TreeBuilder()
    # Under an element of our own we can take the finished pages away, with no event for every tag.
    top, parser = builder.start("top", {}), _parser(builder)
    namespaces: set[str] = set()
    line = pending = 0
    try:
        for piece in pieces:
            parser.Parse(piece if line or pending else piece.lstrip())
            line, pending = line + piece.count("\n"), pending + len(piece.strip())
            if len(top) and len(top[0]) > 1:
                yield from _articles(top[0][:-1], namespaces, path, tally)
                del top[0][:-1]
                pending = 1
            elif pending > _LONGEST_XML:
                raise too_long(f"{path}, line {line + 1}", "page")
    except ExpatError as error:
        raise HanvecError(
            f"{path}, line {error.lineno}: the dump is damaged ({ErrorString(error.code)})"
        ) from None
    try:
        parser.Parse("", True)
    except ExpatError:
        raise HanvecError(
            f"{path} is incomplete: it ends before </mediawiki>. Fetch or copy it again."
        ) from None
    yield from _articles(top[0][:], namespaces, path, tally)


def _parser(builder: TreeBuilder) -> XMLParserType:
    """Unlike ElementTree's own parser, this makes no string of each line and each entity in a page."""
    parser = ParserCreate()
    parser.buffer_text, parser.buffer_size = True, 1 << 18
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    parser.SkippedEntityHandler = lambda name, _: builder.data(f"&{name};")
    return parser


def count_articles(dump: Path, limit: int) -> int:
    """Count the articles of a dump, up to `limit`."""
    with closing(read_text(dump, "utf-8")) as pieces:
        return sum(1 for _ in islice(read_articles(pieces, dump, Tally("extract")), limit))


def _articles(elements: list[Element], namespaces: set[str], path: Path, tally: Tally) -> Iterator[Page]:
    for element in elements:
        schema, colon, tag = element.tag.rpartition(":")
        schema += colon
        if tag != "page":
            namespaces.update(filter(None, (name.text for name in element.iter(f"{schema}namespace"))))
            continue
        title, namespace = element.findtext(f"{schema}title", ""), element.findtext(f"{schema}ns")
        revision = [element, *element.findall(f"{schema}revision")][-1]
        text = revision.findtext(f"{schema}text", "")
        # Exports from before 2011 give the namespace only in the title.
        if namespace.strip() != "0" if namespace else ":" in title and title.partition(":")[0] in namespaces:
            reason = "not an article"
        elif element.find(f"{schema}redirect") is not None or _REDIRECT.match(text):
            reason = "redirects"
        elif exceeds(text):
            raise too_long(f"{path}, page {title[:80]!r}", "page")
        else:
            yield Page(text, title, str(path), "article", is_document=True)
            continue
        tally.skip(reason, title, pages=1)
