"""One form for the ways in which a name or a number can be typed, and cutting what is found in that form.

Each form has one character for each of the original's, so a place in one is the same place in the other.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from hanvec.text.convert import convert
from hanvec.text.letters import HAN
from hanvec.text.phrases import Translation
from hanvec.text.settings import ConvertSettings

Span = tuple[int, int]

# Stands between texts that no match may join, as a line feed stands between lines that one may.
BARRIER = "\r"
# A line break as HTML, subtitles and escaped strings write it, or a part of speech, as in 张/nr 三/nr.
_WRITTEN_BREAK = re.compile(
    rf"<[Bb][Rr] ?/?>|\\[Nn]|/(?<=[{HAN}]/)[A-Za-z-]{{1,6}} |_(?<=[{HAN}]_)[A-Za-z]{{1,6}} "
)
_NOT_BREAK = re.compile(f"[^\n{BARRIER}]+")

_HAN = (*range(0x3400, 0xA000), *range(0x20000, 0x2A6E0))
# In Chinese these end a clause. Their ASCII twins can be part of an address.
_STOPS = "，；！"
_LOOKALIKES = {
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212\u30fc", "-"),
    **dict.fromkeys("•‧・∙⋅", "·"),
    "\t": " ",
    "著": "着",
}


def searchable(text: str) -> str:
    """Return the text in its plain form, with line feeds in place of each written line break."""
    return _WRITTEN_BREAK.sub(lambda found: "\n" * len(found[0]), plain_form()(text))


@cache
def plain_form() -> Translation:
    """Build the mapping to Simplified and narrow, with one kind of space, hyphen and dot. Case stays."""
    narrow = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xA0, 0x10000)}
    narrow = {
        code: form for code, form in narrow.items() if len(form) == 1 and chr(code) not in form + _STOPS
    }
    # The two converters know different variants, and a name must be found whichever of them will run.
    forms = _simplified("opencc") | _simplified("zhconv") | narrow | str.maketrans(_LOOKALIKES)
    return Translation({code: _last(form, forms) for code, form in forms.items()})


def _simplified(engine: str) -> dict[int, str]:
    settings = ConvertSettings.model_validate({"engine": engine})
    pairs = zip(_HAN, convert(settings, "\n".join(map(chr, _HAN))).split("\n"), strict=True)
    return {code: form for code, form in pairs if len(form) == 1 and form != chr(code)}


def _last(form: str, forms: dict[int, str]) -> str:
    """Return where a chain of replacements ends, or the lowest character of its circle."""
    chain = [form]
    while (form := forms.get(ord(form), form)) not in chain:
        chain.append(form)
    return min(chain[chain.index(form) :])


def merged(spans: Iterable[Span]) -> list[Span]:
    """Return the spans in order, with those that overlap made one."""
    whole: list[Span] = []
    for start, end in sorted(spans):
        if whole and start < whole[-1][1]:
            whole[-1] = whole[-1][0], max(end, whole[-1][1])
        else:
            whole.append((start, end))
    return whole


def cut(text: str, spans: Iterable[Span], mark: str) -> str:
    """Return the text with `mark` in place of each span. Line breaks stay."""
    pieces, done = list[str](), 0
    for start, end in merged(spans):
        pieces += text[done:start], _NOT_BREAK.sub(mark, text[start:end])
        done = end
    return "".join([*pieces, text[done:]])
