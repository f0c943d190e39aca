"""Where a text holds phone and ID numbers, bank cards, addresses, plates and account names.

The patterns see the text in its plain form: narrow and Simplified. They go by shape and ignore check digits,
since a number with one wrong digit still points to its owner. Every repeat is bounded or possessive, so the
time is linear.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate, product

from hanvec.privacy.kinds import PATTERN
from hanvec.privacy.spelling import BARRIER, Span, merged, plain_form, searchable
from hanvec.text.letters import HAN

_GAP = "[ -]{1,3}"
_MAY_GAP = "[ -]{0,3}"
# A digit of a long number, after any gap. People hide some of them behind stars.
_DIGIT = f"(?:{_MAY_GAP}[0-9*])"
_START = r"(?<![0-9])"
# A number that is followed by decimals or a unit is an amount.
_AMOUNT = (
    r"(?:\.[0-9]{1,2}(?![0-9])| ?(?:[万亿美欧港日]?元(?![旦宵])|[万亿股吨%]|平方|立方|千[克米瓦]|公[里斤顷]))"
)
_END = rf"(?![0-9]|{_AMOUNT})"
_IS = r" ?(?:[为是]? ?[:=]|[为是]| is) ?"

_LABEL = "[A-Za-z0-9][A-Za-z0-9-]{0,62}+"
_DOMAINS = "com|cn|net|org|gov|edu|io|info|cc|tv|me|top|xyz|hk|tw|COM|CN"
_EMAIL = (
    r"(?<![A-Za-z0-9._%+-])[A-Za-z0-9._%+*-]{1,200}+"
    r"(?: [._-] [A-Za-z0-9]{1,64}+){0,8}"  # as a segmenter leaves it
    rf" ?(?:@|\(at\)|\[at\]) ?{_LABEL}"
    rf"(?: {_LABEL}(?=\.(?:{_DOMAINS})))?"  # a line break has become a space
    rf"(?:\.{_LABEL}| ?[.。] ?(?:{_DOMAINS})(?![A-Za-z])){{1,8}}(?<=[A-Za-z])"
)

# Han belongs to an address only where something shows its end, since prose often follows with no space.
_PATH = rf"(?:[A-Za-z0-9._~:/?#@$&*+=%,;!-]++|(?<=[/=])[{HAN}]{{1,30}}+(?=[/&?#.\s]|$))"
_URL = (
    rf"(?i:(?:https?|ftp) ?: ?/ ?/ ?|(?<![A-Za-z0-9])www ?[.。] ?)(?>{_PATH}+)"
    rf"|(?<![A-Za-z0-9.-])(?:{_LABEL}\.){{1,8}}(?:{_DOMAINS})(?![A-Za-z0-9])(?:[/:?](?>{_PATH}+))?"
)

_MONTH_AND_DAY = f"{_MAY_GAP}[01*]{_DIGIT}{_MAY_GAP}[0-3*]{_DIGIT}"
_ID = (
    rf"{_START}(?<![0-9]\.)[1-8]{_DIGIT}{{5}}(?:"
    rf"{_MAY_GAP}[12*]{_MAY_GAP}[089*]{_DIGIT}{{2}}{_MONTH_AND_DAY}{_DIGIT}{{3}}{_MAY_GAP}[0-9Xx×*]"
    # The 15 digits of the first generation have no century and no check digit.
    rf"|(?<=[0-9]{{6}}){_MAY_GAP}[0-9]{{2}}(?:0[1-9]|1[0-2])(?:0[1-9]|[12][0-9]|3[01]){_MAY_GAP}[0-9]{{3}}"
    rf"){_END}"
    # With its date mistyped, or made up.
    rf"|{_START}(?<![0-9]\.)[1-8][0-9]{{16}}[Xx](?![A-Za-z0-9])"
)

_FOUR = f"(?:{_GAP}[0-9*]{{4}})"
_CARD = (
    rf"{_START}(?<![0-9]\.)(?![0-9]{{1,6}}0{{10}}|(?:[0-9]{{2}}00{_GAP}){{3}})(?=[3-69])(?:"
    rf"[0-9]{{4}}[0-9*]{{12,15}}|3[47][0-9]{{13}}|[0-9]{{4}}{_FOUR}{{3}}(?:{_MAY_GAP}[0-9]{{1,3}})?"
    rf"|62{_DIGIT}{{14,17}}|3[47][0-9]{{2}}{_GAP}[0-9]{{6}}{_GAP}[0-9]{{5}}"
    rf"){_END}"
)

_MOBILE = (
    rf"1[3-9][0-9](?:{_MAY_GAP}[0-9*]{{4}}{_MAY_GAP}[0-9]{{4}}|\.[0-9]{{4}}\.[0-9]{{4}}"
    rf"|{_GAP}[0-9]{{3}}{_GAP}[0-9]{{5}}|[0-9]{_GAP}[0-9]{{3}}{_MAY_GAP}[0-9]{{4}}"
    rf"|[0-9]{_GAP}(?!1[3-9]|20)[0-9]{{4}}{_MAY_GAP}[0-9]{{3}})"  # but 1368-1644 276 is a dynasty
    rf"|1{_GAP}[3-9](?:{_GAP}[0-9]){{9}}"
)
_AREA = "(?:10|2[0-9]|[3-9][0-9]{2})"
_LOCAL = f"[1-9][0-9]{{2,3}}{_MAY_GAP}[0-9]{{4}}(?:(?:-|转|分机)[0-9]{{1,5}})?"
_COUNTRY = rf"(?:\(?(?:\+ ?|00)86\)?|(?<![0-9])86){_MAY_GAP}"
_PHONE = (
    rf"(?=[0-9(+])(?<![0-9])(?<!0\.)(?:(?:{_COUNTRY})?(?:{_MOBILE})"
    rf"|(?:(?:{_COUNTRY})?\(?0{_AREA}\)?|(?=[(+0]){_COUNTRY}\(?{_AREA}\)?){_MAY_GAP}{_LOCAL}"
    rf"|[48]00(?!0{{7}})(?:{_MAY_GAP}[0-9]{{3}}{_MAY_GAP}[0-9]{{4}}|{_GAP}[0-9]{{4}}{_GAP}[0-9]{{3}})){_END}"
)

_PROVINCES = "京津沪渝冀豫云辽黑湘皖鲁新苏浙赣鄂桂甘晋蒙陕吉闽贵粤青藏川宁琼"
_SERIAL = "[A-Za-z0-9*×]"
_PLATE = (
    rf"[{_PROVINCES}]{_MAY_GAP}[A-Za-z][ ·.-]{{0,3}}"
    r"(?=(?:(?:[ -]?[A-Za-z]){0,3}[ -]?[0-9*×]){2})"  # two digits at least
    rf"(?:[DFdf]{_SERIAL}{{5}}|{_SERIAL}{{5}}[DFdf]|{_SERIAL}{{4}}[挂学警港澳领]"
    rf"|{_SERIAL}(?:[ -]?{_SERIAL}){{4}})(?![A-Za-z0-9])"
)

_SERVICE = "微信|支付宝|抖音|快手|微博|小红书|钉钉|旺旺|(?<![A-Za-z])(?i:qq|vx|wx|wechat)"
_LOGIN = (
    rf"(?:{_SERVICE})号码?|[账帐]号名?|[账帐用]户名称?|登录名|昵称|网名"
    r"|(?<![A-Za-z])(?i:u?id|user ?name|login)"
)
_NAME = rf"[A-Za-z0-9_][A-Za-z0-9_.*-]{{2,63}}+(?![年月日个次名人户笔]|{_AMOUNT})"
_HANDLE = rf"(?<![A-Za-z0-9])@[A-Za-z0-9_{HAN}-]{{2,30}}|wxid_[A-Za-z0-9_-]++"

# What a number or name is can also show from the word before it. Then only the group is cut.
_PATTERNS = {
    "email": [_EMAIL],
    "url": [_URL],
    "id": [_ID, rf"身份证?(?:号码?)?(?:{_IS})? ?([0-9]{_DIGIT}{{14,16}}(?:{_MAY_GAP}[0-9Xx])?){_END}"],
    "card": [_CARD, rf"(?:卡号?|[账帐][号户])(?:{_IS})? ?([0-9]{_DIGIT}{{11,23}}){_END}"],
    "phone": [
        _PHONE,
        rf"(?:电话|手机|座机|传真|热线|致电|拨打|(?i:tel|phone|fax))(?:号码?)?(?:{_IS})? ?"
        rf"((?![12][0-9]{{3}}-[0-9]{{1,2}}-|(?:19|20)[0-9]{{2}}-(?:19|20))[0-9]{_DIGIT}{{6,11}}){_END}",
    ],
    "plate": [_PLATE],
    "account": [
        _HANDLE,
        rf"(?:{_LOGIN})(?:{_IS}| |(?<![A-Za-z]))({_NAME})",
        rf"(?:{_LOGIN})(?:{_IS})?[“\"「‘']([^\r\n“”\"「」‘’']{{1,30}})[”\"」’']",
        rf"(?:{_SERVICE}|[账帐]户|(?i:account))(?:{_IS})({_NAME})",
        # 微信App and 支付宝2023 name nobody, so with no colon the name must be long and hold a digit or `_`.
        rf"(?:{_SERVICE}|[账帐用]户) ?((?=[A-Za-z0-9_-]{{5}})(?=[A-Za-z-]{{0,63}}[0-9_]){_NAME})",
    ],
}
# Trying those patterns everywhere would take longer than all the other text stages. So they see only the
# text near a cue, which is quick to find, and which every match of its kinds holds or follows.
# Each is given with how far before and after it a match, and the words that introduce it, may reach.
_CUES = {
    ("email", "url"): (
        rf"[@:.。(\[](?:(?<=@)|at[)\]]| ?/ ?/| ?(?:{_DOMAINS})|(?i:(?<=www.)|(?<=www .)))",
        (100, 250),
    ),
    ("id", "card", "phone"): (r"[0-9](?>(?:[ .)-]{0,4}[0-9*]){6,})", (20, 12)),
    ("plate",): (r"[A-Za-z](?<![A-Za-z]{2})(?:[ ·.-]{0,3}[A-Za-z]){0,3}[ ·.-]{0,4}[0-9*×]", (6, 16)),
    ("account",): (
        r"[@账帐用登昵网微支抖快小钉旺qQiIvVwWuUlLaA]"
        r"(?i:(?<=@)|.(?<=[账帐用][号户]|登录|昵称|网名|微[信博]|抖音|快手|钉钉|旺旺|qq|id|vx|wx)"
        r"|..(?<=支付宝|小红书|wec|use|log|acc))",
        (4, 45),
    ),
}
_HAN_AFTER_BREAK = re.compile(f"\n[{HAN}]")


def find_private(text: str, kinds: tuple[str, ...], patterns: tuple[str, ...]) -> Iterator[tuple[str, Span]]:
    """Yield each match's kind and span. Matches may overlap, and may cross a line feed but no barrier."""
    plain = searchable(text) if kinds or patterns else ""
    joined, place = _without_breaks(plain)
    for group, (cue, (before, after)) in _CUES.items():
        found = re.finditer(f"{cue}[!-~]*+", joined) if set(group) & set(kinds) else ()
        windows = merged((max(place(m.start()) - before, 0), place(m.end()) + after) for m in found)
        chosen = [(kind, pattern) for kind in group if kind in kinds for pattern in _PATTERNS[kind]]
        for (kind, pattern), (start, end) in product(chosen, windows):
            yield from ((kind, span) for span in _matches(pattern, plain[start:end], start, True))
    for pattern in patterns:
        for sought, form in dict.fromkeys([(pattern, text), (_plain_pattern(pattern), plain)]):
            for document in re.finditer(f"[^{BARRIER}]+", form):
                yield from ((PATTERN, span) for span in _matches(sought, document[0], document.start()))


