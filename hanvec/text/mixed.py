"""Latin and Greek letters in Chinese text: the words that they form with Han, and runs of foreign text.

Both functions take segmented text, with single spaces between its tokens.
"""

import re
from collections.abc import Iterator, Set

from hanvec.text.letters import HAN, LATIN, fold

_GREEK = "Α-Ωα-ω"
_STARTS_TOKEN = r"(?<![^ \n].)"
_ENDS_TOKEN = r"(?![^ \n])"
# What a single letter names a kind of: b超, K线, T细胞, α受体, β-内酰胺酶.
_HEAD = (
    "[股超恤型线光盘轮座版级类区站端形字柱族照值位栋组波]|线图|线片|光片|恤衫"
    f"|[{HAN}]{{0,3}}(?:细胞|受体|抗原|抗体|蛋白|射线|粒子|因子|语言|[酸酶素剂胺醇])"
)
# What a letter after it names a kind of: 维生素C, 辅酶Q10, 干扰素α.
_LETTERED = "(?<=[素酶] .)(?<![因元像要朴激]. .)|(?<=蛋白 .)|(?<=维他命 .)|(?<= 维 .)"
# What has types: 2型糖尿病, A型血.
_TYPED = f"(?: [{HAN}]{{0,5}}(?:[病炎癌症血瘤]|流感|病毒|衰竭|胶原){_ENDS_TOKEN})?"
# Each pattern starts with few characters, for speed. So a match is joined to the token before it if it has
# the group `back`, and across a hyphen if it has `dashed`.
_BY_LETTER = re.compile(
    rf"[A-Za-z{_GREEK}Ⅰ-Ⅻ]{_STARTS_TOKEN}(?:"
    rf"(?P<back>(?:{_LETTERED})[0-9]{{0,2}}(?! - ))"
    rf"|(?P<dashed>(?<=[A-Za-z0-9] - [{_GREEK}]))"
    rf"|(?<![A-Za-z0-9/] .)(?:[IV]{{0,3}} ?型{_TYPED}|(?:(?<=[{_GREEK}]) -)? (?:{_HEAD}))"
    rf"){_ENDS_TOKEN}"
)
_BY_NUMBER = re.compile(rf" 型(?:(?<=[ \n][0-9] 型)|(?<=[ \n][0-9][0-9] 型)){_TYPED}{_ENDS_TOKEN}")

# From a letter to the next Han character or Chinese punctuation, if that is far enough to hold a sentence.
_RUN = re.compile(f"[{LATIN}][^{HAN}\u3001-\u303f\uff01-\uff65“”\n]{{7,}}")
_WORD = re.compile(r"[^\W\d_]\S*")
_LIST_MARK = re.compile("[,;/+()]")
_ADDRESS = re.compile(r": / /|\bwww\.| @ ")
# A name such as Apple Watch Ultra may be longer than other words in a row, since none is in lower case.
MOST_WORDS, MOST_NAMES = 3, 5


def join_mixed_words(text: str, splits: Set[str] = frozenset()) -> str:
    """Join the tokens of each mixed word, unless `splits` holds its folded form."""
    for pattern in (_BY_LETTER, _BY_NUMBER):
        pieces, done = list[str](), 0
        for match in pattern.finditer(text):
            first = {"back": match.start() - 1, "dashed": match.start() - 3}.get(match.lastgroup or "")
            start = max(match.start() if first is None else first, done)
            joined = text[start : match.end()].replace(" ", "")
            before = text[max(start - 20, 0) : start].rpartition(" ")[2].rpartition("\n")[2]
            if fold(before + joined) not in splits:
                pieces += text[done:start], joined
                done = match.end()
        text = "".join([*pieces, text[done:]])
    return text


def foreign_runs(text: str) -> Iterator[tuple[int, int]]:
    """Yield the spans that are foreign text or an address, and no name, code or list of codes."""
    for run in _RUN.finditer(text):
        rows = map(_WORD.findall, _LIST_MARK.split(run[0]))
        if _ADDRESS.search(run[0]) or any(map(_is_phrase, rows)):
            yield run.span()


def _is_phrase(words: list[str]) -> bool:
    return len(words) > (MOST_WORDS if any(map(str.islower, words)) else MOST_NAMES)
