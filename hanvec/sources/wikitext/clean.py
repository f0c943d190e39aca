"""A page of wikitext as plain paragraphs. Every pass is linear, whatever is nested or unclosed."""

import re
from typing import NamedTuple

from hanvec.sources.wikitext.appendices import drop_appendices
from hanvec.sources.wikitext.blocks import join_blocks
from hanvec.sources.wikitext.gaps import close_gaps
from hanvec.sources.wikitext.links import resolve_links
from hanvec.sources.wikitext.prose import is_prose
from hanvec.sources.wikitext.sentences import Breakage
from hanvec.sources.wikitext.sentinels import BREAK, CELL, GAP, WALL, without_sentinels
from hanvec.sources.wikitext.spans import pair_sentinels, unprotected
from hanvec.sources.wikitext.tags import decode_entities, strip_extensions, strip_html
from hanvec.sources.wikitext.templates import Expander
from hanvec.sources.wikitext.variants import choose_variants

BROKEN = "broken sentences"
_SWITCH = re.compile(
    r"__(?i:(?:NO|FORCE)?TOC|NOEDITSECTION|(?:NO)?NEWSECTIONLINK|NOGALLERY|HIDDENCAT|(?:NO)?INDEX|DISAMBIG"
    r"|NO(?:CC|TC|CONTENTCONVERT|TITLECONVERT|GLOBAL)|STATICREDIRECT|EXPECT[A-Z_]{1,30}?"
    r"|(?:[无無]|[强強]显|強制)?目[录錄]|[无無](?:段落[编編][辑輯]|[图圖][库庫])|[隐隱]藏分[类類]"
    r"|不[转轉][换換](?:[内內]容|[标標][题題]))__"
)
# Bold italics, bold and italics. Of four quotes, one is an apostrophe.
_QUOTES = re.compile("''(?:'''|')?")
_WORD = re.compile(r"[^\W_]")


class Cleaned(NamedTuple):
    """A page's text, and an account of what it lost. Spaces and line feeds are never counted."""

    # A paragraph a line, with sentinels around what must not be converted.
    text: str
    # The page's own conversion rules, as they are written.
    rules: list[str]
    # About how many characters the page had, and how many each pass removed.
    size: int
    dropped: dict[str, int]
    breakage: Breakage
    # The characters of text that each unknown template held.
    lost: dict[str, int]


def clean(text: str, title: str = "") -> list[str]:
    """Return the page's paragraphs as plain text."""
    page = clean_page(text, title)
    return list(filter(None, map(str.strip, unprotected(page.text).split("\n"))))


def clean_page(wikitext: str, title: str) -> Cleaned:
    """Run every pass on a page."""
    footnotes: list[str] = []
    bare = strip_extensions("\n" + without_sentinels(wikitext), footnotes)

    expander = Expander(title)
    expanded = expander.expand(bare)
    notes = [*map(expander.expand, footnotes), *expander.notes]
    kept_notes = "".join(f"\n\n{WALL}{note}" for note in notes if is_prose(note))
    body = drop_appendices(expanded)

    rules: list[str] = []
    text = resolve_links(strip_html(choose_variants(body + kept_notes, rules)))
    text = _QUOTES.sub("", join_blocks(_SWITCH.sub(GAP, text)))
    breakage = Breakage(expander.holes)
    text = _finish(breakage.drop(text))

    size = _size(wikitext)
    without_tags = _size(bare) + sum(map(_size, footnotes))
    without_templates = _size(expanded)
    dropped = {
        "references, comments, formulas and code": size - without_tags,
        "templates": without_tags - without_templates - _size(kept_notes),
        "reference lists, external links and navigation": without_templates - _size(body),
    }
    return Cleaned(text, rules, size, dropped, breakage, expander.lost)


def _finish(text: str) -> str:
    """Turn the sentinels into spaces and line feeds, and keep the lines with words."""
    text = close_gaps(text).replace(WALL, "").replace(CELL, " ").replace(BREAK, "\n")
    lines = filter(None, pair_sentinels(decode_entities(text)).splitlines())
    return "\n".join(filter(_WORD.search, lines))


def _size(text: str) -> int:
    return len(text) - text.count(" ") - text.count("\n")
