"""Take a dictionary's line apart: the term, and the frequency, tag or pinyin that may stand beside it."""

import re
from collections import Counter
from typing import NamedTuple

from hanvec.io.columns import is_number
from hanvec.text.letters import HAN
from hanvec.text.pinyin import is_pinyin

# The parts of speech of jieba and its peers that no term ends with.
_SURE_TAG = re.compile(r"[nv]|[abdmnrtv]g|a[dn]|df|mq|n[rstzwx]|nrt|nrfg|r[rz]|u[dgjlvz]|v[dinq]|zg|eng")
_TAG = re.compile(r"[a-z][a-z_]*")
# Tags for conjunctions, particles and the like. Nobody adds such words, so the letter is the term's own.
_CLOSED_CLASSES = frozenset("bcefghkopuwy")
# Names that are told apart by a letter, whichever it is: 维生素 a, 辅酶 q.
_LETTERED = re.compile("(?:[维維](?:生素|他命)|蛋白|酶|[叶葉][绿綠]素)$")
# A product's name can look like a term with its frequency and tag: iphone 15 pro.
_MODELS = ("pro", "max", "plus", "mini", "ultra", "air", "lite")
_ENDS_IN_HAN = re.compile(f"[{HAN}][)）》]?$")
_HAN_WORD = re.compile(rf"([^{HAN}]*)([{HAN}]+)([^{HAN}]*)")
_NUMBER_AT_EDGE = re.compile(r"^[\s,;]*\d+(?:\.\d+)?(?=[\s,;]|$)|(?<=[\s,;)])\d+(?:\.\d+)?[\s,;]*$")


class Entry(NamedTuple):
    term: str
    number: str = ""
    # A lower-case word that follows the term, or else ends it. The rest of the file tells which.
    tail: str = ""
    is_tagged: bool = False


def word_beside_pinyin(line: str) -> str | None:
    """Return the word of a line such as `qing'shi'he 青石河` or `青石河 qīng shí hé 100`."""
    if not (parts := _HAN_WORD.fullmatch(line)):
        return None
    before, word, after = parts.groups()
    if before[-1:].isalnum() or after[:1].isalnum() or len(word) > 50:
        return None
    # A tag or a weight may follow the pinyin.
    reading = _NUMBER_AT_EDGE.sub("", f"{before} {after}".strip()).strip(" \t,;")
    untagged, _, last = reading.rpartition(" ")
    readings = [reading, _NUMBER_AT_EDGE.sub("", untagged)] if is_tag(last) else [reading]
    return word if any(is_pinyin(text, len(word)) for text in readings) else None


def is_tag(word: str) -> bool:
    return bool(_SURE_TAG.fullmatch(word))


def split_entry(line: str) -> Entry:
    """Read `term`, `term frequency`, `term tag`, `term frequency tag` or HanLP's `term tag frequency ...`."""
    words = line.split(" ")
    if len(words) > 2 and is_number(words[-2]) and _TAG.fullmatch(words[-1]) and words[-1] not in _MODELS:
        return Entry(" ".join(words[:-2]), words[-2], is_tagged=True)
    number = words.pop() if len(words) > 1 and is_number(words[-1]) else ""
    while number and len(words) > 3 and is_number(words[-2]) and _TAG.fullmatch(words[-3]):
        words.pop()
        number = words.pop()
    if len(words) == 1 or not _TAG.fullmatch(words[-1]):
        return Entry(" ".join(words), number)
    if is_tag(words[-1]):
        return Entry(" ".join(words[:-1]), number, is_tagged=True)
    return Entry(" ".join(words[:-1]), number, words[-1])


def settle_tails(entries: list[Entry]) -> list[Entry]:
    """Drop each tail that is a tag. Any other goes back into its term, and stays noted as `tail`."""
    chinese = [entry for entry in entries if _ENDS_IN_HAN.search(entry.term)]
    tails = [entry.tail for entry in chinese if entry.tail and not _is_letter_of_name(entry)]
    tagged = len(tails) + sum(entry.is_tagged for entry in chinese)
    # The tags of a file's own making, such as `drug`, show by standing on most lines, or on several.
    tags = {tail for tail, times in Counter(tails).items() if times > 1 or 2 * tagged > len(chinese)}
    tags |= {tail for tail in tails if len(tail) == 1}
    return [_settled(entry, tags) if entry.tail else entry for entry in entries]


def _is_letter_of_name(entry: Entry) -> bool:
    return len(entry.tail) == 1 and (entry.tail in _CLOSED_CLASSES or bool(_LETTERED.search(entry.term)))


def _settled(entry: Entry, tags: set[str]) -> Entry:
    if entry.tail in tags and not _is_letter_of_name(entry):
        return Entry(entry.term, entry.number, is_tagged=True)
    return entry._replace(term=f"{entry.term} {entry.tail}")
