"""Read a `forget` file as people type it. In doubt a cell is taken for an entry, since a miss is a leak."""

import re
from collections.abc import Iterator
from pathlib import Path

from hanvec.io.text import read_lines
from hanvec.text.letters import HAN, lines_of

_HEADINGS = {
    *("name", "names", "full name", "word", "words", "term", "phrase", "phrases", "forget"),
    *("姓名", "名字", "名称", "名稱", "人名", "名单", "名單", "词", "詞", "词语", "詞語", "短语", "短語"),
}
# How many lines may stand above a table's header.
_TOP = 10
_COMMENT = re.compile(r"^(?:#|//).*|\s#\s.*")
_BULLET = re.compile(r"^(?:[-*•]\s+|[(（]?\d{1,4}(?:[.．](?!\d)|[)）])\s*|(?:姓名|名字|(?i:name))\s*[:：])")
_SEPARATOR = re.compile("[\t,;|，；、]")
_QUOTES = "\"'“”‘’「」[]*` "
_ROW_NUMBER = re.compile(r"\d{1,4}")
# A dictionary's line, as `hanvec terms` prints it.
_FREQUENCY = re.compile(rf"(?<=[{HAN}]) (?:\d{{1,6}}(?: [a-z]+)?|n[rstz]?)$")
_REMARK = re.compile(r"(?<=..) ?[(（][^()（）]*[)）]$")
_HAN_NAME = re.compile(f"[{HAN}·]{{2,}}")

Row = tuple[int, list[str]]


def read_entries(path: Path, encoding: str | None) -> Iterator[tuple[int, str]]:
    """Each entry with its line: one a line, several on a line, or a table's column of names."""
    rows = [(number, _cells(line)) for number, line in enumerate(read_lines(path, encoding), 1)]
    for number, cells in _below_heading([row for row in rows if any(row[1])]):
        for cell in filter(None, cells):
            if len(cells) == 1 or not _ROW_NUMBER.fullmatch(cell):
                yield from ((number, entry) for entry in _entries(cell))


def _cells(line: str) -> list[str]:
    """A separator between quotes stays in its cell for now, so that a table's columns keep their places."""
    pieces = _BULLET.sub("", _COMMENT.sub("", line.strip(" \u3000"))).split('"')
    pieces[::2] = [_SEPARATOR.sub("\n", piece) for piece in pieces[::2]]
    return [" ".join(lines_of(cell)).strip(_QUOTES) for cell in "".join(pieces).split("\n")]


def _below_heading(rows: list[Row]) -> list[Row]:
    """The columns of a table's names, or else every row but one that only heads the list."""
    for place, (_, cells) in enumerate(rows[:_TOP]):
        if _filled(cells) > 1 and (columns := _headed(cells)):
            return [(number, _in_columns(cells, columns)) for number, cells in rows[place + 1 :]]
    return [row for row in rows[:_TOP] if not _headed(row[1])] + rows[_TOP:]


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _headed(cells: list[str]) -> list[int]:
    return [column for column, cell in enumerate(cells) if cell.lower().rstrip(":：") in _HEADINGS]


def _in_columns(cells: list[str], columns: list[int]) -> list[str]:
    """A name that someone added below the table, alone on its line, counts too."""
    if _filled(cells) == 1:
        return cells
    return [cells[column] for column in columns if column < len(cells)]


def _entries(cell: str) -> Iterator[str]:
    for part in filter(None, map(str.strip, _SEPARATOR.split(cell))):
        entry = _REMARK.sub("", _FREQUENCY.sub("", part))
        # 张三 李四 is two names, while 张 三 and John Smith are one each.
        names = re.split(" ?/ ?| ", entry)
        yield from names if all(map(_HAN_NAME.fullmatch, names)) else [entry]
