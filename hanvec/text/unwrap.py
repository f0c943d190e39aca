"""Restore the paragraphs of text that was laid out for print: wrapped at a fixed width, or spaced by OCR."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from hanvec.errors import warn
from hanvec.text.letters import HAN, plain

WRAPPED, SPACED = "hard-wrapped lines", "spaces between its characters"
# Widths are in columns, of which a Han character takes two. A wrapped line is seldom outside these.
NARROWEST, WIDEST = 16, 240
# A line is full when it has this share of the longest of the lines up to REACH away.
FULL, REACH = 0.8, 2
# A document's way of marking paragraphs is judged anew for each block of this many lines.
BLOCK = 500
# How many characters of a document are looked at to tell whether it needs unwrapping.
SAMPLE = 8000

# Han with its radicals, kana and full-width punctuation: no space belongs beside them.
_WIDE = f"{HAN}\u2e80-\u2fd5\u3001-\u303f\u3040-\u30ff\uff01-\uff60—…“”‘’·"
_IS_WIDE = re.compile(f"[{_WIDE}]")
_IS_HAN = re.compile(f"[{HAN}]")
_LONE_HAN = re.compile(rf"(?<!\S)[{HAN}](?!\S)")
_INNER_SPACE = re.compile(f"(?<=[{_WIDE}])[ \xa0\u2002-\u200a\u3000]+(?=[{_WIDE}])")
_SPACE_IN_NUMBER = re.compile(r"(?<=(?<!\S)[0-9A-Za-z.%]) (?=[0-9A-Za-z.%](?!\S))")
FINISHED = re.compile(r"""[。！？!?…：:；;.．][”’」』）)】》"' ]*$""")
_NUMERAL = "[0-9０-９〇零一二三四五六七八九十百千]+"
# The start of a heading or of an item in a list, and a page number.
_MARKER = re.compile(
    rf"第{_NUMERAL}[编編章节節条條回卷篇](?:\s|$)|[（(]{_NUMERAL}[）)]|{_NUMERAL}[、．.](?![0-9０-９])"
    r"|[0-9]+(?:\.[0-9]+)+\s+[^\s0-9%万亿元]{2}|[-*+>|]\s|#+\s|[•●■◆▪①-⑳]|[0-9]+$"
)
_PROSE = re.compile(f"。[”」]?[{_WIDE}]|，[^，。\n]*。")
_UNBREAKABLE = re.compile(r"[!-~]*")


class _Line(NamedTuple):
    number: int
    text: str  # trimmed
    indent: str
    width: int  # with the indent
    gap: bool  # whether a blank line comes before it


def unwrap(lines: Iterable[str], segmented: bool = False) -> Iterator[tuple[int, str]]:
    """Join a document's lines and close its spaces. In `segmented` text, spaces are word breaks and stay."""
    if segmented:
        return join_lines(lines, " ")
    return join_lines(map(close_spaces, lines))


def unwrap_text(text: str, segmented: bool = False) -> str:
    """Unwrap a whole document, to a paragraph a line."""
    return "\n".join(paragraph for _, paragraph in unwrap(text.splitlines(), segmented))


def close_spaces(text: str) -> str:
    """Remove the spaces between Han characters, and those inside the numbers of a spaced-out line."""
    if is_spaced_out(text):
        text = _SPACE_IN_NUMBER.sub("", text)
        text = re.sub(f"(?<=[{_WIDE}]) (?=[!-~])|(?<=[!-~]) (?=[{_WIDE}])", "", text)
    return _INNER_SPACE.sub("", text)


def is_spaced_out(text: str) -> bool:
    """Whether nearly all of the text's Han characters stand alone."""
    alone = len(_LONE_HAN.findall(text))
    return alone >= 4 and alone >= 0.7 * len(_IS_HAN.findall(text))


def join_lines(lines: Iterable[str], between: str | None = None) -> Iterator[tuple[int, str]]:
    """Yield each paragraph of a document with the number of its first line. Only white space changes."""
    first, pieces = 0, list[str]()
    for line, continues in _judged(_measured(lines)):
        if not continues:
            if pieces:
                yield first, "".join(pieces)
            first, pieces = line.number, []
        if pieces:
            pieces.append(between or joint(pieces[-1][-1], line.text[0]))
        pieces.append(line.text)
    if pieces:
        yield first, "".join(pieces)


def _measured(lines: Iterable[str]) -> Iterator[_Line]:
    last = 0
    for number, line in enumerate(lines, 1):
        if text := line.strip():
            line = line.rstrip()
            indent = line[: -len(text)].replace("\f", "")
            yield _Line(number, text, indent, _width(indent + text), gap=0 < last < number - 1)
            last = number


