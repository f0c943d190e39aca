"""Traditional to Simplified."""

import json
import re
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from hanvec.errors import HanvecError
from hanvec.io.funnel import Tally
from hanvec.text.letters import count_characters
from hanvec.text.particle import mend_particle
from hanvec.text.phrases import Phrases, Translation
from hanvec.text.settings import ConvertSettings


def convert(settings: ConvertSettings, text: str) -> str:
    """Each line is converted as it would be alone."""
    if settings.engine == "none":
        return text
    engine = _zhconv if settings.engine == "zhconv" else _opencc
    return mend_particle(engine(settings.locale)(text))


def convert_step(settings: ConvertSettings, paragraphs: list[str], tally: Tally) -> list[str]:
    before = "\n".join([*paragraphs, ""])
    after = convert(settings, before)
    converted = after.split("\n")[:-1]
    taken = count_characters(before)
    tally.taken["characters"] += taken
    tally.given["characters"] += taken + len(after) - len(before)
    # Negative where the mainland's words are the longer ones.
    tally.drop("net length of regional words", characters=len(before) - len(after))
    tally.notes["changed paragraphs"] += sum(map(str.__ne__, paragraphs, converted))
    return converted


@cache
def _zhconv(locale: str) -> Callable[[str], str]:
    """zhconv's longest match from the left, on its own tables, with every 著 left as it is."""
    # Importing zhconv would load pkg_resources, which is slow and warns.
    spec = find_spec("zhconv")
    if not spec or not spec.origin:
        raise HanvecError("convert.engine is zhconv, which is missing: pip install zhconv")
    tables = json.loads(Path(spec.origin).with_name("zhcdict.json").read_bytes())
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
