"""Read users' tables: find the separator, the header and the titles above it."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path

from hanvec.io.cells import Row, cut_saved, cut_typed
from hanvec.io.columns import ENDINGS, ID, WORD, column_key, is_number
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
# A column's name is seldom longer than this, unless it is in Latin letters.
NAME = 8
_IDENTIFIER = re.compile(r"[A-Za-z_][\w .()/-]*", re.ASCII)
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
        """Return the place of the first of `names` that the header holds, in any letter case."""
        header = [column_key(cell) for cell in self.header or []]
        return next((header.index(key) for key in map(column_key, names) if key in header), None)


def read_table(path: Path, encoding: str | None = None, names: Collection[str] = ()) -> Table:
    """Read a CSV file, whatever its separator, or a workbook."""
    return parse_table(table_lines(path, encoding), path, names)


def table_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """Return the lines of a text file, or the rows of all a workbook's sheets with tabs between cells."""
    head, pieces = peek(read_bytes(path))
    if is_workbook(path, head):
        return chain.from_iterable(sheet_lines(path, pieces, flat=True).values())
    return split_lines(decode(pieces, path, encoding), path)


def parse_table(
    lines: Iterable[str],
    path: Path,
    names: Collection[str] = (),
    separators: str = SEPARATORS,
    is_known: bool = False,
) -> Table:
    """Parse a table's lines. Its header is the first row that holds one of `names`, or is unlike the rest.

    With `is_known`, the separator is surely the one given, so uneven rows are no sign of a single column.
    """
    lines = iter(lines)
    head, size, filled = [], 0, 0
    for line in lines:
        head.append(line)
        size, filled = size + len(line) + 1, filled + bool(line.strip())
        if filled == SAMPLE_LINES or size > SAMPLE_CHARACTERS:
            break
    known = set(map(column_key, names))
    choices = [separators] if is_known and any(separators in line for line in head) else [*separators, None]
    _, table = max((_lay_out(head, path, separator, known) for separator in choices), key=itemgetter(0))
    rows = cut_saved(chain(head, lines), path, table.separator)
    return replace(table, rows=islice(rows, len(table.above) + bool(table.header), None))


def _heads_words(cells: list[str]) -> bool:
    """Whether a row names a column of words. Beside a frequency or a tag such as `n`, any name is a word."""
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
    """Parse a table typed by hand, whose lines may differ in their separators and may be comments.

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
            rows.append(Row(number, cells, number))
    for place, header in enumerate(row.cells for row in rows[:-1][:TOP]):
        if _filled(header) >= width and is_header(header):
            body = [row for row in rows[place:] if row.cells != header]  # files that were joined repeat it
            return Table(None, rows[:place], header, body[:SAMPLE_LINES], iter(body))
    return Table(None, [], None, rows[:SAMPLE_LINES], iter(rows))


def _lay_out(head: list[str], path: Path, separator: str | None, known: set[str]) -> tuple[float, Table]:
    """Cut the first lines at a separator, and rate the fit. A known name counts for more than even rows."""
    rows = list(cut_saved(head, path, separator, whole=False))
    widths = Counter(len(row.cells) for row in rows)
    width = max(widths, key=lambda width: (widths[width], width), default=0)
    named = _named_row(rows, known, width, least=2 if separator else 1)
    widest = next((place for place, row in enumerate(rows[:TOP]) if len(row.cells) >= width), 0)
    start = widest if named is None else named
    header = rows[start].cells if named is not None or _is_header(rows[start:]) else None
    table = Table(separator, rows[:start], header, rows[start + bool(header) :], iter(()))
    if not separator:
        return 0.55 + (named is not None), table
    has_empty_column = separator in SEPARATORS and "".join(head[:1]).rstrip().endswith(separator)
    if not rows or (width < 2 and named is None and not has_empty_column):
        return 0, table
    even = sum(len(row.cells) == width for row in rows[start:]) / len(rows[start:])
    return even + 1.6 * (named is not None), table


def _named_row(rows: list[Row], known: set[str], width: int, least: int) -> int | None:
    """Return the place of the first row that holds a known name and can be the header."""
    full = next((place for place, row in enumerate(rows[:TOP]) if _filled(row.cells) >= width), 0)
    for place, row in enumerate(rows[: min(TOP, full + 4)]):
        cells = row.cells
        # A line such as "Label,draft" among the notes is too narrow to be the header.
        is_wide = len(cells) >= least and 2 * len(cells) > min(width, 4)
        # Below the first full row a known name is only a word, unless that row is itself a note or a title.
        is_data = place > full and any(map(is_number, [*rows[place - 1].cells, *cells]))
        named = [n for n, cell in enumerate(cells) if len(cell) < 99 and column_key(cell) in known]
        if named and is_wide and not is_data and not _is_data(rows[place:], named):
            return place
    return None


def _is_data(rows: list[Row], columns: Iterable[int]) -> bool:
    """Whether the first row holds a sentence, or has only values in `columns` that other rows have too."""
    first = rows[0].cells
    others = [row for row in rows if row.cells != first]
    is_repeated = all(any(row.cell(column) == first[column] for row in others) for column in columns)
    return any("。" in cell for cell in first) or (is_repeated and max(map(len, first)) > NAME)


def _is_header(rows: list[Row]) -> bool:
    """Whether the first row has names above numbers, or short names above longer texts or another script."""
    if len(rows) < 2 or any(is_number(cell) or len(cell) > 40 for cell in rows[0].cells):
        return False
    first = rows[0].cells
    columns = [
        (name, [row.cell(n) for row in rows[1:] if row.cell(n)]) for n, name in enumerate(first) if name
    ]
    if any(2 * sum(map(is_number, cells)) > len(rows) - 1 for _, cells in columns):
        return True
    others = [row for row in rows if row.cells != first]
    if len(first) < 2 or any(name and name == row.cell(n) for row in others for n, name in enumerate(first)):
        return False
    if all(_IDENTIFIER.fullmatch(name) for name, _ in columns):
        return any(2 * sum(not cell.isascii() for cell in cells) > len(rows) - 1 for _, cells in columns)
    is_short = all(len(name) <= NAME and not re.search("[，。？！,?!]", name) for name in first)
    is_longer = (10 * sum(len(cell) > 2 * max(len(name), 4) for cell in cells) for name, cells in columns)
    return is_short and (max(is_longer) >= 9 * (len(rows) - 1) or any(n.endswith(ENDINGS) for n in first))


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))
