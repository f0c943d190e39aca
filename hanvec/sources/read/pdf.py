"""Read the lines of a PDF's text layer, and where each stands on its page.

pdfminer.six and pdftext lose the order of vertical text, and the first takes seven times as long.
"""

import math
from collections.abc import Iterator
from contextlib import closing
from ctypes import c_double
from itertools import chain, pairwise
from pathlib import Path
from statistics import median_low
from typing import IO, Any, NamedTuple

from hanvec.io.text import NotText, opening

# PDFium's marks for a hyphen at the end of a line.
_HYPHENS = {0x02: ord("-"), 0xFFFE: ord("-")}
# What PDFium gives for a glyph that stands for no character, such as the box drawn for want of a font.
UNNAMED = "\0"
# A page with a picture and no more characters than a stamp or a page number is a scan.
STAMP = 20
# From here on come full-width punctuation and Han.
_WIDE = 0x2000


class Line(NamedTuple):
    """Measures are in points. Vertical text is turned, so that every line runs to the right."""

    text: str
    page: int
    left: float
    right: float
    baseline: float  # rises up the page
    size: float  # of the type
    page_width: float
    is_across: bool  # whether it lies level on a page of vertical text, as a running head does


class _Glyph(NamedTuple):
    place: int
    code: int
    x: float
    y: float
    gap: str  # what stands before it: "", "space", or "guess" for a space or line break that PDFium added


def read_layer(file: IO[bytes], path: Path) -> tuple[list[list[Line]], int]:
    """Return each page's lines, and how many pages are pictures or have fonts that hide their characters."""
    try:
        import pypdfium2
    except ImportError:
        cause = "needs a reader that is not installed: pip install 'hanvec[documents]'"
        raise NotText(path, cause, "documents with no reader installed") from None
    pages, scans = [], 0
    with opening(path, "a PDF"), closing(pypdfium2.PdfDocument(file)) as document:
        for number, page in enumerate(document, 1):
            with closing(page):
                text = page.get_textpage()
                glyphs = list(_glyphs(text))
                if _is_scan(page, text, glyphs):
                    scans += 1
                else:
                    pages.append(list(_lines(text, glyphs, number, page.get_mediabox())))
    return pages, scans


def _glyphs(text: Any) -> Iterator[_Glyph]:
    from pypdfium2 import raw

    x, y, gap, handle = c_double(), c_double(), "", text.raw
    for index in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, index)
        if not chr(code).isspace():
            raw.FPDFText_GetCharOrigin(handle, index, x, y)
            yield _Glyph(index, _HYPHENS.get(code, code), x.value, y.value, gap)
            gap = ""
        elif not raw.FPDFText_IsGenerated(handle, index):
            gap = "space"
        else:
            gap = gap or "guess"


def _is_scan(page: Any, text: Any, glyphs: list[_Glyph]) -> bool:
    from pypdfium2 import raw

    sample = glyphs[::10]
    # A font with no table of its characters gives numbers that only look like text.
    if 2 * sum(raw.FPDFText_HasUnicodeMapError(text.raw, glyph.place) for glyph in sample) > len(sample):
        return True
    pictures = page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]) if len(glyphs) <= STAMP else ()
    bounds = (picture.get_bounds() for picture in pictures)
    areas = ((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return any(not glyphs or area > math.prod(page.get_size()) / 2 for area in areas)


def _lines(text: Any, glyphs: list[_Glyph], page: int, box: tuple[float, ...]) -> Iterator[Line]:
    left, bottom, right, top = box
    if 2 * sum(abs(b.y - a.y) > abs(b.x - a.x) for a, b in pairwise(glyphs)) <= len(glyphs):
        return (_line(text, run, page, right - left) for run in _runs(text, glyphs))
    level = {one for a, b in pairwise(glyphs) if a.y == b.y and a.x < b.x for one in (a, b)}
    turned = [glyph._replace(x=top - glyph.y, y=glyph.x) for glyph in glyphs if glyph not in level]
    body = (_line(text, run, page, top - bottom) for run in _runs(text, turned))
    across = (_line(text, run, page, right - left, is_across=True) for run in _runs(text, sorted(level)))
    return chain(body, across)


def _runs(text: Any, glyphs: list[_Glyph]) -> list[list[_Glyph]]:
    """Return the glyphs of each line."""
    runs, size = list[list[_Glyph]](), 0.0
    for glyph in glyphs:
        if not runs or abs(glyph.y - runs[-1][0].y) > 0.8 * size or glyph.x < runs[-1][-1].x - 2 * size:
            runs.append([])
            size = _size(text, glyph)
        runs[-1].append(glyph)
    return runs


def _line(text: Any, run: list[_Glyph], page: int, width: float, is_across: bool = False) -> Line:
    size = median_low(_size(text, glyph) for glyph in run[len(run) // 6 :: len(run) // 3 + 1])
    # Where letters are set apart, as in a justified line, PDFium guesses at spaces that are not there.
    steps = [b.x - a.x for a, b in pairwise(run) if min(a.code, b.code) >= _WIDE]
    spacing = min(max(median_low(steps or [0]) - size, 0), 2 * size)
    is_spread = sum(bool(glyph.gap) for glyph in run) > 0.9 * len(run)
    pieces = [chr(run[0].code)]
    for before, glyph in pairwise(run):
        is_near = glyph.x - before.x < spacing + 1.6 * size
        is_in_word = min(before.code, glyph.code) >= _WIDE or is_spread
        if glyph.gap == "space" or (glyph.gap == "guess" and not (is_near and is_in_word)):
            pieces.append(" ")
        pieces.append(chr(glyph.code))
    # PDFium gives a rare character as two halves.
    whole = "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return Line(whole, page, run[0].x, run[-1].x + size, run[len(run) // 2].y, size, width, is_across)


def _size(text: Any, glyph: _Glyph) -> float:
    from pypdfium2 import raw

    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text.raw, glyph.place, matrix)
    scale = math.sqrt(abs(matrix.a * matrix.d - matrix.b * matrix.c))
    return max(scale * abs(raw.FPDFText_GetFontSize(text.raw, glyph.place)), 1.0)
