"""Turn a page's protected text and its conversion rules into hints for the `convert` stage."""

import re
from collections.abc import Iterable
from itertools import islice

from hanvec.io.jit import kernel
from hanvec.sources.wikitext.scanning import Text, to_text
from hanvec.sources.wikitext.sentinels import PROTECT, RELEASE
from hanvec.text.hints import Hint, with_hints

# The rules of one page may replace no more words than this, since each is sought in the whole page.
_MOST_WORDS = 1000
_PROTECTED = re.compile(f"{PROTECT}([^{PROTECT}{RELEASE}]*+){RELEASE}")


def unprotected(text: str) -> str:
    """Return the text without the sentinels around what is protected."""
    return text.replace(PROTECT, "").replace(RELEASE, "")


def pair_sentinels(text: str) -> str:
    """Make `PROTECT` and `RELEASE` pair up within each line. One whose partner was dropped goes too."""
    if PROTECT not in text and RELEASE not in text:
        return text
    parts = _PROTECTED.split(text)
    parts[::2] = map(unprotected, parts[::2])
    parts[1::2] = (PROTECT + part.replace("\n", f"{RELEASE}\n{PROTECT}") + RELEASE for part in parts[1::2])
    return "".join(parts)


def add_hints(paragraphs: list[str], rules: dict[str, str]) -> list[str]:
    """Return a page's paragraphs as they are stored: each one's plain text, and then its hints."""
    page = "\n".join(paragraphs)
    sources = _found_in(page, rules) if rules else []
    if not sources and PROTECT not in page:
        return paragraphs
    # As in MediaWiki, the longest rule wins, and none applies to protected text.
    choices = [f"{PROTECT}[^{RELEASE}]*+{RELEASE}", *map(re.escape, sorted(sources, key=len, reverse=True))]
    spans = re.compile(f"({'|'.join(choices)})")
    return [_hinted(spans.split(text), rules) if sources or PROTECT in text else text for text in paragraphs]


def _found_in(page: str, words: Iterable[str]) -> list[str]:
    text = to_text(page)
    likely = (w for w in islice(words, _MOST_WORDS) if _count_pairs(text, ord(w[0]), ord(w[-1]), len(w) - 1))
    return [word for word in likely if word in page]


@kernel
def _count_pairs(text: Text, first: int, last: int, distance: int) -> int:
    """Count where two characters stand that far apart. This is ten times as fast as seeking a word."""
    count, later = 0, text[distance:]
    for place in range(len(later)):
        count += (text[place] == first) & (later[place] == last)
    return count


def _hinted(pieces: list[str], rules: dict[str, str]) -> str:
    """Join pieces of which every second one is protected, or is the source of a rule."""
    if len(pieces) == 1:
        return pieces[0]
    texts: list[str] = []
    hints: list[Hint] = []
    length = 0
    for place, piece in enumerate(pieces):
        text = unprotected(piece)
        # A sentinel may have stood between two spaces, or before the first.
        if not texts or texts[-1].endswith(" "):
            text = text.lstrip(" ")
        if place % 2:
            hints.append(Hint(length, length + len(text), rules.get(piece)))
        if text:
            texts.append(text)
            length += len(text)
    return with_hints("".join(texts).rstrip(" "), hints)