def _width(text: str) -> int:
    return 2 * len(text) - len(text.encode("ascii", "ignore"))


def _judged(lines: Iterator[_Line]) -> Iterator[tuple[_Line, bool]]:
    """Yield each line, and whether it goes on from the one before it."""
    before: list[_Line] = []
    while block := list(islice(lines, BLOCK)):
        seen = before + block
        margin = min(_width(line.indent) for line in seen)
        # Where paragraphs are indented or set apart, a full stop at the margin does not end one.
        marks = sum(line.gap or _width(line.indent) > margin for line in seen)
        is_marked = 0 < marks <= 0.6 * len(seen) and any(not FINISHED.search(line.text) for line in seen)
        for place in range(len(before), len(seen)):
            near = seen[max(place - 1 - REACH, 0) : place + REACH]
            yield seen[place], place > 0 and _goes_on(seen[place - 1], seen[place], near, margin, is_marked)
        before = seen[-1 - REACH :]


def _goes_on(line: _Line, following: _Line, near: list[_Line], margin: int, is_marked: bool) -> bool:
    if _MARKER.match(following.text) or not _is_full(line, following, near):
        return False
    is_indented = _width(following.indent) > margin
    if FINISHED.search(line.text[-8:]):
        return is_marked and not is_indented and not following.gap
    # In mid-sentence, a blank line is a page break or double spacing, and a plain indent is a list's.
    return not (is_indented and "\u3000" in following.indent)


def _is_full(line: _Line, following: _Line, near: list[_Line]) -> bool:
    """Whether the line ended for lack of room. Some programs count columns, and some characters."""
    if line.width < NARROWEST:
        return False
    others = [other for other in near if other is not line]
    if sum(abs(other.width - line.width) <= 2 for other in others) >= 2:
        return True
    # A long English word or address moves down whole, and leaves its room empty.
    moved = _UNBREAKABLE.match(following.text)
    room = moved.end() if moved else 0
    by_columns = (line.width + room) / max(other.width for other in others)
    by_characters = (len(line.text) + room) / max(len(other.text) for other in others)
    return line.width <= WIDEST and max(by_columns, by_characters) >= FULL


def joint(last: str, first: str) -> str:
    """What a line break between two characters stands for: a space, but only in scripts that have them."""
    if _IS_WIDE.match(last) or _IS_WIDE.match(first) or last == "-" or (last + first).isdigit():
        return ""
    return " "


def needs_unwrap(sample: str) -> str | None:
    """Judge the start of a document: `SPACED`, `WRAPPED`, or None if it is neither."""
    sample = sample[:SAMPLE]
    if sample.count(" ") >= 15 and _is_spaced(sample):
        return SPACED
    # Headlines and verse have lines of one length too, but no sentence that ends inside a line.
    if sample.count("\n") < 3 or not _PROSE.search(sample):
        return None
    lines = [line.rstrip() for line in plain(sample).splitlines() if line.strip()]
    cut = [line for line, after in pairwise(lines) if _IS_HAN.match(line[-1]) and _IS_WIDE.match(after)]
    cut = [line for line in cut if _width(line) >= NARROWEST]
    if len(cut) < max(3, 0.2 * len(lines)):
        return None
    return WRAPPED if _share_a_margin(cut, lines, _width) or _share_a_margin(cut, lines, len) else None


def _is_spaced(sample: str) -> bool:
    """Lists and subtitles have spaces between phrases, but far fewer than one to three characters."""
    return len(_INNER_SPACE.findall(sample)) >= max(15, len(_IS_HAN.findall(sample)) / 3)


def _share_a_margin(cut: list[str], lines: list[str], measure: Callable[[str], int]) -> bool:
    """Whether the lines that end in mid-sentence have about one length, which few `lines` exceed."""
    sizes = sorted(map(measure, cut))
    usual = sizes[len(sizes) // 2]
    alike = sum(abs(size - usual) <= 0.1 * usual for size in sizes)
    longer = sum(measure(line) > 1.3 * usual for line in lines)
    return alike >= 0.7 * len(cut) and longer <= 0.1 * len(lines)


def warn_of_wrapping(found: dict[str, str]) -> None:
    """Warn once of all the files that `needs_unwrap` found fault with. `found` gives each one's fault."""
    if not found:
        return
    (name, fault), *others = found.items()
    message = f"{name} has {fault}, which cut words apart"
    if others:
        message += f" (more files like it: {len(others):,})"
    message += ". To join them, set corpus.unwrap (--unwrap)."
    if SPACED in found.values():
        message += " If the spaces are word breaks, set corpus.segmented (--segmented) instead."
    warn(message)
