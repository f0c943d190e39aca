"""Split a page into plain paragraphs, and count what that drops."""

from itertools import chain

from hanvec.io.funnel import Tally
from hanvec.sources.read.page import Page
from hanvec.sources.wikitext.clean import BROKEN, clean_page
from hanvec.sources.wikitext.spans import add_hints
from hanvec.sources.wikitext.variants import regional_words
from hanvec.text.hints import without_hints
from hanvec.text.letters import count_characters, lines_of


def split_page(page: Page, tally: Tally, hints: bool = False) -> list[str]:
    """Return the page's paragraphs. With `hints`, those of wikitext carry its rules for conversion."""
    if page.title is None:
        paragraphs = _split_text(page.text, tally)
    else:
        paragraphs = _split_wikitext(page.text, page.title, tally, hints)
    tally.taken["pages"] += 1
    tally.taken["paragraphs"] += len(paragraphs)
    if paragraphs:
        tally.given["pages"] += 1
    else:
        tally.drop("no text", pages=1)
    return paragraphs


def _split_text(text: str, tally: Tally) -> list[str]:
    paragraphs, size = lines_of(text), count_characters(text)
    tally.taken["characters"] += size
    tally.drop("invisible characters", characters=size - count_text(paragraphs))
    return paragraphs


def _split_wikitext(wikitext: str, title: str, tally: Tally, hints: bool) -> list[str]:
    page = clean_page(wikitext, title)
    hinted = add_hints(lines_of(page.text), regional_words(page.rules))
    plain = list(map(without_hints, hinted))

    tally.taken["characters"] += page.size
    for reason, amount in page.dropped.items():
        tally.drop(reason, characters=amount)
    breakage = page.breakage
    broken = sum(breakage.characters.values())
    tally.drop(BROKEN, breakage.example, sentences=breakage.sentences, characters=broken)
    rest = page.size - sum(page.dropped.values()) - broken - count_text(plain)
    tally.drop("links' targets and other markup", characters=rest)
    for template, amount in chain(page.lost.items(), breakage.characters.items()):
        tally.templates[template] += amount
    return hinted if hints else plain


def count_text(paragraphs: list[str]) -> int:
    """Count the characters of paragraphs whose only white space is the ordinary one."""
    text = "".join(paragraphs)
    return len(text) - text.count(" ")
