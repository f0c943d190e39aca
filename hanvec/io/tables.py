"""Read users' tables: find the separator, the header and the titles above it."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from hanvec.io.cells import Row, cut_saved, cut_typed
from hanvec.io.columns import ID, WORD, column_key, is_number
from hanvec.io.compression import peek, read_bytes
from hanvec.io.text import decode, split_lines
from hanvec.io.workbooks import is_workbook, sheet_lines

# Where two fit a file equally well the earlier wins, as a comma may be a decimal one or part of a sentence.
SEPARATORS = "\t;,|"
# What parts the cells of a list, in groups. A line is cut by the first group that gives enough cells.
LISTED = ("\t", ",;|，；、\t")
SAMPLE_LINES, SAMPLE_CHARACTERS = 200, 1 << 20
# A header is looked for in this many rows.
TOP = 20
# `# note`, `#注释`, `#my terms`, `// note` and `word  # note`, but not `#1机组`, `#if` or `#话题#`.
_COMMENT = re.compile(r'^\s*+"?(?:#[ \u3000#]|#(?=[^\0-\x7f\d][^#]+$|[A-Za-z]++ ++[A-Za-z])|//).*|[ \t]# .*')


@dataclass
class Table:
    separator: str | None  # None for a single column, and for a list
    above: list[Row]  # titles and notes above the table
    header: list[str] | None
    sample: list[Row]  # the first of `rows`, to judge the columns by
    rows: Iterator[Row]  # every row below the header that is not blank; can be read once

    def column(self, names: Iterable[str]) -> int | None:
        """The place of the first of `names` that the header holds, in any letter case."""
        header = [column_key(cell) for cell in self.header or []]
        return next((header.index(key) for key in map(column_key, names) if key in header), None)


def read_table(
    path: Path, encoding: str | None = None, names: Collection[str] = (), separators: str = SEPARATORS
) -> Table:
    """Read a CSV file, whatever its separator, or a workbook."""
    return parse_table(table_lines(path, encoding), path, names, separators)


def table_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """Return the lines of a text file, or the rows of all a workbook's sheets with tabs between cells."""
    head, pieces = peek(read_bytes(path))
    if is_workbook(path, head):
        return chain.from_iterable(sheet_lines(path, pieces, flat=True).values())
    return split_lines(decode(pieces, path, encoding), path)


def parse_table(
    lines: Iterable[str], path: Path, names: Collection[str] = (), separators: str = SEPARATORS
) -> Table:
    """The header is the first row that holds one of `names`, or else a row of words above numbers."""
    lines = iter(lines)
    head, size, filled = [], 0, 0
    for line in lines:
        head.append(line)
        size, filled = size + len(line) + 1, filled + bool(line.strip())
        if filled == SAMPLE_LINES or size > SAMPLE_CHARACTERS:
            break
    known = set(map(column_key, names))
    layouts = [_lay_out(head, path, separator, known) for separator in [*separators, None]]
    layout = max(layouts, key=lambda layout: layout.fit)
    rows = cut_saved(chain(head, lines), path, layout.separator)
    top = [next(rows) for _ in range(layout.start + layout.headed)]
    header = top.pop().cells if layout.headed else None
    return Table(layout.separator, top, header, layout.body, rows)


def _heads_words(cells: list[str]) -> bool:
    """Beside a frequency or a tag such as `n`, a column's name is a word like any other."""
    keys = list(map(column_key, cells))
    tagged = any(re.fullmatch("[a-z]{1,2}", cell) and cell not in (*ID, "no") for cell in cells)
    return not tagged and not any(map(is_number, cells)) and any(key in WORD for key in keys)


def parse_list(
    lines: Iterable[str],
    path: Path,
    is_header: Callable[[list[str]], bool] = _heads_words,
    separators: Sequence[str] = LISTED,
    width: int = 2,
) -> Table:
    """A table typed by hand, whose lines may differ in their separators and may be comments.

    A full row has `width` cells or more. Only rows above a header are titles.
    """
    rows = []
    for number, line in enumerate(lines, 1):
        if "#" in line or "//" in line:
            line = _COMMENT.sub("", line)
        for group in separators:
            if group == separators[-1] or any(map(line.__contains__, group)):
                cells = cut_typed(line.replace("\u200b", ""), group)
                if _filled(cells) >= width:
                    break
        if cells:
            rows.append(Row(number, cells))
    for place, (_, header) in enumerate(rows[:-1][:TOP]):
        if _filled(header) >= width and is_header(header):
            body = [row for row in rows[place:] if row.cells != header]  # files that were joined repeat it
            return Table(None, rows[:place], header, body[:SAMPLE_LINES], iter(body))
    return Table(None, [], None, rows[:SAMPLE_LINES], iter(rows))


class _Layout(NamedTuple):
    """The start of a file, as one separator would cut it."""

    fit: float
    separator: str | None
    start: int  # the number of rows above the table
    headed: bool
    body: list[Row]


def _lay_out(head: list[str], path: Path, separator: str | None, known: set[str]) -> _Layout:
    """A header with a known name counts for more than even rows. One column fits if half are uneven."""
    rows = list(cut_saved(head, path, separator, whole=False))
    widths = Counter(len(row.cells) for row in rows)
    width = max(widths, key=lambda width: (widths[width], width), default=0)
    named = _named_row(rows, known, width, least=2 if separator else 1)
    if separator and width < 2 and named is None:
        has_empty_column = separator in SEPARATORS and "".join(head[:1]).rstrip().endswith(separator)
        if not has_empty_column or not rows:
            return _Layout(0, separator, 0, False, rows)
    start = named
    if start is None:
        start = next((place for place, row in enumerate(rows[:TOP]) if len(row.cells) >= width), 0)
    headed = named is not None or _words_above_numbers(rows[start:])
    if separator:
        even = sum(len(row.cells) == width for row in rows[start:]) / len(rows[start:])
        fit = even + 1.6 * (named is not None)
    else:
        fit = 0.55 + (named is not None)
    return _Layout(fit, separator, start, headed, rows[start + headed :])


def _named_row(rows: list[Row], known: set[str], width: int, least: int) -> int | None:
    """The place of the first row that holds a known name and can be the header."""
    full = next((place for place, row in enumerate(rows[:TOP]) if _filled(row.cells) >= width), 0)
    for place, (_, cells) in enumerate(rows[: min(TOP, full + 4)]):
        # A line such as "Label,draft" among the notes is too narrow to be the header.
        is_wide = len(cells) >= least and 2 * len(cells) > min(width, 4)
        # Below the first full row a known name is only a word, unless that row is itself a note or a title.
        is_data = place > full and any(map(is_number, [*rows[place - 1].cells, *cells]))
        if is_wide and not is_data and any(len(cell) < 99 and column_key(cell) in known for cell in cells):
            return place
    return None


def _words_above_numbers(rows: list[Row]) -> bool:
    if len(rows) < 2 or any(is_number(cell) or len(cell) > 40 for cell in rows[0].cells):
        return False
    numbers = Counter(place for row in rows[1:] for place, cell in enumerate(row.cells) if is_number(cell))
    return any(2 * count > len(rows) - 1 and rows[0].cell(place) for place, count in numbers.items())


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))
