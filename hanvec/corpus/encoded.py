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

from collections.abc import Set
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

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
        words, counts = self._read_vocabulary()
        return words.to_pylist(), counts

    def _read_vocabulary(self) -> tuple[pa.ChunkedArray, np.ndarray]:
        """Most words occur once, and no model wants those, so they stay out of Python's strings."""
        table = csv.read_csv(
            self.folder / "vocab.tsv",
            csv.ReadOptions(column_names=["word", "count"], block_size=1 << 26),
            csv.ParseOptions(delimiter="\t", quote_char=False),
            csv.ConvertOptions(column_types={"word": pa.string(), "count": pa.int64()}),
        )
        return table["word"], table["count"].to_numpy()

    def vocabulary(self, min_count: int, known: Set[str] = frozenset()) -> Vocabulary:
        """Return the words counted at least `min_count` times, and the terms and `known` words that occur."""
        words, counts = self._read_vocabulary()
        wanted = pa.array([*self.info["terms"], *known], pa.string())
        kept = np.flatnonzero((counts >= min_count) | pc.is_in(words, wanted).to_numpy())
        if len(kept) < 2:
            raise HanvecError(
                f"the train stage has nothing to learn from: min_count is {min_count}, and {len(kept)} of "
                f"the corpus's {len(words):,} words occur that often. Lower min_count or add text."
            )
        seen = np.load(self.folder / "seen.npy", mmap_mode="r")
        rows = np.full(len(seen), -1, dtype=np.int32)
        rows[kept] = np.arange(len(kept))
        vocabulary = Vocabulary(words.take(kept).to_pylist(), counts[kept], np.array(seen[kept]), rows)
        if len(self._withheld):
            return _with_admitted(vocabulary, self._withheld, seen[len(words) :], min_count)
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
