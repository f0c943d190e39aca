"""The text of JSON records and of a table's rows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from hanvec.errors import HanvecError
from hanvec.io.columns import TEXT
from hanvec.io.funnel import Tally
from hanvec.io.jsonlines import json_values
from hanvec.io.tables import SEPARATORS, Table, parse_table
from hanvec.sources.read.fields import PROSE, Fields, Record, record_pages
from hanvec.sources.read.page import Page
from hanvec.sources.read.remarks import Remark, say_now
from hanvec.text.letters import HAN, count_characters

# An object with more keys than this, and one kind of value, is a file's records by their ids.
MOST_FIELDS = 20
# One array of records, unlike JSON lines that are each a list of strings.
_ARRAY = re.compile(r"\s*\[ *[\n{]")
_HAN = re.compile(f"[{HAN}]")

# The `text_field` setting.
Named = str | Sequence[str] | None


def listed(field: Named) -> list[str]:
    return [field] if isinstance(field, str) else list(field or [])


def read_json_records(
    pieces: Iterable[str], path: Path, field: Named, tally: Tally, remark: Remark = say_now
) -> Iterator[Page]:
    """JSON lines, or an array of records. A nested field is named by its path, such as `data.text`."""
    return record_pages(_json_records(iter(pieces), path), path, listed(field), tally, remark)


def _json_records(pieces: Iterator[str], path: Path) -> Iterator[Record]:
    head = next(pieces, "")
    values = json_values(chain([head], pieces), path)
    first = list(islice(values, 2))
    if len(first) == 1 and (wrapped := _unwrapped(first[0][1])):
        return (Record("record", number, _fields(value)) for number, value in enumerate(wrapped, 1))
    if _ARRAY.match(head):
        numbered = enumerate(chain(first, values), 1)
        return (Record("record", number, _fields(value)) for number, (_, value) in numbered)
    return (Record("line", line, _fields(value)) for line, value in chain(first, values))


def _unwrapped(value: Any) -> list[Any]:
    """A file of `{"data": [record, ...]}`, or of `{id: record, ...}`, stands for its records."""
    if not isinstance(value, dict):
        return []
    items = list(value.values())
    if len(items) > MOST_FIELDS and len(set(map(type, items))) == 1:
        return items
    if len(items) > 1 and all(isinstance(item, dict) and item.keys() == items[0].keys() for item in items):
        return items
    lists = [item for item in items if isinstance(item, list) and item]
    has_text = any(isinstance(item, str) and _HAN.search(item) for item in items)
    return lists[0] if len(lists) == 1 and isinstance(lists[0][0], dict) and not has_text else []


def _fields(record: Any) -> Fields:
    """Every string of a record, by its path. A list's strings are paragraphs of one field."""
    found: dict[str, list[str]] = {}
    pending = [("" if isinstance(record, dict) else "text", record)]
    while pending:
        name, value = pending.pop()
        if isinstance(value, str):
            found.setdefault(name, []).append(value)
        elif isinstance(value, list):
            pending += ((name, item) for item in reversed(value))
        elif isinstance(value, dict):
            pending += ((f"{name}.{key}"[not name :][-200:], item) for key, item in reversed(value.items()))
    return {name: "\n".join(values) for name, values in found.items()}


def read_rows(
    lines: Iterable[str], path: Path, field: Named, tally: Tally, remark: Remark = say_now
) -> Iterator[Page]:
    """Without a header, the columns are named by their numbers, from 1."""
    return table_pages(corpus_table(lines, path, field), path, field, tally, remark)


def corpus_table(lines: Iterable[str], path: Path, field: Named, separators: str = SEPARATORS) -> Table:
    return parse_table(
        lines, path, [*TEXT, *(name for name in listed(field) if not name.isdecimal())], separators
    )


def is_table(table: Table, field: Named) -> bool:
    """Whether a file that is named like plain text is a table throughout, as Excel's "Unicode text" is."""
    width = len(_column_names(table))
    # A spreadsheet leaves out no separator, but our rows lose their empty last cells.
    fitting = sum(len(row.cells) > 1 for row in table.sample)
    if width < 2 or fitting < 0.9 * len(table.sample) or any("。" in row.cells[-1] for row in table.above):
        return False
    if any(name.isdecimal() for name in listed(field)):
        return sum(len(row.cells) == width for row in table.sample) >= 0.8 * len(table.sample)
    is_headed = table.column([*TEXT, *listed(field)]) is not None
    return is_headed and max(map(len, table.header or [])) < 40


def table_pages(
    table: Table, path: Path, field: Named, tally: Tally, remark: Remark, has_prose: bool = False
) -> Iterator[Page]:
    """With `has_prose`, a line that is no row of the table is text."""
    names = _column_names(table)
    named = [_by_number(name, names) for name in listed(field)]
    for cells in (*(row.cells for row in table.above), table.header or []):
        tally.skip("titles and headers", " ".join(cells), characters=count_characters("".join(cells)))
    return record_pages(_rows(table, names, path, tally, has_prose), path, named, tally, remark)


def _column_names(table: Table) -> list[str]:
    widths = Counter(len(row.cells) for row in table.sample)
    header = table.header or [""] * max(widths, key=widths.__getitem__, default=0)
    counts = Counter(header)
    return [name if name and counts[name] == 1 else str(n) for n, name in enumerate(header, 1)]


def _by_number(name: str, names: list[str]) -> str:
    if name.isdecimal() and name not in names and 0 < int(name[:9]) <= len(names):
        return names[int(name) - 1]
    return name


def _rows(table: Table, names: list[str], path: Path, tally: Tally, has_prose: bool) -> Iterator[Record]:
    separator, last = table.separator or "", len(names) - 1
    lengths: Counter[int] = Counter()
    for row in table.sample:
        lengths.update({place: len(cell.encode(errors="replace")) for place, cell in enumerate(row.cells)})
    # Only where the text comes last is it plain that a separator too many is a part of it.
    ends_in_text = max(lengths, key=lengths.__getitem__, default=0) >= last
    for row in table.rows:
        line, cells = row
        if cells == table.header:  # files that were joined repeat it
            tally.skip("titles and headers", characters=count_characters("".join(cells)))
            continue
        if has_prose and (len(cells) == 1 or ("。" in cells[0] and len(cells) != len(names))):
            yield Record("row", row.number, {PROSE: separator.join(cells)})
            continue
        if len(cells) > len(names) and ends_in_text:
            cells = [*cells[:last], separator.join(cells[last:])]
        elif len(cells) > len(names) and table.header:
            raise HanvecError(
                f"{path}, line {line}: {len(cells)} cells in a table of {len(names)} columns. "
                f"Put quotes around a text that holds {table.separator!r}."
            )
        fields = dict.fromkeys(names, "")
        fields.update(zip(chain(names, map(str, range(last + 2, len(cells) + 1))), cells, strict=False))
        yield Record("row", row.number, fields)
