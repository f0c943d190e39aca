"""Tidy the places where something was dropped."""

import string

from hanvec.io.jit import kernel
from hanvec.sources.wikitext.scanning import Text, copy, find, has, is_at, put, scan, skip
from hanvec.sources.wikitext.sentinels import BREAK, CELL, GAP, LINE_ENDS, WALL

_FILLER = f"，；、,;：: {WALL}"
_FILLER_OR_GAP = _FILLER + GAP
_RUN = GAP + " "
_ENDS_OR_WALL = LINE_ENDS + BREAK + WALL
# These carry their own space.
_PUNCTUATION = "，。；、：！？（）《》「」“”"
_ALPHANUMERIC = string.ascii_letters + string.digits


def close_gaps(text: str) -> str:
    """Remove each gap, with the brackets and commas around what was dropped, and spell out the sentinels."""
    return scan(text, _empty_brackets, _stranded_commas, _close)


@kernel
def _empty_brackets(text: Text, out: Text) -> None:
    """Drop the gaps and commas that follow an opening bracket.

    Brackets with nothing left inside go too, and leave a space, since they parted the words around them.
    """
    place = 0
    while place < len(text):
        start, place = place, find(text, place, "（(《「“") + 1
        copy(out, text[start:place])
        if is_at(text, skip(text, place, _FILLER), GAP):
            place = skip(text, place, _FILLER_OR_GAP)
            if is_at(text, place, "）)》」”"):
                out[out[0]] = ord(GAP)
                put(out, ord(" "))
                place += 1


@kernel
def _stranded_commas(text: Text, out: Text) -> None:
    """Drop the second of two commas around a gap, and a comma that only a gap parts from its bracket."""
    place = 0
    while place < len(text):
        start, place = place, find(text, place, GAP) + 1
        copy(out, text[start:place])
        if place < len(text) and is_at(text, place - 2, "，；、"):
            if is_at(text, skip(text, place, _RUN), "，；、"):
                place = skip(text, place, _RUN) + 1
            if is_at(text, place, "）") and out[out[0] - 1] in "，；、":
                out[0] -= 2


@kernel
def _close(text: Text, out: Text) -> None:
    """Join the two sides of each run of gaps: with a space if they are separate words."""
    place = 0
    while place < len(text):
        start, place = place, find(text, place, GAP)
        for code in text[start:place]:
            if code not in _ENDS_OR_WALL:
                put(out, ord(" ") if code in CELL else code)
            elif code not in WALL and out[out[0]] not in "\n":
                put(out, ord("\n"))
        before, place = place - 1, skip(text, place, _RUN)
        is_tight = is_at(text, before, _PUNCTUATION) or is_at(text, place, _PUNCTUATION)
        is_walled = is_at(text, before, WALL) and is_at(text, place, WALL)
        is_latin = is_at(text, before, _ALPHANUMERIC) and is_at(text, place, _ALPHANUMERIC)
        if (is_walled or is_latin or has(text[before + 1 : place], " ")) and not is_tight:
            put(out, ord(" "))
