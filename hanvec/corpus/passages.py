"""Quote the text around a word, with its place."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hanvec.io.shards import read_places, read_shard
from hanvec.text.letters import fold, unspaced

# A passage has this many characters on either side of its word.
REACH = 30


class Passage(NamedTuple):
    source: str
    place: str
    before: str
    word: str
    after: str

    @property
    def marked(self) -> str:
        return f"{self.before}【{self.word}】{self.after}"


def quote(source: str, shard: Path, segmented: Path, numbers: list[int], spelling: str) -> Iterator[Passage]:
    """Yield a passage from each of those paragraphs of a shard.

    It is taken from the same shard in `segmented`, which still has punctuation and numbers, if that is there.
    """
    tokens, places = read_shard(shard), read_places(shard)
    lines, sizes, fuller = tokens, places.sizes, segmented / shard.name
    if fuller.exists() and read_places(fuller).spots == places.spots:
        lines, sizes = read_shard(fuller), read_places(fuller).sizes
    # The filter joins the pieces of a mixed word.
    word = re.compile(rf"(?<!\S){' ?'.join(map(re.escape, fold(spelling.replace(' ', ''))))}(?!\S)")
    pages = places.pages_of_paragraphs()
    for number in numbers:
        page = int(pages[number])
        first = sum(sizes[:page])
        # The filter only drops paragraphs, so the one that we want is no earlier in its page than it is now.
        for line in [*lines[first + number - sum(places.sizes[:page]) : first + sizes[page]], tokens[number]]:
            found = word.search(" ".join(map(fold, line.split(" "))))
            if found and _could_give(line, tokens[number]):
                yield Passage(source, places.name(page), *_around(line, *found.span()))
                break


def _could_give(line: str, tokens: str) -> bool:
    """Return whether the filter could have made `tokens` of this line."""
    rest = iter(fold(line))
    return all(char in rest for char in fold(tokens.replace(" ", "")))


def _around(line: str, start: int, end: int) -> tuple[str, str, str]:
    # The spaces between Latin words stay, also those beside the word itself.
    before = unspaced(line[max(start - 3 * REACH, 0) : start + 1])[:-1]
    after = unspaced(line[end - 1 : end + 3 * REACH])[1:]
    if len(before) > REACH:
        before = "…" + before[-REACH:]
    if len(after) > REACH:
        after = after[:REACH] + "…"
    return before, unspaced(line[start:end]), after
