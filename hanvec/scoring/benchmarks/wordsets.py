"""Analogy questions and rated word pairs, from the lines of a file."""

import math
import re
from bisect import bisect
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any

from hanvec.errors import HanvecError, warn
from hanvec.io.columns import WORD, column_key, is_number, to_number
from hanvec.io.tables import TOP, Row, parse_list
from hanvec.scoring.benchmarks.rows import Analogy, Pair

MAX_SECTIONS = 200
MAX_WORD = 100
NO_SECTION = "all"

_SIGNS, _SPACES = ",;|，；、", " \t\u3000\xa0"
_SEPARATORS = ("\t", _SIGNS, _SPACES, _SIGNS + _SPACES + ":：=")
_SECTION = re.compile(r"[\s,;\"]*[:：](.*)")
_HAN = re.compile("[\u3400-\u9fff]")
# Names of columns.
_WORD = re.compile(rf"[abcdxy]['*12]?|(w|{'|'.join(WORD)})[1-4a-d一二三四甲乙]?|answer|expected|答案")
_RATING = re.compile(
    r".*(score|sim|rating|mean|average|gold|human|label|相似|相[关關]|[评評得打均]分|分[数數值]).*"
)
_GROUP = re.compile(r"section|category|type|relation|group|[类類][别別型]|[关關][系係]|分[类類组組]")
_ID = re.compile(r"(pair|row)?(id|index|no\.?|number)|#|[序编編][号號]")


@dataclass
class Sheet:
    header: list[str]  # as column keys; empty if there is none
    rows: list[Row]
    titles: list[Row]
    sections: dict[int, str]  # by line
    separator: str | None = None

    def named(self, pattern: re.Pattern[str]) -> list[int]:
        """The columns whose names match, in the order of those names if they end in 1 to 4 or a to d."""
        places = [place for place, name in enumerate(self.header) if pattern.fullmatch(name)]
        ordered = sorted(places, key=lambda place: self.header[place][-1:])
        is_numbered = "".join(self.header[place][-1:] for place in ordered) in ("12", "1234", "abcd")
        return ordered if is_numbered else places

    def columns(self, test: Callable[[str], bool]) -> list[int]:
        """The columns in which most cells pass `test`, bar the one that numbers the rows."""
        sample = self.rows[:500]
        passed = Counter(p for row in sample for p, cell in enumerate(row.cells) if cell and test(cell))
        return sorted(
            p for p, count in passed.items() if 2 * count >= len(sample) and p not in self.named(_ID)
        )


def split(lines: list[str], path: Path, whole: bool = True) -> Sheet:
    """Sort the lines into titles, header, section names and rows. Each stands alone, `whole` file or not."""
    sections = {
        number: found[1].strip(' \t\u3000,;|"') or NO_SECTION
        for number, line in enumerate(lines, 1)
        if (found := _SECTION.fullmatch(line))
    }
    rest = ("" if n in sections else _with_decimal_points(line) for n, line in enumerate(lines, 1))
    table = parse_list(rest, path, _is_header, _SEPARATORS, width=3)
    # Cut at its spaces, "a, b 9" leaves a comma on the first word.
    rows = [Row(line, [cell.strip(_SIGNS) or cell for cell in cells]) for line, cells in table.rows]
    titles, header = table.above, table.header or []
    if len(rows) == 1 and _is_header(rows[0].cells):
        rows = []
    if not header and any(map(_HAN.search, lines[:500])):
        # Above the first section or blank line, or with no number, a row with no Chinese is a title.
        gap = min(sections, default=0) or next(
            (n for n, line in enumerate(lines[:5], 1) if not line.strip()), 0
        )
        foreign = takewhile(lambda row: not _HAN.search(lines[row.line - 1]), rows)
        titles = list(takewhile(lambda row: row.line < gap or not (gap or is_number(row.cells[-1])), foreign))
        rows = rows[len(titles) :]
    return Sheet(list(map(column_key, header)), rows, titles, sections)


