"""Quote the text around a word, with its place."""

import re
from pathlib import Path
from typing import NamedTuple

from hanvec.io.shards import read_places, read_shard
from hanvec.text.letters import LATIN, fold

# A passage has this many characters on either side of its word.
REACH = 30
_GAP = re.compile(f"(?<![{LATIN}0-9]) | (?![{LATIN}0-9])")


class Passage(NamedTuple):
    source: str
    place: str
    before: str
    word: str
    after: str

    @property
    def marked(self) -> str:
        return f"{self.before}【{self.word}】{self.after}"


def quote(source: str, shard: Path, segmented: Path, numbers: list[int], spelling: str) -> list[Passage]:
    """A passage from each of those paragraphs of a shard of tokens.

    It is taken from the same shard in `segmented`, which still has punctuation and numbers, if that is there.
    """
    places = read_places(shard) if numbers else None
    if not places:
        return []
    tokens, pages, fuller = read_shard(shard), places.pages_of_paragraphs(), segmented / shard.name
    lines, sizes = tokens, places.sizes
    if (before := read_places(fuller)) and (before.files, before.spots) == (places.files, places.spots):
        lines, sizes = read_shard(fuller), before.sizes
    found = []
    for number in numbers:
        page = int(pages[number])
        first = sum(sizes[:page])
        # The filter only drops paragraphs, so the one that we want is no earlier in its page than it is now.
        candidates = lines[first + number - sum(places.sizes[:page]) : first + sizes[page]]
        line = next((line for line in candidates if _holds(line, tokens[number], spelling)), tokens[number])
        found.append(Passage(source, places.name(page), *_around(line, spelling)))
    return found


def _holds(line: str, tokens: str, spelling: str) -> bool:
    """Whether the filter could have made `tokens` of this line, and the word stands in it unbroken."""
    rest = iter(_folded(line).split())
    return _folded(spelling) in _folded(line) and all(token in rest for token in _folded(tokens).split())


def _folded(line: str) -> str:
    return f" {' '.join(map(fold, line.split(' ')))} "


def _around(line: str, spelling: str) -> tuple[str, str, str]:
    start = _folded(line).index(_folded(spelling))
    end = start + len(spelling)
    # The spaces between Latin words stay, also those beside the word itself.
    before = _GAP.sub("", line[max(start - 3 * REACH, 0) : start + 1])[:-1]
    after = _GAP.sub("", line[end - 1 : end + 3 * REACH])[1:]
    if len(before) > REACH:
        before = "…" + before[-REACH:]
    if len(after) > REACH:
        after = after[:REACH] + "…"
    return before, _GAP.sub("", line[start:end]), after
