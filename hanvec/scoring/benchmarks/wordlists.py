"""Analogies and rated word pairs, which are often typed by hand, with spaces, comments and sections."""

import re
from bisect import bisect
from itertools import takewhile
from pathlib import Path
from statistics import mode

from hanvec.errors import HanvecError
from hanvec.io.cells import Row
from hanvec.io.columns import WORD, column_key, to_number
from hanvec.io.records import Record
from hanvec.io.tables import parse_list
from hanvec.scoring.benchmarks.columns import SAMPLE, Columns, warn_of_title
from hanvec.scoring.benchmarks.pairs import RATING_PART
from hanvec.scoring.benchmarks.rows import Analogy
from hanvec.text.letters import HAN

MAX_SECTIONS = 200
MAX_TITLES = 10
NO_SECTION = "all"
GROUP = (
    "section",
    "category",
    "type",
    "relation",
    "group",
    "类别",
    "類別",
    "类型",
    "類型",
    "关系",
    "關係",
    "分类",
    "分類",
)

_SIGNS, _SPACES = ",;|，；、", " \t\u3000\xa0"
_SEPARATORS = ("\t", _SIGNS, _SPACES, _SIGNS + _SPACES + ":：=")
_SECTION = re.compile(r"[\s,;\"]*[:：](.*)")
_HAN = re.compile(f"[{HAN}]")
_WORD_COLUMN = re.compile(rf"[abcdxy]['*12]?|(w|{'|'.join(WORD)})[1-4a-d一二三四甲乙]?|answer|expected|答案")


class WordList:
    """The lines of a word set, sorted into titles, a header, the names of sections, and rows."""

    def __init__(self, lines: list[str], path: Path) -> None:
        self.path = path
        matches = enumerate(map(_SECTION.fullmatch, lines), 1)
        self.sections = {n: found[1].strip(' \t\u3000,;|"') or NO_SECTION for n, found in matches if found}
        rest = ("" if n in self.sections else _with_decimal_points(line) for n, line in enumerate(lines, 1))
        table = parse_list(rest, path, _is_header, _SEPARATORS, width=3)
        # Cut at its spaces, "a, b 9" leaves a comma on the first word.
        rows = [Row(row.line, [cell.strip(_SIGNS) or cell for cell in row.cells]) for row in table.rows]
        self.header = table.header or []
        titles = [] if self.header else self._titles(rows, lines)
        self.titles = table.above + titles
        self.rows = [] if len(rows) == 1 and _is_header(rows[0].cells) else rows[len(titles) :]

    def columns(self) -> Columns:
        """Return the rows as records. Cells beyond the usual number may only be notes after a rating."""
        for row in self.titles:
            warn_of_title(self.path, row)
        width = len(self.header) or mode([len(row.cells) for row in self.rows] or [0])
        names = [name if name and self.header.count(name) == 1 else "" for name in self.header] or [
            ""
        ] * width
        names = [name or str(number) for number, name in enumerate(names, 1)]
        for row in self.rows:
            if len(row.cells) > width and (not is_rated(row) or row.cells[width].isdecimal()):
                raise HanvecError(
                    f"{self.path}, line {row.line}: {len(row.cells)} cells in a list of {width} columns. "
                    + (
                        "Write decimals with a point."
                        if is_rated(row)
                        else "Put quotes around a word with a space."
                    )
                )
        records = [Record(dict(zip(names, row.cells, strict=False)), "line", row.line) for row in self.rows]
        return Columns(self.path, records)

    def _titles(self, rows: list[Row], lines: list[str]) -> list[Row]:
        """Return the first rows, above any section, that are unlike most in their cells or their script."""
        if not rows:
            return []
        sample = rows[:SAMPLE][::-1]  # a tie goes to the later rows
        rated, chinese = mode(map(is_rated, sample)), mode(map(_is_chinese, sample))
        width = mode(len(row.cells) for row in sample)
        gap = next((n for n, line in enumerate(lines[:5], 1) if not line.strip() or n in self.sections), 0)

        def is_title(row: Row) -> bool:
            fits = is_rated(row) and len(row.cells) >= 3 if rated else len(row.cells) == width
            is_foreign = chinese and not _is_chinese(row) and (row.line < gap or not rated)
            return row.line < min(self.sections, default=len(lines)) and (is_foreign or not fits)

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
