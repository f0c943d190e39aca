"""Tidy the places where something was dropped."""

import re

from hanvec.sources.wikitext.sentinels import GAP, WALL

_FILLER = f"，；、,;：: {WALL}"
# An opening bracket before a gap, and the closing one if nothing is left between them.
_OPENED = re.compile(rf"([（(《「“])[{_FILLER}]*+{GAP}[{_FILLER}{GAP}]*+([）)》」”])?")
_STRANDED = re.compile(rf"{GAP}(?<=[，；、]{GAP})[{GAP} ]*+[，；、]")
# A run of gaps, with the spaces in it and after it.
_RUN = re.compile(rf"{GAP}[{GAP} ]*+")
# These carry their own space.
_PUNCTUATION = frozenset("，。；、：！？（）《》「」“”")


def close_gaps(text: str) -> str:
    """Remove each gap, with the brackets and commas that stood around what was dropped."""
    if GAP not in text:
        return text
    text = _OPENED.sub(_reopen, text)
    text = _STRANDED.sub(GAP, text)
    for comma in "，；、":
        text = text.replace(f"{comma}{GAP}）", "）")
    return _RUN.sub(_between, text)


def _reopen(match: re.Match[str]) -> str:
    """Brackets with nothing left inside leave a space, since they parted the words around them."""
    return GAP + " " if match[2] else match[1]


def _between(run: re.Match[str]) -> str:
    """Return what joins the two sides of a gap: a space if they are separate words, and else nothing."""
    text, (start, end) = run.string, run.span()
    before, after = text[start - 1 : start], text[end : end + 1]
    if before in _PUNCTUATION or after in _PUNCTUATION:
        return ""
    sides = before + after
    if " " in run[0] or sides == WALL + WALL or (sides.isascii() and sides.isalnum()):
        return " "
    return ""
