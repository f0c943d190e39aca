"""Analogy questions and rated word pairs, from the lines of a file."""

import math
import re
import unicodedata
from bisect import bisect
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hanvec.errors import HanvecError, warn
from hanvec.io.tables import TOP, TYPED, Row, column_key, is_number, parse_table

MAX_SECTIONS = 200
MAX_WORD = 100
NO_SECTION = "all"

_SECTION = re.compile(r"[\s,;\"]*[:：](.*)")
_COMMENT = re.compile(r"\s*\"?(#|//)")
_ANY_SEPARATOR = re.compile(r"[\s,;|，；、:：=]+")
_HAN = re.compile("[\u3400-\u9fff]")
# Names of columns.
_WORD = re.compile(
    r"[abcdxy]['*12]?|(word|term|w|[单單]?[词詞][语語]?)[1-4a-d一二三四甲乙]?|answer|expected|答案"
)
_RATING = re.compile(
    r".*(score|sim|rating|mean|average|gold|human|label|相似|相[关關]|[评評得打均]分|分[数數值]).*"
)
_GROUP = re.compile(r"section|category|type|relation|group|[类類][别別型]|[关關][系係]|分[类類组組]")
_ID = re.compile(r"(pair|row)?(id|index|no\.?|number)|#|[序编編][号號]")


@dataclass
class Sheet:
    header: list[str]  # folded; empty if there is none, or if it does not fit the rows
    rows: list[Row]
    titles: list[Row]
    sections: dict[int, str]  # by line
    separator: str | None

    def named(self, pattern: re.Pattern[str]) -> list[int]:
        return [place for place, name in enumerate(self.header) if pattern.fullmatch(name)]

    def columns(self, test: Callable[[str], bool]) -> list[int]:
        """The columns in which most cells pass `test`, bar the one that numbers the rows."""
        passed = Counter(
            p for row in self.rows[:500] for p, cell in enumerate(row.cells) if cell and test(cell)
        )
        enough = min(len(self.rows), 500) / 2
        return sorted(p for p, count in passed.items() if count >= enough and p not in self.named(_ID))


def split(lines: list[str], path: Path, whole: bool = True) -> Sheet:
    sections = {
        number: found[1].strip(' \t\u3000,;|"') or NO_SECTION
        for number, line in enumerate(lines, 1)
        if (found := _SECTION.fullmatch(line))
    }
    lines = ["" if n in sections or _is_comment(line) else line for n, line in enumerate(lines, 1)]
    table = parse_table(lines if whole else [line.replace('"', "") for line in lines], path, separators=TYPED)
    # A table reports no line for a header, but it is the first that is not blank below the titles.
    after = table.above[-1].line if table.above else 0
    line = next((n for n in range(after, len(lines)) if _ANY_SEPARATOR.sub("", lines[n])), 0) + 1
    cut = [*table.above, *([Row(line, table.header)] if table.header else []), *table.rows]
    rows = [row if len(row.cells) > 2 else _split_typed(row, lines[row.line - 1]) for row in cut]

    header = next((row for row in rows[:TOP] if _is_header(row.cells)), None)
    start = rows.index(header) + 1 if header else 0
    # Above a file's header, first section or first blank line, a row with no Chinese is a title.
    if not header and any(_HAN.search(line) for line in lines[:500]):
        end = min(sections, default=0) or next(
            (n for n, line in enumerate(lines[:5], 1) if not line.strip()), 0
        )
        while start < len(rows) and not _HAN.search(lines[rows[start].line - 1]):
            if rows[start].line > end and rows[start] == cut[start]:
                break
            start += 1
    body = [row for row in rows[start:] if row.cells and (not header or row.cells != header.cells)]
    fits = header and body and (table.separator != " " or len(header.cells) == len(body[0].cells))
    names = [column_key(cell) for cell in header.cells] if header and fits else []
    return Sheet(names, body, [row for row in rows[:start] if row != header], sections, table.separator)


