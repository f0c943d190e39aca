"""Find templates as MediaWiki's preprocessor does, and show those that are part of a sentence."""

import re
from collections.abc import Callable
from functools import lru_cache, partial

from hanvec.corpus.wikitext.inline import COUNTRIES, FAMILIES, SIGNS, TEMPLATES, Arguments, positional
from hanvec.corpus.wikitext.marks import GAP, Placeholders, literal

_BRACES = re.compile(r"\{\{+|\}\}+")
_PIPES = re.compile(r"\||\[\[|\]\]|-\{|\}-")
_NAMED = re.compile(r"([^=<\[{]*+)=")
_PREFIX = re.compile(r"\A(?:(?:safe)?subst:|msg:|template:|t:|模板:|樣板:|样板:| )+")
_FIELD = re.compile(r"\[([^\[{]*)\{([^}]+)\}([^\]]*)\]|\{([^}]+)\}")
_TITLE = {
    "pagename",
    "fullpagename",
    "basepagename",
    "subpagename",
    "pagenamebase",
    "页名",
    "页面名",
    "頁面名稱",
}
_LONGEST_NAME = 80


def expand_templates(text: str, title: str) -> str:
    """A run of closing braces takes three from the latest opening run if both have them, and else two."""
    placeholders = Placeholders()
    out: list[str] = []
    starts: list[int] = []
    counts: list[int] = []
    done = 0
    for run in _BRACES.finditer(text):
        at, end = run.span()
        out.append(text[done:at])
        done, braces = end, end - at
        if text[at] == "{":
            starts.append(len(out))
            counts.append(braces)
            continue
        while braces > 1 and starts:
            used = min(braces, counts[-1], 3)
            braces, counts[-1], start = braces - used, counts[-1] - used, starts[-1]
            inner = "".join(out[start:])
            # Three braces are a parameter, which in an article shows its default.
            shown = _template(inner, title) if used == 2 else [*_split(inner), GAP][1]
            if counts[-1] < 2:
                starts.pop()
                shown = "{" * counts.pop() + shown
            out[start:] = [placeholders.hold(shown) if starts else shown]
        if braces == 1:
            out.append("}")
    out.append(text[done:])
    return placeholders.restore("".join(out))


def _template(inner: str, title: str) -> str:
    name = inner.partition("|")[0]
    if ":" in name and (function := _FUNCTIONS.get(name.partition(":")[0].strip().lower())):
        return function([part.strip() for part in _split(inner.partition(":")[2])])
    show = _look_up(name.strip()[:_LONGEST_NAME])
    if show is None:
        return GAP
    if isinstance(show, str):
        return show or literal(title[:255])
    return show(_arguments(_split(inner)[1:])) or GAP


@lru_cache(maxsize=1 << 14)
def _look_up(written: str) -> Callable[[Arguments], str] | str | None:
    """A function of the arguments, a fixed text (empty for the page's title), or None to drop it."""
    name = _PREFIX.sub("", " ".join(written.replace("_", " ").replace("\u200e", "").lower().split()))
    if name in _TITLE:
        return ""
    show = TEMPLATES.get(name) or next((show for like, show in FAMILIES if re.fullmatch(like, name)), None)
    if isinstance(show, str):
        return partial(_fill, show)
    return show or SIGNS.get(name) or COUNTRIES.get(written)


def _fill(pattern: str, arguments: Arguments) -> str:
    def field(match: re.Match[str]) -> str:
        before, optional, after, required = match.groups("")
        for key in (optional or required).split("|"):
            value = key[1:].join(positional(arguments)) if key[0] == "*" else arguments.get(key)
            if value:
                return before + value + after
        return ""

    return _FIELD.sub(field, pattern)


def _split(inner: str) -> list[str]:
    """Split at the pipes that are outside links and conversion blocks."""
    if "[[" not in inner and "-{" not in inner:
        return inner.split("|")
    parts, depth, done = [], 0, 0
    for match in _PIPES.finditer(inner):
        if match[0] != "|":
            depth = depth + 1 if match[0] in ("[[", "-{") else max(depth - 1, 0)
        elif not depth:
            parts.append(inner[done : match.start()])
            done = match.end()
    return [*parts, inner[done:]]


def _arguments(parts: list[str]) -> Arguments:
    arguments, number = {}, 0
    for part in parts:
        if "=" in part and (named := _NAMED.match(part)):
            arguments[named[1].strip()] = part[named.end() :].strip()
        else:
            number += 1
            arguments[str(number)] = part.strip()
    return arguments


def _part(parts: list[str], place: int) -> str:
    return parts[place] if place < len(parts) else ""


def _switch(parts: list[str]) -> str:
    matched, default = False, parts[-1] if len(parts) > 1 and "=" not in parts[-1] else ""
    for part in parts[1:]:
        case, equals, value = part.partition("=")
        matched = matched or case.strip() == parts[0]
        if equals and matched:
            return value.strip()
        if case.strip() == "#default":
            default = value.strip()
    return default


# Parser functions that choose among texts. Those that compute, or ask the wiki, are dropped.
_FUNCTIONS: dict[str, Callable[[list[str]], str]] = {
    "#if": lambda parts: _part(parts, 1 if parts[0] else 2),
    "#ifeq": lambda parts: _part(parts, 2 if parts[0] == _part(parts, 1) else 3),
    "#switch": _switch,
    "#tag": lambda parts: _part(parts, 1) if parts[0].lower() in ("poem", "span", "nowiki") else GAP,
    **dict.fromkeys(["formatnum", "格式化数字", "lcfirst", "ucfirst"], lambda parts: parts[0]),
    "lc": lambda parts: parts[0].lower(),
    "uc": lambda parts: parts[0].upper(),
}
