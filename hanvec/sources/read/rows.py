"""Read a source's tables as records. Unlike a benchmark's, a row that is a little off is still taken."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from hanvec.io.funnel import Tally
from hanvec.io.records import Record, too_wide
from hanvec.io.tables import Table, sample_table
from hanvec.sources.read.fields import LOOSE
from hanvec.text.letters import count_characters

# Markdown's tables are in `.md` files, and a `.txt` that has one is a document.
TXT_SEPARATORS = "\t;,"


def is_table(head: str, path: Path, names: list[str], named: list[str]) -> bool:
    """Whether the start of a text file is a table throughout, as Excel's "Unicode text" is."""
    table = sample_table(head.split("\n", 400)[:400], path, names, TXT_SEPARATORS)
    width = len(table.names)
    # A spreadsheet leaves out no separator, but our rows lose their empty last cells.
    fitting = sum(len(row.cells) > 1 for row in table.sample)
    if width < 2 or fitting < 0.9 * len(table.sample) or any("。" in row.cells[-1] for row in table.above):
        return False
    if any(name.isdecimal() for name in named):
        return sum(len(row.cells) == width for row in table.sample) >= 0.8 * len(table.sample)
    return table.column(names) is not None and max(map(len, table.header or [])) < 40


def records(table: Table, path: Path, tally: Tally, has_prose: bool = False) -> Iterator[Record]:
    """Yield a table's rows, and count its titles and header."""
    for cells in (*(row.cells for row in table.above), table.header or []):
        tally.skip("titles and headers", " ".join(cells), characters=count_characters("".join(cells)))
    lengths: Counter[int] = Counter()
    for row in table.sample:
        lengths.update({place: len(cell.encode(errors="replace")) for place, cell in enumerate(row.cells)})
    # Only where the text comes last is it plain that a separator too many is a part of it.
    last, join = len(table.names) - 1, table.separator.join
    ends_in_text = max(lengths, key=lengths.__getitem__, default=0) >= last
    for row in table.rows:
        cells = row.cells
        if cells == table.header:  # files that were joined repeat it
            tally.skip("titles and headers", characters=count_characters("".join(cells)))
        elif has_prose and (len(cells) == 1 or ("。" in cells[0] and len(cells) != last + 1)):
            yield Record({LOOSE: join(cells)}, "row", row.number)
        elif len(cells) > last + 1 and ends_in_text:
            yield Record(table.fields([*cells[:last], join(cells[last:])]), "row", row.number)
        elif len(cells) > last + 1 and table.header and table.separator != "\t":
            raise too_wide(table, row, path)
        else:
            yield Record(table.fields(cells), "row", row.number)
