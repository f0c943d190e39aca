"""Read a source's tables as records. Unlike a benchmark's, a row that is a little off is still taken."""

from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from hanvec.errors import HanvecError
from hanvec.io.funnel import Tally
from hanvec.io.records import Record, column_names, too_wide
from hanvec.io.tables import Table, parse_table
from hanvec.sources.read.fields import LOOSE
from hanvec.text.letters import count_characters

# Markdown's tables are in `.md` files, and a `.txt` that has one is a document.
TXT_SEPARATORS = "\t;,"


def is_table(lines: list[str], path: Path, names: list[str], named: list[str]) -> bool:
    """Whether the first lines of a text file are a table throughout, as Excel's "Unicode text" is."""
    try:
        table = parse_table(lines, path, names, TXT_SEPARATORS)
    except HanvecError:  # a quote that is never closed
        return False
    width = len(column_names(table))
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
    names, separator = column_names(table), table.separator or ""
    lengths: Counter[int] = Counter()
    for row in table.sample:
        lengths.update({place: len(cell.encode(errors="replace")) for place, cell in enumerate(row.cells)})
    # Only where the text comes last is it plain that a separator too many is a part of it.
    last = len(names) - 1
    ends_in_text = max(lengths, key=lengths.__getitem__, default=0) >= last
    for row in table.rows:
        cells = row.cells
        if cells == table.header:  # files that were joined repeat it
            tally.skip("titles and headers", characters=count_characters("".join(cells)))
        elif has_prose and (len(cells) == 1 or ("。" in cells[0] and len(cells) != len(names))):
            yield Record({LOOSE: separator.join(cells)}, "row", row.number)
        elif len(cells) <= len(names):
            yield Record(dict(zip_longest(names, cells, fillvalue="")), "row", row.number)
        elif ends_in_text:
            cells = [*cells[:last], separator.join(cells[last:])]
            yield Record(dict(zip(names, cells, strict=True)), "row", row.number)
        elif table.header and separator != "\t":
            raise too_wide(table, row, path)
        else:
            numbers = map(str, range(len(names) + 1, len(cells) + 1))
            yield Record(dict(zip([*names, *numbers], cells, strict=True)), "row", row.number)
