"""The double's pages: articles, most of them short, in real markup; and as many redirects and other pages."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from xml.sax.saxutils import escape

import numpy as np

from evaluation.speed.double.words import Prose

# Of a stream's 100 pages.
ARTICLES, REDIRECTS, OTHERS = 50, 38, 12
# An article's words are log-normal, with this median and mean.
MEDIAN_WORDS, MEAN_WORDS = 70, 214
PARAGRAPH_WORDS, MOST_WORDS = 50, 30_000
# Markup is added until a stream has so many bytes for each article, and for each word in it.
ARTICLE_BYTES, WORD_BYTES, OTHER_BYTES = 1300, 16, 5000

_NOTE = re.compile(r"<ref[^>/]*>[^<]{20,600}</ref>")
_BLOCK = re.compile(
    r"^\{\{[^\n]*\n\s*\|.*?^\}\}$|^\{\|.*?^\|\}$|^\[\[(?:File|Category):[^\n]*\]\]$", re.M | re.S
)
_PAGE = """  <page>
    <title>{title}</title>
    <ns>{namespace}</ns>
    <id>{number}</id>{redirect}
    <revision>
      <id>{revision}</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor>
        <username>Editor</username>
        <id>{editor}</id>
      </contributor>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text xml:space="preserve">{text}</text>
      <sha1>{checksum}</sha1>
    </revision>
  </page>
"""


@dataclass(frozen=True)
class Markup:
    """Pieces of real pages, already escaped for XML."""

    notes: list[str]
    blocks: list[str]  # infoboxes, tables, pictures and categories

    @classmethod
    def collect(cls, texts: Iterable[str]) -> "Markup":
        texts = list(texts)

        def found(pattern: re.Pattern[str]) -> list[str]:
            pieces = (piece for text in texts for piece in pattern.findall(text))
            return [escape(piece) for piece in dict.fromkeys(pieces) if _stands_alone(piece)]

        return cls(found(_NOTE), found(_BLOCK))


def _stands_alone(piece: str) -> bool:
    pairs = ("{", "}"), ("[", "]"), ("<!--", "-->"), ("<", ">")
    return len(piece) < 5000 and all(piece.count(left) == piece.count(right) for left, right in pairs)


def stream(first: int, prose: Prose, markup: Markup, random: np.random.RandomState) -> bytes:
    """Write the XML of 100 pages, numbered from `first`."""
    spread = np.sqrt(2 * np.log(MEAN_WORDS / MEDIAN_WORDS))
    sizes = np.minimum(random.lognormal(np.log(MEDIAN_WORDS), spread, ARTICLES), MOST_WORDS)
    counts = np.ceil(sizes / PARAGRAPH_WORDS).astype(np.int64)
    paragraphs = iter(prose.paragraphs(np.repeat(sizes / counts, counts), random))
    blocks, notes = _Supply(markup.blocks, random), _Supply(markup.notes, random)
    pages = []
    for size, count in zip(sizes, counts, strict=True):
        parts = blocks.take(ARTICLE_BYTES + size * WORD_BYTES / 2)
        for number in range(count):
            if number % 4 == 3:
                parts.append("== 概述 ==")
            cited = notes.take(size / count * WORD_BYTES / 2)
            parts.append(next(paragraphs) + "".join(cited))
        pages.append(("条目", 0, "", "\n\n".join(parts)))
    pages += [("别名", 0, '\n    <redirect title="条目1" />', "#REDIRECT [[条目1]]")] * REDIRECTS
    for _ in range(OTHERS):
        pages.append(("Template:模板", 10, "", "\n".join(blocks.take(OTHER_BYTES))))
    xml = []
    for number, place in enumerate(random.permutation(len(pages)), first):
        title, namespace, redirect, text = pages[place]
        revision, editor = random.randint(10**8, size=2)
        xml.append(
            _PAGE.format(
                title=f"{title}{number}",
                namespace=namespace,
                number=number,
                redirect=redirect,
                revision=revision,
                editor=editor,
                text=text,
                checksum=random.bytes(16).hex(),
            )
        )
    return "".join(xml).encode()


class _Supply:
    """Draws pieces of markup by the byte. What one page overdraws, the next ones go without."""

    def __init__(self, pieces: list[str], random: np.random.RandomState) -> None:
        self.pieces, self.random, self.credit = pieces, random, 0.0

    def take(self, size: float) -> list[str]:
        self.credit += size
        taken = []
        while self.pieces and self.credit > 0:
            taken.append(self.pieces[self.random.randint(len(self.pieces))])
            self.credit -= len(taken[-1].encode())
        return taken
