"""Reviewed synonyms: the model proposes pairs, a person decides, and only accepted pairs become rules."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

from hanvec.errors import warn
from hanvec.exports.decisions import Decisions
from hanvec.exports.opposites import Pair, often_joined, spelt_as_opposites
from hanvec.exports.selection import taken
from hanvec.exports.vectors import create, neighbours_of
from hanvec.io.shards import list_shards, read_shard_bytes
from hanvec.model.folder import Model
from hanvec.text.convert import convert
from hanvec.text.tokenizer import Tokenizer

# The case of Latin letters is learnt from this many shards of each source.
SHARDS = 8
_LATIN = re.compile("[A-Za-z]+")
_DIGITS = "〇零一二两三四五六七八九十百千万亿"
_UNITS = "年月日天时秒条款项章节编个名人元倍次级类岁届号期起件成点米吨"
# 2024年, 第六十条, 百分之五, 六十余万, 三年 and 两个月, but not 一般 or 万一.
NUMERAL = re.compile(
    rf"\d|^第[{_DIGITS}]|分之|^(?!万一|千万)[{_DIGITS}]{{2}}|^[{_DIGITS}](?:[{_UNITS}]|个月|周岁|年内|日内)?$"
)


def mutual_pairs(queries: Model, among: Model, n: int, floor: float) -> dict[Pair, float]:
    """Find the pairs, neither a numeral, of which each is among the other's `n` nearest. One is a query."""
    near = {word: dict(found) for word, found in neighbours_of(queries, among, n, floor)}
    unasked = {other for found in near.values() for other in found}.difference(near)
    others = taken(among, [row for row, word in enumerate(among.words) if word in unasked])
    back = near | {word: dict(found) for word, found in neighbours_of(others, among, n, floor)}
    return {
        (min(word, other), max(word, other)): cosine
        for word, found in near.items()
        for other, cosine in found.items()
        if word in back[other] and not NUMERAL.search(word) and not NUMERAL.search(other)
    }


def propose(pairs: dict[Pair, float], decisions: Decisions, tokenizer: Tokenizer, data: Path) -> int:
    """Add the pairs that `decisions` lacks, likely opposites last, and return their number.

    `data` is the workspace's folder of that name.
    """
    new = [pair for pair in pairs if pair not in decisions.verdicts]
    notes = {pair: "opposites? see their spelling" for pair in new if spelt_as_opposites(*pair)}
    if new and (data / "encoded").is_dir():
        joined = often_joined(new, data / "encoded")
        notes |= {pair: f"opposites? joined {count} times in the corpus" for pair, count in joined.items()}
    elif new:
        warn("there is no encoded corpus in this folder or above, so opposites are flagged by spelling alone")
    spell = _speller(tokenizer, data)
    for pair in sorted(new, key=lambda pair: (pair in notes, -pairs[pair], pair)):
        decisions.propose(spell(pair[0]), spell(pair[1]), pairs[pair], notes.get(pair, ""))
    return len(new)


def write_rules(accepted: list[Pair], tokenizer: Tokenizer, out: Path) -> None:
    """Write a rule each way for every pair, in Solr's format, which Elasticsearch reads too.

    A word stays as the reviewer saw it, but in the model's script, and a term as its dictionary has it.
    """
    terms = _terms(tokenizer)
    rules = defaultdict(set)
    for pair in accepted:
        words = (" ".join(convert(tokenizer.settings.convert, word).split()) for word in pair)
        one, other = (re.sub(r"[\\,=>#]", r"\\\g<0>", terms.get(word, word)) for word in words)
        if one != other:
            rules[one].add(other)
            rules[other].add(one)
    with create(out) as file:
        # A rule replaces its left side, so the word itself must be on the right as well.
        for word, others in sorted(rules.items()):
            file.write(f"{word} => {', '.join([word, *sorted(others)])}\n".encode())


def _speller(tokenizer: Tokenizer, data: Path) -> Callable[[str], str]:
    """Return what spells a word of the vocabulary as documents do: 维生素_c as 维生素 C, and b超 as B超."""
    runs: Counter[str] = Counter()
    for folder in (data / "segmented", *sorted(data.glob("tokens/*/segmented"))):
        for shard in list_shards(folder)[:SHARDS]:
            runs.update(_LATIN.findall(read_shard_bytes(shard).decode()))
    cased, terms = {run.lower(): run for run, _ in reversed(runs.most_common())}, _terms(tokenizer)
    return lambda word: terms.get(word) or _LATIN.sub(lambda run: cased.get(run[0], run[0]), word)


def _terms(tokenizer: Tokenizer) -> dict[str, str]:
    """Return the dictionary's terms by their spelling in the vocabulary."""
    return dict(zip(tokenizer.words(list(tokenizer.dictionary)), tokenizer.dictionary, strict=True))
