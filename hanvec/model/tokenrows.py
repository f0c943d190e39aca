"""What each token adds to a sentence's vector, under either kind of pooling."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hanvec.model import pooling
from hanvec.model.folder import Model, damaged
from hanvec.model.unseen import compose, compose_phrase
from hanvec.text.letters import fold
from hanvec.text.tokenizer import Tokenizer


class TokenRows(NamedTuple):
    """An entry for each token. A sentence's vector is the weighted mean of its tokens' rows."""

    rows: np.ndarray
    weights: np.ndarray  # 0 for a token that is skipped
    known: np.ndarray  # whether the model has learnt anything about it, or about its parts


class MeanPooling:
    """The plain mean of the vectors of the tokens that the filter keeps."""

    dtype: type = np.float64  # of the sums

    def __init__(self, model: Model, index: Mapping[str, int], tokenizer: Tokenizer) -> None:
        # The same memory as the maps, without the cost of making a `memmap` object for every row.
        arrays = {name: np.asarray(array) for name, array in model.arrays.items()}
        self.model = replace(model, vectors=np.asarray(model.vectors), arrays=arrays)
        self.index, self.tokenizer = index, tokenizer

    def spell(self, tokens: list[str]) -> list[str | None]:
        """Each of the segmenter's tokens as it is looked up, or None if it is no part of the sentence."""
        return self.tokenizer.kept(tokens)

    def unseen(self, word: str) -> np.ndarray | None:
        """A vector for a word that is not in the vocabulary."""
        return compose(self.model, word)

    def rows(self, words: list[str]) -> TokenRows:
        vectors, _, known = self._look_up(words)
        return TokenRows(vectors, known.astype(np.float32), known)

    def _look_up(self, words: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each word's vector or zeros, its row in the vocabulary or -1, and whether it has a vector."""
        rows = np.array([self.index.get(word, -1) for word in words], int)
        known = rows >= 0
        vectors = np.zeros((len(words), self.model.vectors.shape[1]), np.float32)
        vectors[known] = self.model.vectors[rows[known]]
        for place in np.flatnonzero(~known).tolist():
            if (vector := self.unseen(words[place])) is not None:
                vectors[place], known[place] = vector, True
        return vectors, rows, known


class WeightedPooling(MeanPooling):
    """Rare tokens count for more, and so do those that the filter drops, but punctuation and stop words."""

    dtype = np.float32

    def __init__(self, model: Model, index: Mapping[str, int], tokenizer: Tokenizer) -> None:
        super().__init__(model, index, tokenizer)
        try:
            self._fixed = float(model.info["pooling"]["fixed"])
        except (KeyError, TypeError, ValueError):
            raise damaged(
                model.folder, "'pooling' in model.json states no length for the fixed part"
            ) from None
        self._tuned_rows = {token: row for row, token in enumerate(model.tuned)}

    def spell(self, tokens: list[str]) -> list[str | None]:
        kept = super().spell(tokens)
        return [word or self._dropped(token) for token, word in zip(tokens, kept, strict=True)]

    def unseen(self, word: str) -> np.ndarray | None:
        return compose_phrase(self.model, self.index, word)

    def rows(self, words: list[str]) -> TokenRows:
        vectors, rows, known = self._look_up(words)
        pooled = pooling.fixed_rows(words, vectors.shape[1])
        # With no learnt part, the fixed one is as long as both would be.
        pooled *= np.where(known, self._fixed, np.hypot(1, self._fixed)).astype(np.float32)[:, None]
        pooled[known] += pooling.learnt_rows(self.model, vectors[known])
        weights = pooling.weights(np.where(rows >= 0, self._frequencies[rows], 0))
        return self._tuned(words, TokenRows(pooled, weights, known))

    def _tuned(self, words: list[str], found: TokenRows) -> TokenRows:
        """Add to `found` what tuning has learnt about any of `words`."""
        places = [place for place, word in enumerate(words) if word in self._tuned_rows]
        if places:
            rows, arrays = [self._tuned_rows[words[place]] for place in places], self.model.arrays
            found.rows[places] += arrays["tuned"][rows] + arrays["tuned_fixed"][rows]
            found.weights[places] *= arrays["tuned_weights"][rows]
            found.known[places] = True
        return found

    def _dropped(self, token: str) -> str | None:
        word = fold(token)
        if word in self._stopwords or not any(map(str.isalnum, word)):
            return None
        return word

    @cached_property
    def _stopwords(self) -> set[str]:
        return set(map(fold, self.tokenizer.stopwords))

    @cached_property
    def _frequencies(self) -> np.ndarray:
        return pooling.frequencies(self.model.counts)
