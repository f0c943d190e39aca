"""Read users' tables: find the separator, the header and the titles above it."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice, zip_longest
from pathlib import Path
from statistics import multimode

from hanvec.io.cells import NO_SEPARATOR, Row, cut_saved, cut_typed
from hanvec.io.columns import ENDINGS, ID, WORD, column_key, is_number
from hanvec.io.compression import peek, read_bytes
from hanvec.io.text import decode, split_lines
from hanvec.io.workbooks import is_workbook, sheet_lines

# Where two fit a file equally well the earlier wins, as a comma may be a decimal one or part of a sentence.
SEPARATORS = "\t;,|"
# What parts the cells of a list, in groups. A line is cut by the first group that gives enough cells.
LISTED = ("\t", ",;|，；、\t")
SAMPLE_ROWS = 200
# A header is looked for in this many rows.
TOP = 20
# A column's name is seldom longer than this, unless it is in Latin letters.
NAME = 8
_IDENTIFIER = re.compile(r"[A-Za-z_][\w .()/-]*", re.ASCII)
# `# note`, `#注释`, `#my terms`, `// note` and `word  # note`, but not `#1机组`, `#if` or `#话题#`.
COMMENT = re.compile(r'^\s*+"?(?:#[ \u3000#]|#(?=[^\0-\x7f\d][^#]+$|[A-Za-z]++ ++[A-Za-z])|//).*|[ \t]# .*')


@dataclass
class Table:
    separator: str
    above: list[Row]  # titles and notes above the table
    header: list[str] | None
    sample: list[Row]  # the first of `rows`, to judge the columns by
    rows: Iterator[Row]  # every row below the header that is not blank; can be read once

    def column(self, names: Iterable[str]) -> int | None:
        """Return the place of the first of `names` that the header holds, in any letter case."""
        header = [column_key(cell) for cell in self.header or []]
        return next((header.index(key) for key in map(column_key, names) if key in header), None)

    @cached_property
    def names(self) -> list[str]:
        """The header, with a number for each column whose name is missing or taken."""
        header = self.header or [""] * _usual_width(self.sample)
        first = {name: n for n, name in reversed(list(enumerate(header)))}
        return [name if name and first[name] == n else str(n + 1) for n, name in enumerate(header)]

    def fields(self, cells: list[str]) -> dict[str, str]:
        """Return a row's cells by the names of their columns. Those beyond the last go by number."""
        numbers = map(str, range(len(self.names) + 1, len(cells) + 1))
        return dict(zip_longest([*self.names, *numbers], cells, fillvalue=""))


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
    lines: Iterable[str], path: Path, names: Collection[str] = (), separators: str = SEPARATORS
) -> Table:
    """Parse a table's lines with the separator that fits the first of them best."""
    lines = iter(lines)
    head = list(islice(lines, 2 * SAMPLE_ROWS))
    separator = sample_table(head, path, names, separators).separator
    return as_table(cut_saved(chain(head, lines), path, separator), names, separator)


def sample_table(head: list[str], path: Path, names: Collection[str], separators: str) -> Table:
    """Cut a file's first lines at each separator, and at none, and return the table that fits best."""

    def fit(table: Table) -> float:
        """Return the share of rows that have the usual width. A known name counts for more than that."""
        is_named = table.column(names) is not None
        if table.separator == NO_SEPARATOR:
            return 0.55 + is_named
        rows = [Row(0, table.header), *table.sample] if table.header else table.sample
        width = _usual_width(rows)
        has_empty_column = table.separator in SEPARATORS and "".join(head[:1]).rstrip().endswith(
            table.separator
        )
        if not rows or not (width > 1 or has_empty_column or (is_named and len(table.names) > 1)):
            return 0
        return sum(len(row.cells) == width for row in rows) / len(rows) + 1.6 * is_named

    tables = (
        as_table(cut_saved(head, path, one, whole=False), names, one) for one in separators + NO_SEPARATOR
    )
    return max(tables, key=fit)


def as_table(rows: Iterator[Row], names: Collection[str], separator: str) -> Table:
    """Find the header: the first row that holds one of `names`, or else a full one unlike the rest."""
    head = list(islice(rows, SAMPLE_ROWS))
    width = _usual_width(head)
    named = _named_row(head, set(map(column_key, names)), width)
    widest = next((place for place, row in enumerate(head[:TOP]) if len(row.cells) >= width), 0)
    start = widest if named is None else named
    header = head[start].cells if named is not None or _is_header(head[start:]) else None
    sample = head[start + bool(header) :]
    return Table(separator, head[:start], header, sample, chain(sample, rows))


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
        line = COMMENT.sub("", line) if "#" in line or "//" in line else line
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
            return Table(NO_SEPARATOR, rows[:place], header, body[:SAMPLE_ROWS], iter(body))
    return Table(NO_SEPARATOR, [], None, rows[:SAMPLE_ROWS], iter(rows))


def _usual_width(rows: list[Row]) -> int:
    return max(multimode(len(row.cells) for row in rows), default=0)


def _named_row(rows: list[Row], known: set[str], width: int) -> int | None:
    """Return the place of the first row that holds a known name and can be the header."""
    least = 1 + any(len(row.cells) > 1 for row in rows)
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
