"""The corpus as integers, which is all that our trainers read.

| file | holds |
|---|---|
| `vocab.tsv` | word, tab, count before repeating; by falling count, so a word's line number is its id |
| `ids.npy` | int32, every token of an epoch in order, repeats included |
| `offsets.npy` | int64, where each paragraph starts in `ids`, and last its length |
| `seen.npy` | int64, how often each id is in `ids` |
| `withheld.npy` | only under `min_documents`: a row of `WITHHELD` for each id past the vocabulary's |
| `corpus.json` | the hash, each source's size, guards and origin, and the dictionary's terms |
| `text/` | the settings, dictionary and stop words that made the tokens; every model gets a copy |
"""

from collections.abc import Iterator, Set
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from hanvec.errors import HanvecError
from hanvec.io.files import read_json
from hanvec.privacy.documents import WITHHELD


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
        counts = np.fromiter((count for _, count in self._read_vocabulary()), np.int64)
        return [word for word, _ in self._read_vocabulary()], counts

    def _read_vocabulary(self) -> Iterator[tuple[str, int]]:
        with (self.folder / "vocab.tsv").open(encoding="utf-8", newline="\n") as file:
            for line in file:
                word, _, count = line.rpartition("\t")
                yield word, int(count)

    def vocabulary(self, min_count: int, known: Set[str] = frozenset()) -> Vocabulary:
        """Return the words counted at least `min_count` times, and the terms and `known` words that occur."""
        wanted, entries = {*self.info["terms"], *known}, enumerate(self._read_vocabulary())
        found = [(n, word, count) for n, (word, count) in entries if count >= min_count or word in wanted]
        seen = np.load(self.folder / "seen.npy", mmap_mode="r")
        size = len(seen) - len(self._withheld)
        if len(found) < 2:
            raise HanvecError(
                f"the train stage has nothing to learn from: min_count is {min_count}, and {len(found)} of "
                f"the corpus's {size:,} words occur that often. Lower min_count or add text."
            )
        kept, words, counts = map(list, zip(*found, strict=True))
        rows = np.full(len(seen), -1, dtype=np.int32)
        rows[kept] = np.arange(len(kept))
        vocabulary = Vocabulary(words, np.array(counts), np.array(seen[kept]), rows)
        if len(self._withheld):
            return _with_admitted(vocabulary, self._withheld, seen[size:], min_count)
        return vocabulary

    def about(self, min_count: int) -> dict[str, Any]:
        """Return what a model with this `min_count` records of its corpus."""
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


def _with_admitted(before: Vocabulary, withheld: np.ndarray, seen: np.ndarray, min_count: int) -> Vocabulary:
    """Add the withheld occurrences of the words that pass `min_count` elsewhere."""
    admitted = np.flatnonzero((withheld["word"] >= 0) & (withheld["elsewhere"] >= min_count))
    rows, places = before.rows, before.rows[withheld["word"][admitted]]
    rows[len(rows) - len(withheld) + admitted] = places
    np.add.at(before.counts, places, withheld["count"][admitted])
    np.add.at(before.seen, places, seen[admitted])
    order = np.argsort(-before.counts, stable=True)
    moved = np.append(np.argsort(order), -1).astype(np.int32)  # -1 stays -1
    words = [before.words[place] for place in order.tolist()]
    return Vocabulary(words, before.counts[order], before.seen[order], moved[rows])
