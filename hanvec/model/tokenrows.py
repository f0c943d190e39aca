"""What each token adds to a sentence's vector, under either kind of pooling."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hanvec.model import pooling
from hanvec.model.folder import Model
from hanvec.model.unseen import Composed, compose
from hanvec.text.letters import fold
from hanvec.text.signs import has_meaning
from hanvec.text.tokenizer import Tokenizer


class TokenRows(NamedTuple):
    """An entry for each token. A sentence's vector is the weighted mean of its tokens' rows."""

    rows: np.ndarray
    weights: np.ndarray  # 0 for a token that is skipped
    known: np.ndarray  # whether the model has learnt it, or all of its parts


class Pooling:
    """The mean takes the tokens that the filter keeps. Weighted pooling takes all that have a meaning."""

    def __init__(self, model: Model, index: Mapping[str, int], tokenizer: Tokenizer) -> None:
        # The same memory as the maps, without the cost of making a `memmap` object for every row.
        arrays = {name: np.asarray(array) for name, array in model.arrays.items()}
        self.model = replace(model, vectors=np.asarray(model.vectors), arrays=arrays)
        self.index, self.tokenizer = index, tokenizer
        self.weighted = "pooling" in arrays
        self.keeps_signs = self.weighted and model.info["pooling"].get("signs", False)
        self._stopwords = set(map(fold, tokenizer.stopwords))
        self._tuned = {token: row for row, token in enumerate(model.tuned)}

    def cut(self, texts: list[str]) -> list[list[str]]:
        return [line.split() for line in self.tokenizer.cut(texts, signs=self.keeps_signs)]

    def spell(self, tokens: list[str]) -> list[str]:
        """Return each of `cut`'s tokens as it is looked up, or "" if it is no part of the sentence."""
        spelt = zip(tokens, self.tokenizer.kept(tokens), strict=True)
        return [
            word or (fold(token) if self.weighted and self.counts(token) else "") for token, word in spelt
        ]

    def counts(self, token: str) -> bool:
        """Tell whether a token is a word, a number or a sign that the model keeps, and no stop word."""
        has_content = has_meaning(token) if self.keeps_signs else any(map(str.isalnum, token))
        return has_content and fold(token) not in self._stopwords

    def unseen(self, word: str) -> Composed:
        """Make a vector for a word that is not in the vocabulary. The mean uses only its characters."""
        return compose(self.model, self.index if self.weighted else {}, word)

    def rows(self, words: list[str]) -> TokenRows:
        """Return what each of `words`, spelt as in the vocabulary, adds to a sentence."""
        if not self.weighted:
            vectors, has_vector, known = self._look_up(words)
            return TokenRows(vectors, has_vector.astype(np.float32), known)
        learnt, fixed, weights, known = self.parts(words)
        found = TokenRows(learnt + fixed, weights, known)
        places = [place for place, word in enumerate(words) if word in self._tuned]
        if places:
            tuned, arrays = [self._tuned[words[place]] for place in places], self.model.arrays
            found.rows[places] += arrays["tuned"][tuned] + arrays["tuned_fixed"][tuned]
            found.weights[places] *= arrays["tuned_weights"][tuned]
            found.known[places] = True
        return found

    def parts(self, words: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Return the words' learnt parts, fixed parts and weights before any tuning, and which are known."""
        learnt, has_vector, known = self._look_up(words)
        learnt[has_vector] = pooling.learnt_rows(self.model, learnt[has_vector])
        # With no learnt part, the fixed one is as long as both would be.
        length = self.model.info["pooling"]["fixed"]
        lengths = np.where(has_vector, length, np.hypot(1, length)).astype(np.float32)
        fixed = pooling.fixed_rows(words, learnt.shape[1]) * lengths[:, None]
        shares = self._shares[[self.index.get(word, -1) for word in words]]
        return learnt, fixed, pooling.weights(shares), known

    def _look_up(self, words: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the words' vectors or zeros, which of them have a vector, and which are known."""
        rows = np.array([self.index.get(word, -1) for word in words], int)
        has_vector, known = rows >= 0, rows >= 0
        vectors = np.where(known[:, None], self.model.vectors[rows], 0)
        for place in np.flatnonzero(~known).tolist():
            vector, fault = self.unseen(words[place])
            if vector is not None:
                vectors[place], has_vector[place], known[place] = vector, True, not fault
        return vectors, has_vector, known

    @cached_property
    def _shares(self) -> np.ndarray:
        """Each word's share of the corpus, and at the end that of an unseen word."""
        return np.append(pooling.frequencies(self.model.counts), 0)
