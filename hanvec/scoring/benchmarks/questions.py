"""Questions with their passages: in a table, or in SQuAD's layout."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hanvec.errors import HanvecError, warn
from hanvec.io.columns import LABEL, TEXT, column_key, to_number
from hanvec.scoring.benchmarks.pairs import LABELS, RATING
from hanvec.scoring.benchmarks.records import SENTENCE, Record, Records, as_text, is_table
from hanvec.scoring.benchmarks.rows import Question
from hanvec.scoring.settings import BenchmarkSettings

MAX_QUESTIONS = 50_000
QUESTION = ("question", "query", "anchor", "问题", "問題", "问句", "問句", "提问", "提問", "查询", "查詢")
PASSAGE = (
    *("passage", "context", "document", "doc", "positive", "pos", "段落", "文档", "文檔", *TEXT),
    *("answer", "答案", "回答"),
)
NEGATIVE = ("negative", "neg", "negatives")
GRADE = ("relevance", "relevant", "grade", "相关度", "相關度", "相关性", "相關性", "是否相关", *RATING)
NAMES = [*QUESTION, *PASSAGE]
_RELEVANT = {"relevant": 1.0, "相关": 1.0, "相關": 1.0, "irrelevant": 0.0, "不相关": 0.0, "不相關": 0.0}


@dataclass
class Collection:
    """The passages, each once, and for each question the grades of those that answer it."""

    path: Path
    places: dict[str, int] = field(default_factory=dict)
    judged: dict[Hashable, tuple[str, dict[int, float]]] = field(default_factory=dict)

    def add(self, passage: str, question: str = "", grade: float = 1, key: Hashable = None) -> None:
        """Questions are one if they have the same `key`, which by default is their text."""
        place = self.places.setdefault(passage, len(self.places))
        if question:
            grades = self.judged.setdefault(key or question, (question, {}))[1]
            if grade > 0:
                grades[place] = max(grade, grades.get(place, 0))

    def questions(self) -> list[Question]:
        """Return the questions that have a passage, each with its most relevant one first."""
        found = []
        for text, grades in self.judged.values():
            if best := sorted(grades, key=lambda place: -grades[place]):
                found.append(Question(text, best, [float(grades[place]) for place in best]))
        if not found or len(self.places) < 2:
            raise HanvecError(f"{self.path} needs a question with its passage, and at least two passages.")
        if len(found) > MAX_QUESTIONS:
            raise HanvecError(f"{self.path} has more than the limit of {MAX_QUESTIONS:,} questions.")
        if lost := len(self.judged) - len(found):
            warn(f"{self.path}: {lost:,} questions are left out, since no passage answers them")
        return found


def holds_questions(records: Records) -> bool:
    """Whether the columns are named for questions and passages, or are just two of different texts."""
    if _is_squad(records):
        return True
    if (label := records.named(LABEL)) and not records.holds_numbers(label):
        return False
    if records.named(QUESTION) and records.named(PASSAGE):
        return True
    if len(records.columns) != 2 or min(map(records.length, records.columns)) < SENTENCE:
        return False
    shorter = records.sample(min(records.columns, key=records.length))
    return 2 * len(set(shorter)) > len(shorter)


def read_questions(records: Records, settings: BenchmarkSettings) -> Collection:
    found = Collection(records.path)
    if _is_squad(records):
        _add_squad(found, records)
    else:
        _add_table(found, records, settings)
    return found


def _add_table(found: Collection, records: Records, settings: BenchmarkSettings) -> None:
    """A row with no question, or with a relevance of 0, adds a passage that answers nothing."""
    question, passage = _columns(records, settings)
    graded = records.chosen(settings.label_field) if settings.label_field else records.named(GRADE)
    if not graded and records.columns[-1].isdecimal() and records.holds_numbers(records.columns[-1]):
        graded = records.columns[-1]
    negative = records.named(NEGATIVE)
    for row in _without_header(records, passage):
        if not (passages := _texts(row, passage)):
            raise records.fault(row, "expected a question and its passage.")
        grade = _grade(records, row, graded) if graded and row.text(question) else 1
        for text in passages:
            found.add(text, row.text(question), grade)
        for text in _texts(row, negative):
            found.add(text)


def _columns(records: Records, settings: BenchmarkSettings) -> tuple[str, str]:
    """Unless named, the passages are the longest column and the questions the next."""
    if settings.pair_fields:
        return records.chosen(settings.pair_fields[0]), records.chosen(settings.pair_fields[1])
    question, passage = records.named(QUESTION), records.named(PASSAGE)
    others = [c for c in records.columns if c not in (question, passage) and not records.holds_numbers(c)]
    others.sort(key=records.length)
    if len(others) < [question, passage].count(None):
        raise HanvecError(
            f"{records.path}: expected a column of questions and one of passages. `pair_fields` names them."
        )
    passage = passage or others.pop()
    return question or others.pop(), passage


def _without_header(records: Records, passage: str) -> list[Record]:
    """A header of names that we do not know shows by its "passage", which is a word among long texts."""
    first = records.rows[0]
    if passage.isdecimal() and len(first.text(passage)) <= SENTENCE < records.length(passage) / 3:
        warn(f"{records.path}, {first.place} is taken for a header: {first.text(passage)!r}")
        return records.rows[1:]
    return records.rows


def _texts(row: Record, column: str | None) -> list[str]:
    """In JSON, a field may list several passages."""
    value = row.fields.get(column or "")
    return list(filter(None, map(as_text, value if isinstance(value, list) else [value])))


def _grade(records: Records, row: Record, column: str) -> float:
    cell = row.text(column)
    grade = (LABELS | _RELEVANT).get(column_key(cell), to_number(cell))
    if grade is None:
        raise records.fault(row, f"the relevance must be a number, or yes or no, and not {cell[:40]!r}.")
    return grade


def _is_squad(records: Records) -> bool:
    return "paragraphs" in records.columns and not is_table(records.path)


def _add_squad(found: Collection, records: Records) -> None:
    """The same words may be asked of several passages, and then are several questions."""

    def listed(article: Record, parent: dict[str, Any], key: str) -> list[dict[str, Any]]:
        value = parent.get(key)
        if not isinstance(value, list) or not all(isinstance(entry, dict) for entry in value):
            raise records.fault(article, f"in SQuAD's layout, {key!r} is a list of objects. Here it is not.")
        return value

    empty = 0
    for article in records.rows:
        for paragraph in listed(article, article.fields, "paragraphs"):
            if not (context := as_text(paragraph.get("context"))):
                raise records.fault(article, "a paragraph has no 'context'.")
            found.add(context)
            for entry in listed(article, paragraph, "qas"):
                question = as_text(entry.get("question"))
                empty += not question
                found.add(context, question, float(not entry.get("is_impossible")), (question, context))
    if empty:
        warn(f"{records.path}: {empty:,} questions are left out, since they are empty")
