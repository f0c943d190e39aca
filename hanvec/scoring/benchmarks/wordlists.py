"""Analogies and rated word pairs, which are often typed by hand, with spaces, comments and sections."""

import re
from bisect import bisect
from collections.abc import Collection
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from statistics import mode

from hanvec.errors import HanvecError
from hanvec.io.cells import Row
from hanvec.io.columns import WORD, column_key, to_number
from hanvec.io.records import Record
from hanvec.io.tables import Table, parse_list
from hanvec.scoring.benchmarks.columns import SAMPLE, Columns, warn_of_title
from hanvec.scoring.benchmarks.pairs import RATING_PART
from hanvec.scoring.benchmarks.rows import Analogy
from hanvec.text.letters import HAN

MAX_SECTIONS = 200
MAX_TITLES = 10
NO_SECTION = "all"
GROUP = (
    *("section", "category", "type", "relation", "group"),
    *("类别", "類別", "类型", "類型", "关系", "關係", "分类", "分類"),
)

_SIGNS, _SPACES = ",;|，；、", " \t\u3000\xa0"
_SEPARATORS = ("\t", _SIGNS, _SPACES, _SIGNS + _SPACES + ":：=")
_SECTION = re.compile(r"[\s,;\"]*[:：](.*)")
_HAN = re.compile(f"[{HAN}]")
_WORD_COLUMN = re.compile(rf"[abcdxy]['*12]?|(w|{'|'.join(WORD)})[1-4a-d一二三四甲乙]?|answer|expected|答案")


def parse_words(lines: list[str], path: Path) -> tuple[Table, dict[int, str]]:
    """Return a word set's table, whose `sample` has every row, and the section that starts at each line."""
    matches = enumerate(map(_SECTION.fullmatch, lines), 1)
    sections = {n: found[1].strip(' \t\u3000,;|"') or NO_SECTION for n, found in matches if found}
    rest = ("" if n in sections else _with_decimal_points(line) for n, line in enumerate(lines, 1))
    table = parse_list(rest, path, _is_header, _SEPARATORS, width=3)
    # Cut at its spaces, "a, b 9" leaves a comma on the first word.
    rows = [Row(row.line, [cell.strip(_SIGNS) or cell for cell in row.cells]) for row in table.rows]
    titles = _titles(rows, lines, sections) if rows and not table.header else []
    body = [] if len(rows) == 1 and _is_header(rows[0].cells) else rows[len(titles) :]
    return replace(table, above=table.above + titles, sample=body, rows=iter(body)), sections


def word_columns(table: Table, path: Path) -> Columns:
    """Return the rows as records. Cells beyond the usual number may only be notes after a rating."""
    for row in table.above:
        warn_of_title(path, row)
    width = len(table.names)
    for row in table.sample:
        if len(row.cells) > width and (not is_rated(row) or row.cells[width].isdecimal()):
            cure = "Write decimals with a point" if is_rated(row) else "Put quotes around a word with a space"
            raise HanvecError(
                f"{path}, line {row.line}: {len(row.cells)} cells in a list of {width} columns. {cure}."
            )
    return Columns(path, [Record(table.fields(row.cells[:width]), "line", row.line) for row in table.rows])


def _titles(rows: list[Row], lines: list[str], sections: Collection[int]) -> list[Row]:
    """Return the first rows, above any section, that are unlike most in their cells or their script."""
    sample = rows[:SAMPLE][::-1]  # a tie goes to the later rows
    rated, chinese = mode(map(is_rated, sample)), mode(map(_is_chinese, sample))
    width = mode(len(row.cells) for row in sample)
    gap = next((n for n, line in enumerate(lines[:5], 1) if not line.strip() or n in sections), 0)

    def is_title(row: Row) -> bool:
        fits = is_rated(row) and len(row.cells) >= 3 if rated else len(row.cells) == width
        is_foreign = chinese and not _is_chinese(row) and (row.line < gap or not rated)
        return row.line < min(sections, default=len(lines)) and (is_foreign or not fits)

    return list(takewhile(is_title, rows[:MAX_TITLES]))


def analogies(table: Columns, sections: dict[int, str]) -> list[Analogy]:
    """Read four words a row. `sections` gives the name of the section that starts at each line."""
    group = table.named(GROUP)
    columns = [name for name in table.names if _WORD_COLUMN.fullmatch(column_key(name))]
    if len(columns) != 4:
        columns = (
            table.names if len(table.names) == 4 else table.richest(4, [c for c in table.texts if c != group])
        )
    if "".join(sorted(column[-1] for column in columns)).lower() in ("1234", "abcd"):
        columns = sorted(columns, key=lambda column: column[-1].lower())
    table.guessed = dict(zip(("words a", "b", "c", "answers"), columns, strict=False))
    starts, names = list(sections), [NO_SECTION, *sections.values()]
    questions = []
    for row in table.rows:
        words = [word for word in map(row.text, columns) if word]
        if len(words) != 4:
            raise table.fault(row, "expected four words (a is to b as c is to d).")
        questions.append(Analogy._make([*words, row.text(group) or names[bisect(starts, row.number)]]))
    if len({question.section for question in questions}) > MAX_SECTIONS:
        raise HanvecError(f"{table.path} has more than the limit of {MAX_SECTIONS} sections. Merge some.")
    return questions


def is_rated(row: Row) -> bool:
    return any(to_number(cell) is not None for cell in row.cells)


def _is_chinese(row: Row) -> bool:
    return any(map(_HAN.search, row.cells))


def _with_decimal_points(line: str) -> str:
    """Take commas for decimal ones if they all stand between digits."""
    return line if re.search(r"\D,|,\D", line) else line.replace(",", ".")


def _is_header(cells: list[str]) -> bool:
    names = list(map(column_key, cells))
    words = sum(bool(_WORD_COLUMN.fullmatch(name)) for name in names)
    is_named = words > 2 or (words == 2 and (len(cells) == 3 or any(map(RATING_PART.search, names))))
    return is_named and not is_rated(Row(0, cells))
