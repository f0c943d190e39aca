"""The corpus as integers, which is all that our trainers read.

| file | holds |
|---|---|
| `vocab.tsv` | word, tab, count before repeating; by falling count, so a word's line number is its id |
| `ids.npy` | int32, every token of an epoch in order, repeats included |
| `offsets.npy` | int64, where each paragraph starts in `ids`, and last its length |
| `seen.npy` | int64, how often each id is in `ids` |
| `corpus.json` | the hash, each source's size, and the dictionary's terms |
| `text/` | the settings, dictionary and stop words that made the tokens; every model gets a copy |
"""

from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from hanvec.errors import HanvecError
from hanvec.io.files import read_json


@dataclass(frozen=True)
class Vocabulary:
    """The words that a model learns, by falling count."""

    words: list[str]
    counts: np.ndarray  # before repeating
    seen: np.ndarray  # in one epoch
    rows: np.ndarray  # int32: for each id of the corpus, its place in `words`, or -1


class EncodedCorpus:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.info: dict[str, Any] = read_json(folder / "corpus.json")
        self.ids: np.ndarray = np.load(folder / "ids.npy", mmap_mode="r")
        self.offsets: np.ndarray = np.load(folder / "offsets.npy", mmap_mode="r")

    @cached_property
    def entries(self) -> tuple[list[str], np.ndarray]:
        """Every word, and its count before repeating."""
        cells = (self.folder / "vocab.tsv").read_bytes().decode().replace("\t", "\n").split("\n")[:-1]
        return cells[::2], np.array(cells[1::2], dtype=np.int64)

    def vocabulary(self, min_count: int, known: Set[str] = frozenset()) -> Vocabulary:
        """The words counted at least `min_count` times, and the terms and `known` words that occur at all."""
        words, counts = self.entries
        keep = counts >= min_count
        keep[list(self.info["terms"].values())] = True
        if known:
            keep |= np.array([word in known for word in words])
        kept = np.flatnonzero(keep)
        if len(kept) < 2:
            raise HanvecError(
                f"the train stage has nothing to learn from: min_count is {min_count}, and {len(kept)} of "
                f"the corpus's {len(words):,} words occur that often. Lower min_count or add text."
            )
        rows = np.full(len(words), -1, dtype=np.int32)
        rows[kept] = np.arange(len(kept))
        seen = np.load(self.folder / "seen.npy")
        return Vocabulary([words[i] for i in kept], counts[kept], seen[kept], rows)
