"""What a Wikipedia page says about converting its own text, carried from `extract` to `convert`.

In a shard, a paragraph's hints follow its text as JSON, after a separator that no cleaned text holds.
The `convert` stage applies them and removes them.
"""

import json
from typing import NamedTuple

SEPARATOR = "\x10hints:"
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


class Hint(NamedTuple):
    """A span of a paragraph that the converter's tables must not decide."""

    start: int
    end: int
    # What a rule of the page shows there under zh-cn. None protects the span as it is written.
    regional: str | None = None


def with_hints(text: str, hints: list[Hint]) -> str:
    """Return a paragraph as it is stored. The hints must be in order, and must not overlap."""
    if not hints:
        return text
    return text + SEPARATOR + _ENCODER.encode(hints)


def without_hints(paragraph: str) -> str:
    """Return the text of a stored paragraph: what is counted, compared and shown."""
    # Seeking one character is several times as fast as seeking the whole separator.
    if SEPARATOR[0] not in paragraph:
        return paragraph
    return paragraph.partition(SEPARATOR)[0]


def split_hints(paragraph: str) -> tuple[str, list[Hint]]:
    """Return the text and the hints of a stored paragraph."""
    text, _, stored = paragraph.partition(SEPARATOR)
    return text, [Hint(*hint) for hint in json.loads(stored or "[]")]
