"""The names and phrases of a `forget` list, and where a text holds them. No message quotes an entry."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np

from hanvec.corpus.guards.spelling import Span, cut, merged, plain_form
from hanvec.corpus.settings import CorpusSettings, SourceSettings
from hanvec.errors import HanvecError
from hanvec.io.text import read_lines
from hanvec.text.letters import HAN, LATIN, fold_long, lines_of
from hanvec.text.phrases import Phrases, from_codes, to_codes

LONGEST = 200
BLANK = "***"

# What may stand inside a name without making it another, as in 张 三 or 约翰·史密斯. `_` is a folded space.
_GAPS = to_codes("_·-.")
_INSIDE_WORD = re.compile(f"(?<=[{LATIN}])[{LATIN}]")
_COMMENT = re.compile(r"^(?:#|//).*|\s#\s.*")
_BULLET = re.compile(r"^(?:[-*•]\s+|[(（]?\d{1,4}(?:[.．](?!\d)|[)）])\s*)")
_SEPARATOR = re.compile("[\t;|，；、]")
_ROW_NUMBER = re.compile(r"\d{1,4}")
# A dictionary's line, as `hanvec terms` prints it.
_FREQUENCY = re.compile(rf"(?<=[{HAN}]) (?:\d+(?: [a-z]+)?|n[rstz]?)$")
_HAN_NAMES = re.compile(f"[{HAN}·]{{2,}}(?: [{HAN}·]{{2,}})+")
_HEADINGS = {
    *("name", "names", "full name", "word", "words", "term", "phrase", "phrases", "forget"),
    *("姓名", "名字", "名称", "名稱", "人名", "名单", "名單", "词", "詞", "词语", "詞語", "短语", "短語"),
}


@dataclass(frozen=True)
class ForgetList:
    entries: tuple[str, ...] = field(default=(), repr=False)

    # No mention, with a gap or two between its characters, is longer.
    REACH = 3 * LONGEST

    def __bool__(self) -> bool:
        return bool(self.entries)

    def spans(self, text: str) -> list[Span]:
        """The mentions: in either script, any width and case, and whatever gaps they were typed with."""
        if not self.entries:
            return []
        folded = _folded(text)
        bare, places = _without_gaps(folded)
        found = ((int(places[start]), int(places[end - 1]) + 1) for start, end in _finder(self).find(bare))
        # Li is no part of Linux.
        return merged(span for span in found if not any(_INSIDE_WORD.match(folded, edge) for edge in span))

    def found_in(self, text: str) -> bool:
        return bool(self.spans(text))

    def among(self, words: Sequence[str]) -> list[int]:
        """The places of the words that are an entry, or hold one."""
        starts = [start for start, _ in self.spans("\n".join(words))]
        if not starts:
            return []
        ends = np.cumsum([len(word) + 1 for word in words])
        return list(np.unique(np.searchsorted(ends, starts, side="right")).tolist())

    def blank(self, text: str) -> str:
        return cut(text, self.spans(text), BLANK)


def read_forget_lists(corpus: CorpusSettings, root: Path) -> ForgetList:
    """The entries of every source's list. Relative paths start at `root`."""
    lists = (read_forget_list(source, root) for source in (corpus, *corpus.extra.values()))
    return ForgetList(tuple(sorted({entry for found in lists for entry in found.entries})))


def read_forget_list(source: SourceSettings, root: Path) -> ForgetList:
    """One source's list: an entry a line, several on a line, or a table's column of names."""
    if source.forget is None:
        return ForgetList()
    path = root / Path(source.forget).expanduser()
    if not path.exists() or path.is_dir():
        raise HanvecError(f"forget: there is no file {path}")
    entries = set()
    for number, cell in _cells(read_lines(path, source.forget_encoding)):
        for entry in _entries(cell):
            if not 2 <= len(_without_gaps(_folded(entry))[0]) <= LONGEST:
                raise HanvecError(
                    f"{path}, line {number}: an entry must have 2 to {LONGEST} characters. Give one name or "
                    "phrase a line, or head a table's column with `name` or `姓名`."
                )
            entries.add(entry)
    return ForgetList(tuple(sorted(entries)))


def _cells(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each cell that may hold an entry, with its line. In doubt a cell is taken, since a miss is a leak."""
    rows = [(number, _row(line)) for number, line in enumerate(lines, 1)]
    rows = [(number, row) for number, row in rows if any(row)]
    for place, (_, header) in enumerate(rows[:10]):
        columns = [column for column, cell in enumerate(header) if cell.lower() in _HEADINGS]
        if columns and len(header) == 1:
            del rows[place]
            break
        if columns:
            rows = [(number, _in_columns(row, columns)) for number, row in rows[place + 1 :]]
            break
    for number, row in rows:
        yield from ((number, cell) for cell in row if cell and not (row[1:] and _ROW_NUMBER.fullmatch(cell)))


def _in_columns(row: list[str], columns: list[int]) -> list[str]:
    """A name that someone added below the table, alone on its line, counts too."""
    if len(row) == 1:
        return row
    return [row[column] for column in columns if column < len(row)]


def _row(line: str) -> list[str]:
    line = _BULLET.sub("", _COMMENT.sub("", line.strip(" \u3000")))
    (cells,) = csv.reader([_SEPARATOR.sub(",", line[:100_000].replace("\0", ""))], skipinitialspace=True)
    return [" ".join(lines_of(cell)).strip("\"'“”‘’「」 ") for cell in cells]


def _entries(cell: str) -> list[str]:
    """张三 李四 is two names, while 张 三 and John Smith are one each."""
    cell = _FREQUENCY.sub("", cell)
    if _HAN_NAMES.fullmatch(cell):
        return cell.split()
    return [part for part in cell.split(",") if part.strip()]


def _folded(text: str) -> str:
    return fold_long(plain_form()(text))


def _without_gaps(folded: str) -> tuple[str, np.ndarray]:
    """The other characters, and the place that each had."""
    codes = to_codes(folded)
    places = np.flatnonzero(~np.isin(codes, _GAPS))
    return from_codes(codes[places]), places


@lru_cache(maxsize=4)
def _finder(forget: ForgetList) -> Phrases:
    bare, _ = _without_gaps(_folded("\n".join(forget.entries)))
    return Phrases(entry for entry in bare.split("\n") if len(entry) > 1)
