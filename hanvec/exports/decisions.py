"""The decisions file: a table in which a person accepts or rejects each proposed pair of synonyms."""

import csv
from collections.abc import Callable
from pathlib import Path

from hanvec.errors import HanvecError
from hanvec.exports.vectors import as_cell
from hanvec.io.columns import WORD
from hanvec.io.files import staged
from hanvec.io.tables import parse_table, read_table

HEADER = "word,synonym,decision,similarity,note"
_NAMES = (WORD, ("synonym", "同义词", "同義詞"), ("decision", "决定", "決定"))
VERDICTS = {
    "": None,
    **dict.fromkeys(("yes", "y", "true", "1", "是", "✓", "√"), True),
    **dict.fromkeys(("no", "n", "false", "0", "否", "✗", "×"), False),
}


class Decisions:
    """The file's rows as they are, with the reviewer's own columns, and what they say."""

    def __init__(self, path: Path, encoding: str | None, spelling: Callable[[str], str]) -> None:
        """Read the file, if there is one yet. `spelling` writes a word as the model does."""
        if path.suffix.lower() not in (".csv", ".tsv", ".txt", ""):
            raise HanvecError(f"{path}: new pairs are written as CSV, so save the decisions as a .csv file")
        is_new = not path.exists() or not path.stat().st_size
        table = parse_table([HEADER], path, _NAMES[2]) if is_new else read_table(path, encoding, _NAMES[2])
        self.path, self._header = path, table.header or []
        self._columns = [place for place in map(table.column, _NAMES) if place is not None]
        if len(self._columns) < len(_NAMES):
            raise HanvecError(f"{path} is no decisions file: it needs the columns word, synonym and decision")
        self._rows = [*(row.cells for row in table.above), self._header]
        # By pair, in the model's spelling and in sorted order: True, False, or None while it waits.
        self.verdicts: dict[tuple[str, str], bool | None] = {}
        # The accepted pairs, as the file spells them.
        self.accepted: list[tuple[str, str]] = []
        for row in table.rows:
            one, other, answer = (row.cell(place).removeprefix("'") for place in self._columns)
            where = f"{path}, line {row.line}"
            if not one or not other:
                raise HanvecError(f"{where}: a row needs both a word and its synonym")
            if answer.lower() not in VERDICTS:
                raise HanvecError(f"{where}: the decision is {answer[:40]!r}. Write yes, no or nothing.")
            first, second = sorted(map(spelling, (one, other)))
            before, verdict = self.verdicts.get((first, second)), VERDICTS[answer.lower()]
            if {before, verdict} == {True, False}:
                raise HanvecError(f"{where}: an earlier row decides {one} and {other} the other way")
            self.verdicts[first, second] = before if verdict is None else verdict
            self.accepted += [(one, other)] if verdict else []
            self._rows.append(row.cells)

    def propose(self, one: str, other: str, similarity: float, note: str) -> None:
        """Add a row that waits for a decision."""
        row = [
            {"similarity": f"{similarity:.3f}", "note": note}.get(name.lower(), "") for name in self._header
        ]
        row[self._columns[0]], row[self._columns[1]] = as_cell(one), as_cell(other)
        self._rows.append(row)
        self.verdicts[one, other] = None

    def write(self) -> None:
        # Without the byte-order mark, Excel reads the file in the local code page.
        with staged(self.path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows(self._rows)
