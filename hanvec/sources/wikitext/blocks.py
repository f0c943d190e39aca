"""Markup that starts a line: headings, lists, rules and tables."""

import re

from hanvec.io.jit import inline, kernel
from hanvec.sources.wikitext.scanning import Text, copy, find, has, is_at, put, scan, skip, stripped_length
from hanvec.sources.wikitext.sentinels import BREAK, CELL, GAP, RELEASE, WALL

_BLANK = " \t" + GAP
_AFTER_WORDS = _BLANK + WALL + RELEASE
_AFTER_HEADING = _BLANK + WALL + BREAK
_BEFORE_TABLE = _AFTER_HEADING + ":"
_ASCII = bytes(range(128)).decode()
_BULLETS = "*#:;" + _BLANK
# A template often supplies the pipe after a cell's attributes, and is gone by now.
_ATTRIBUTES = re.compile(
    rf"\A(?>(?:[\s;{GAP}]*+"
    r"(?:style|class|(?:col|row)span|v?align|bgcolor|width|height|scope|id|data-[a-z-]++)"
    r"""\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[!-~]*+))+)""",
    re.IGNORECASE,
)


def join_blocks(text: str) -> str:
    """Put a `BREAK` between paragraphs: headings, list items, table rows, and lines of prose that run on.

    Rows are known by their own marks, since a template may have opened the table.
    """
    parts = scan(text, _join_lines).split("\n")
    parts[1::2] = (scan(_ATTRIBUTES.sub("", cell), _cell_pass) for cell in parts[1::2])
    return "".join(parts)


@kernel
def _join_lines(text: Text, out: Text) -> None:
    """Write the blocks, with line feeds only around the cells that may still have attributes."""
    run_on = False  # whether the last line was prose that stopped in the middle of a sentence
    start = 0
    while start <= len(text):
        line = text[start : find(text, start, "\n")]
        start += len(line) + 1
        if _block(line, out):
            run_on = False
        else:
            put(out, ord(" ") if run_on else ord(BREAK))
            copy(out, line)
            run_on = not is_at(line, stripped_length(line, _AFTER_WORDS) - 1, "。！？：”」")


@inline
def _block(line: Text, out: Text) -> bool:
    """Write what a line adds to the page, starting with its separator. Returns False if it is prose."""
    bare = line[skip(line, 0, _BLANK) : stripped_length(line, _BLANK)]
    heading = bare[: stripped_length(bare, _AFTER_HEADING)]
    table = skip(bare, 0, _BEFORE_TABLE)
    if not len(bare):
        put(out, ord(BREAK))
    elif is_at(bare, table, "{") and is_at(bare, table + 1, "|"):
        _unless_attributes(bare[table + 2 :], out)
    elif bare[0] in "*#:;":
        _item(bare, out)
    elif bare[0] in "|!":
        _table_line(bare, out)
    elif bare[0] in "=" and heading[-1] in "=":
        _paragraph(heading[skip(heading, 0, "=") : stripped_length(heading, "=")], out)
    elif skip(bare, 0, "-") >= 4:
        put(out, ord(BREAK))
        copy(out, bare[skip(bare, 0, "-") :])
    elif line[0] in " ":
        _paragraph(bare, out)
    else:
        return False
    return True


@inline
def _paragraph(text: Text, out: Text) -> None:
    put(out, ord(BREAK))
    copy(out, text)
    put(out, ord(BREAK))


@inline
def _item(line: Text, out: Text) -> None:
    """Write an item of a list. After a semicolon, the first colon parts a term from its definition."""
    start = skip(line, 0, _BULLETS)
    if has(line[:start], ";") and has(line[start:], ":"):
        line[find(line, start, ":")] = ord(BREAK)
    put(out, ord(BREAK))
    _spaced(line[start:], out)
    put(out, ord(BREAK))


@inline
def _table_line(line: Text, out: Text) -> None:
    if line[0] in "!" or not is_at(line, 1, "}-+"):
        _cells(line, out)
    elif line[1] in "-":
        _unless_attributes(line[skip(line, 1, "-") :], out)
    elif line[1] in "+":
        put(out, ord(BREAK))
        _cell(line[2:], out)
        put(out, ord(BREAK))
    else:
        put(out, ord(BREAK))
        copy(out, line[2:])


@inline
def _cells(line: Text, out: Text) -> None:
    """Write the cells that two pipes set apart, or in a row of headers two exclamation marks."""
    for place in range(1, len(line) - 1):
        if line[0] in "!" and line[place] in "!" and line[place + 1] in "!":
            line[place] = line[place + 1] = ord("|")
    start = 1
    for end in range(1, len(line) + 1):
        if end == len(line) or (end >= start and line[end] in "|" and is_at(line, end + 1, "|")):
            put(out, ord(CELL))
            _cell(line[start:end], out)
            start = end + 2


@inline
def _cell(cell: Text, out: Text) -> None:
    pipe = find(cell, 0, "|")
    if pipe < len(cell) and not has(cell[:pipe], WALL):
        cell = cell[pipe + 1 :]
    if has(cell, "="):
        put(out, ord("\n"))
        copy(out, cell)
        put(out, ord("\n"))
    else:
        _cell_pass(cell, out)


@kernel
def _cell_pass(cell: Text, out: Text) -> None:
    for place in range(len(cell)):
        if cell[place] in "|":
            cell[place] = ord(" ")
    _spaced(cell, out)


@inline
def _spaced(item: Text, out: Text) -> None:
    """Put a space at each gap of a cell or list item that is no sentence: a note or icon parts two names."""
    is_label = not has(item, "，。")
    for code in item:
        put(out, code)
        if is_label and code in GAP:
            put(out, ord(" "))


@inline
def _unless_attributes(rest: Text, out: Text) -> None:
    put(out, ord(BREAK))
    if skip(rest, 0, _ASCII) < len(rest) and not has(rest, "="):
        copy(out, rest)
