"""A model as gensim's `KeyedVectors`, which is what `hanvec.load` returns."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from gensim.models import KeyedVectors

from hanvec.model.neighbours import unit
from hanvec.model.query import Vectors

if TYPE_CHECKING:
    from hanvec.model.search import Documents, Hit


def fill(keyed: KeyedVectors, words: list[str], counts: np.ndarray, vectors: np.ndarray) -> KeyedVectors:
    """As `add_vectors` on an empty one, but with no copy of the vectors."""
    keyed.index_to_key = list(words)
    keyed.key_to_index = dict(zip(words, range(len(words)), strict=True))
    keyed.vectors, keyed.next_index = vectors, len(words)
    keyed.expandos["count"] = counts
    keyed.lifecycle_events = None  # or a saved copy would hold the time and the host
    return keyed


class ChineseVectors(KeyedVectors):
    """Keys go through the model's own conversion, and an unseen one gets a vector from its parts.

    As with gensim's fastText vectors, `word in vectors` says whether `vectors[word]` works, and
    `key_to_index` holds the vocabulary itself.
    """

    _source: Vectors

    @classmethod
    def of(cls, source: Vectors) -> "ChineseVectors":
        keyed = cls(source.model.vectors.shape[1])
        keyed._source = source
        fill(keyed, source.model.words, source.model.counts, source.model.vectors)
        return keyed

    def tokens(self, text: str) -> list[str]:
        """The tokens that training would have made of `text`."""
        return self._source.tokens(text)

    def embed(self, texts: Iterable[str], normalize: bool = False) -> np.ndarray:
        """Sentence vectors, a row for each raw text, and of length 1 if `normalize`."""
        return self._source.embed(texts, normalize)

    def search(self, docs: "Documents", query: str, n: int = 10) -> list["Hit"]:
        """Rank the paragraphs of a file or folder, or a list of texts, by BM25 and vectors together."""
        from hanvec.model.search import Index

        return Index.of(self._source, docs).search(query, n)

    @property
    def space(self) -> str:
        """The id of its vector space. Vectors with the same id can be compared."""
        return self._source.space

    def get_index(self, key: Any, default: int | None = None) -> Any:
        return super().get_index(self._key(key), default)

    def __contains__(self, key: Any) -> bool:
        return self.has_index_for(key) or (isinstance(key, str) and self._source.find(key) is not None)

    def get_vector(self, key: Any, norm: bool = False) -> Any:
        if not isinstance(key, str) or self.has_index_for(key):
            return super().get_vector(key, norm)
        vector = self._source.vector(key)
        return unit(vector) if norm else vector

    def get_mean_vector(
        self,
        keys: Any,
        weights: Any = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> Any:
        for key in [] if ignore_missing else keys:
            if isinstance(key, str):
                self.get_vector(key)  # our error has near matches, and gensim's has not
        return super().get_mean_vector(keys, weights, pre_normalize, post_normalize, ignore_missing)

    def most_similar_cosmul(self, positive: Any = None, negative: Any = None, *args: Any, **more: Any) -> Any:
        """gensim finds the words to leave out of the answer in `key_to_index`, so they must be converted."""
        return super().most_similar_cosmul(self._key(positive), self._key(negative), *args, **more)

    def fill_norms(self, force: bool = False) -> None:
        """gensim's own squares the whole matrix in memory, which would undo the mapping."""
        if force or getattr(self, "norms", None) is None:
            self.norms = np.sqrt(np.einsum("ij,ij->i", self.vectors, self.vectors))

    def save(self, *args: Any, **kwargs: Any) -> None:
        """Saves a plain `KeyedVectors`, which opens without hanvec and without the model's folder."""
        plain = KeyedVectors(self.vector_size)
        vars(plain).update({name: value for name, value in vars(self).items() if name != "_source"})
        plain.vectors = np.asarray(self.vectors)
        plain.save(*args, **kwargs)

    def _key(self, key: Any) -> Any:
        if isinstance(key, list):
            return [self._key(one) for one in key]
        return self._source.spelling(key) if isinstance(key, str) and key not in self.key_to_index else key
