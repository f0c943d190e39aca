"""Tell by its words that a run of tokens is a number or a phrase, and no term."""

import re
from collections.abc import Mapping

_DIGIT = "[〇零一二三四五六七八九十百千万亿两几0-9]"
_MEASURE = "[条款项章节编个次年月日天人名位件种类倍元岁届期轮句家大份米吨省国]"
_MEASURE += "|美元|公里|千米|小时|分钟|[平立]方米|公顷|人次"
# Over tokens with spaces between them: an ordinal, a number of several digits, or a number and its measure.
_NUMERAL = re.compile(
    rf"第 ?{_DIGIT}|^(?:{_DIGIT} ?)+$|(?:^| )(?![0-9]{{2}} ){_DIGIT}{{2,}}(?: |$)"
    rf"|(?:^| )(?!零)(?:{_DIGIT} ?)+[多余]? ?(?:{_MEASURE})(?: |$)"
)

# Tokens that make a run a phrase: surely, probably, and often if it starts or ends with one.
_PARTICLES = frozenset("的了是-")
_GRAMMAR = frozenset("的了是在和与及或等也都就把被从而但又很更已这那其该此我你他她它们着每各于另")
_LOOSE = frozenset(
    "将对为到向以并还最不没一有个过地得之所某后前时中内上下里来去说称要会能可让给由因如若即第两几多"
    "本出起应须经按据依至较全"
)
# Modal, light and pointing words, which the dictionary tags as it does any verb or noun.
_LIGHT = frozenset(
    (
        *("应当", "应该", "可以", "不得", "不能", "必须", "需要", "能够", "可能", "是否", "没有"),
        *("进行", "予以", "给予", "加以", "属于", "具有", "作为", "成为", "认为", "包括", "存在"),
        *("受到", "得到", "发生", "出现", "造成", "有关", "相关", "上述", "下列", "依法"),
        *("许多", "很多", "不同", "一定"),
    )
)
# Conjunctions, adverbs, prepositions, pronouns, particles, directions, quantities and times.
_FUNCTION_TAGS = tuple("cdprufmt")
# People's names are words too, but seldom the ones that a field is after.
_SURNAMES = frozenset(
    "王李张刘陈杨黄赵周吴徐孙胡朱何郭林罗郑梁谢宋唐韩冯邓曹彭曾肖董袁潘蒋蔡杜吕沈姚卢姜崔谭汪廖贾邹孟"
)


def cannot_be_term(pieces: list[str]) -> bool:
    """Return whether the run is a numeral such as 第十二条, has a loose end, or is not Chinese."""
    if pieces[0] in _PARTICLES or pieces[-1] in _PARTICLES or pieces[0] == "型" or pieces[-1].isdecimal():
        return True
    spaced = " ".join(pieces)
    return spaced.isascii() or bool(_NUMERAL.search(spaced))


def doubt(pieces: list[str], tags: Mapping[str, str]) -> float:
    """Return how much the run's words count against it, in the units of its score."""
    first, last = pieces[0], pieces[-1]
    words = [piece for piece in pieces if len(piece) > 1]
    has_function_word = any(word in _LIGHT or tags.get(word, "").startswith(_FUNCTION_TAGS) for word in words)
    # Long terms are mostly nouns. Many nouns are tagged as verbs, so a verb at an end says little.
    is_long = sum(map(len, pieces)) > 3
    has_verb_at_end = is_long and "v" in (tags.get(first), tags.get(last))
    is_statement = is_long and tags.get(last) in ("a", "ad")
    # Any adjective or place may stand before a noun: 新技术, 中国公民.
    is_described = len(last) > 1 and (tags.get(first) == "a" or (is_long and tags.get(first) == "ns"))
    return (
        2.5 * (not _GRAMMAR.isdisjoint(pieces))
        + 2.0 * (first in _LOOSE or last in _LOOSE)
        + 1.5 * (first in _SURNAMES)
        + 1.2 * has_function_word
        + 1.0 * is_statement
        + 0.7 * is_described
        + 0.6 * has_verb_at_end
    )
