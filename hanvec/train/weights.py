"""The matrices that word2vec learns."""

from typing import NamedTuple

import numpy as np

from hanvec.train.kernels.maths import key, randomize
from hanvec.train.kernels.simd import aligned


class Weights(NamedTuple):
    """Both matrices are `aligned`: a row a word, and the columns past the model's size stay zero.

    A row's updates are multiplied by its entry of the float32 rates, if given: 0 freezes it.
    """

    vectors: np.ndarray
    context: np.ndarray
    vector_rates: np.ndarray | None = None
    context_rates: np.ndarray | None = None

    @classmethod
    def fresh(cls, words: int, size: int, seed: int) -> "Weights":
        """Small random vectors and zero context vectors, as in gensim."""
        vectors = aligned(words, size)
        randomize(vectors, size, 1 / size, key(seed, "vectors"))
        return cls(vectors, aligned(words, size))
