"""A page of wikitext as plain paragraphs. Every pass is linear, whatever is nested or unclosed."""

import re

from hanvec.io.funnel import Tally
from hanvec.sources.wikitext.appendices import drop_appendices
from hanvec.sources.wikitext.blocks import join_blocks
from hanvec.sources.wikitext.gaps import close_gaps
from hanvec.sources.wikitext.links import resolve_links
from hanvec.sources.wikitext.prose import is_prose
from hanvec.sources.wikitext.sentences import Breakage
from hanvec.sources.wikitext.sentinels import GAP, WALL, without_sentinels
from hanvec.sources.wikitext.spans import add_hints, pair_sentinels, unprotected
from hanvec.sources.wikitext.tags import decode_entities, strip_extensions, strip_html
from hanvec.sources.wikitext.templates import Expander
from hanvec.sources.wikitext.variants import choose_variants, regional_words
from hanvec.text.hints import without_hints
from hanvec.text.letters import lines_of

_SWITCH = re.compile(
    r"__(?i:(?:NO|FORCE)?TOC|NOEDITSECTION|(?:NO)?NEWSECTIONLINK|NOGALLERY|HIDDENCAT|(?:NO)?INDEX|DISAMBIG"
    r"|NO(?:CC|TC|CONTENTCONVERT|TITLECONVERT|GLOBAL)|STATICREDIRECT|EXPECT[A-Z_]{1,30}?"
    r"|(?:[无無]|[强強]显|強制)?目[录錄]|[无無](?:段落[编編][辑輯]|[图圖][库庫])|[隐隱]藏分[类類]"
    r"|不[转轉][换換](?:[内內]容|[标標][题題]))__"
)
# Bold italics, bold and italics. Of four quotes, one is an apostrophe.
_QUOTES = re.compile("''(?:'''|')?")
_WORDLESS_LINES = re.compile(r"\n[\W_]*\n")


def clean(text: str, title: str = "") -> list[str]:
    """Return the page's paragraphs as plain text."""
    return list(map(without_hints, clean_page(text, title, Tally("extract"))))


def clean_page(wikitext: str, title: str, tally: Tally) -> list[str]:
    """Return the page's paragraphs with their hints for conversion, and count what each pass removes."""
    footnotes: list[str] = []
    bare = strip_extensions("\n" + without_sentinels(wikitext), footnotes)

    expander = Expander(title, tally.templates)
    expanded = expander.expand(bare)
    notes = [*map(expander.expand, footnotes), *expander.notes]
    kept_notes = "".join(f"\n\n{WALL}{note}" for note in notes if is_prose(note))
    body = drop_appendices(expanded) + kept_notes

    rules: list[str] = []
    text = resolve_links(strip_html(choose_variants(body, rules)))
    text = _QUOTES.sub("", join_blocks(_SWITCH.sub(GAP, text)))
    breakage = Breakage(expander.holes, tally)
    text = pair_sentinels(decode_entities(close_gaps(breakage.drop(text))))
    lines = lines_of(_WORDLESS_LINES.sub("\n", f"\n{text}\n"))

    size = _size(wikitext)
    tally.taken["characters"] += size
    for reason, left in (
        ("references, comments, formulas and code", _size(bare, *footnotes)),
        ("templates", _size(expanded, kept_notes)),
        ("reference lists, external links and navigation", _size(body)),
        ("links' targets and other markup", _size(unprotected("".join(lines))) + breakage.characters),
    ):
        tally.drop(reason, characters=size - left)
        size = left
    return add_hints(lines, regional_words(rules))


def _size(*texts: str) -> int:
    """Count the characters, but for spaces and line feeds."""
    return sum(len(text) - text.count(" ") - text.count("\n") for text in texts)