def _matches(pattern: str, text: str, offset: int, by_group: bool = False) -> Iterator[Span]:
    """Yield the matches in the text as it stands, and those that its line feeds would hide."""
    finditer, starts = re.compile(pattern, re.MULTILINE).finditer, set[int]()
    for form, place in [(text, int), _without_breaks(text)] if "\n" in text else [(text, int)]:
        for match in finditer(form):
            first, last = match.span((match.lastindex or 0) if by_group else 0)
            start, end = place(first), place(last - 1) + 1
            # An open-ended match that is whole within its line must not swallow the next line's prose.
            if first < last and not (start in starts and _HAN_AFTER_BREAK.search(text, start, end)):
                starts.add(start)
                yield offset + start, offset + end


def _without_breaks(text: str) -> tuple[str, Callable[[int], int]]:
    """Return the text without its line feeds, and a function that maps its places to those of the text."""
    lines = text.split("\n")
    ends = list(accumulate(map(len, lines[:-1])))
    return "".join(lines), lambda place: place + bisect_right(ends, place)


def _plain_pattern(pattern: str) -> str:
    """Return a user's pattern for text in its plain form. A wide bracket in it must stay a mere bracket."""
    plain = re.sub(r"\\?([^\0-\x7f])", lambda match: re.escape(plain_form()(match[1])), pattern)
    try:
        return re.compile(plain).pattern
    except re.error:  # the ends of a range have changed their order
        return pattern
