"""Markup that starts a line: headings, lists, rules and tables."""

import re

from hanvec.sources.wikitext.sentinels import BREAK, CELL, GAP, RELEASE, WALL

_BLANK = " \t" + GAP
_AFTER_WORDS = _BLANK + WALL + RELEASE
_TABLE = re.compile(rf"[ \t:{GAP}{WALL}{BREAK}]*+\{{\|")
# A template often supplies the pipe after a cell's attributes, and is gone by now.
_ATTRIBUTES = re.compile(
    rf"(?:[\s;{GAP}]*+(?:style|class|(?:col|row)span|v?align|bgcolor|width|height|scope|id|data-[a-z-]++)"
    r"""\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[!-~]*+))++""",
    re.IGNORECASE,
)
_STARTS = frozenset("*#:;=-|!{ \t" + GAP + WALL + BREAK)
_SENTENCE_ENDS = frozenset("。！？：”」")


def join_blocks(text: str) -> str:
    """Put a `BREAK` between paragraphs: headings, list items, table rows, and lines of prose that run on.

    Rows are known by their own marks, since a template may have opened the table.
    """
    out: list[str] = []
    run_on = False  # whether the last line was prose that stopped in the middle of a sentence
    for line in text.split("\n"):
        if line in ("", GAP):
            out.append(BREAK)
            run_on = False
        elif line[0] in _STARTS and (block := _block(line)):
            out.append(block)
            run_on = False
        else:
            out += " " if run_on else BREAK, line
            run_on = line.rstrip(_AFTER_WORDS)[-1:] not in _SENTENCE_ENDS
    return "".join(out)


def _block(line: str) -> str | None:
    """Return what a line adds to the page, starting with its separator; None if it is prose."""
    bare = line.strip(_BLANK)
    first = bare[:1]
    if not first:
        return BREAK
    if "{|" in bare and (table := _TABLE.match(bare)):
        return BREAK + _unless_attributes(bare[table.end() :])
    if first in "*#:;":
        item = bare.lstrip("*#:;" + _BLANK)
        if ";" in bare[: len(bare) - len(item)]:
            item = item.replace(":", BREAK, 1)
        return BREAK + _spaced(item) + BREAK
    if first in "|!":
        return _table_line(bare)
    if first == "=" and bare.rstrip(_BLANK + WALL + BREAK).endswith("="):
        return BREAK + bare.rstrip(_BLANK + WALL + BREAK).strip("=") + BREAK
    if bare.startswith("----"):
        return BREAK + bare.lstrip("-")
    if line[0] == " ":
        return BREAK + bare + BREAK
    return None


def _table_line(line: str) -> str:
    if line.startswith("|}"):
        return BREAK + line[2:]
    if line.startswith("|-"):
        return BREAK + _unless_attributes(line[2:].lstrip("-"))
    if line.startswith("|+"):
        return BREAK + _cell(line[2:]) + BREAK
    cells = line[1:]
    if line[0] == "!":
        cells = cells.replace("!!", "||")
    return CELL + CELL.join(map(_cell, cells.split("||")))


def _cell(cell: str) -> str:
    attributes, pipe, content = cell.partition("|")
    if pipe and WALL not in attributes:
        cell = content
    if "=" in cell and (found := _ATTRIBUTES.match(cell)):
        cell = cell[found.end() :]
    return _spaced(cell.replace("|", " "))


def _spaced(item: str) -> str:
    """Put a space at each gap of a cell or list item that is no sentence: a note or icon parts two names."""
    if GAP in item and "，" not in item and "。" not in item:
        return item.replace(GAP, GAP + " ")
    return item


def _unless_attributes(rest: str) -> str:
    return "" if "=" in rest or rest.isascii() else rest
