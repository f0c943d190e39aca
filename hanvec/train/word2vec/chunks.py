"""Words and their windows in plain NumPy, for the trainers that have no kernels of ours."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from hanvec.corpus.encoded import EncodedCorpus, Vocabulary

NO_WORD = -1


def divide(corpus: EncodedCorpus, tokens: int) -> list[tuple[int, int]]:
    """Divide the corpus into ranges of whole paragraphs, of about equal length and about `tokens` at most."""
    bounds = np.linspace(0, len(corpus.ids), -(-len(corpus.ids) // tokens) + 1)
    return list(pairwise(np.unique(np.searchsorted(corpus.offsets, bounds)).tolist()))


@dataclass(frozen=True)
class Chunk:
    """A run of the vocabulary's words, and the number of the paragraph that each is in."""

    words: np.ndarray
    paragraphs: np.ndarray

    @classmethod
    def read(cls, corpus: EncodedCorpus, vocabulary: Vocabulary, span: tuple[int, int]) -> "Chunk":
        offsets = corpus.offsets[span[0] : span[1] + 1]
        words = vocabulary.rows[corpus.ids[offsets[0] : offsets[-1]]]
        paragraphs = np.repeat(np.arange(*span, dtype=np.int32), np.diff(offsets))
        known = words >= 0
        return cls(words[known], paragraphs[known])

    def subsampled(self, chances: np.ndarray, random: np.random.RandomState) -> "Chunk":
        kept = random.rand(len(self.words)) < chances[self.words]
        return Chunk(self.words[kept], self.paragraphs[kept])

    def windows(
        self, positions: np.ndarray, window: int, random: np.random.RandomState
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the word at each position that has a context, and a row of that, padded with `NO_WORD`.

        Each window is shrunk to a random width, so that near words count for more.
        """
        shifts = np.delete(np.arange(-window, window + 1), window)
        around = positions[:, None] + shifts
        clipped = around.clip(0, len(self.words) - 1)
        inside = (around == clipped) & (self.paragraphs[clipped] == self.paragraphs[positions, None])
        inside &= np.abs(shifts) <= random.randint(1, window + 1, (len(positions), 1))
        some = inside.any(axis=1)
        return self.words[positions[some]], np.where(inside, self.words[clipped], NO_WORD)[some]
