"""A table, JSON or Parquet as records with named fields, for the readers of sentences and of questions."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from hanvec.errors import HanvecError, warn
from hanvec.io.columns import column_key, to_number
from hanvec.io.compression import plain_name
from hanvec.io.jsonlines import json_values
from hanvec.io.tables import SEPARATORS, parse_table
from hanvec.io.text import read_lines, read_text
from hanvec.settings import nearest
from hanvec.text.letters import HAN

MAX_RECORDS = 250_000
MAX_CHARACTERS = 50_000_000
JSON, PARQUET = (".json", ".jsonl", ".ndjson"), ".parquet"
SAMPLE = 200
# A sentence has at least this many characters or Latin words, and a word or an idiom has fewer.
SENTENCE = 6
_UNIT = re.compile(rf"[{HAN}]|[^\s{HAN}]+")


class Record(NamedTuple):
    place: str  # such as "line 3"
    fields: dict[str, Any]  # by `column_key`; without a header, by the column's number from 1

    def text(self, column: str | None) -> str:
        return as_text(self.fields.get(column or ""))


@dataclass
class Records:
    path: Path
    rows: list[Record]

    @cached_property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows[:SAMPLE] for column in row.fields))

    def named(self, names: Iterable[str]) -> str | None:
        """Return the first of `names` that is a column."""
        return next((key for key in map(column_key, names) if key in self.columns), None)

    def chosen(self, name: str) -> str:
        """Return the column that a setting names."""
        if not (column := self.named([name])):
            raise HanvecError(f"{self.path} has no column {name!r}: {nearest(name, self.columns[:30])}")
        return column

    def sample(self, column: str) -> list[str]:
        """Return some of a column's cells that are not empty, from all over the file."""
        return [cell for row in self.rows[:: len(self.rows) // SAMPLE + 1] if (cell := row.text(column))]

    def length(self, column: str) -> float:
        return median([len(_UNIT.findall(cell[:500])) for cell in self.sample(column)] or [0])

    def holds_numbers(self, column: str) -> bool:
        cells = self.sample(column)
        return 2 * sum(to_number(cell) is not None for cell in cells) > len(cells)

    def fault(self, row: Record, cause: str) -> HanvecError:
        return HanvecError(f"{self.path}, {row.place}: {cause}")


def as_text(value: Any) -> str:
    """Write a JSON value as a cell would hold it. A list or an object is no text."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None or isinstance(value, list | dict) else str(value).strip()


def is_table(path: Path) -> bool:
    return plain_name(path).suffix.lower() not in (*JSON, PARQUET)


def read_records(path: Path, encoding: str | None, names: Sequence[str], separators: str = "") -> Records:
    """Read a whole file, whose suffix tells its format. A table's header holds one of `names`."""
    if is_table(path):
        found = _table(read_lines(path, encoding), path, names, SEPARATORS + separators, whole=True)
    elif path.suffix.lower() == PARQUET:
        found = _parquet(path)
    else:
        found = _json(path, encoding)
    rows, size = [], 0
    for row in found:
        rows.append(row)
        size += sum(len(str(value)) for value in row.fields.values())
        if len(rows) > MAX_RECORDS or size > MAX_CHARACTERS:
            raise HanvecError(
                f"{path} is past the limit for a benchmark, {MAX_RECORDS:,} rows and "
                f"{MAX_CHARACTERS:,} characters. Use a sample of it."
            )
    if not rows:
        raise HanvecError(f"{path} is empty")
    return Records(path, rows)


def first_records(lines: Iterable[str], path: Path, names: Sequence[str]) -> Records:
    """Read the start of a table, roughly and without complaint, to see what it holds."""
    head = [line.replace('"', "") for line in islice(filter(str.strip, lines), SAMPLE)]
    return Records(path, list(_table(head, path, names, SEPARATORS, whole=False)))


def _table(
    lines: Iterable[str], path: Path, names: Sequence[str], separators: str, whole: bool
) -> Iterator[Record]:
    table = parse_table(lines, path, names, separators)
    widths = Counter(len(row.cells) for row in table.sample)
    header = [*map(column_key, table.header or [])] or [""] * max(widths, key=widths.__getitem__, default=0)
    keys = [key if key and header.index(key) == place else str(place + 1) for place, key in enumerate(header)]
    for row in table.above if whole else ():
        warn(f"{path}, line {row.line} is taken for a title: {' '.join(row.cells)[:60]!r}")
    for line, cells in table.rows:
        if whole and len(cells) > len(keys):
            raise HanvecError(
                f"{path}, line {line}: {len(cells)} cells in a table of {len(keys)} columns. "
                f"Put quotes around a text that holds {table.separator!r}."
            )
        if cells != table.header:  # files that were joined repeat it
            yield Record(f"line {line}", dict.fromkeys(keys, "") | dict(zip(keys, cells, strict=False)))


def _json(path: Path, encoding: str | None) -> Iterator[Record]:
    """`{"data": [...]}` stands for the records in its list."""
    for line, value in json_values(read_text(path, encoding), path):
        if isinstance(value, dict) and isinstance(value.get("data"), list):
            yield from (_record(f"record {n}", entry, path) for n, entry in enumerate(value["data"], 1))
        else:
            yield _record(f"line {line}", value, path)


def _parquet(path: Path) -> Iterator[Record]:
    from pyarrow import ArrowException, parquet

    try:
        rows = (row for batch in parquet.ParquetFile(path).iter_batches(1024) for row in batch.to_pylist())
        yield from (_record(f"row {number}", row, path) for number, row in enumerate(rows, 1))
    except ArrowException as error:
        raise HanvecError(f"{path} cannot be read as Parquet: {error}") from None


def _record(place: str, value: Any, path: Path) -> Record:
    if not isinstance(value, dict):
        raise HanvecError(f"{path}, {place}: expected a JSON object with named fields")
    return Record(place, {column_key(name): field for name, field in value.items()})
