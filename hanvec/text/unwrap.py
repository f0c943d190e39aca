"""Restore the paragraphs of text that was laid out for print: wrapped at a fixed width, or spaced by OCR."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice, pairwise
from operator import itemgetter
from statistics import median_high
from typing import Literal, NamedTuple

from hanvec.io.funnel import Tally
from hanvec.text.letters import HAN, plain

JOINED, CLOSED = "hard-wrapped lines joined", "spaces removed between characters"
# Widths are in columns, of which a Han character takes two. A wrapped line is seldom narrower.
NARROWEST = 16
# A line is full when it reaches this share of the way to the margin.
FULL = 0.8
# A document's layout is judged anew for each block of this many lines.
BLOCK = 500
# How many characters of a block are looked at to tell whether it is spaced out.
SAMPLE = 8000
# Stands for a line break between two Latin words. `read_pages` makes it a space, or nothing inside what
# `redact` will cut.
SOFT_SPACE = "\u205f"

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
    is_item: bool  # whether it starts as a heading or an item of a list does


_MEASURES: list[Callable[[_Line], int]] = [lambda line: line.width, lambda line: len(line.text)]


class _Layout(NamedTuple):
    """Where a block's lines are broken, in columns and in characters, as programs count one or the other."""

    columns: int
    characters: int
    indent: int  # the least of any line
    is_marked: bool  # whether paragraphs are indented or set apart

    def is_full(self, line: _Line, following: _Line) -> bool:
        """Return whether the line ended for lack of room."""
        # A long English word or address moves down whole, and leaves its room empty.
        room = len(_UNBREAKABLE.findall(following.text[:100])[0])
        fill = max((line.width + room) / self.columns, (len(line.text) + room) / self.characters)
        return fill >= FULL and NARROWEST <= line.width <= 1.3 * self.columns

    def goes_on(self, line: _Line, following: _Line) -> bool:
        """Return whether a full line's paragraph goes on in the next."""
        if following.is_item or _MARKER.match(following.text):
            return False
        is_indented = _width(following.indent) > self.indent
        if FINISHED.search(line.text[-8:]):
            return self.is_marked and not is_indented and not following.gap
        # In mid-sentence, a blank line is a page break or double spacing, and a plain indent is a list's.
        return not (is_indented and "\u3000" in following.indent)


class Unwrapper:
    """Restores the paragraphs of one file, and counts what it changes. Only white space changes.

    With `auto` it acts only where the text shows that it was wrapped or spaced. In `segmented` text, spaces
    are word breaks and stay.
    """

    def __init__(self, mode: bool | Literal["auto"], segmented: bool = False, tally: Tally | None = None):
        self._always = mode is True
        self._is_on = self._always or (mode == "auto" and not segmented)
        self._segmented, self._notes = segmented, (tally or Tally("extract")).notes
        # A record may be too short to show its margin, which the records before it have shown.
        self._margin: list[int] = []

    def text(self, text: str) -> str:
        """Return a record's text with a paragraph a line."""
        if not self._is_on or ("\n" not in text and " " not in text):
            return text
        return "\n".join(paragraph for _, paragraph in self.lines(text.splitlines()))

    def lines(self, lines: Iterable[str]) -> Iterator[tuple[int, str]]:
        """Yield each paragraph of a document with the number of its first line."""
        if not self._is_on:
            yield from enumerate(lines, 1)
            return
        for first, pieces in groupby(self._pieces(_measured(lines)), itemgetter(0)):
            yield first, "".join(text for _, text in pieces)

    def _pieces(self, lines: Iterator[_Line]) -> Iterator[tuple[int, str]]:
        """Yield the number of the line where each line's paragraph starts, and what the line adds to it."""
        first, last = 0, None
        while block := self._closed(list(islice(lines, BLOCK))):
            layout = self._find_layout([last, *block] if last else block)
            for line in block:
                if layout and last and layout.is_full(last, line) and layout.goes_on(last, line):
                    self._notes[JOINED] += 1
                    yield first, (" " if self._segmented else joint(last.text[-1], line.text[0])) + line.text
                else:
                    first = line.number
                    yield first, line.text
                last = line

    def _closed(self, block: list[_Line]) -> list[_Line]:
        """Return the block without the spaces that OCR has left in it."""
        sample = "\n".join(line.text[:SAMPLE] for line in block[:100])[:SAMPLE]
        if self._segmented or not (self._always or _is_spaced(sample)):
            return block
        texts = [_close_spaces(line.text) for line in block]
        self._notes[CLOSED] += sum(len(line.text) for line in block) - sum(map(len, texts))
        pairs = zip(block, texts, strict=True)
        return [line._replace(text=text, width=_width(line.indent + text)) for line, text in pairs]

    def _find_layout(self, lines: list[_Line]) -> _Layout | None:
        """Return the lines' layout, if they stop at one margin in mid-sentence."""
        cut = [
            line
            for line, after in pairwise(lines)
            if line.width >= NARROWEST and _IS_HAN.match(plain(line.text[-1])) and _IS_WIDE.match(after.text)
        ]
        is_prose = len(cut) >= max(2, 0.2 * len(lines)) and _is_prose(lines, cut)
        if self._always or (is_prose and any(_share_a_margin(cut, lines, measure) for measure in _MEASURES)):
            self._margin = [median_high(map(measure, cut or lines)) for measure in _MEASURES]
        elif not self._margin or all(abs(line.width - self._margin[0]) > 2 for line in cut):
            return None
        indent = min(_width(line.indent) for line in lines)
        marks = sum(line.gap or _width(line.indent) > indent for line in lines)
        is_marked = 0 < marks <= 0.6 * len(lines) and any(not FINISHED.search(line.text) for line in lines)
        return _Layout(self._margin[0], self._margin[1], indent, is_marked)


