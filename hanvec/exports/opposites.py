"""Tell which pairs of neighbours are likely to be opposites, or two of a kind, and so no synonyms."""

from collections import Counter
from pathlib import Path

import numpy as np

from hanvec.corpus.encoded import EncodedCorpus

Pair = tuple[str, str]

# People write 原告和被告, but hardly ever join two words that mean the same.
CONJUNCTIONS = ("和", "与", "或", "或者", "及", "以及", "还是")
# A pair is flagged if it is joined at least so often, and in this share of its rarer word's uses.
FEWEST_JOINS, LEAST_SHARE = 2, 0.01
NEGATIONS = "不非无未反"
_OPPOSED = (
    "上下 左右 前后 内外 进出 出入 大小 多少 高低 长短 增减 升降 涨跌 买卖 收支 借贷 男女 父母 夫妻 正负 "
    "有无 胜败 胜负 开关 起止 先后 新旧 早晚 远近 轻重 强弱 好坏 优劣 真假 公私 主从 原被 甲乙 东西 南北"
)
_OPPOSED_CHARACTERS = set(map(frozenset, _OPPOSED.split()))
_CHUNK = 1 << 23


def spelt_as_opposites(one: str, other: str) -> bool:
    """Return whether one is the other negated, or they differ only in two opposed characters."""
    short, long = sorted((one, other), key=len)
    if len(long) == len(short) + 1:
        return any(long[at] in NEGATIONS and long[:at] + long[at + 1 :] == short for at in range(len(long)))
    if len(long) != len(short):
        return False
    differing = [frozenset(chars) for chars in zip(one, other, strict=True) if chars[0] != chars[1]]
    return len(differing) == 1 and (
        differing[0] in _OPPOSED_CHARACTERS or not differing[0].isdisjoint(NEGATIONS)
    )


def often_joined(pairs: list[Pair], encoded: Path) -> dict[Pair, int]:
    """Count how often the corpus joins each pair, and return those pairs that it joins often.

    The filter has removed every 、, so two words side by side count as joined too.
    """
    corpus = EncodedCorpus(encoded)
    words, counts = corpus.entries
    wanted = {*CONJUNCTIONS, *(word for pair in pairs for word in pair)}
    ids = {word: number for number, word in enumerate(words) if word in wanted}
    known = {pair: ids[pair[0]] << 32 | ids[pair[1]] for pair in pairs if ids.keys() >= set(pair)}
    keys, joins = np.sort(list(known.values())), Counter[int]()
    for start in range(0, len(corpus.ids) if known else 0, _CHUNK):
        tokens = np.asarray(corpus.ids[start : start + _CHUNK], np.int64)
        tokens = tokens[~np.isin(tokens, [ids[word] for word in CONJUNCTIONS if word in ids])]
        for met in (tokens[:-1] << 32 | tokens[1:], tokens[1:] << 32 | tokens[:-1]):
            joins.update(met[keys.take(np.searchsorted(keys, met), mode="clip") == met].tolist())
    return {
        pair: joins[key]
        for pair, key in known.items()
        if joins[key] >= max(FEWEST_JOINS, LEAST_SHARE * min(counts[ids[word]] for word in pair))
    }
