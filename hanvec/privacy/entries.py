"""Read a `forget` file as people type it. In doubt a cell is taken for an entry, since a miss is a leak."""

import re
from collections.abc import Iterator
from pathlib import Path

from hanvec.io.tables import parse_list, table_lines
from hanvec.text.letters import HAN, plain

_HEADINGS = {
    *("name", "names", "full name", "word", "words", "term", "phrase", "phrases", "forget"),
    *("姓名", "名字", "名称", "名稱", "人名", "名单", "名單", "词", "詞", "词语", "詞語", "短语", "短語"),
}
_BULLET = re.compile(r"^(?:[-*•]\s+|[(（]?\d{1,4}(?:[.．](?!\d)|[)）])\s*|(?:姓名|名字|(?i:name))\s*[:：])")
_SEPARATOR = re.compile("[\t,;|，；、]")
_QUOTES = "\"'“”‘’「」[]*` "
_ROW_NUMBER = re.compile(r"\d{1,4}")
# A dictionary's line, as `hanvec terms` prints it.
_FREQUENCY = re.compile(rf"(?<=[{HAN}]) (?:\d{{1,6}}(?: [a-z]+)?|n[rstz]?)$")
_REMARK = re.compile(r"(?<=..) ?[(（][^()（）]*[)）]$")
_HAN_NAME = re.compile(f"[{HAN}·]{{2,}}")


def read_entries(path: Path, encoding: str | None) -> Iterator[tuple[int, str]]:
    """Yield each entry with its line: one a line, several on a line, or a table's column of names."""
    lines = (_BULLET.sub("", plain(line).strip(" \u3000")) for line in table_lines(path, encoding))
    table = parse_list(lines, path, lambda cells: any(map(_is_heading, cells)))
    columns = [place for place, cell in enumerate(table.header or []) if _is_heading(cell)]
    for row in table.rows:
        # A name that someone added below the table, alone on its line, counts too.
        is_alone = sum(map(bool, row.cells)) == 1
        for cell in map(row.cell, columns) if columns and not is_alone else row.cells:
            is_row_number = (columns or not is_alone) and _ROW_NUMBER.fullmatch(cell)
            if not _is_heading(cell) and not is_row_number:
                yield from ((row.line, entry) for entry in _entries(cell))


def _is_heading(cell: str) -> bool:
    return cell.lower().strip(_QUOTES).rstrip(":：") in _HEADINGS


def _entries(cell: str) -> Iterator[str]:
    for part in filter(None, (part.strip(_QUOTES) for part in _SEPARATOR.split(cell))):
        entry = _REMARK.sub("", _FREQUENCY.sub("", part))
        # 张三 李四 is two names, while 张 三 and John Smith are one each.
        names = re.split(" ?/ ?| ", entry)
        yield from names if all(map(_HAN_NAME.fullmatch, names)) else [entry]
