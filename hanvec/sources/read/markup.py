"""Take the text from a web page, and from a field that holds a little HTML."""

import html
import re
from itertools import pairwise
from pathlib import Path

from hanvec.io.text import UNOPENED, NotText
from hanvec.text.unwrap import joint

# How deep elements may be nested.
DEEPEST = 5000
_BREAK = "\u2029"  # Unicode's paragraph separator
# fmt: off
_BLOCKS = {
    "address", "article", "aside", "blockquote", "body", "br", "caption", "center", "dd", "details", "div",
    "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6",
    "header", "hr", "html", "legend", "li", "main", "nav", "ol", "option", "p", "pre", "section", "summary",
    "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul",
}
_INLINE = {
    "a", "abbr", "b", "big", "cite", "code", "del", "em", "font", "i", "img", "ins", "mark", "q", "ruby", "s",
    "small", "span", "strike", "strong", "sub", "sup", "tt", "u", "wbr",
}
# fmt: on
# Not part of the page's prose. `rt` and `rp` hold the pinyin above characters.
_UNSEEN = re.compile(r"<(script|style|rt|rp)\b[^<>]*+>(?:(?!<\1\b).)*?</\1\s*>", re.IGNORECASE | re.DOTALL)
_HIDDEN = {
    *("script", "style", "rt", "rp", "title", "nav", "noscript", "template", "iframe", "svg", "math"),
    *("select", "button"),
}
_CLOSED = re.compile(r"</([A-Za-z][A-Za-z0-9:-]*+)\s*+>")
_NO_DISPLAY = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_TAG = re.compile(
    r"<(?:!--|\?xml)[^<>]*+>|</?([a-z][a-z0-9:-]*+)"
    r"(\s++[a-z][a-z0-9:-]*+(?>(?:\s++[a-z-]++)*)\s*+=[^<>]*+)?\s*+/?>",
    re.IGNORECASE,
)
# Without its semicolon, `&copy` is more likely part of an address.
_ENTITY = re.compile(r"&(?>(?:amp;)*)(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});")


def html_paragraphs(source: str, path: Path) -> list[str]:
    """Return what a reader sees of a page, less its menus and blocks of code."""
    from lxml import etree

    parser = etree.HTMLParser(target=_Text(path), huge_tree=True, encoding="utf-8")
    text = etree.fromstring(source.encode(errors="replace") or b" ", parser)
    for fault in parser.error_log.filter_from_fatals():
        raise NotText(path, f"cannot be read as HTML from line {fault.line} on: {fault.message.strip()}")
    return [joined(paragraph.split("\n")) for paragraph in text.split(_BREAK) if paragraph.strip()]


class _Text:
    """Takes the events of lxml's parser, so that no tree is built. `_BREAK` parts the text's paragraphs."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.pieces: list[str] = []
        self.modes = ["prose"]  # for each open element: "prose", "pre" or "hidden"

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self.modes) > DEEPEST:
            raise NotText(self.path, f"nests its tags past the limit of {DEEPEST:,}.", UNOPENED)
        mode = "pre" if tag == "pre" and self.modes[-1] == "prose" else self.modes[-1]
        is_styled_away = "hidden" in attributes or _NO_DISPLAY.search(attributes.get("style", ""))
        if (
            tag in _HIDDEN
            or (tag, mode) == ("code", "pre")
            or (is_styled_away and tag not in ("html", "body"))
        ):
            mode = "hidden"
        self.modes.append(mode)
        if mode != "hidden" and tag in _BLOCKS:
            self.pieces.append(_BREAK)

    def end(self, tag: str) -> None:
        if self.modes.pop() != "hidden" and tag in _BLOCKS:
            self.pieces.append(_BREAK)

    def data(self, text: str) -> None:
        if self.modes[-1] != "hidden":
            self.pieces.append(text.replace("\n", _BREAK) if self.modes[-1] == "pre" else text)

    def close(self) -> str:
        return "".join(self.pieces)


def joined(lines: list[str]) -> str:
    """Join the lines of one paragraph. A line break between Han characters stands for no space."""
    lines = [line.strip() for line in lines if line.strip()] or [""]
    return lines[0] + "".join(joint(before[-1], line[0]) + line for before, line in pairwise(lines))


def strip_tags(text: str) -> str:
    """Remove HTML's tags and resolve its entities. `a<b`, `List<String>` and `R&D` are text, and stay."""
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]};"), text)
    if "<" not in text:
        return text
    closed = {name.lower() for name in _CLOSED.findall(text)}

    def shown(tag: re.Match[str]) -> str:
        name = (tag[1] or "").lower()
        is_html = not name or tag[2] or name in closed or name in _BLOCKS or name in _INLINE
        return "\n" * (name in _BLOCKS) if is_html else tag[0]

    return _TAG.sub(shown, _UNSEEN.sub("", text))
