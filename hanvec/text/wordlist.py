"""Read dictionaries and stop-word files, as jieba defines them and as people and spreadsheets save them."""

import re
from pathlib import Path

from hanvec.errors import HanvecError, warn
from hanvec.io.text import read_lines
from hanvec.text.letters import fold

LONGEST = 100

_HEADINGS = {
    *("word", "words", "term", "terms", "token", "keyword", "stopword", "stopwords", "stop_word"),
    *("词", "词语", "词汇", "词条", "单词", "术语", "关键词", "停用词", "詞", "詞語", "詞彙", "術語"),
}
# jieba's and its peers' parts of speech. Any other last word belongs to the term: machine learning.
_TAG = r"(?:[a-z]|[abdmnrtv]g|a[dn]|df|mq|n[rstzwx]|nrt|nrfg|r[rz]|u[dgjlvz]|v[dinq]|zg|eng)"
_NUMBER = r"[+-]?\d[\d,.]*(?:[eE][+-]?\d+)?"
_COMMENT = re.compile(r"^(?:#|//)(?:\s.*|\S{2}.*)|\s#\s.*")
_CELL = re.compile(r'\s*?(?:"((?:[^"]|"")*)"|([^\t,;|，；、]*))(?:[ \u3000]*[\t,;|，；、]| +|$)')
_ENTRY = re.compile(rf"(.+?)(?: ({_NUMBER})(?: [a-z]+)?| {_TAG})?")


def read_dictionary(path: Path, encoding: str | None) -> list[str]:
    """The terms of a file of `term [frequency] [tag]` lines, or of a table's first or named column."""
    rows, column = _below_heading(_rows(path, encoding))
    terms, doubts, counted = [], [], 0
    for number, line, cells in rows:
        if column is not None:
            terms += cells[column : column + 1]
        elif len(cells) > 1 or line.startswith('"') or line[-1] in ",;|，；、":
            terms += _terms_of_row(cells, listed=len(rows) == 1 or "、" in line)
        elif entry := _ENTRY.fullmatch(cells[0]):
            terms.append(entry[1])
            counted += bool(entry[2])
            if entry[2] and entry[1][-1].isascii():
                doubts.append(f'line {number}: "{line}" is read as the term {entry[1]} and its frequency')
        if terms and len(terms[-1]) > LONGEST:
            raise HanvecError(
                f"{path}, line {number}: a term may have {LONGEST} characters, and this has "
                f"{len(terms[-1]):,}. A dictionary has one term a line."
            )
    if doubts and counted < len(rows) / 2:
        warn(f"{path}, {doubts[0]}. Put a term in double quotes if it ends in a number.")
    return list(filter(None, terms))


def read_stopwords(path: Path, encoding: str | None) -> list[str]:
    """Every word of the file, since no token holds a separator."""
    rows, column = _below_heading(_rows(path, encoding))
    cells = (cell for _, _, row in rows for cell in (row if column is None else row[column : column + 1]))
    return [word for cell in cells for word in cell.split()]


Row = tuple[int, str, list[str]]


def _rows(path: Path, encoding: str | None) -> list[Row]:
    """The number, text and cells of each line that is neither blank nor a comment."""
    rows = []
    for number, raw in enumerate(read_lines(path, encoding), 1):
        # Lists that were joined, or copied from a page, hold byte order marks and zero-width spaces.
        line = _COMMENT.sub("", re.sub("[\ufeff\u200b]", "", raw).strip()).strip()
        found = _CELL.findall(line)[:-1]
        cells = [" ".join((quoted.replace('""', '"') or plain).split()) for quoted, plain in found]
        if any(cells):
            rows.append((number, line, cells))
    return rows


def _below_heading(rows: list[Row]) -> tuple[list[Row], int | None]:
    """The rows of a table, without its title and header, and the column of its words."""
    for place, (_, _, cells) in enumerate(rows[:10]):
        names = [fold(cell) for cell in cells]
        # Alone on a line, or beside a frequency or a tag, 术语 is a word like any other.
        if sum(map(bool, cells)) < 2 or any(re.fullmatch(f"{_NUMBER}|{_TAG}", name) for name in names):
            continue
        if place + 1 < len(rows) and (columns := [i for i, name in enumerate(names) if name in _HEADINGS]):
            return rows[place + 1 :], columns[0]
    return rows, None


def _terms_of_row(cells: list[str], listed: bool) -> list[str]:
    """A row of a table holds one term, perhaps after its number. A line that lists terms holds many."""
    words = [cell for cell in cells if cell and not re.fullmatch(_NUMBER, cell)]
    if listed:
        return words[:1] + [word for word in words[1:] if not re.fullmatch(_TAG, word)]
    return words[:1] or cells[:1]
