"""Pairs of words or of sentences, each with a rating or a label."""

import re

from hanvec.errors import HanvecError, warn
from hanvec.io.columns import column_key, find_column
from hanvec.scoring.benchmarks.columns import Columns
from hanvec.scoring.benchmarks.rows import Pair

_STEMS = ("sentence", "sent", "text", "question", "query", "s", "q", "句子", "文本", "问题", "問題")
FIRST = (*(stem + end for stem in _STEMS for end in "1a一"), "premise")
SECOND = (*(stem + end for stem in _STEMS for end in "2b二"), "hypothesis")
RATING = (
    *("score", "rating", "similarity", "sim", "goldlabel", "label", "labels", "isduplicate", "match"),
    *("相似度", "评分", "評分", "得分", "分数", "分數", "标签", "標籤", "是否相似"),
)
# What a longer name for the ratings holds, such as "Human (mean)".
RATING_PART = re.compile(
    "score|sim|rating|mean|average|gold|human|label|相似|相[关關]|[评評得打均]分|分[数數值]"
)
# How inference sets mark a pair on which the labellers did not agree.
UNDECIDED = "-"


def rated_pairs(table: Columns, what: str, fields: tuple[str, str] | None, label: str | None) -> list[Pair]:
    """Read pairs of `what`. Unless named, they are the richest columns, and the rating follows them."""
    given, richest = fields or (None, None), table.richest(2, table.texts)
    first = table.choose(
        f"first {what}", given[0], table.named(FIRST), *(c for c in richest if c != table.named(SECOND))
    )
    second = table.choose(
        f"second {what}", given[1], table.named(SECOND), *(c for c in richest if c != first)
    )
    numbers = [column for column in table.ratings if column not in (first, second)]
    named = [column for column in numbers if RATING_PART.search(column_key(column))]
    after = [column for column in numbers if column in table.names[table.names.index(second) :]]
    guesses = find_column(RATING, numbers), *named, table.named(RATING), *after, *reversed(numbers)
    rated = table.choose("ratings", label, *guesses)

    rows = [row for row in table.rows if row.text(rated) != UNDECIDED]
    if len(rows) < len(table.rows):
        warn(f"{table.path}: {len(table.rows) - len(rows):,} pairs are left out, since their label is '-'")
    pairs = []
    for row in rows:
        if not all(map(row.text, (first, second, rated))):
            raise table.fault(row, f"expected two {what} and a rating or label.")
        pairs.append(Pair(row.text(first), row.text(second), table.rating(row, rated)))
    if what == "sentences" and len({pair.rating for pair in pairs}) < 2:
        raise HanvecError(
            f"{table.path} needs pairs of at least two different ratings. "
            "If every pair is a match, give the file as a `retrieval` set."
        )
    return pairs
