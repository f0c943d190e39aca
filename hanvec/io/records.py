"""Read a table, a workbook, JSON or Parquet as records with named fields."""

import re
from collections.abc import Callable, Collection, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from hanvec.errors import HanvecError
from hanvec.io.archives import seekable
from hanvec.io.cells import Row, cut_saved
from hanvec.io.compression import peek, plain_name, read_bytes
from hanvec.io.jsonlines import json_values
from hanvec.io.tables import SEPARATORS, Table, as_table, parse_table
from hanvec.io.text import decode, opening, split_lines
from hanvec.io.workbooks import as_text, is_workbook, sheet_lines

JSON, PARQUET = (".json", ".jsonl", ".ndjson"), b"PAR1\x15"
# An object with more keys than this, and one kind of value, is a file's records by their ids.
MOST_FIELDS = 20
# One array of records, unlike JSON lines that are each a list of strings.
_ARRAY = re.compile(r"\s*\[ *[\n{]")


class Record(NamedTuple):
    """`fields` are named as in the file, or "1", "2" and so on without a header. They may be nested."""

    fields: dict[str, Any]
    unit: str  # what `number` counts: "line", "record", or "row" as a spreadsheet numbers them
    number: int
    line: int = 0  # where it starts, in a file of text

    @property
    def place(self) -> str:
        return f"line {self.line}" if self.line else f"{self.unit} {self.number}"

    def text(self, name: str | None) -> str:
        """Return a field as a cell would hold it, or "" if it is missing or nested."""
        return as_text(self.fields.get(name or ""))

    def texts(self) -> dict[str, str]:
        """Return every string by its path, such as `data.text`. A list's strings are its lines."""
        found: dict[str, list[str]] = {}
        pending = list(reversed(self.fields.items()))
        while pending:
            name, value = pending.pop()
            match value:
                case str():
                    found.setdefault(name, []).append(value)
                case list() | tuple():
                    pending += ((name, item) for item in reversed(value))
                case dict():
                    pending += ((f"{name[-200:]}.{key}", item) for key, item in reversed(value.items()))
        return {name: "\n".join(values) for name, values in found.items()}


def is_table(path: Path) -> bool:
    """Whether a file's name is not that of JSON or Parquet."""
    return plain_name(path).suffix.lower() not in (*JSON, ".parquet")


def read_records(
    path: Path,
    encoding: str | None = None,
    names: Collection[str] = (),
    separators: str = SEPARATORS,
    on_title: Callable[[Row], object] = lambda row: None,
) -> Iterator[Record]:
    """Return a file's records. A table's header holds one of `names`; `on_title` gets the rows above it."""
    head, pieces = peek(read_bytes(path))
    if head.startswith(PARQUET) or plain_name(path).suffix.lower() == ".parquet":
        return parquet_records(path, pieces)
    if is_workbook(path, head):
        sheets = sheet_tables(path, pieces, names).values()
        return (
            record._replace(line=0) for table in sheets for record in _table_records(table, path, on_title)
        )
    text = decode(pieces, path, encoding)
    if is_table(path):
        return _table_records(parse_table(split_lines(text, path), path, names, separators), path, on_title)
    return json_records(text, path)


def too_wide(table: Table, row: Row, path: Path) -> HanvecError:
    return HanvecError(
        f"{path}, line {row.line}: {len(row.cells)} cells in a table of {len(table.names)} columns. "
        f"Put quotes around a text that holds {table.separator!r}."
    )


def sheet_tables(path: Path, pieces: Iterator[bytes], names: Collection[str]) -> dict[str, Table]:
    """Return a workbook's tables by the names of their sheets."""
    sheets = sheet_lines(path, pieces).items()
    return {name: as_table(cut_saved(lines, path, "\t"), names, "\t") for name, lines in sheets}


def _table_records(table: Table, path: Path, on_title: Callable[[Row], object]) -> Iterator[Record]:
    for row in table.above:
        on_title(row)
    for row in table.rows:
        if len(row.cells) > len(table.names):
            raise too_wide(table, row, path)
        if row.cells != table.header:  # files that were joined repeat it
            yield Record(table.fields(row.cells), "row", row.number, row.line)


def parquet_records(path: Path, pieces: Iterator[bytes]) -> Iterator[Record]:
    from pyarrow import parquet

    with seekable(path, pieces) as file, opening(path, "Parquet"):
        rows = (row for batch in parquet.ParquetFile(file).iter_batches(256) for row in batch.to_pylist())
        yield from (Record(row, "row", number) for number, row in enumerate(rows, 1))


def json_records(pieces: Iterator[str], path: Path) -> Iterator[Record]:
    """Yield the records of JSON lines, an array, `{"data": [record, ...]}` or `{id: record, ...}`."""
    head = next(pieces, "")
    values = json_values(chain([head], pieces), path)
    first = list(islice(values, 2))
    is_array = bool(_ARRAY.match(head))
    if len(first) == 1 and (wrapped := _unwrapped(first[0][1])):
        first, is_array = [(0, value) for value in wrapped], True
    for number, (line, value) in enumerate(chain(first, values), 1):
        fields = value if isinstance(value, dict) else {"text": value}
        yield Record(fields, "record", number, line) if is_array else Record(fields, "line", line, line)


def _unwrapped(value: Any) -> list[Any]:
    """Return the records that a file's only object holds, or none if it is a record itself."""
    if not isinstance(value, dict):
        return []
    items = list(value.values())
    are_alike = all(isinstance(item, dict) and item.keys() == items[0].keys() for item in items)
    if (len(items) > 1 and are_alike) or (len(items) > MOST_FIELDS and len(set(map(type, items))) == 1):
        return items
    lists = [item for item in items if isinstance(item, list) and item]
    has_text = any(isinstance(item, str) and not item.isascii() for item in items)
    return lists[0] if len(lists) == 1 and isinstance(lists[0][0], dict) and not has_text else []
