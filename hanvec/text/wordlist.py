"""Read dictionaries and stop-word files, as jieba defines them and as people and spreadsheets save them."""

import re
from pathlib import Path

from hanvec.errors import HanvecError, warn
from hanvec.io.cells import Row, cut_saved
from hanvec.io.columns import WORD, is_number, to_number
from hanvec.io.tables import Table, parse_list, parse_table, table_lines
from hanvec.text.entries import Entry, is_tag, settle_tails, split_entry, word_beside_pinyin

LONGEST = 100

_FREQUENCY = ("frequency", "freq", "count", "词频", "詞頻", "频率", "頻率", "频次", "頻次")
_TOTAL = ("total", "合计", "合計", "总计", "總計")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[,.'’ ]\d{3})+")
_HAS_LETTER = re.compile("[A-Za-z]")
_PARTED = re.compile("[a-z][ '|][a-z]|[\u00e0-\u01dc]")
_ENDS_IN_SEPARATOR = re.compile(r"[\t,;|，；、] *$")


def read_dictionary(path: Path, encoding: str | None) -> list[str]:
    """Read the terms of a dictionary, without the words that it wants split."""
    return [term for term, frequency in read_frequencies(path, encoding) if frequency != 0]


def read_frequencies(path: Path, encoding: str | None) -> list[tuple[str, int | None]]:
    """Read every entry of a dictionary, with its frequency if it has one."""
    lines = _without_settings(list(table_lines(path, encoding)))
    table = _parse(lines, path)
    rows, column, counts = list(table.rows), table.column(WORD), table.column(_FREQUENCY)
    numbers, entries = list[int](), list[Entry]()
    for row, word in zip(rows, _words_beside_pinyin(rows, lines), strict=True):
        if word:
            found = [Entry(word)]  # an input method's numbers only rank its candidates, and are often 0
        elif column is None:
            found = _entries(row, lines[row.line - 1], is_alone=len(rows) == 1)
        else:
            found = [Entry(row.cell(column), "" if counts is None else row.cell(counts))]
        entries += found
        numbers += [row.line] * len(found)
    entries = settle_tails(entries)
    _check(path, entries, numbers, lines)
    frequencies = _frequencies([entry.number for entry in entries])
    pairs = [(entry.term, n) for entry, n in zip(entries, frequencies, strict=True) if entry.term]
    if not pairs:
        warn(f"{path} holds no term")
    elif pairs[-1][0].lower() in _TOTAL and pairs[-1][1] == sum(n or 0 for _, n in pairs[:-1]):
        pairs.pop()  # a spreadsheet's last row
    return pairs


def read_stopwords(path: Path, encoding: str | None) -> list[str]:
    """Read every word of the file, since no token holds a separator."""
    table = _parse(list(table_lines(path, encoding)), path)
    column = table.column(WORD)
    cells = (cell for row in table.rows for cell in (row.cells if column is None else [row.cell(column)]))
    words = [word for cell in cells for word in cell.split()]
    if not words:
        warn(f"{path} holds no stop word")
    return words


def _parse(lines: list[str], path: Path) -> Table:
    """Parse a list as typed, unless its header shows a saved table, whose cells may hold tabs and breaks."""
    typed, saved = parse_list(lines, path), parse_table(lines, path, WORD)
    if not saved.sample and saved.column(_FREQUENCY) is not None:
        return saved  # a header alone
    if not typed.header or typed.header != saved.header:
        return typed
    flat = [""] * len(lines)
    for row in cut_saved(lines, path, saved.separator):
        flat[row.line - 1] = "\t".join(" ".join(cell.split()) for cell in row.cells)
    return parse_list(flat, path)


def _without_settings(lines: list[str]) -> list[str]:
    """Blank the YAML block, from `---` to `...`, with which the Rime input method opens a dictionary."""
    head = [line.strip() for line in lines[:200]]
    if "---" in head and "..." in head[head.index("---") :]:
        end = head.index("...", head.index("---")) + 1
        return [""] * end + lines[end:]
    return lines


def _words_beside_pinyin(rows: list[Row], lines: list[str]) -> list[str | None]:
    """Return the word of each row that also has its pinyin, or None.

    Two syllables can be chance, as in 华为 Mate. They count if marked as such, or if most lines agree.
    """
    words = [
        word_beside_pinyin(" ".join(row.cells)) if _HAS_LETTER.search(lines[row.line - 1]) else None
        for row in rows
    ]
    most_agree = 2 * sum(map(bool, words)) > len(rows)
    return [
        word if word and (most_agree or len(word) > 2 or _PARTED.search(lines[row.line - 1])) else None
        for word, row in zip(words, rows, strict=True)
    ]


def _entries(row: Row, line: str, is_alone: bool) -> list[Entry]:
    """Return a line's entries: one, unless it lists them with 、 or is the whole file."""
    cells = row.cells
    if len(cells) == 2 and cells[1].isdecimal() and cells[0]:
        return [Entry(cells[0], cells[1])]  # as most long lists are
    if len(cells) == 1:
        is_cell = line.lstrip().startswith('"') or _ENDS_IN_SEPARATOR.search(line)
        return [Entry(cells[0]) if is_cell or " " not in cells[0] else split_entry(cells[0])]
    cells = [cell.replace(" ", "") if _THOUSANDS.fullmatch(cell) else cell for cell in cells]
    words = [cell for cell in cells if cell and not is_number(cell)] or cells[:1]
    if len(words) > 1 and ("、" in line or (is_alone and "\t" not in line)):
        listed = words[:1] + [word for word in words[1:] if not is_tag(word)]
        if len(listed) > 1:
            return [Entry(word) for word in listed]
    # A number before the term is its row's.
    beside = " ".join(cells[cells.index(words[0]) + 1 :]).split()
    return [Entry(words[0], next(filter(is_number, beside), ""))]


def _frequencies(cells: list[str]) -> list[int | None]:
    """Parse the frequencies. Scores, such as a sentiment's, and the numbers of the rows are none."""
    values = [_value(cell) if cell else None for cell in cells]
    given = [value for value in values if value is not None]
    are_scores = any(value < 0 or value % 1 for value in given)
    are_rows = len(given) > 2 and given == list(range(len(given)))
    if are_scores or are_rows:
        return [None] * len(cells)
    return [None if value is None else int(value) for value in values]


def _value(cell: str) -> float | None:
    return to_number(re.sub(r"\D", "", cell) if _THOUSANDS.fullmatch(cell) else cell)


def _check(path: Path, entries: list[Entry], numbers: list[int], lines: list[str]) -> None:
    """Refuse a term that is too long, and warn of the first line that can be read in two ways."""
    doubts = []
    counted = sum(bool(entry.number) for entry in entries)
    for entry, number in zip(entries, numbers, strict=True):
        if len(entry.term) > LONGEST:
            raise HanvecError(
                f"{path}, line {number}: a term may have {LONGEST} characters, and this has "
                f"{len(entry.term):,}. A dictionary has one term a line."
            )
        line = lines[number - 1].strip()
        if (
            2 * counted < len(entries)
            and entry.term[-1:].isascii()
            and line == f"{entry.term} {entry.number}"
        ):
            doubts.append(
                f'line {number}: "{line}" is read as the term {entry.term} and its frequency. '
                "Put a term in double quotes if it ends in a number."
            )
        elif len(entry.tail) > 1 and not entry.term[-len(entry.tail) - 2].isascii() and line[0] != '"':
            doubts.append(
                f'line {number}: "{entry.term}" is read as one term. If {entry.tail} is a tag, put a tab '
                "before it. If not, double quotes around the term end this warning."
            )
        elif entry.number and not is_number(entry.number) and _value(entry.number) is None:
            doubts.append(
                f'line {number}: "{entry.number[:40]}" is no number, so {entry.term} has no frequency.'
            )
        elif entry is entries[0] and not entry.number and 2 * counted > len(entries) > 4:
            doubts.append(
                f'line {number}: "{entry.term}" is read as a term, though it has no frequency. '
                "If it is a title, put # and a space before it."
            )
    if doubts:
        warn(f"{path}, {doubts[0]}")
