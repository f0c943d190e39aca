"""Users' tables, as spreadsheets save them and people type them."""

import csv
import re
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from hanvec.errors import HanvecError
from hanvec.io.text import LIMIT, read_lines, too_long

# Where two fit a file equally well the earlier wins, as a comma may be a decimal one or part of a sentence.
SEPARATORS = "\t;,|"
# For tables typed by hand: also the full-width comma and semicolon, and last any run of white space.
TYPED = SEPARATORS + "，； "
SAMPLE_LINES, SAMPLE_CHARACTERS = 200, 1 << 20
# A header is looked for in this many rows.
TOP = 20
_NUMBER = re.compile(r"[-+]?[\d.,]*\d(?:[eE][-+]?\d+)?%?")
_DECORATION = re.compile(r"```\w*|\"?sep=.\"?", re.IGNORECASE)


class Row(NamedTuple):
    line: int  # where the row starts, from 1
    cells: list[str]  # trimmed, with no empty ones at the end


@dataclass
class Table:
    separator: str | None  # None for a single column
    above: list[Row]  # titles and notes above the table
    header: list[str] | None
    sample: list[Row]  # the first of `rows`, to judge the columns by
    rows: Iterator[Row]  # every row below the header that is not blank; can be read once

    def column(self, names: Iterable[str]) -> int | None:
        """The place of the first of `names` that the header holds, in any letter case."""
        header = [column_key(cell) for cell in self.header or []]
        return next((header.index(column_key(name)) for name in names if column_key(name) in header), None)


def column_key(name: str) -> str:
    """A column's name without its letter case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_-]+", "", name).casefold()


def read_table(
    path: Path, encoding: str | None = None, names: Collection[str] = (), separators: str = SEPARATORS
) -> Table:
    """The header is the first row that holds one of `names`, or else a row of words above numbers."""
    return parse_table(read_lines(path, encoding), path, names, separators)


def parse_table(
    lines: Iterable[str], path: Path, names: Collection[str] = (), separators: str = SEPARATORS
) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), LIMIT))
    lines = iter(lines)
    head, size, filled = [], 0, 0
    for line in lines:
        head.append(line)
        size, filled = size + len(line) + 1, filled + bool(line.strip())
        if filled == SAMPLE_LINES or size > SAMPLE_CHARACTERS:
            break
    known = {column_key(name) for name in names}
    layouts = [_lay_out(head, path, separator, known) for separator in [*separators, None]]
    layout = max(layouts, key=lambda layout: layout.fit)
    rows = _rows(chain(head, lines), path, layout.separator)
    top = [next(rows) for _ in range(layout.start + layout.headed)]
    header = top.pop().cells if layout.headed else None
    return Table(layout.separator, top, header, layout.body, rows)


class _Layout(NamedTuple):
    """The start of a file, as one separator would cut it."""

    fit: float
    separator: str | None
    start: int  # the number of rows above the table
    headed: bool
    body: list[Row]


def _lay_out(head: list[str], path: Path, separator: str | None, known: set[str]) -> _Layout:
    rows = list(_rows(head, path, separator, whole=False))
    widths = Counter(len(row.cells) for row in rows)
    width = max(widths, key=lambda width: (widths[width], width), default=0)
    named = [
        number
        for number, row in enumerate(rows[:TOP])
        # A line such as "Label,draft" among the notes is too narrow to be the header.
        if 2 * len(row.cells) > min(width, 4)
        and known.intersection(column_key(c) for c in row.cells if len(c) < 99)
        if len(row.cells) > 1 or not separator
    ]
    if separator and width < 2 and not named:
        split = any(line.rstrip().endswith(separator) for line in head[:1]) and separator in SEPARATORS
        if not split:
            return _Layout(0, separator, 0, False, rows)
    full = next((n for n, row in enumerate(rows[:TOP]) if sum(map(bool, row.cells)) >= width), 0)
    # Below the first full row a known name is only a word, unless that row is itself a note or a title.
    named = [
        n for n in named if n <= full or (not any(map(_has_number, rows[: n + 1][-2:])) and n <= full + 3)
    ]
    wide = (n for n, row in enumerate(rows[:TOP]) if len(row.cells) >= width)
    start = named[0] if named else next(wide, 0)
    headed = bool(named) or _words_above_numbers(rows[start:])
    body = rows[start + headed :]
    if not separator:
        return _Layout(0.55 + bool(named), None, start, headed, body)
    even = sum(len(row.cells) == width for row in rows[start:]) / len(rows[start:])
    return _Layout(even + bool(named) * 1.6, separator, start, headed, body)


def _has_number(row: Row) -> bool:
    return any(map(is_number, row.cells))


def is_number(cell: str) -> bool:
    return len(cell) < 40 and bool(_NUMBER.fullmatch(cell))


def _words_above_numbers(rows: list[Row]) -> bool:
    if len(rows) < 2 or _has_number(rows[0]) or any(len(cell) > 40 for cell in rows[0].cells):
        return False
    numbers = Counter(place for row in rows[1:] for place, cell in enumerate(row.cells) if is_number(cell))
    return any(2 * count > len(rows) - 1 and any(rows[0].cells[p : p + 1]) for p, count in numbers.items())


def _rows(lines: Iterable[str], path: Path, separator: str | None, whole: bool = True) -> Iterator[Row]:
    """Quotes are read as in CSV where they are well formed, and are otherwise part of the text."""
    numbered = enumerate(lines, 1)
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        size = 0
        while entry := again.popleft() if again else next(numbered, None):
            taken.append(entry)
            if (size := size + len(entry[1]) + 1) > LIMIT + 1:
                raise too_long(f"{path}, line {taken[0][0]}", "row (is a quote left open?)")
            yield entry[1] + "\n"
        if whole and separator in (",", ";"):
            raise HanvecError(f"{path}, line {taken[0][0]}: a quote is never closed. Is the file incomplete?")

    for entry in iter(lambda: again.popleft() if again else next(numbered, None), None):
        found = [(entry[0], _split(entry[1], separator))]
        if '"' in entry[1] and any(cell.lstrip().startswith('"') for cell in found[0][1]):
            taken.clear()
            again.append(entry)
            try:
                reader = csv.reader(feed(), delimiter=separator or "\x1f", skipinitialspace=True, strict=True)
                found = [(entry[0], next(reader))]
            except csv.Error:
                if len(taken) > 1:
                    again.append(taken.pop())  # it may open a quote of its own
                found = [(n, [_unquote(cell) for cell in _split(line, separator)]) for n, line in taken]
        for number, cells in found:
            cells = [cell.strip() for cell in cells]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not (len(cells) < 3 and _DECORATION.fullmatch(entry[1].strip(" "))):
                yield Row(number, cells)


def _split(line: str, separator: str | None) -> list[str]:
    return [line] if not separator else line.split() if separator == " " else line.split(separator)


def _unquote(cell: str) -> str:
    quoted = re.fullmatch(r'\s*"((?:[^"]|"")*+)"\s*', cell)
    return quoted[1].replace('""', '"') if quoted else cell
