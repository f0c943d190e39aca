"""Cut lines into cells: as a spreadsheet saves them, or as a person types them."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hanvec.errors import HanvecError
from hanvec.io.text import LIMIT, too_long

# The separator of a single column: a character that text does not hold.
NO_SEPARATOR = "\x1f"
_DECORATION = re.compile(r"```\w*|\"?sep=.\"?", re.IGNORECASE)


class Row(NamedTuple):
    line: int  # where the row starts, from 1
    cells: list[str]  # trimmed, with no empty ones at the end
    number: int = 0  # as a spreadsheet numbers it, which is less than `line` below a cell with line breaks

    def cell(self, place: int) -> str:
        return self.cells[place] if place < len(self.cells) else ""


def cut_saved(lines: Iterable[str], path: Path, separator: str, whole: bool = True) -> Iterator[Row]:
    """Yield the rows of a CSV file, or of its start unless `whole`.

    Quotes that are not well formed are part of the text, where `csv` alone would fuse rows or drop them.
    """
    csv.field_size_limit(max(csv.field_size_limit(), 2 * LIMIT))
    for number, (line, text) in enumerate(_row_texts(lines, path, separator, whole), 1):
        cells = text.split(None if separator == " " else separator)
        if '"' in text:
            cells = _parse(text, separator) or [(_parse(c.strip(), separator) or [c])[0] for c in cells]
        if cells := _trimmed(cells, text):
            yield Row(line, cells, number)


def _row_texts(lines: Iterable[str], path: Path, separator: str, whole: bool) -> Iterator[tuple[int, str]]:
    """Yield each row's first line number and its text, which a quoted cell may carry over several lines."""
    held, size = list[tuple[int, str]](), 0
    for number, line in enumerate(lines, 1):
        # While lines are held, a quoted cell is open, and this line must close it or lie within it.
        if held and not (_parse(f'"{line}', separator) or _parse(f'"{line}"', separator)):
            yield from held
            held = []
        text, size = (f'"{line}', size + len(line) + 1) if held else (line, len(line))
        held.append((number, line))
        if size > LIMIT:
            raise too_long(f"{path}, line {held[0][0]}", "row (is a quote left open?)")
        if '"' not in text or _parse(text, separator) or not _parse(f'{text}"', separator):
            yield held[0][0], "\n".join(line for _, line in held)
            held = []
    if held and whole and separator in ",;":
        raise HanvecError(f"{path}, line {held[0][0]}: a quote is never closed. Is the file incomplete?")
    yield from held


def _parse(text: str, separator: str) -> list[str]:
    """Return the cells of one row, or none if its quotes are not well formed."""
    try:
        return next(csv.reader([text], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return []


def cut_typed(line: str, separators: str) -> list[str]:
    """Return the cells of a line that any of `separators` may part. A quote never reaches past its line."""
    cells = [quoted.replace('""', '"') or plain for quoted, plain in _cell_pattern(separators).findall(line)]
    if " " in separators:  # spaces come in runs, and beside other separators
        cells = list(filter(None, cells))
    return _trimmed([" ".join(cell.split()) for cell in cells], line)


@cache
def _cell_pattern(separators: str) -> re.Pattern[str]:
    gap, signs = r"[^\S\t]*+", re.escape(separators)
    quoted = rf'"((?>(?:[^"]++|"")*))"(?![^\s{signs}]){gap}'
    return re.compile(rf"{gap}(?:{quoted}|([^{signs}]*+))[{signs}]?")


def _trimmed(cells: list[str], line: str) -> list[str]:
    """Trim the cells, and drop the empty ones at the end. Excel's `sep=;` and a code fence have none."""
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return [] if len(cells) < 3 and _DECORATION.fullmatch(line.strip(" ")) else cells
