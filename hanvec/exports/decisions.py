"""The decisions file: a table in which a person accepts or rejects each proposed pair of synonyms."""

import csv
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from hanvec.errors import HanvecError
from hanvec.exports.vectors import as_cell
from hanvec.io.columns import WORD
from hanvec.io.files import staged
from hanvec.io.tables import Table, read_table

HEADER = ["word", "synonym", "decision", "similarity", "note"]
_NAMES = (WORD, ("synonym", "同义词", "同義詞"), ("decision", "决定", "決定"))
YES, NO = ("yes", "y", "true", "1", "是", "✓", "√"), ("no", "n", "false", "0", "否", "✗", "×")


@dataclass
class Decisions:
    """The file's rows as they are, with the reviewer's own columns, and what they say."""

    above: list[list[str]] = field(default_factory=list)
    header: list[str] = field(default_factory=HEADER.copy)
    rows: list[list[str]] = field(default_factory=list)
    columns: list[int] = field(default_factory=lambda: [0, 1, 2])  # of the two words and the decision
    # By pair, in sorted order: True, False, or None while it waits.
    verdicts: dict[tuple[str, str], bool | None] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path, encoding: str | None, spelling: Callable[[str], str]) -> "Decisions":
        """Read the file, if there is one yet. `spelling` writes a word as the model does."""
        if not path.exists() or not path.stat().st_size:
            return cls()
        table = read_table(path, encoding, _NAMES[2])
        found = cls([row.cells for row in table.above], table.header or [], [], _columns(table, path))
        for row in table.rows:
            one, other, answer = map(row.cell, found.columns)
            where = f"{path}, line {row.line}"
            if not one or not other:
                raise HanvecError(f"{where}: a row needs both a word and its synonym")
            first, second = sorted(spelling(word.removeprefix("'")) for word in (one, other))
            before, verdict = found.verdicts.get((first, second)), _verdict(answer, where)
            if None not in (before, verdict) and before != verdict:
                raise HanvecError(f"{where}: an earlier row decides {one} and {other} the other way")
            found.verdicts[first, second] = before if verdict is None else verdict
            found.rows.append(row.cells)
        return found

    def propose(self, pair: tuple[str, str], similarity: float, note: str) -> None:
        """Add a row that waits for a decision."""
        row = [""] * len(self.header)
        row[self.columns[0]], row[self.columns[1]] = map(as_cell, pair)
        for place, name in enumerate(self.header):
            row[place] = {"similarity": f"{similarity:.3f}", "note": note}.get(name.lower(), row[place])
        self.rows.append(row)
        self.verdicts[pair] = None

    def write(self, path: Path) -> None:
        # Without the byte-order mark, Excel reads the file in the local code page.
        with staged(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows([*self.above, self.header, *self.rows])


def _columns(table: Table, path: Path) -> list[int]:
    columns = [place for names in _NAMES if (place := table.column(names)) is not None]
    if len(columns) < len(_NAMES):
        raise HanvecError(f"{path} is not a decisions file: it needs the columns word, synonym and decision")
    return columns


def _verdict(answer: str, where: str) -> bool | None:
    if not answer:
        return None
    if answer.lower() not in YES + NO:
        raise HanvecError(f"{where}: the decision is {answer[:40]!r}. Write yes or no, or leave it empty.")
    return answer.lower() in YES
