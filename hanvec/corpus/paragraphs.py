"""Split a page into plain paragraphs, and count what that drops."""

from collections import Counter

from hanvec.corpus.read.page import Page
from hanvec.corpus.wikitext.clean import clean
from hanvec.io.funnel import Tally
from hanvec.text.letters import count_characters, lines_of


def split_page(page: Page, tally: Tally) -> list[str]:
    text, size = page.text, count_characters(page.text)
    tally.taken["pages"] += 1
    tally.taken["characters"] += size
    rest = "invisible characters"
    if page.title is not None:
        dropped: Counter[str] = Counter()
        text, rest = "\n".join(clean(text, page.title, dropped)), "links' targets and other markup"
        for reason, amount in dropped.items():
            tally.drop(reason, characters=amount)
        size -= dropped.total()
    paragraphs = lines_of(text)
    if lost := size - sum(len(paragraph) - paragraph.count(" ") for paragraph in paragraphs):
        tally.drop(rest, characters=lost)
    tally.taken["paragraphs"] += len(paragraphs)
    if paragraphs:
        tally.given["pages"] += 1
    else:
        tally.drop("no text", pages=1)
    return paragraphs
