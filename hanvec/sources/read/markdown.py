"""Take the text from a Markdown file."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hanvec.sources.read.markup import html_paragraphs, joined
from hanvec.text.unwrap import FINISHED

# The library takes quadratic time on a long paragraph, so it is given this many characters at a time.
PIECE = 20_000
_FRONT_MATTER = re.compile(r"(---|\+\+\+) *\n[\w-]+ *[:=].*\n(?:.*\n){0,200}?\1 *$", re.MULTILINE)
_MARKED = re.compile(r"[*_`~\[<&\\]|  \n")


def markdown_paragraphs(source: str, path: Path) -> Iterator[tuple[int, str]]:
    """Yield each heading, paragraph, item and cell with its line, without front matter or fenced code."""
    from markdown_it import MarkdownIt

    if front := _FRONT_MATTER.match(source):
        source = "\n" * front[0].count("\n") + source[front.end() :]
    # Chinese prose is often indented, which Markdown would take for code.
    blocks = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table").disable(["code", "inline"])
    spans = MarkdownIt("commonmark").enable("strikethrough")
    links: dict[str, Any] = {}

    def plain(text: str) -> str:
        if not _MARKED.search(text):
            return joined(text.split("\n"))
        page = "".join(spans.renderInline(text[at : at + PIECE], links) for at in range(0, len(text), PIECE))
        return "\n".join(html_paragraphs(page, path))

    line = 1
    for token in blocks.parse(source, links):
        line = token.map[0] + 1 if token.map else line
        if token.type == "html_block":
            yield line, "\n".join(html_paragraphs(token.content, path))
        elif token.type == "inline":
            for offset, text in _unfused(token.content):
                yield line + offset, plain(text)


def _unfused(block: str) -> list[tuple[int, str]]:
    """Split a block whose lines mostly end a sentence: the writer gave each paragraph a line."""
    lines = block.split("\n")
    finished = sum(bool(FINISHED.search(line[-8:])) for line in lines[:-1])
    # In a short block, a line or two may end with a sentence by chance.
    if finished == len(lines) - 1 or finished > max(2, len(lines) / 2):
        return list(enumerate(lines))
    return [(0, block)]
