"""Read Excel and OpenDocument workbooks, as if each sheet had been saved as tab-separated text."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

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
        sheets = {n: book.get_sheet_by_name(n).to_python(skip_empty_area=False) for n in book.sheet_names}
    return {name: _lines(rows, flat) for name, rows in sheets.items() if rows}


def as_text(value: object) -> str:
    """Write a value as a cell would show it. A list or an object is no text."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None or isinstance(value, list | dict) else str(value).strip()


def _lines(rows: list[list], flat: bool) -> Iterator[str]:
    for row in rows:
        cells = ((" " if flat else "\n").join(as_text(value).splitlines()) for value in row)
        quoted = ('"' + c.replace('"', '""') + '"' if _NEEDS_QUOTES.search(c) else c for c in cells)
        yield from "\t".join(quoted).split("\n")
