"""Everything in angle brackets: comments, MediaWiki's extension tags, and HTML."""

import re
from html.entities import html5

from hanvec.sources.wikitext.formulas import plain_formula
from hanvec.sources.wikitext.sentinels import BREAK, CELL, GAP, LINE_ENDS, SENTINELS, WALL, literal

# Those that `_shown` does not name show nothing.
_EXTENSIONS = """ref references math chem ce hiero syntaxhighlight source nowiki pre poem gallery includeonly
    templatestyles templatedata indicator section categorytree inputbox charinsert dynamicpagelist maplink
    mapframe imagemap timeline graph score quiz style script"""
_INLINE = """a abbr b bdi bdo big cite code data del dfn em font i img ins kbd link mark meta q rb rtc ruby s
    samp small span strike strong sub sup time tt u var wbr noinclude onlyinclude langconvert"""
_BLOCK = """blockquote br caption center dd div dl dt h1 h2 h3 h4 h5 h6 hr li ol p table tbody tfoot thead tr
    ul"""

_FLAGS = re.IGNORECASE | re.ASCII
_NOWIKI = re.compile("</?nowiki>", _FLAGS)
# Most tags are references with no group and no tag inside, which one match takes whole.
_REFERENCE = re.compile(r"<ref(?: name ?=[^<>=]*+)?(?:(?<=/)>|>[^<]*+</ref>)", _FLAGS)
_NAMES = "|".join(_EXTENSIONS.split())
_OPENING = re.compile(rf"<(?!/|{_REFERENCE.pattern[1:]})(?:!--|(?P<name>{_NAMES})(?=\s|/?>))", _FLAGS)
_CLOSING = {name: re.compile(rf"</{name}\s*>", _FLAGS) for name in _EXTENSIONS.split()}
_REST_OF_LINE = re.compile(r"[ \t]*+\n")
_AFTER_DISPLAY = re.compile(r"[ \t.,;。，；]*+(?:\n|<|\Z)")
_GROUP = re.compile(r"\sgroup\s*+=", _FLAGS)

_HTML = {
    **dict.fromkeys([*_INLINE.split(), *_EXTENSIONS.split(), "rt", "rp"], WALL),
    **dict.fromkeys(_BLOCK.split(), BREAK),
    **dict.fromkeys(["td", "th"], WALL + CELL),
}
# Chinese with no `=` is a sentence between two signs, as in "a<b 且 c>d", and no attribute.
_TAG = re.compile(r"</?([a-zA-Z][a-zA-Z0-9]*+)(?:[\s/](?:[^<>=]*+=[^<>]*+|[\0-;?-~]*+))?>")
_READING = re.compile(r"<r[tp](?:\s[^<>]*+)?>[^<\n]*+", _FLAGS)
# Without its tag, 10<sup>8</sup> would be another number.
_POWER = re.compile(r"<sup>(?<=\d<sup>)(?=[-−]?\d)")
_ENTITY = re.compile(r"&(?:#([0-9]{1,8})|#[xX]([0-9a-fA-F]{1,8})|([a-zA-Z][a-zA-Z0-9]{1,31}));")


def strip_extensions(text: str, notes: list[str]) -> str:
    """Replace comments and extension tags by what they show, and add footnotes to `notes`.

    These do not nest: whichever opens first hides the others up to its end.
    """
    out: list[str] = []
    done, last_bracket = 0, text.rfind(">")
    unclosed: set[str] = set()  # a search that has failed once is not repeated
    while tag := _OPENING.search(text, done):
        before = _REFERENCE.sub(GAP, text[done : tag.start()])
        if not tag["name"]:
            before, done = _skip_comment(text, before, tag.end())
            out.append(before)
            continue
        if tag.end() > last_bracket:
            break
        name, done = tag["name"].lower(), text.find(">", tag.end()) + 1
        attributes = text[tag.end() : done - 1]
        if attributes.endswith("/"):
            shown = _shown(name, attributes, "", notes)
        elif name not in unclosed and (closing := _CLOSING[name].search(text, done)):
            shown = _shown(name, attributes, text[done : closing.start()], notes)
            done = closing.end()
            if name in ("math", "chem", "ce") and _is_displayed(text, before, done):
                shown = GAP
        elif name == "includeonly":
            shown, done = "", len(text)
        else:
            shown = " "
            unclosed.add(name)
        out += before, shown
    out.append(_REFERENCE.sub(GAP, text[done:]))
    return "".join(out)


def _skip_comment(text: str, before: str, start: int) -> tuple[str, int]:
    """Return what stays of the text before a comment, and where to go on.

    A comment alone takes its line with it.
    """
    end = text.find("-->", start)
    if end < 0:
        return before, len(text)
    indented = before.rstrip(" \t")
    if indented.endswith("\n") and (rest := _REST_OF_LINE.match(text, end + 3)):
        return indented[:-1], rest.end() - 1
    return before, end + 3


def _is_displayed(text: str, before: str, end: int) -> bool:
    """Return whether a formula has a line to itself, and so is no part of a sentence."""
    return before.rstrip(": \t").endswith("\n") and bool(_AFTER_DISPLAY.match(text, end))


def _shown(name: str, attributes: str, content: str, notes: list[str]) -> str:
    """Return what an extension tag leaves in its place.

    Its content is wikitext only if the extension says so.
    """
    match name:
        case "ref":
            # Editors put their remarks in a group, to list them apart from the sources.
            if content and _GROUP.search(attributes):
                notes.append(strip_extensions(content, notes))
        case "references":
            strip_extensions(content, notes)
        case "math" | "chem" | "ce" if formula := plain_formula(content):
            return WALL + literal(formula) + WALL
        case "math" | "chem" | "ce" | "hiero" | "syntaxhighlight" | "source":
            # The space keeps the words on either side from being read as one.
            return GAP + " "
        case "nowiki":
            return WALL + literal(content) + WALL
        case "pre":
            return BREAK + literal(_NOWIKI.sub("", content)).replace("\n", BREAK) + BREAK
        case "poem":
            return BREAK + strip_extensions(content, notes).replace("\n", f"\n{GAP}\n") + BREAK
        case "gallery":
            # Each line is a file's name, then options and a caption as in a link to it.
            lines = (line.partition("|")[2] for line in strip_extensions(content, notes).split("\n"))
            return BREAK + "".join(f"[[File:|thumb|{line} ]]" for line in lines if line)
    return GAP


def strip_html(text: str) -> str:
    """Remove the HTML tags that MediaWiki knows. Others are text, as in `List<String>`."""
    if "<" not in text:
        return text
    text = _POWER.sub("^", text)
    return _TAG.sub(lambda tag: _HTML.get(tag[1].lower(), tag[0]), _READING.sub(WALL, text))


def decode_entities(text: str) -> str:
    """Replace `&amp;`, `&#91;` and their like by their characters."""
    if "&" not in text:
        return text
    return _ENTITY.sub(_character, text)


def _character(entity: re.Match[str]) -> str:
    decimal, hexadecimal, name = entity.groups()
    if name:
        return html5.get(name + ";", entity[0])
    code = int(decimal) if decimal else int(hexadecimal, 16)
    if 0xD800 <= code < 0xE000 or code > 0x10FFFF or chr(code) in SENTINELS:
        return ""
    return "\n" if chr(code) in LINE_ENDS else chr(code)
