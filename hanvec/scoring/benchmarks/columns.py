"""A benchmark file's records, with what is needed to choose among their columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import TypeVar

from hanvec.errors import HanvecError, warn
from hanvec.io.cells import Row
from hanvec.io.columns import ID, column_key, find_column, to_number
from hanvec.io.records import Record, read_records
from hanvec.io.tables import SEPARATORS
from hanvec.settings import nearest
from hanvec.text.letters import HAN

MAX_ROWS = 250_000
MAX_CHARACTERS = 50_000_000
SAMPLE = 200
# A sentence has at least this many characters or Latin words, and a word or an idiom has fewer.
SENTENCE = 6
_UNIT = re.compile(rf"[{HAN}]|[^\s{HAN}]+")
_IDS = {*map(column_key, ID), "pairid", "no", "no.", "number", "#", "序号", "序號", "编号", "編號"}
# The labels that have an order, as ratings.
_ORDERED = {
    1.0: "true yes y similar same duplicate paraphrase match positive entailment relevant "
    "是 相似 相同 同义 同義 匹配 蕴含 蘊含 相关 相關",
    0.5: "neutral 中立 中性",
    0.0: "false no n dissimilar different notsimilar notduplicate notparaphrase nomatch negative irrelevant "
    "contradiction notentailment 否 不是 不相似 不同 不同义 不同義 不匹配 矛盾 不相关 不相關",
}
_LABELS = {label: rating for rating, labels in _ORDERED.items() for label in labels.split()}

T = TypeVar("T")


class Columns:
    """`names` lists every column, `ratings` those of numbers or ordered labels, and `texts` the others."""

    def __init__(self, path: Path, rows: list[Record]) -> None:
        if not rows:
            raise HanvecError(f"{path} is empty: it holds no questions, pairs or texts")
        self.path, self.rows = path, rows
        self.names = list(dict.fromkeys(name for row in rows for name in row.fields))
        filled = [name for name in self.names[:SAMPLE] if column_key(name) not in _IDS and self.sample(name)]
        self.ratings = [
            name for name in filled if median(_rating(c) is not None for c in self.sample(name)) > 0.5
        ]
        self.texts = [name for name in filled if name not in self.ratings]
        # The columns that no setting named, by what they were taken for.
        self.guessed: dict[str, str] = {}

    def named(self, names: Iterable[str]) -> str | None:
        return find_column(names, self.names)

    def choose(self, role: str, given: str | None, *guesses: str | None) -> str:
        """Return the column that a setting gives by name or number, or else the first guess."""
        if given:
            numbered = {str(number): name for number, name in enumerate(self.names, 1)}
            column = self.named([given]) or numbered.get(given)
            if not column:
                raise HanvecError(f"{self.path} has no column {given!r}: {nearest(given, self.names[:30])}")
            return column
        if not any(guesses):
            raise HanvecError(
                f"{self.path}: found no column of {role}. "
                "`pair_fields`, `text_field` and `label_field` name the columns."
            )
        return self.guessed.setdefault(role, next(filter(None, guesses)))

    def sample(self, column: str) -> list[str]:
        """Return some of a column's cells that are not empty, from all over the file."""
        cells = (row.text(column) for row in self.rows[:: len(self.rows) // SAMPLE + 1])
        return [cell for cell in cells if cell]

    def length(self, column: str) -> float:
        return median(list(map(length, self.sample(column))) or [0])

    def richest(self, count: int, columns: Sequence[str]) -> list[str]:
        """Return the `count` columns that hold most distinct text, in the file's order."""
        ranked = sorted(columns, key=lambda column: -sum(map(length, set(self.sample(column)))))
        return [column for column in columns if column in ranked[:count]]

    def unnamed_rating(self) -> str | None:
        """Return the last column of a table with no header, if it holds ratings."""
        return self.names[-1] if self.names[-1].isdecimal() and self.names[-1] in self.ratings else None

    def rating(self, row: Record, column: str) -> float:
        """Return the value of a cell that must hold a number or an ordered label."""
        value = _rating(row.text(column))
        if value is None:
            raise self.fault(
                row,
                f"{row.text(column)[:40]!r} is neither a number nor a label such as yes or no, "
                "as a rating or a relevance must be.",
            )
        return value

    def fault(self, row: Record, cause: str) -> HanvecError:
        return HanvecError(f"{self.path}, {row.place}: {cause}")

    def drop_header(self) -> None:
        """Leave out the first row, which is a header whose names were not known."""
        row = self.rows.pop(0)
        warn(f"{self.path}, {row.place} is taken for a header: {' '.join(map(row.text, self.names))[:60]!r}")


def read_columns(path: Path, encoding: str | None, names: Sequence[str], separators: str = "") -> Columns:
    """Read a table, a workbook, JSON or Parquet. A table's header holds one of `names`."""
    rows = read_records(path, encoding, names, SEPARATORS + separators, lambda row: warn_of_title(path, row))
    return Columns(path, list(limited(rows, path)))


def limited(rows: Iterable[T], path: Path) -> Iterator[T]:
    """Yield lines or records, and refuse the file as soon as it is too large."""
    size = 0
    for count, row in enumerate(rows, 1):
        size += (
            sum(len(str(value)) for value in row.fields.values())
            if isinstance(row, Record)
            else len(str(row))
        )
        if count > MAX_ROWS or size > MAX_CHARACTERS:
            raise HanvecError(
                f"{path} is past the limit for a benchmark, {MAX_ROWS:,} rows and "
                f"{MAX_CHARACTERS:,} characters. Use a sample of it."
            )
        yield row


def warn_of_title(path: Path, row: Row) -> None:
    warn(f"{path}, line {row.line} is taken for a title or header: {' '.join(row.cells)[:60]!r}")


def _rating(cell: str) -> float | None:
    """Return the value of a number, or of a label such as yes or no."""
    return _LABELS.get(column_key(cell), to_number(cell))


def length(text: str) -> int:
    """Count Han characters and other words."""
    return len(_UNIT.findall(text[:500]))
