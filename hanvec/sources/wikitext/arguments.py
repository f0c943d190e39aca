"""A template's arguments, and the patterns that show them.

| in a pattern | shows |
|---|---|
| `{2}`, `{text}` | that argument |
| `{3|1}` | the first of these that is not empty |
| `{*、}` | all the numbered arguments, joined by what follows the star |
| `[（{2}）]` | the whole bracket, only if the argument is not empty |
"""

import re
from collections.abc import Callable
from itertools import count, takewhile

Arguments = dict[str, str]
# The wikitext that a template shows, or None if its arguments are not enough to tell.
Show = Callable[[Arguments], str | None]

_PIPES = re.compile(r"\||\[\[|\]\]|-\{|\}-")
_NAMED = re.compile(r"([^=<\[{]*+)=")
_FIELD = re.compile(r"\[([^\[{]*)\{([^}]+)\}([^\]]*)\]|\{([^}]+)\}|([^\[{]+)")


def split_parts(inner: str) -> list[str]:
    """Split what is between a template's braces at the pipes that are outside links and conversion blocks."""
    if "[[" not in inner and "-{" not in inner:
        return inner.split("|")
    parts, depth, done = [], 0, 0
    for match in _PIPES.finditer(inner):
        if match[0] in ("[[", "-{"):
            depth += 1
        elif match[0] != "|":
            depth = max(depth - 1, 0)
        elif not depth:
            parts.append(inner[done : match.start()])
            done = match.end()
    return [*parts, inner[done:]]


def read_arguments(inner: str) -> Arguments:
    """Return the arguments by name. Those that have none are numbered from "1"."""
    arguments, number = {}, 0
    for part in split_parts(inner)[1:]:
        if "=" in part and (named := _NAMED.match(part)):
            arguments[named[1].strip()] = part[named.end() :].strip()
        else:
            number += 1
            arguments[str(number)] = part.strip()
    return arguments


def positional(arguments: Arguments) -> list[str]:
    """Return the numbered arguments that are not empty, in order."""
    keys = takewhile(arguments.__contains__, map(str, count(1)))
    return [arguments[key] for key in keys if arguments[key]]


def compile_pattern(pattern: str) -> Show:
    """Return the function that fills a pattern with a template's arguments."""
    fields = [
        (fixed, before, (optional or required).split("|"), after)
        for before, optional, after, required, fixed in _FIELD.findall(pattern)
    ]

    def fill(arguments: Arguments) -> str | None:
        shown = ""
        for fixed, before, keys, after in fields:
            if fixed:
                shown += fixed
            elif value := _first(arguments, keys):
                shown += before + value + after
        # The template was given its words under a name that the pattern does not know.
        if not shown and any(arguments.values()):
            return None
        return shown

    return fill


def _first(arguments: Arguments, keys: list[str]) -> str:
    for key in keys:
        if key[0] == "*":
            return key[1:].join(positional(arguments))
        if value := arguments.get(key):
            return value
    return ""
