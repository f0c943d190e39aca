"""What the passes share: sentinel characters, and a way through nested brackets that copies no text twice."""

import re
from collections.abc import Callable

# Where something was dropped. It keeps its neighbours from forming new markup, and shows what to tidy.
GAP = "\x01"
# Where markup stood around text that stays. What follows it no longer starts a line or a cell.
WALL = "\x02"
# The end of a paragraph, without the meaning that a new line has in wikitext.
BREAK = "\x03"
# Between the cells of a table's row.
CELL = "\x06"
# On both sides of a number, which says what unknown template stood here. Its text may be missing.
HOLE = "\x05"
HOLES = re.compile(rf"{HOLE}(\d+){HOLE}")
# Around text that must not be converted. Unlike control characters, these outlast `lines_of`.
PROTECT, RELEASE = "\ufdd0", "\ufdd1"
_PLACEHOLDER = "\x04"
_PLACEHOLDERS = re.compile(rf"{_PLACEHOLDER}(\d+){_PLACEHOLDER}")
SENTINELS = GAP + WALL + BREAK + CELL + HOLE + PROTECT + RELEASE + _PLACEHOLDER
# What `str.splitlines` takes for the end of a line.
LINE_ENDS = "\n\v\f\r\x1c\x1d\x1e\x85\u2028\u2029"
_ESCAPES = {ord(character): f"&#{ord(character)};" for character in "<>[]{}|'=*:!_-"}
_LINE_START = re.compile(r"^[#;]", re.MULTILINE)


def without_sentinels(text: str) -> str:
    """Return the text without any sentinel."""
    for sentinel in SENTINELS:
        # Seeking a character is much faster than replacing it nowhere.
        if sentinel in text:
            text = text.replace(sentinel, "")
    return text


def literal(text: str) -> str:
    """Escape text so that no pass takes it for markup. The last pass decodes it."""
    return _LINE_START.sub(lambda match: f"&#{ord(match[0])};", text).translate(_ESCAPES)


class Placeholders:
    """Holds the result of an inner construct while the outer ones handle a short placeholder for it.

    So the work is linear at any depth, and an inner `|` or `=` cannot split an outer construct.
    """

    def __init__(self) -> None:
        self.held: list[str] = []

    def hold(self, text: str) -> str:
        """Return a placeholder for the text, or the text itself if it is short and can split nothing."""
        if len(text) < 50 and "|" not in text and "=" not in text:
            return text
        self.held.append(text)
        return f"{_PLACEHOLDER}{len(self.held) - 1}{_PLACEHOLDER}"

    def restore(self, text: str) -> str:
        """Put the held texts back, each only once, so that repeating an argument cannot multiply a page."""
        if _PLACEHOLDER not in text:
            return text
        out: list[str] = []
        pending = [text]
        while pending:
            parts = _PLACEHOLDERS.split(pending.pop())
            out.append(parts[0])
            for at in range(len(parts) - 2, 0, -2):
                number = int(parts[at])
                pending += parts[at + 1], self.held[number]
                self.held[number] = ""
        return "".join(out)


def unnest(
    text: str,
    opening: re.Pattern[str],
    closing: str,
    render: Callable[[str], str],
    placeholders: Placeholders,
) -> str:
    """Replace each pair of brackets, innermost first, by `render` of its content.

    A bracket has two characters. One with no partner goes, and the text around it stays.
    """
    out: list[str] = []
    opened: list[int] = []  # each open bracket's place in `out`
    done = 0
    for start in [*map(re.Match.start, opening.finditer(text)), len(text)]:
        # In "}-{" the two brackets share a character, and the closing one comes first.
        while opened and (end := text.find(closing, done, start + 1)) >= 0:
            out.append(text[done:end])
            place, done = opened.pop(), end + 2
            shown = render("".join(out[place:]))
            out[place:] = [placeholders.hold(shown) if opened else shown]
        if done <= start:
            out.append(text[done:start].replace(closing, ""))
            opened.append(len(out))
            done = start + 2
    return "".join(out)
