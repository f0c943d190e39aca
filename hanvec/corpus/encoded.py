"""The corpus as integers, which is all that our trainers read.

| file | holds |
|---|---|
| `vocab.tsv` | word, tab, count before repeating; by falling count, so a word's line number is its id |
| `ids.npy` | int32, every token of an epoch in order, repeats included |
| `offsets.npy` | int64, where each paragraph starts in `ids`, and last its length |
| `seen.npy` | int64, how often each id is in `ids` |
| `withheld.npy` | only under `min_documents`: a row of `WITHHELD` for each id past the vocabulary's |
| `corpus.json` | the hash, each source's size and guards, and the dictionary's terms |
| `text/` | the settings, dictionary and stop words that made the tokens; every model gets a copy |
"""

from bisect import bisect_left
from collections.abc import Set
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from hanvec.errors import HanvecError
from hanvec.io.files import read_json
from hanvec.privacy.withhold import WITHHELD

# Rare words are searched this many at a time.
LINES = 1 << 17


@dataclass(frozen=True)
class Vocabulary:
    """The words that a model learns, by falling count."""

    words: list[str]
    counts: np.ndarray  # before repeating
    seen: np.ndarray  # in one epoch
    rows: np.ndarray  # int32: for each id of the corpus, its place in `words`, or -1. Ids may share a place.


class EncodedCorpus:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.info: dict[str, Any] = read_json(folder / "corpus.json")
        self.ids: np.ndarray = np.load(folder / "ids.npy", mmap_mode="r")
        self.offsets: np.ndarray = np.load(folder / "offsets.npy", mmap_mode="r")

    @cached_property
    def entries(self) -> tuple[list[str], np.ndarray]:
        """Every word, and its count before repeating."""
        return _parse((self.folder / "vocab.tsv").read_bytes())

    def vocabulary(self, min_count: int, known: Set[str] = frozenset()) -> Vocabulary:
        """The words counted at least `min_count` times, and the terms and `known` words that occur at all."""
        lines = _Lines(self.folder / "vocab.tsv")
        common = lines.reaching(min_count)
        rare = sorted({n for n in self.info["terms"].values() if n >= common} | lines.find(known, common))
        if common + len(rare) < 2:
            raise HanvecError(
                f"the train stage has nothing to learn from: min_count is {min_count}, and "
                f"{common + len(rare)} of the corpus's {len(lines):,} words occur that often. "
                "Lower min_count or add text."
            )
        words, counts = _parse(b"".join([lines.between(0, common), *(lines.between(n, n + 1) for n in rare)]))
        kept = np.append(np.arange(common), np.array(rare, int))
        seen = np.load(self.folder / "seen.npy", mmap_mode="r")
        rows = np.full(len(seen), -1, dtype=np.int32)
        rows[kept] = np.arange(len(kept))
        vocabulary = Vocabulary(words, counts, np.array(seen[kept]), rows)
        if len(self._withheld):
            return _with_admitted(vocabulary, self._withheld, seen[len(lines) :], min_count)
        return vocabulary

    def about(self, min_count: int) -> dict[str, Any]:
        """What a model with this `min_count` records of its corpus."""
        about = deepcopy({key: self.info[key] for key in ("hash", "tokens", "sources", "missing_terms")})
        table = self._withheld
        refused = table[(table["word"] >= 0) & (table["elsewhere"] < min_count)]
        for number, source in enumerate(about["sources"].values()):
            if guard := source.get("guards", {}).get("min_documents"):
                counts = refused["count"][refused["source"] == number]
                guard["tokens"] += int(counts.sum())
                guard["words"] += len(counts)
                del guard["undecided"]
        return about

    @cached_property
    def _withheld(self) -> np.ndarray:
        path = self.folder / "withheld.npy"
        return np.load(path) if path.exists() else np.zeros(0, WITHHELD)


class _Lines:
    """`vocab.tsv`, unparsed. Most of its words occur once, and no model wants those."""

    def __init__(self, path: Path) -> None:
        self._data = path.read_bytes()
        self._starts = np.append(0, np.flatnonzero(np.frombuffer(self._data, np.uint8) == ord("\n")) + 1)

    def __len__(self) -> int:
        return len(self._starts) - 1

    def between(self, start: int, stop: int) -> bytes:
        return self._data[self._starts[start] : self._starts[min(stop, len(self))]]

    def reaching(self, count: int) -> int:
        """How many words occur at least that often."""
        return bisect_left(range(len(self)), True, key=lambda n: _parse(self.between(n, n + 1))[1][0] < count)

    def find(self, words: Set[str], first: int) -> set[int]:
        """The lines, from `first` on, that hold one of the words."""
        found: set[int] = set()
        for start in range(first, len(self), LINES) if words else ():
            some, _ = _parse(self.between(start, start + LINES))
            found.update(number for number, word in enumerate(some, start) if word in words)
        return found


def _parse(lines: bytes) -> tuple[list[str], np.ndarray]:
    cells = lines.decode().replace("\t", "\n").split("\n")[:-1]
    return cells[::2], np.array(cells[1::2], dtype=np.int64)


def _with_admitted(before: Vocabulary, withheld: np.ndarray, seen: np.ndarray, min_count: int) -> Vocabulary:
    """The vocabulary with the withheld occurrences of the words that pass `min_count` elsewhere."""
    admitted = np.flatnonzero((withheld["word"] >= 0) & (withheld["elsewhere"] >= min_count))
    rows, places = before.rows, before.rows[withheld["word"][admitted]]
    rows[len(rows) - len(withheld) + admitted] = places
    np.add.at(before.counts, places, withheld["count"][admitted])
    np.add.at(before.seen, places, seen[admitted])
    order = np.argsort(-before.counts, stable=True)
    moved = np.append(np.argsort(order), -1).astype(np.int32)  # -1 stays -1
    words = [before.words[place] for place in order.tolist()]
    return Vocabulary(words, before.counts[order], before.seen[order], moved[rows])
