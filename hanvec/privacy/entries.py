"""Read a `forget` file as people type it. In doubt a cell is taken for an entry, since a miss is a leak."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from hanvec.errors import HanvecError
from hanvec.io.cells import cut_typed
from hanvec.io.compression import peek, read_bytes
from hanvec.io.records import json_records, too_wide
from hanvec.io.tables import COMMENT, parse_table
from hanvec.io.text import decode
from hanvec.io.workbooks import is_workbook, sheet_lines
from hanvec.text.letters import HAN, plain

_HEADINGS = {
    *("name", "names", "full name", "word", "words", "term", "phrase", "phrases", "forget"),
    *("姓名", "名字", "名称", "名稱", "人名", "名单", "名單", "词", "詞", "词语", "詞語", "短语", "短語"),
}
# A bullet, a number or a label before the names, and a web page's tags or a terminal's colours.
_DECORATION = re.compile(
    r"^(?:[-*•]\s+|[(（]?\d{1,4}(?:[.．](?!\d)|[)）])\s*|(?:姓名|名字|(?i:names?|forget))\s*[:：])"
    r"|</?(?:b|i|u|em|strong|span|p|li)>|&nbsp;|\[[\d;]{1,9}m"
)
# An array of strings, a key, or an escaped character, which as plain text would match nothing.
_JSON = re.compile(r'\A\s*\[\s*"|\{\s*"[^"\n]*+"\s*:|\\u[0-9a-f]{4}')
_SEPARATORS = "\t;,|，；、"
_QUOTES = "\"'“”‘’「」[]{}*` "
_ROW_NUMBER = re.compile(r"\d{1,4}")
# A dictionary's line, as `hanvec terms` prints it.
_FREQUENCY = re.compile(rf"(?<=[{HAN}]) (?:\d{{1,6}}(?: [a-z]+)?|n[rstz]?)$")
_REMARK = re.compile(r"(?<=..) ?[(（][^()（）]*[)）]$")
_HAN_NAME = re.compile(f"[{HAN}·]{{2,}}")


def read_entries(path: Path, encoding: str | None) -> Iterator[tuple[int, str]]:
    """Yield each entry with its line: one a line, several on a line, or a column or JSON field of names."""
    for number, line in _lines(path, encoding):
        cells = cut_typed(_DECORATION.sub("", plain(line).strip()), _SEPARATORS + "\n")
        for cell in cells:
            if not _is_heading(cell) and not (len(cells) > 1 and _ROW_NUMBER.fullmatch(cell)):
                yield from ((number, entry) for entry in _entries(cell))


def _lines(path: Path, encoding: str | None) -> list[tuple[int, str]]:
    """Return the texts that hold the entries, each with its line."""
    head, pieces = peek(read_bytes(path))
    if is_workbook(path, head):
        return [line for lines in sheet_lines(path, pieces).values() for line in _names_only(lines, path)]
    text = "".join(decode(pieces, path, encoding))
    if not _JSON.search(text):
        return list(_names_only(text.split("\n"), path))
    # A bare string is the field `text` of its record.
    fields = [
        (one.line or 1, *field) for one in json_records(iter([text]), path) for field in one.texts().items()
    ]
    names = [(line, value) for line, key, value in fields if key == "text" or _is_heading(key.split(".")[-1])]
    if not names:
        raise HanvecError(f"{path} is JSON, so it must be a list of names, or have them in a field `name`.")
    return names


def _names_only(lines: Iterable[str], path: Path) -> Iterator[tuple[int, str]]:
    """Yield the cells of a table's columns of names. If there is no such table, yield every line."""
    lines = [COMMENT.sub("", plain(line)) for line in lines]
    table = parse_table(lines, path, _HEADINGS, _SEPARATORS)
    columns = [place for place, name in enumerate(table.names) if _is_heading(name)]
    if not (columns and table.sample and len(table.names) > 1):
        yield from enumerate(lines, 1)
        return
    for row in table.rows:
        if len(row.cells) > len(table.names):
            raise too_wide(table, row, path)
        # A name that someone added below the table, alone on its line, counts too.
        cells = row.cells if sum(map(bool, row.cells)) == 1 else map(row.cell, columns)
        yield from ((row.line, cell) for cell in cells if not _ROW_NUMBER.fullmatch(cell))


def _is_heading(cell: str) -> bool:
    return cell.lower().strip(_QUOTES).rstrip(":：") in _HEADINGS


def _entries(cell: str) -> Iterator[str]:
    parts = (part.strip(_QUOTES) for part in re.split(f"[{_SEPARATORS}]", cell))
    for part in (
        part for part in parts if part.strip("-=:.")
    ):  # a rule, as YAML and Markdown draw it, is none
        entry = _REMARK.sub("", _FREQUENCY.sub("", part))
        # 张三 李四 is two names, while 张 三 and John Smith are one each.
        names = re.split(" ?/ ?| ", entry)
        yield from names if all(map(_HAN_NAME.fullmatch, names)) else [entry]