def _close_spaces(text: str) -> str:
    """Remove the spaces between Han characters, and those inside the numbers of a spaced-out line."""
    if _is_spaced_out(text):
        text = _SPACE_IN_NUMBER.sub("", text)
        text = re.sub(f"(?<=[{_WIDE}]) (?=[!-~])|(?<=[!-~]) (?=[{_WIDE}])", "", text)
    return _INNER_SPACE.sub("", text)


def _is_spaced_out(text: str) -> bool:
    """Return whether nearly all of the text's Han characters stand alone."""
    alone = len(_LONE_HAN.findall(text))
    return alone >= 4 and alone >= 0.7 * len(_IS_HAN.findall(text))


def _measured(lines: Iterable[str]) -> Iterator[_Line]:
    last = 0
    for number, line in enumerate(lines, 1):
        if text := line.strip():
            line = line.rstrip()
            indent = line[: -len(text)].replace("\f", "")
            gap = 0 < last < number - 1
            yield _Line(number, text, indent, _width(indent + text), gap, bool(_MARKER.match(text)))
            last = number


def _width(text: str) -> int:
    return (len(text) + len(text.encode(errors="replace"))) // 2


def joint(last: str, first: str) -> str:
    """Return what a line break between two characters stands for: a space, in scripts that have them."""
    if _IS_WIDE.match(last) or _IS_WIDE.match(first) or last == "-" or (last + first).isdigit():
        return ""
    return SOFT_SPACE


def _is_spaced(sample: str) -> bool:
    """Return whether spaces cut words apart. Lists have far fewer, and segmented text has whole words."""
    if sample.count(" ") < 8 or len(_INNER_SPACE.findall(sample)) < max(8, len(_IS_HAN.findall(sample)) / 3):
        return False
    if _is_spaced_out(sample):
        return True
    import rjieba

    pieces = re.findall(f"[{HAN}]{{2,}}", sample)
    return 2 * sum(map(rjieba.has_word, pieces)) < len(pieces)


def _is_prose(lines: list[_Line], cut: list[_Line]) -> bool:
    """Tell prose from headlines and verse, which have lines of one length too.

    A sentence ends inside a line, or else the commas stand at varying places and some line ends a sentence.
    """
    commas = {line.text.find("，") for line in cut} - {-1}
    stops = [line for line in lines if "。" in line.text]
    return any(_PROSE.search(line.text) for line in stops) or (len(commas) > 1 and bool(stops))


def _share_a_margin(cut: list[_Line], lines: list[_Line], measure: Callable[[_Line], int]) -> bool:
    """Return whether the lines that end in mid-sentence have about one length, which few `lines` exceed."""
    usual = median_high(map(measure, cut))
    # Two lines are often nearly alike by chance.
    slack = 0.1 * usual if len(cut) > 2 else 0
    alike = sum(abs(measure(line) - usual) <= slack for line in cut)
    longer = sum(measure(line) > 1.3 * usual for line in lines)
    return alike >= 0.7 * len(cut) and longer <= 0.1 * len(lines)
