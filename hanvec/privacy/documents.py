"""Decide which occurrences `min_documents` keeps from counting.

An occurrence of a word that is in too few of its source's documents still counts if the word passes
`min_count` in a source without the guard. Each model has its own `min_count`, so such occurrences get an id
of their own, past the vocabulary's, and each model decides. Words that no such source has share one id
that never counts, and their spelling is not stored.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from hanvec.io.funnel import Tally

# The occurrences of one word in one source, where it is in too few documents. They count for a model whose
# `min_count` is no higher than `elsewhere`, the word's highest count in a source without the guard.
# `word` is its ordinary id. A source's words that are in no such source share a row, whose `word` is -1.
WITHHELD = np.dtype([("source", "<i4"), ("word", "<i4"), ("count", "<i8"), ("elsewhere", "<i8")])


@dataclass
class Withheld:
    """One guarded source's rare words, by provisional id."""

    source: int
    counts: np.ndarray  # 0 for a word that is in enough documents
    elsewhere: np.ndarray  # each word's highest count in a source without the guard
    documents: int  # how many the source has

    @property
    def removed(self) -> np.ndarray:
        return np.flatnonzero((self.counts > 0) & (self.elsewhere == 0))

    @property
    def undecided(self) -> np.ndarray:
        return np.flatnonzero((self.counts > 0) & (self.elsewhere > 0))

    def renumber(self, final: np.ndarray, first: int) -> tuple[np.ndarray, np.ndarray]:
        """Return this source's final ids, new ones from `first` on, and a row of `withheld.npy` for each."""
        removed, undecided = self.removed, self.undecided
        undecided = undecided[np.argsort(final[undecided])]
        shared = (self.source, -1, self.counts[removed].sum(), 0)
        apart = [(self.source, final[word], self.counts[word], self.elsewhere[word]) for word in undecided]
        own = final.copy()
        own[removed], own[undecided] = first, first + 1 + np.arange(len(undecided))
        return own, np.array([shared, *apart], WITHHELD)

    def record(self, tally: Tally, repeat: int) -> None:
        """Count in `tally` what is withheld from a source that is seen `repeat` times."""
        tokens = int(self.counts[self.removed].sum())
        tally.drop("in fewer documents than min_documents", tokens=tokens)
        tally.given["tokens"] -= tokens * repeat
        undecided = int(self.counts[self.undecided].sum())
        tally.guards["min_documents"] = Counter(
            documents=self.documents, tokens=tokens, words=len(self.removed), undecided=undecided
        )
