"""Kinds of character, their look-alikes, and the folding of width and case."""

import re
import unicodedata

from hanvec.text.phrases import Translation

# For regular expressions' character classes. HAN has 々, 〇, every extension and the compatibility blocks.
HAN = "\u3005\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
BASIC = "\u4e00-\u9fa5"
ACCENTED = "\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f\u0300-\u036f\u1e00-\u1eff"
LATIN = "A-Za-z" + ACCENTED

# Controls, soft hyphens, zero-width and direction marks, variation selectors and lone surrogates.
_INVISIBLE = (
    "\0-\x08\x0e-\x1b\x7f\xad\u200b-\u200f\u202a-\u202e\u2060\ud800-\udfff\ufe00-\ufe0f\ufeff"
    "\U000e0100-\U000e01ef"
)
# Both blocks of radicals, and both of compatibility ideographs. PDFs use them for ordinary characters.
_LOOK_ALIKES = "\u2e80-\u2fd5\uf900-\ufaff\U0002f800-\U0002fa1d"
_NOT_PLAIN = re.compile(f"[{_LOOK_ALIKES}{_INVISIBLE}]")
# With all white space but " " and the line feed, spelt out since a class of ranges is searched fastest.
_NOT_TIDY = re.compile(
    f"[{_LOOK_ALIKES}{_INVISIBLE}\t\v\f\r\x1c-\x1f\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"
)
_LOOK_ALIKE = re.compile(f"[{_LOOK_ALIKES}]")
# Unicode's Equivalent_Unified_Ideograph for the radicals' supplement, which NFKC leaves alone. `_` is none.
_SUPPLEMENT = (
    "_厂乛乚乙亻冂𠘨刀刂卜㔾小小兀尣"  # U+2E80
    "尢𡯂巳幺彑彐忄心扌攵_旡日月歺母"  # U+2E90
    "民氵氺灬爫爫丬牛犭王𤴔目示礻𥫗糹"  # U+2EA0
    "纟罓罒㓁冗𦉫羊𦍌𦍋耂肀聿肉𦥑艹艹"  # U+2EB0
    "艹虎衤覀西见角𧢲讠贝𧾷车辶辶辶邑"  # U+2EC0
    "钅長镸长门𨸏阝雨青韦页风飞食𩙿飠"  # U+2ED0
    "饣𩠐马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜"  # U+2EE0
    "龙龜亀龟"  # U+2EF0
)
_EQUIVALENTS = {chr(code): char for code, char in enumerate(_SUPPLEMENT, 0x2E80) if char != "_"}
_BREAK_IN_CHINESE = re.compile(f"(?<![{LATIN}0-9]) | (?![{LATIN}0-9])")
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_WIDE_WORD = re.compile(
    "[０-９Ａ-Ｚａ-ｚ][０-９Ａ-Ｚａ-ｚ％＋＃]*(?:[．－＆][０-９Ａ-Ｚａ-ｚ][０-９Ａ-Ｚａ-ｚ％]*)*"
)
# One character for one, so that a place in folded text is the same in the original. İ would become two.
_FOLDS = {code: chr(code).lower() for code in (*range(0x530), *range(0x1E00, 0x1F00)) if chr(code) != "İ"}
_FOLDS |= {wide: _FOLDS[narrow] for wide, narrow in _NARROW.items()}
_FOLDS |= dict.fromkeys(map(ord, " \t\u00a0\u2009\u202f\u3000"), "_")
_FOLDS |= dict.fromkeys(map(ord, "\u2010\u2011\u2013"), "-") | dict.fromkeys(map(ord, "•‧・"), "·")
# Does as `fold`, but quicker for a whole shard.
fold_long = Translation(_FOLDS)


def fold(text: str) -> str:
    """Return the form under which spellings count as one: narrow, in lower case, with `_` for a space."""
    return text.translate(_FOLDS)


def narrow_words(text: str) -> str:
    """Write full-width Latin words and numbers in ASCII. Chinese punctuation stays as it is."""
    return _WIDE_WORD.sub(lambda match: match[0].translate(_NARROW), text)


def plain(text: str) -> str:
    """Drop the invisible marks that split words, and write look-alikes as the ordinary characters."""
    return _NOT_PLAIN.sub(_ordinary, text)


def _ordinary(match: re.Match[str]) -> str:
    if match[0].isspace():
        return "\n" if match[0].splitlines() == [""] else " "
    if not _LOOK_ALIKE.match(match[0]):
        return ""
    return _EQUIVALENTS.get(match[0]) or unicodedata.normalize("NFKC", match[0])


def lines_of(text: str) -> list[str]:
    """Return the lines that are not blank, in `plain` characters and with single spaces."""
    tidy = re.sub("  +", " ", _NOT_TIDY.sub(_ordinary, text))
    return list(filter(None, map(str.strip, tidy.split("\n"))))


def unspaced(segmented: str) -> str:
    """Return segmented text as it is written: with spaces only between Latin words and numbers."""
    return _BREAK_IN_CHINESE.sub("", segmented)


def count_characters(text: str) -> int:
    """Return how many characters are not white space."""
    return sum(map(len, text.split()))


def count_in_lines(lines: list[str]) -> int:
    """Do as `count_characters`, several times as fast, for lines whose only white space is the space."""
    text = "".join(lines)
    return len(text) - text.count(" ")
