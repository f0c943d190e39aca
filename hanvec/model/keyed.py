"""A model as gensim's `KeyedVectors`, which is what `hanvec.load` returns."""

from collections.abc import Iterable
from functools import partial
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np
from gensim.models import KeyedVectors

from hanvec.model import neighbours
from hanvec.model.query import Vectors

if TYPE_CHECKING:
    from hanvec.model.search import Documents, Hit


def fill(keyed: KeyedVectors, words: list[str], counts: np.ndarray, vectors: np.ndarray) -> KeyedVectors:
    """Fill empty `KeyedVectors`. Unlike `add_vectors`, this makes no copy of the vectors."""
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
        """Return the tokens that training would have made of `text`."""
        return self._source.tokens(text)

    def embed(self, texts: Iterable[str], normalize: bool = False) -> np.ndarray:
        """Return sentence vectors: a row for each raw text, and of length 1 if `normalize`."""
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
        return neighbours.unit(vector) if norm else vector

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

    def most_similar(
        self, positive: Any = None, negative: Any = None, topn: Any = 10, *args: Any, **more: Any
    ) -> Any:
        """Answer as gensim does, but through the model's index if its vocabulary is large and unchanged."""
        is_plain = topn and not any([*args, *more.values()]) and self.vectors is self._source.model.vectors
        if not is_plain or len(self) < neighbours.INDEXED_FROM:
            return super().most_similar(positive, negative, topn, *args, **more)
        # Each side is a key or a vector, or a list of those, each perhaps with a weight.
        sides = [side if isinstance(side, list | tuple) else [side] for side in (positive, negative)]
        items = [*sides[0], *sides[1]]
        keys = [item[0] if isinstance(item, tuple | list) else item for item in items]
        given = [
            self.index_to_key[self.get_index(key)]
            for key in keys
            if np.isscalar(key) and self.has_index_for(key)
        ]
        indexer = SimpleNamespace(most_similar=partial(self._source.nearest, given=given))
        return super().most_similar(positive, negative, topn, indexer=indexer)

    def most_similar_cosmul(self, positive: Any = None, negative: Any = None, *args: Any, **more: Any) -> Any:
        """Convert the words first, since gensim looks in `key_to_index` for those to leave out."""
        return super().most_similar_cosmul(self._key(positive), self._key(negative), *args, **more)

    def fill_norms(self, force: bool = False) -> None:
        """Compute the rows' lengths. gensim's own way squares the whole matrix in memory."""
        if force or getattr(self, "norms", None) is None:
            self.norms = np.sqrt(np.einsum("ij,ij->i", self.vectors, self.vectors))

    def save(self, *args: Any, **kwargs: Any) -> None:
        """Save a plain `KeyedVectors`, which opens without hanvec and without the model's folder."""
        plain = KeyedVectors(self.vector_size)
        vars(plain).update({name: value for name, value in vars(self).items() if name != "_source"})
        plain.vectors = np.asarray(self.vectors)
        plain.save(*args, **kwargs)

    def _key(self, key: Any) -> Any:
        if isinstance(key, list):
            return [self._key(one) for one in key]
        return self._source.spelling(key) if isinstance(key, str) and key not in self.key_to_index else key
