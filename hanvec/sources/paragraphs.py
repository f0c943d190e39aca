"""Split a page into plain paragraphs, and count what that drops."""

from hanvec.io.funnel import Tally
from hanvec.sources.read.page import Page
from hanvec.text.hints import without_hints
from hanvec.text.letters import count_characters, count_in_lines, lines_of


def split_page(page: Page, tally: Tally, hints: bool = False) -> list[str]:
    """Return the page's paragraphs. With `hints`, those of wikitext carry its rules for conversion."""
    if page.title is None:
        paragraphs, size = lines_of(page.text), count_characters(page.text)
        tally.taken["characters"] += size
        tally.drop("invisible characters", characters=size - count_in_lines(paragraphs))
    else:
        from hanvec.sources.wikitext.clean import clean_page  # loads numba

        hinted = clean_page(page.text, page.title, tally)
        paragraphs = hinted if hints else list(map(without_hints, hinted))
    tally.taken["pages"] += 1
    tally.taken["paragraphs"] += len(paragraphs)
    if paragraphs:
        tally.given["pages"] += 1
    else:
        tally.drop("no text", pages=1)
    return paragraphs


def load_cleaner() -> None:
    """Run each compiled pass of the wikitext cleaner once, so that the workers need not all compile it."""
    split_page(Page("|a=b-{H|zh-cn:a}-", title=""), Tally("extract"))