def read_analogies(lines: list[str], path: Path) -> list[Analogy]:
    sheet = split(lines, path)
    group = sheet.named(_GROUP)[:1]
    columns = sheet.named(_WORD)
    if len(columns) != 4:
        columns = [place for place in sheet.columns(bool) if place not in group]
    if len(columns) > 4:
        columns = [place for place in sheet.columns(lambda cell: not is_number(cell)) if place not in group]
    if len(columns) != 4:
        columns = [0, 1, 2, 3]
    starts, names = list(sheet.sections), [NO_SECTION, *sheet.sections.values()]

    def question(row: Row) -> Analogy:
        a, b, c, answer = words = list(map(row.cell, columns))
        if not all(words) or len(row.cells) > max(len(sheet.header), max(columns) + 1):
            raise ValueError("expected four words (a is to b as c is to d)")
        return Analogy(a, b, c, answer, "".join(map(row.cell, group)) or names[bisect(starts, row.line)])

    questions = _convert(sheet, question, lines, path)
    if len({question.section for question in questions}) > MAX_SECTIONS:
        raise HanvecError(f"{path} has more than the limit of {MAX_SECTIONS} sections. Merge some.")
    return questions


def read_pairs(lines: list[str], path: Path) -> list[Pair]:
    sheet = split(lines, path)
    words = sheet.named(_WORD)
    if len(words) != 2:
        words = sheet.columns(lambda cell: to_number(cell) is None)
    if len(words) > 2:
        chinese = sheet.columns(lambda cell: bool(_HAN.search(cell)))
        words = chinese if len(chinese) == 2 else words[:2]
    if len(words) != 2:
        words = [0, 1]
    numbers = [
        place for place in sheet.columns(lambda cell: to_number(cell) is not None) if place not in words
    ]
    named = [place for place in sheet.named(_RATING) if place in numbers]
    rating = (named or [place for place in numbers if place > words[1]] or numbers[::-1] or [2])[0]
    ((width, _),) = Counter(len(row.cells) for row in sheet.rows).most_common(1) or [(0, 0)]

    def pair(row: Row) -> Pair:
        first, second, cell = map(row.cell, (*words, rating))
        if not first or not second or (value := to_number(cell)) is None:
            raise ValueError("expected two words and a number")
        decimals = row.cell(rating + 1)
        is_longer = len(row.cells) == rating + 2 > (len(sheet.header) or width)
        if is_longer and (cell + decimals).isdecimal() and f"{cell},{decimals}" in lines[row.line - 1]:
            raise ValueError(f"is the rating {cell} or {cell}.{decimals}? Write decimals with a point")
        return Pair(first, second, value)

    return _convert(sheet, pair, lines, path)


def _convert(sheet: Sheet, convert: Callable[[Row], Any], lines: list[str], path: Path) -> list[Any]:
    """Rows that do not fit are titles if they stand above all the others, and otherwise an error."""
    rows: list[Any] = []
    titles, faults = list(sheet.titles), []
    for row in sheet.rows:
        try:
            converted = convert(row)
            if any(len(str(cell)) > MAX_WORD for cell in converted):
                raise ValueError(f"a word is longer than the limit of {MAX_WORD} characters")
            rows.append(converted)
        except ValueError as error:
            faults.append(f"{path}, line {row.line}: {error}. It reads {lines[row.line - 1].strip()[:60]!r}.")
            if rows or sheet.header or row.line > min(sheet.sections, default=math.inf):
                raise HanvecError(faults[-1]) from None
            if len(faults) > TOP // 2:
                raise HanvecError(faults[0]) from None
            titles.append(row)
    if not rows:
        raise HanvecError(faults[0] if faults else f"{path} holds no questions or pairs.")
    for row in titles:
        warn(f"{path}, line {row.line} is taken for a title or header: {lines[row.line - 1].strip()[:60]!r}")
    return rows


def _with_decimal_points(line: str) -> str:
    """Commas that stand only between digits are decimal ones."""
    return line if re.search(r"\D,|,\D", line) else line.replace(",", ".")


def _is_header(cells: list[str]) -> bool:
    if any(to_number(cell) is not None or len(cell) > MAX_WORD for cell in cells):
        return False
    names = list(map(column_key, cells))
    words = sum(bool(_WORD.fullmatch(name)) for name in names)
    return words > 2 or (words == 2 and (len(cells) == 3 or any(map(_RATING.fullmatch, names))))
