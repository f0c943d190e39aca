"""Traditional to Simplified."""

import json
import re
from collections.abc import Callable
from functools import cache
from importlib.metadata import distribution
from itertools import accumulate, compress, count, pairwise
from pathlib import Path

from hanvec.io.funnel import Tally
from hanvec.text.hints import SEPARATOR, Hint, split_hints, without_hints
from hanvec.text.letters import count_in_lines
from hanvec.text.particle import mend_particle
from hanvec.text.phrases import Phrases, Translation
from hanvec.text.settings import ConvertSettings

# Stands for a hinted span while an engine converts its line. No cleaned text holds it.
_CUT = SEPARATOR[0]


def convert(settings: ConvertSettings, text: str) -> str:
    """Convert text to Simplified, each line as it would be alone. A line's hints are applied and removed."""
    stored = text.split("\n")
    return "\n".join(_convert_lines(settings, stored, list(map(without_hints, stored))))


def convert_step(settings: ConvertSettings, paragraphs: list[str], tally: Tally) -> list[str]:
    """Convert some paragraphs, and count the changes."""
    plain = list(map(without_hints, paragraphs))
    converted = _convert_lines(settings, paragraphs, plain)
    taken, given = count_in_lines(plain), count_in_lines(converted)
    tally.taken["characters"] += taken
    tally.given["characters"] += given
    # Negative where the mainland's words are the longer ones.
    tally.drop("net length of regional words", characters=taken - given)
    tally.notes["changed paragraphs"] += sum(map(str.__ne__, plain, converted))
    return converted


def _convert_lines(settings: ConvertSettings, stored: list[str], plain: list[str]) -> list[str]:
    """Convert all the `plain` lines at once, and then again those that are `stored` with hints that apply."""
    if settings.engine == "none":
        return plain
    engine = (_zhconv if settings.engine == "zhconv" else _opencc)(settings.locale)
    lines = mend_particle(engine("\n".join([*plain, ""]))).split("\n")[:-1]
    for place in compress(count(), map(str.__ne__, stored, plain)):
        written, hints = split_hints(stored[place])
        hints = [hint for hint in hints if hint.regional is None or settings.locale == "zh-cn"]
        if hints:
            lines[place] = _convert_around(engine, written, hints)
    return lines


def _convert_around(engine: Callable[[str], str], line: str, hints: list[Hint]) -> str:
    """Convert what lies between the hinted spans, and put in each span what the page asks for."""
    starts, ends = [0, *(hint.end for hint in hints)], [*(hint.start for hint in hints), len(line)]
    between = _CUT.join(line[start:end] for start, end in zip(starts, ends, strict=True))
    pieces = [""] * (2 * len(hints) + 1)
    pieces[::2] = engine(between).split(_CUT)
    pieces[1::2] = (hint.regional or line[hint.start : hint.end] for hint in hints)
    # The rules for 著 read its neighbours, so they see the whole line, but they may not change a span.
    mended = mend_particle("".join(pieces))
    bounds = list(pairwise(accumulate(map(len, pieces), initial=0)))
    pieces[::2] = (mended[start:end] for start, end in bounds[::2])
    return "".join(pieces)


@cache
def _zhconv(locale: str) -> Callable[[str], str]:
    """Build a converter on zhconv's tables, with its longest match from the left. Every 著 stays."""
    # Importing zhconv would load pkg_resources, which is slow and warns.
    tables = json.loads(Path(str(distribution("zhconv").locate_file("zhconv/zhcdict.json"))).read_bytes())
    table: dict[str, str] = tables["zh2Hans"] | (tables["zh2CN"] if locale == "zh-cn" else {})
    table |= {old: new.replace("着", "著") for old, new in table.items() if "著" in old}
    characters = Translation({ord(old): new for old, new in table.items() if len(old) == 1})
    phrases = Phrases(old for old in table if len(old) > 1)

    def run(text: str) -> str:
        pieces: list[str] = []
        plain, done = characters(text), 0
        for start, end in phrases.find(text):
            if start >= done:
                pieces += plain[done:start], table[text[start:end]]
                done = end
        return "".join([*pieces, plain[done:]])

    return run


@cache
def _opencc(locale: str) -> Callable[[str], str]:
    """Build a converter on OpenCC's tables for characters, and under zh-cn for Taiwan's words too."""
    from opencc import OpenCC

    characters = OpenCC("t2s").convert
    words = OpenCC("tw2sp").convert if locale == "zh-cn" else None

    def line(text: str) -> str:
        plain = characters(text)
        # Taiwan's table would spoil text that is already Simplified: 文件 to 文档, 核心 to 内核.
        if not words or plain == text:
            return plain
        # It also has its own guess at 著, and loses the text after a NUL.
        return re.sub("[^著\0]+", lambda match: words(match[0]), text)

    return lambda text: "\n".join(map(line, text.split("\n")))
