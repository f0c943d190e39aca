"""Pairs of sentences, each with a rating or a label."""

from hanvec.errors import HanvecError, warn
from hanvec.io.columns import ID, column_key, to_number
from hanvec.scoring.benchmarks.records import SENTENCE, Records
from hanvec.scoring.benchmarks.rows import Pair
from hanvec.scoring.settings import BenchmarkSettings

_STEMS = ("sentence", "sent", "text", "question", "query", "s", "q", "句子", "文本", "问题", "問題")
SIDES = [
    *((stem + first, stem + second) for stem in _STEMS for first, second in ("12", "ab", "一二")),
    ("premise", "hypothesis"),
]
RATING = (
    *("score", "rating", "similarity", "sim", "goldlabel", "label", "labels", "isduplicate", "match"),
    *("相似度", "评分", "評分", "得分", "分数", "分數", "标签", "標籤", "是否相似"),
)
NAMES = [*(name for both in SIDES for name in both), *RATING]
# The labels that have an order, as ratings.
_ORDERED = {
    1.0: "true yes y similar same duplicate paraphrase match positive entailment "
    "是 相似 相同 同义 同義 匹配 蕴含 蘊含",
    0.5: "neutral 中立 中性",
    0.0: "false no n dissimilar different notsimilar notduplicate notparaphrase nomatch negative "
    "contradiction notentailment 否 不是 不相似 不同 不同义 不同義 不匹配 矛盾",
}
LABELS = {label: rating for rating, labels in _ORDERED.items() for label in labels.split()}
# How inference sets mark a pair on which the labellers did not agree.
UNDECIDED = "-"


def holds_pairs(records: Records) -> bool:
    """Whether there are two columns of sentences, about equally long, and one of ratings."""
    texts = _named_sides(records) or [c for c in records.columns if records.length(c) >= SENTENCE]
    if len(texts) != 2 or not _rating_column(records, texts):
        return False
    shorter, longer = sorted(map(records.length, texts))
    return shorter >= SENTENCE and (longer < 3 * shorter or bool(_named_sides(records)))


def read_sentence_pairs(records: Records, settings: BenchmarkSettings) -> list[Pair]:
    """Unless named, the sentences are the two longest columns, and the rating is the number after them."""
    sides = [*map(records.chosen, settings.pair_fields or ())] or _named_sides(records) or _longest(records)
    rating = records.chosen(settings.label_field) if settings.label_field else _rating_column(records, sides)
    if len(sides) < 2 or not rating:
        raise HanvecError(
            f"{records.path}: expected two columns of sentences and one of ratings or labels. "
            "`pair_fields` and `label_field` name them."
        )
    pairs, undecided = [], 0
    for row in records.rows:
        first, second, cell = (row.text(column) for column in (*sides, rating))
        if not (first and second and cell):
            raise records.fault(row, "expected two sentences and a rating or label.")
        if cell == UNDECIDED:
            undecided += 1
        elif (value := _rating(cell)) is not None:
            pairs.append(Pair(first, second, value))
        else:
            raise records.fault(row, f"{cell[:40]!r} is neither a number nor a label such as yes or no.")
    if undecided:
        warn(f"{records.path}: {undecided:,} pairs are left out, since their label is {UNDECIDED!r}")
    if len({pair.rating for pair in pairs}) < 2:
        raise HanvecError(
            f"{records.path} needs pairs of at least two different ratings. "
            "If every pair is a match, give the file as a `retrieval` set."
        )
    return pairs


def _rating(cell: str) -> float | None:
    return LABELS.get(column_key(cell), to_number(cell))


def _named_sides(records: Records) -> list[str]:
    return next((list(both) for both in SIDES if set(both) <= set(records.columns)), [])


def _longest(records: Records) -> list[str]:
    texts = [column for column in records.columns if not _holds_ratings(records, column)]
    longest = sorted(texts, key=records.length)[-2:]
    return [column for column in texts if column in longest]


def _rating_column(records: Records, sides: list[str]) -> str | None:
    if named := records.named(RATING):
        return named
    rated = [c for c in records.columns if c not in (*sides, *ID) and _holds_ratings(records, c)]
    last = max(map(records.columns.index, sides), default=0)
    after = [column for column in rated if records.columns.index(column) > last]
    return next(iter(after or rated[::-1]), None)


def _holds_ratings(records: Records, column: str) -> bool:
    cells = records.sample(column)
    return 2 * sum(_rating(cell) is not None for cell in cells) > len(cells)
