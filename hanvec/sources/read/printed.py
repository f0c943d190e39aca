"""Rebuild paragraphs from printed lines. A PDF marks none, and breaks its lines in the middle of words."""

import re
from collections import Counter
from collections.abc import Iterator
from heapq import merge
from itertools import compress, pairwise
from operator import attrgetter
from statistics import median_high

from hanvec.sources.read.markup import joined
from hanvec.sources.read.pdf import Line
from hanvec.text.letters import HAN
from hanvec.text.unwrap import FINISHED

# Lengths are in sizes of type, which is the width of a Han character.
SLACK, SLACK_AT_STOP = 2, 0.7  # how much room a full line may have left: in mid-sentence, and after one
NEAR = 8  # this many lines above and below show where a column ends
NARROWEST = 12  # lines that are shorter and end alike are verse or a list, and not a column
SMALL_PRINT = 0.92  # type below this share of the usual size is not the body's
_PAGE_NUMBER = re.compile(r"[-—–\s]*(?:第|page)?\s*0\s*[页頁]?(?:[/,，\s]*(?:共|of)?\s*0\s*[页頁]?)?[-—–\s]*")
# What moves down to the next line whole: a character with its punctuation, an English word, an address.
_UNBREAKABLE = re.compile(rf'[“‘（《「]?(?:[{HAN}](?=[0-9A-Za-z])|[{HAN}]?(?:"[{HAN}]|[^\s{HAN}])*)')


def without_running_heads(pages: list[list[Line]]) -> list[list[Line]]:
    """Drop page numbers, and the top or bottom lines that recur, as they would fall inside sentences."""
    edges = [_edges(lines) for lines in pages]
    counts = Counter(mark for edge in edges for mark in set(edge.values()))
    everywhere = Counter(_pattern(line) for lines in pages for line in lines)
    enough = min(3, max(len(pages), 2))
    heads = {
        (text, height)
        for (text, height), count in counts.items()
        # A form repeats its lines inside its pages too.
        if (count >= enough and everywhere[text] <= 2 * count) or _PAGE_NUMBER.fullmatch(text[:60])
    }
    paired = zip(pages, edges, strict=True)
    return [[line for line in lines if edge.get(line) not in heads] for lines, edge in paired]


def _pattern(line: Line) -> str:
    return re.sub(r"\d+", "0", line.text.lower())


def _edges(lines: list[Line]) -> dict[Line, tuple[str, int]]:
    """Return a page's highest and lowest lines, each with what would be the same on other pages."""
    heights = [line.baseline for line in lines]
    low, high = min(heights, default=0), max(heights, default=0)
    outer = [line for line in lines if min(line.baseline - low, high - line.baseline) < line.size / 2]
    outer += (line for line in lines if line.is_across)
    return {line: (_pattern(line), round(line.baseline)) for line in outer}


def printed_paragraphs(pages: list[list[Line]]) -> Iterator[tuple[int, str]]:
    """Yield each paragraph with the page that it starts on.

    Small print is joined by itself, so that a footnote or a caption cuts no paragraph that runs past it.
    """
    lines = [line for page in pages for line in page]
    order = {line: place for place, line in enumerate(lines)}
    smallest = SMALL_PRINT * median_high(line.size for line in lines for _ in line.text)
    body = _paragraphs([line for line in lines if line.size >= smallest])
    notes = _paragraphs([line for line in lines if line.size < smallest])
    for paragraph in merge(body, notes, key=lambda paragraph: order[paragraph[0]]):
        yield paragraph[0].page, joined([line.text for line in paragraph])


def _paragraphs(lines: list[Line]) -> Iterator[list[Line]]:
    is_full = _full_lines(lines)
    steps = Counter(
        round(_step(*pair), 1) for pair, full in zip(pairwise(lines), is_full, strict=True) if full
    )
    # The usual distance between the lines of a paragraph.
    pitch = max((step for step in steps if step > 0.8), key=lambda step: (steps[step], -step), default=0)
    goes_on = [full and _goes_on(*pair, pitch) for pair, full in zip(pairwise(lines), is_full, strict=True)]
    starts = [place for place in range(len(lines)) if place == 0 or not goes_on[place - 1]]
    return (lines[start:end] for start, end in pairwise([*starts, len(lines)]))


def _full_lines(lines: list[Line]) -> list[bool]:
    """For each line but the last, whether it ended for lack of room."""
    # The last to be stored for each page is the line that reaches furthest.
    margins = {line.page: line.right for line in sorted(lines, key=attrgetter("right")) if not line.is_across}
    is_full = [
        _meets_margin(lines, place, margins.get(lines[place].page, 0)) for place in range(len(lines) - 1)
    ]
    # Some programs wrap at a number of characters, however wide those are.
    lengths = Counter(len(line.text) for line in lines)
    most = max(lengths, default=0)
    if most >= NARROWEST and lengths[most] > max(2, len(lines) / 4):
        is_full = [full or len(line.text) >= most - 1 for line, full in zip(lines, is_full, strict=False)]
    if all(map(_is_finished, compress(lines, is_full))):  # so no line was wrapped
        return [False] * len(is_full)
    return is_full


def _is_finished(line: Line) -> bool:
    return bool(FINISHED.search(line.text[-8:]))


def _step(line: Line, following: Line) -> float:
    """How far down the next line is. It is not above 0 at the top of a new column or page."""
    return (line.baseline - following.baseline) / line.size if line.page == following.page else 0


def _meets_margin(lines: list[Line], place: int, margin: float) -> bool:
    """Whether the next word would have passed the page's margin, or that of a column or box."""
    line = lines[place]
    moved = _UNBREAKABLE.match(lines[place + 1].text[:200])
    needed = sum(0.6 if char.isascii() else 1 for char in moved[0]) if moved else 0
    reach = line.right + line.size * (needed + (SLACK_AT_STOP if _is_finished(line) else SLACK))
    is_long = line.right - line.left > 1.5 * NARROWEST * line.size and not _is_finished(line)
    if reach > margin and (margin > 0.7 * line.page_width or is_long):
        return True
    if reach - line.left < NARROWEST * line.size:
        return False
    near = lines[max(place - NEAR, 0) : place + NEAR]
    alike = sum(line.right - 1.5 * line.size < other.right < reach for other in near)
    longer = sum(other.right >= reach and abs(other.left - line.left) < line.size for other in near)
    return alike >= 3 and alike > 2 * longer


def _goes_on(line: Line, following: Line, pitch: float) -> bool:
    if abs(following.size - line.size) > 0.12 * line.size:
        return False
    step = _step(line, following)
    if not _is_finished(line):
        return step < pitch + 0.9
    is_indented = step > 0 and following.left > line.left + line.size
    return step < pitch + 0.3 and not is_indented
