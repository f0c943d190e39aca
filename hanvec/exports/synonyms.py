"""Reviewed synonyms: the model proposes pairs, a person decides, and only accepted pairs become rules."""

import re
from collections import defaultdict
from pathlib import Path

from hanvec.errors import warn
from hanvec.exports.decisions import Decisions
from hanvec.exports.opposites import Pair, often_joined, spelt_as_opposites
from hanvec.exports.vectors import neighbours_of, write_synonyms
from hanvec.model.folder import Model

_DIGITS = "〇零一二两三四五六七八九十百千万亿"
_UNITS = "年月日天时秒条款项章节编个名人元倍次级类岁届号期起件成点米吨"
# 2024年, 第六十条, 百分之五, 六十余万, 三年 and 两个月, but not 一般 or 万一.
_NUMERAL = re.compile(
    rf"\d|^第[{_DIGITS}]|分之|^(?!万一|千万)[{_DIGITS}]{{2}}|^[{_DIGITS}](?:[{_UNITS}]|个月|周岁|年内|日内)?$"
)


def is_numeral(word: str) -> bool:
    return bool(_NUMERAL.search(word))


def mutual_pairs(queries: Model, among: Model, n: int, floor: float) -> dict[Pair, float]:
    """Find the pairs, neither a numeral, of which each is among the other's `n` nearest. One is a query."""
    near = {word: dict(found) for word, found in neighbours_of(queries, among, n, floor)}
    unasked = {other for found in near.values() for other in found}.difference(near)
    rows = [row for row, word in enumerate(among.words) if word in unasked]
    others = Model([among.words[row] for row in rows], among.counts[rows], among.vectors[rows])
    back = near | {word: dict(found) for word, found in neighbours_of(others, among, n, floor)}
    return {
        (min(word, other), max(word, other)): cosine
        for word, found in near.items()
        for other, cosine in found.items()
        if word in back[other] and not is_numeral(word) and not is_numeral(other)
    }


def propose(pairs: dict[Pair, float], decisions: Decisions, encoded: Path | None) -> int:
    """Add the pairs that `decisions` lacks, likely opposites last, and return their number."""
    new = [pair for pair in pairs if pair not in decisions.verdicts]
    if new and not encoded:
        warn("there is no encoded corpus in this folder or above, so opposites are flagged by spelling alone")
    notes = {pair: "opposites? see their spelling" for pair in new if spelt_as_opposites(*pair)}
    for pair, count in (often_joined(new, encoded) if encoded else {}).items():
        notes[pair] = f"opposites? joined {count} times in the corpus"
    for pair in sorted(new, key=lambda pair: (pair in notes, -pairs[pair], pair)):
        decisions.propose(pair, pairs[pair], notes.get(pair, ""))
    return len(new)


def write_accepted(decisions: Decisions, out: Path) -> None:
    """Write a rule each way for every accepted pair, also one that this month's model would not propose."""
    rules = defaultdict(list)
    for (one, other), verdict in decisions.verdicts.items():
        if verdict and one != other:
            rules[one].append((other, 1.0))
            rules[other].append((one, 1.0))
    write_synonyms(iter(sorted(rules.items())), out)
