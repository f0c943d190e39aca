"""Read a table, a workbook, JSON or Parquet as records with named fields."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from hanvec.errors import HanvecError
from hanvec.io.archives import seekable
from hanvec.io.cells import Row
from hanvec.io.compression import peek, plain_name, read_bytes
from hanvec.io.jsonlines import json_values
from hanvec.io.tables import SEPARATORS, Table, parse_table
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


def is_table(path: Path) -> bool:
    """Whether a file's name is not that of JSON or Parquet."""
    return plain_name(path).suffix.lower() not in (*JSON, ".parquet")


def read_records(
    path: Path,
    encoding: str | None = None,
    names: Collection[str] = (),
    separators: str = SEPARATORS,
    on_title: Callable[[Row], None] | None = None,
) -> Iterator[Record]:
    """Yield a file's records. A table's header holds one of `names`; `on_title` gets the rows above it."""
    head, pieces = peek(read_bytes(path))
    if head.startswith(PARQUET) or plain_name(path).suffix.lower() == ".parquet":
        yield from parquet_records(path, pieces)
    elif not is_table(path):
        yield from json_records(decode(pieces, path, encoding), path)
    elif is_workbook(path, head):
        for table in sheet_tables(path, pieces, names).values():
            yield from (record._replace(line=0) for record in _table_records(table, path, on_title))
    else:
        lines = split_lines(decode(pieces, path, encoding), path)
        yield from _table_records(parse_table(lines, path, names, separators), path, on_title)


def column_names(table: Table) -> list[str]:
    """Return the header, with a number for each column whose name is missing or taken."""
    widths = Counter(len(row.cells) for row in table.sample)
    header = table.header or [""] * max(widths, key=widths.__getitem__, default=0)
    first = {name: n for n, name in reversed(list(enumerate(header)))}
    return [name if name and first[name] == n else str(n + 1) for n, name in enumerate(header)]


def too_wide(table: Table, row: Row, path: Path) -> HanvecError:
    return HanvecError(
        f"{path}, line {row.line}: {len(row.cells)} cells in a table of {len(column_names(table))} columns. "
        f"Put quotes around a text that holds {table.separator!r}."
    )


def sheet_tables(path: Path, pieces: Iterator[bytes], names: Collection[str]) -> dict[str, Table]:
    """Return a workbook's tables by the names of their sheets."""
    sheets = sheet_lines(path, pieces).items()
    return {name: parse_table(lines, path, names, "\t", is_known=True) for name, lines in sheets}


def _table_records(table: Table, path: Path, on_title: Callable[[Row], None] | None) -> Iterator[Record]:
    names = column_names(table)
    if on_title:
        for row in table.above:
            on_title(row)
    for row in table.rows:
        if len(row.cells) > len(names):
            raise too_wide(table, row, path)
        if row.cells != table.header:  # files that were joined repeat it
            yield Record({name: row.cell(n) for n, name in enumerate(names)}, "row", row.number, row.line)


def parquet_records(path: Path, pieces: Iterator[bytes]) -> Iterator[Record]:
    from pyarrow import parquet

    with seekable(path, pieces) as file, opening(path, "Parquet"):
        rows = (row for batch in parquet.ParquetFile(file).iter_batches(256) for row in batch.to_pylist())
        yield from (Record(row, "row", number) for number, row in enumerate(rows, 1))


def json_records(pieces: Iterable[str], path: Path) -> Iterator[Record]:
    """Yield the records of JSON lines, an array, `{"data": [record, ...]}` or `{id: record, ...}`."""
    pieces = iter(pieces)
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
    if len(items) > MOST_FIELDS and len(set(map(type, items))) == 1:
        return items
    if len(items) > 1 and all(isinstance(item, dict) and item.keys() == items[0].keys() for item in items):
        return items
    lists = [item for item in items if isinstance(item, list) and item]
    has_text = any(isinstance(item, str) and not item.isascii() for item in items)
    return lists[0] if len(lists) == 1 and isinstance(lists[0][0], dict) and not has_text else []
