"""Read Excel and OpenDocument workbooks, as if each sheet had been saved as tab-separated text."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hanvec.io.archives import LARGEST, seekable
from hanvec.io.compression import plain_name
from hanvec.io.text import opening, too_large

# Programs often give these names to text, and people give `.csv` to a workbook, so the content decides.
SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".et", ".ods", ".csv", ".tsv")
_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NEEDS_QUOTES = re.compile(r'[\t\n]|^\s*"')


def is_workbook(path: Path, head: bytes) -> bool:
    return head.startswith(_SIGNATURES) and plain_name(path).suffix.lower() in SUFFIXES


def sheet_lines(path: Path, pieces: Iterator[bytes], flat: bool = False) -> dict[str, Iterator[str]]:
    """Return the lines of each sheet that has any, by its name. With `flat`, a row is always one line."""
    from python_calamine import CalamineWorkbook

    with seekable(path, pieces) as file, opening(path, "a workbook"):
        if zipfile.is_zipfile(file) and sum(e.file_size for e in zipfile.ZipFile(file).infolist()) > LARGEST:
            raise too_large(path, "content", LARGEST)
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        sheets = {name: book.get_sheet_by_name(name) for name in book.sheet_names}
    return {name: _lines(sheet.iter_rows(), flat) for name, sheet in sheets.items() if sheet.height}


def as_text(value: object) -> str:
    """Write a value as a cell would show it. A list or an object is no text."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None or isinstance(value, list | dict) else str(value).strip()


def _lines(rows: Iterator[list[Any]], flat: bool) -> Iterator[str]:
    for row in rows:
        values = row if row.count("") < len(row) else []  # one stray cell can make a million blank rows
        cells = ((" " if flat else "\n").join(as_text(value).splitlines()) for value in values)
        quoted = ('"' + c.replace('"', '""') + '"' if _NEEDS_QUOTES.search(c) else c for c in cells)
        yield from "\t".join(quoted).split("\n")
