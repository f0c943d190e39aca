"""Signs that change what a text says, as in -5度, HBsAg(+) and 白细胞↑."""

import re

_SIGNS = "+±↑↓≠℃℉°%‰$¥€£"
_NARROW = str.maketrans("（）＋－−–＜＞％＄￥≧≦", "()+---<>%$¥≥≤")
# These match a text both before and after it is segmented. The dash of 3-5天 is no minus.
_BEFORE_NUMBER = r"(?:(?<![0-9%-])(?<![0-9%-] )-|[<>≥≤](?: ?=)?(?: ?-)?) ?[0-9][0-9.]*"
_IN_BRACKETS = r"\( ?(?:[0-9] ?)?(?:[+±-] ?)+\)"
_AFTER_LATIN = r"(?:(?<=[A-Za-z] )|(?<=[A-Za-z]))-(?! ?[-0-9A-Za-zΑ-Ωα-ω])"
_ENDING_CLAUSE = r"(?<!-)(?<!- )-(?= ?[,，、;；。]|$)"
_ATTACHED = re.compile(f"{_BEFORE_NUMBER}|{_IN_BRACKETS}|(?P<negative>{_AFTER_LATIN}|{_ENDING_CLAUSE})")
_ANY = re.compile(f"{_ATTACHED.pattern}|[{_SIGNS}]")
# Every sign holds one of these, which are much quicker to seek.
_PART_OF_SIGN = re.compile(f"[-<>≥≤＋－−–＜＞％＄￥≧≦{_SIGNS}]")
_HAS_MEANING = re.compile(rf"[^\W_]|[{_SIGNS}]|\(-+\)")


def attach_signs(spaced: str) -> str:
    """Make one token of a sign and its number or brackets. A minus after a word, as in Rh-, becomes `(-)`."""

    def token(match: re.Match[str]) -> str:
        return " (-)" if match["negative"] else match[0].replace(" ", "")

    return " ".join(_ATTACHED.sub(token, spaced.translate(_NARROW)).split())


def signed(text: str) -> list[str]:
    """Return the signs that carry meaning in a text that is not segmented."""
    return (
        [match[0] for match in _ANY.finditer(text.translate(_NARROW))] if _PART_OF_SIGN.search(text) else []
    )


def has_meaning(token: str) -> bool:
    """Return whether the token is a word, a number or a sign that carries meaning, and no punctuation."""
    return bool(_HAS_MEANING.search(token))
