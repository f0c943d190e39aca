"""Cut lines into cells: as a spreadsheet saves them, or as a person types them."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hanvec.errors import HanvecError
from hanvec.io.text import LIMIT, too_long

_DECORATION = re.compile(r"```\w*|\"?sep=.\"?", re.IGNORECASE)


class Row(NamedTuple):
    line: int  # where the row starts, from 1
    cells: list[str]  # trimmed, with no empty ones at the end
    number: int = 0  # as a spreadsheet numbers it, which is less than `line` below a cell with line breaks

    def cell(self, place: int) -> str:
        return self.cells[place] if place < len(self.cells) else ""


def cut_saved(lines: Iterable[str], path: Path, separator: str | None, whole: bool = True) -> Iterator[Row]:
    """Yield the rows of a CSV file, or of its start unless `whole`.

    Quotes that are not well formed are part of the text, where `csv` alone would fuse rows or drop them.
    """
    csv.field_size_limit(max(csv.field_size_limit(), LIMIT))
    numbered = enumerate(lines, 1)
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def take() -> tuple[int, str] | None:
        return again.popleft() if again else next(numbered, None)

    def feed() -> Iterator[str]:
        size = 0
        while entry := take():
            taken.append(entry)
            if (size := size + len(entry[1]) + 1) > LIMIT + 1:
                raise too_long(f"{path}, line {taken[0][0]}", "row (is a quote left open?)")
            yield entry[1] + "\n"
        if whole and separator in (",", ";"):
            raise HanvecError(f"{path}, line {taken[0][0]}: a quote is never closed. Is the file incomplete?")

    breaks = 0
    for number, line in iter(take, None):
        found, breaks_above = [(number, _split(line, separator))], breaks
        if '"' in line and any(cell.lstrip().startswith('"') for cell in found[0][1]):
            taken.clear()
            again.append((number, line))
            try:
                reader = csv.reader(feed(), delimiter=separator or "\x1f", skipinitialspace=True, strict=True)
                found = [(number, next(reader))]
                breaks += len(taken) - 1
            except csv.Error:
                if len(taken) > 1:
                    again.append(taken.pop())  # it may open a quote of its own
                found = [(n, list(map(_unquote, _split(text, separator)))) for n, text in taken]
        for start, cells in found:
            if cells := _trimmed(cells, line):
                yield Row(start, cells, start - breaks_above)


def cut_typed(line: str, separators: str) -> list[str]:
    """Return the cells of a line that any of `separators` may part. A quote never reaches past its line."""
    if '"' in line:
        found = _cell_pattern(separators).findall(line)
        cells = [quoted.replace('""', '"') or plain for quoted, plain in found]
    else:
        cells = re.split(f"[{re.escape(separators)}]", line)
    if " " in separators:  # spaces come in runs, and beside other separators
        cells = list(filter(None, cells))
    return _trimmed([" ".join(cell.split()) for cell in cells], line)


@cache
def _cell_pattern(separators: str) -> re.Pattern[str]:
    gap, signs = r"[^\S\t]*+", re.escape(separators)
    quoted = rf'"((?:[^"]|"")*+)"(?![^\s{signs}]){gap}'
    return re.compile(rf"{gap}(?:{quoted}|([^{signs}]*+))[{signs}]?")


def _split(line: str, separator: str | None) -> list[str]:
    if separator == " ":
        return line.split()
    return line.split(separator) if separator else [line]


def _unquote(cell: str) -> str:
    quoted = re.fullmatch(r'\s*"((?:[^"]|"")*+)"\s*', cell)
    return quoted[1].replace('""', '"') if quoted else cell


def _trimmed(cells: list[str], line: str) -> list[str]:
    """Trim the cells, and drop the empty ones at the end. Excel's `sep=;` and a code fence have none."""
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    if len(cells) < 3 and _DECORATION.fullmatch(line.strip(" ")):
        return []
    return cells
