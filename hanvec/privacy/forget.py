"""The names and phrases of a `forget` list, and where a text holds them. No message quotes an entry."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np

from hanvec.errors import HanvecError
from hanvec.privacy.entries import read_entries
from hanvec.privacy.spelling import Span, cut, merged, plain_form
from hanvec.sources.settings import CorpusSettings, SourceSettings
from hanvec.text.letters import LATIN, fold_long
from hanvec.text.phrases import Phrases, from_codes, to_codes

LONGEST = 200
BLANK = "***"

# What may stand inside a name without making it another, as in 张 三 or 约翰·史密斯. `_` is a folded space.
_GAPS = to_codes("_·-.")
_INSIDE_WORD = re.compile(f"(?<=[{LATIN}])[{LATIN}]")


@dataclass(frozen=True)
class ForgetList:
    entries: tuple[str, ...] = field(default=(), repr=False)

    # No mention, with a gap or two between its characters, is longer.
    REACH = 3 * LONGEST

    def __bool__(self) -> bool:
        return bool(self.entries)

    def spans(self, text: str) -> list[Span]:
        """The mentions: in either script, any width and case, and whatever gaps they were typed with."""
        if not self.entries:
            return []
        folded = _folded(text)
        bare, places = _without_gaps(folded)
        found = ((int(places[start]), int(places[end - 1]) + 1) for start, end in _finder(self).find(bare))
        # Li is no part of Linux.
        return merged(span for span in found if not any(_INSIDE_WORD.match(folded, edge) for edge in span))

    def found_in(self, text: str) -> bool:
        return bool(self.spans(text))

    def among(self, words: Sequence[str]) -> list[int]:
        """The places of the words that are an entry, or hold one."""
        starts = [start for start, _ in self.spans("\n".join(words))]
        if not starts:
            return []
        ends = np.cumsum([len(word) + 1 for word in words])
        return list(np.unique(np.searchsorted(ends, starts, side="right")).tolist())

    def blank(self, text: str) -> str:
        return cut(text, self.spans(text), BLANK)


def read_forget_lists(corpus: CorpusSettings, root: Path) -> ForgetList:
    """The entries of every source's list. Relative paths start at `root`."""
    lists = (read_forget_list(source, root) for source in (corpus, *corpus.extra.values()))
    return ForgetList(tuple(sorted({entry for found in lists for entry in found.entries})))


def read_forget_list(source: SourceSettings, root: Path) -> ForgetList:
    """One source's list: an entry a line, several on a line, or a table's column of names."""
    if source.forget is None:
        return ForgetList()
    path = root / Path(source.forget).expanduser()
    if not path.exists() or path.is_dir():
        raise HanvecError(f"forget: there is no file {path}")
    found = list(read_entries(path, source.forget_encoding))
    bare, _ = _without_gaps(_folded("".join(f"{entry}\n" for _, entry in found)))
    for (number, _), entry in zip(found, bare.split("\n"), strict=False):
        if not 2 <= len(entry) <= LONGEST:
            raise HanvecError(
                f"{path}, line {number}: an entry must have 2 to {LONGEST} characters. Give one name or "
                "phrase a line, or head a table's column with `name` or `姓名`."
            )
    return ForgetList(tuple(sorted({entry for _, entry in found})))


def _folded(text: str) -> str:
    return fold_long(plain_form()(text))


def _without_gaps(folded: str) -> tuple[str, np.ndarray]:
    """The other characters, and the place that each had."""
    codes = to_codes(folded)
    places = np.flatnonzero(~np.isin(codes, _GAPS))
    return from_codes(codes[places]), places


@lru_cache(maxsize=4)
def _finder(forget: ForgetList) -> Phrases:
    bare, _ = _without_gaps(_folded("\n".join(forget.entries)))
    return Phrases(entry for entry in bare.split("\n") if len(entry) > 1)