def read_analogies(lines: list[str], path: Path) -> list[list[Any]]:
    sheet = split(lines, path)
    group = sheet.named(_GROUP)[:1]
    columns = sheet.named(_WORD)
    if len(columns) != 4:
        columns = [place for place in sheet.columns(lambda cell: True) if place not in group]
    if len(columns) > 4:
        columns = [place for place in sheet.columns(lambda cell: not is_number(cell)) if place not in group]
    if len(columns) != 4:
        columns = [0, 1, 2, 3]
    starts = list(sheet.sections)

    def question(row: Row) -> list[Any]:
        words = [cell for place in columns for cell in row.cells[place : place + 1] if cell]
        if len(words) != 4 or len(row.cells) > max(len(sheet.header), max(columns) + 1):
            raise ValueError("expected four words (a is to b as c is to d)")
        above = bisect(starts, row.line)
        section = "".join(row.cells[group[0] : group[0] + 1]) if group else ""
        return [*words, section or (sheet.sections[starts[above - 1]] if above else NO_SECTION)]

    questions = _convert(sheet, question, lines, path)
    if len({question[4] for question in questions}) > MAX_SECTIONS:
        raise HanvecError(f"{path} has more than the limit of {MAX_SECTIONS} sections. Merge some.")
    return questions


def read_pairs(lines: list[str], path: Path) -> list[list[Any]]:
    sheet = split(lines, path)
    words = sheet.named(_WORD)
    if len(words) != 2:
        words = sheet.columns(lambda cell: _number(cell) is None)
    if len(words) > 2:
        chinese = sheet.columns(lambda cell: bool(_HAN.search(cell)))
        words = chinese if len(chinese) == 2 else words[:2]
    if len(words) != 2:
        words = [0, 1]
    numbers = [place for place in sheet.columns(lambda cell: _number(cell) is not None) if place not in words]
    named = [place for place in sheet.named(_RATING) if place in numbers]
    rating = (named or [place for place in numbers if place > words[1]] or numbers[::-1] or [2])[0]
    ((width, _),) = Counter(len(row.cells) for row in sheet.rows).most_common(1) or [(0, 0)]

    def pair(row: Row) -> list[Any]:
        first, second, cell = ("".join(row.cells[place : place + 1]) for place in (*words, rating))
        if not first or not second or (value := _number(cell)) is None:
            raise ValueError("expected two words and a number")
        extra = row.cells[rating + 1 :]
        if sheet.separator == "," and len(extra) == 1 and (cell + extra[0]).isdecimal():  # noqa: SIM102
            if len(row.cells) > (len(sheet.header) or width):
                raise ValueError(f"is the rating {cell} or {cell}.{extra[0]}? Write decimals with a point")
        return [first, second, value]

    return _convert(sheet, pair, lines, path)


def _convert(
    sheet: Sheet, convert: Callable[[Row], list[Any]], lines: list[str], path: Path
) -> list[list[Any]]:
    """Rows that do not fit are titles if they stand above all the others, and otherwise an error."""
    rows: list[list[Any]] = []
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


def _is_comment(line: str) -> bool:
    """A `#` may also head the column that numbers the rows."""
    return bool(_COMMENT.match(line)) and not re.match(r'"?#"?[\t,;]', line)


def _split_typed(row: Row, line: str) -> Row:
    """A row typed with other separators than the rest."""
    spaced = line.split()
    if len(spaced) > 2 and not any(_ANY_SEPARATOR.search(cell) and not is_number(cell) for cell in spaced):
        return Row(row.line, spaced)
    return Row(row.line, [cell for cell in _ANY_SEPARATOR.split(" ".join(row.cells)) if cell])


def _is_header(cells: list[str]) -> bool:
    if any(_number(cell) is not None or len(cell) > MAX_WORD for cell in cells):
        return False
    names = [column_key(cell) for cell in cells]
    words = sum(bool(_WORD.fullmatch(name)) for name in names)
    rated = any(map(_RATING.fullmatch, names))
    return len(cells) > 2 and (words > 2 or (words == 2 and (rated or len(cells) == 3)))


def _number(cell: str) -> float | None:
    """Also with a decimal comma, full-width digits or a per cent sign."""
    text = unicodedata.normalize("NFKC", cell).replace("\u2212", "-").replace(",", ".").lstrip("'")
    try:
        value = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        return None
    return value if math.isfinite(value) else None
