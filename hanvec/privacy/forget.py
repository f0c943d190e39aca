"""The names and phrases of the `forget` lists, and where a text holds them. No message quotes an entry."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from hanvec.errors import HanvecError, warn
from hanvec.io.files import read_json, write_json
from hanvec.privacy.messages import BLANK
from hanvec.privacy.spelling import BARRIER, Span, cut, merged, searchable
from hanvec.text.letters import LATIN, fold_long
from hanvec.text.phrases import Phrases, from_codes, to_codes

LONGEST = 200

# What may stand inside a name without making it another, as in 张 三 or 约翰·史密斯. `_` is a folded space.
_GAPS = to_codes("_·-.\n")
_INSIDE_WORD = re.compile(f"(?<=[{LATIN}])[{LATIN}]")


@dataclass(frozen=True)
class ForgetList:
    entries: tuple[str, ...] = field(default=(), repr=False)
    # The folder in which earlier lists left their marks.
    history: Path | None = field(default=None, repr=False, compare=False)

    def __bool__(self) -> bool:
        return bool(self.entries)

    def spans(self, text: str) -> list[Span]:
        """Find the mentions: in either script, any width and case, and across gaps and line breaks."""
        if not self.entries:
            return []
        folded = fold_long(searchable(text))
        bare, places = _without_gaps(folded)
        found = ((int(places[start]), int(places[end - 1]) + 1) for start, end in _finder(self).find(bare))
        # Li is no part of Linux.
        return merged(span for span in found if not any(_INSIDE_WORD.match(folded, edge) for edge in span))

    def found_in(self, text: str) -> bool:
        return bool(self.spans(text))

    def among(self, words: Sequence[str]) -> list[int]:
        """Return the places of the words that are an entry, or hold one."""
        starts = [start for start, _ in self.spans(BARRIER.join(words))]
        ends = np.cumsum([len(word) + 1 for word in words])
        return list(np.unique(np.searchsorted(ends, starts, side="right")).tolist())

    def blank(self, text: str) -> str:
        """Return the text with stars for each mention."""
        return cut(text, self.spans(text), BLANK)

    @cached_property
    def digest(self) -> str | None:
        """What an output records of the list. It covers the whole list, and each guess at it is slow."""
        if not self.entries:
            return None
        listed = "\n".join(sorted(self.entries)).encode()
        return hashlib.scrypt(listed, salt=b"hanvec forget", n=1 << 15, r=8, p=1, maxmem=1 << 26).hex()[:32]

    def is_within(self, digest: str | None) -> bool:
        """Return whether the list with that digest is known to have had every entry of this one."""
        if not digest or not self.history or not (self.history / f"{digest}.json").exists():
            return digest == self.digest
        return set(self._marks(digest)) <= set(read_json(self.history / f"{digest}.json"))

    def remember(self) -> None:
        """Store a mark for each entry, so that taking one off the list later taints nothing."""
        if self.digest and self.history and not (self.history / f"{self.digest}.json").exists():
            write_json(self.history / f"{self.digest}.json", self._marks(self.digest))

    def _marks(self, digest: str) -> list[str]:
        return sorted(hashlib.sha256((digest + entry).encode()).hexdigest()[:16] for entry in self.entries)


def read_forget_file(path: Path, encoding: str | None = None) -> tuple[str, ...]:
    """Read a list's entries: one a line, several on a line, or a table's column of names."""
    from hanvec.privacy.entries import read_entries

    if not path.exists() or path.is_dir():
        raise HanvecError(f"forget: there is no file {path}")
    found = list(read_entries(path, encoding))
    if not found:
        warn(f"the forget list {path.name} has no entries, so it removes nothing")
    for (number, _), entry in zip(found, _bare(entry for _, entry in found), strict=False):
        if not 2 <= len(entry) <= LONGEST:
            raise HanvecError(
                f"{path}, line {number}: an entry must have 2 to {LONGEST} characters. Give one name or "
                "phrase a line, or head a table's column with `name` or `姓名`."
            )
    return tuple(sorted({entry for _, entry in found}))


@lru_cache(maxsize=4)
def _finder(forget: ForgetList) -> Phrases:
    """Build the finder of a list. An accent may be a character of its own, in the list or in the text."""
    spellings = (unicodedata.normalize(form, entry) for entry in forget.entries for form in ("NFC", "NFD"))
    return Phrases(entry for entry in _bare({*forget.entries, *spellings}) if len(entry) > 1)


def _bare(entries: Iterable[str]) -> list[str]:
    """Return each entry in the form in which it is sought."""
    return _without_gaps(fold_long(searchable(BARRIER.join(entries))))[0].split(BARRIER)


def _without_gaps(folded: str) -> tuple[str, np.ndarray]:
    """Return the other characters, and the place that each had."""
    codes = to_codes(folded)
    places = np.flatnonzero(~np.isin(codes, _GAPS))
    return from_codes(codes[places]), places
