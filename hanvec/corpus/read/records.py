"""The text of JSON records and of a table's rows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from hanvec.corpus.read.page import Page
from hanvec.errors import HanvecError
from hanvec.io.columns import TEXT as TEXT_NAMES
from hanvec.io.columns import column_key
from hanvec.io.funnel import Tally
from hanvec.io.jsonlines import json_values
from hanvec.io.tables import parse_table
from hanvec.settings import nearest
from hanvec.text.letters import HAN, count_characters

SAMPLE = 200
_HAN = re.compile(f"[{HAN}]")
_OTHER_FIELDS = "fields other than the text"

Fields = dict[str, str]


def read_json_records(pieces: Iterable[str], path: Path, field: str | None, tally: Tally) -> Iterator[Page]:
    """JSON lines, or an array of records. A nested field is named by its path, such as `data.text`."""
    records = (_fields(record) for _, value in json_values(pieces, path) for record in _unwrapped(value))
    sample = list(islice(records, SAMPLE))
    if sample:
        yield from _pages(chain(sample, records), _choose(sample, path, field), tally)


def read_rows(lines: Iterable[str], path: Path, field: str | None, tally: Tally) -> Iterator[Page]:
    """Without a header, the columns are named by their numbers, from 1."""
    table = parse_table(lines, path, [field] if field and not field.isdecimal() else TEXT_NAMES)
    widths = Counter(len(row.cells) for row in table.sample)
    header = table.header or [""] * max(widths, key=widths.__getitem__, default=0)
    names = [name if name and header.count(name) == 1 else str(n) for n, name in enumerate(header, 1)]
    if field and field.isdecimal() and field not in names and 0 < int(field) <= len(names):
        field = names[int(field) - 1]
    for cells in (*(row.cells for row in table.above), table.header or []):
        tally.skip("titles and headers", characters=count_characters("".join(cells)))
    if not table.sample:
        return
    chosen = _choose(
        [dict.fromkeys(names, "")] + [dict(zip(names, r.cells, strict=False)) for r in table.sample],
        path,
        field,
    )

    def records() -> Iterator[Fields]:
        for line, cells in table.rows:
            if cells == table.header:  # files that were joined repeat it
                tally.skip("titles and headers", characters=count_characters("".join(cells)))
                continue
            if len(cells) > len(names) and chosen == column_key(names[-1]):
                cells = [*cells[: len(names) - 1], (table.separator or "").join(cells[len(names) - 1 :])]
            elif len(cells) > len(names) and table.header:
                raise HanvecError(
                    f"{path}, line {line}: {len(cells)} cells in a table of {len(names)} columns. "
                    f"Put quotes around a text that holds {table.separator!r}."
                )
            yield dict(
                zip(chain(names, map(str, range(len(names) + 1, len(cells) + 1))), cells, strict=False)
            )

    yield from _pages(records(), chosen, tally)


def _pages(records: Iterable[Fields], chosen: str, tally: Tally) -> Iterator[Page]:
    is_text: dict[str, bool] = {}
    for fields in records:
        texts, others = [], 0
        for name, value in fields.items():
            if name not in is_text:
                is_text[name] = column_key(name) == chosen
            if is_text[name]:
                texts.append(value)
            else:
                others += count_characters(value)
        tally.skip(_OTHER_FIELDS, characters=others)
        yield Page("\n".join(texts))


def _choose(sample: list[Fields], path: Path, field: str | None) -> str:
    """The field that was named; else the usual name, or the one field, that holds most of the Chinese."""
    spelling = {column_key(name): name for fields in sample for name in fields}
    if field:
        if column_key(field) not in spelling:
            hint = nearest(field, [*spelling.values()][:30]) if spelling else "its records hold no text"
            raise HanvecError(f"{path} has no text field {field!r}: {hint}")
        return column_key(field)
    sizes: Counter[str] = Counter()
    for name, value in chain.from_iterable(fields.items() for fields in sample):
        sizes[column_key(name)] += 100 * len(_HAN.findall(value[:10_000])) + min(len(value), 10_000) // 10
    if not sizes:
        raise HanvecError(f"{path}: its first records hold no text")
    (first, most), *others = sizes.most_common()
    usual = [name for name, size in sizes.most_common() if name.rpartition(".")[2] in TEXT_NAMES and size]
    if usual and (usual[0] == first or 5 * sizes[usual[0]] > most):
        return usual[0]
    if rivals := [spelling[name] for name, size in others if 2 * size > most or name in usual]:
        raise HanvecError(
            f"{path}: the text could be in {spelling[first]!r} or in {rivals[0]!r}. "
            "Name it with the `text_field` setting."
        )
    return first


def _unwrapped(value: Any) -> list[Any]:
    """`{"data": [record, ...]}` stands for its records."""
    lists = [v for v in value.values() if isinstance(v, list) and v] if isinstance(value, dict) else []
    wrapper = (
        len(lists) == 1
        and isinstance(lists[0][0], dict)
        and not _HAN.search("".join(v for v in value.values() if isinstance(v, str)))
    )
    return lists[0] if wrapper else [value]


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
