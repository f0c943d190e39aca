"""Questions to a model, in raw text, which goes through the same steps as the text it was trained on."""

import difflib
import heapq
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import numpy as np

from hanvec.errors import HanvecError
from hanvec.model.folder import Model, check_finite, damaged
from hanvec.model.foreign import open_model
from hanvec.model.neighbours import Search, unit
from hanvec.model.sentences import Embedded, Embedder
from hanvec.model.tokenrows import MeanPooling, TokenRows, WeightedPooling
from hanvec.registry.locate import find_model
from hanvec.text.tokenizer import Tokenizer

NEAR_MATCHES = 5


class UnknownWord(HanvecError, KeyError):
    """The model has no vector for `word`. `near` holds known words that are written like it."""

    def __init__(self, word: str, near: list[str]) -> None:
        super().__init__(word, near)
        self.word, self.near = word, near

    def __str__(self) -> str:
        hint = f"Near matches: {', '.join(self.near)}" if self.near else "No known word is written like it."
        return f"{self.word[:100]!r} is not in the model's vocabulary. {hint}"


class Vectors:
    """A model, open for queries. It needs neither gensim nor numba, and so starts quickly."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._hold(*open_model(folder))
        if len(self.index) < len(self.model.words):
            raise damaged(folder, "vocab.tsv lists a word twice")

    @classmethod
    def open(cls, model: str | Path) -> "Vectors":
        """`model` is a name, a folder, a vectors file, `champion` or a `models:/` address."""
        return cls(find_model(model))

    @classmethod
    def of(cls, model: Model, tokenizer: Tokenizer, index: dict[str, int] | None = None) -> "Vectors":
        """A model that is in memory already. `index` gives each word's row, if the caller has made one."""
        vectors = cls.__new__(cls)
        vectors.folder = model.folder or Path()
        vectors._hold(model, tokenizer, index)
        return vectors

    def _hold(self, model: Model, tokenizer: Tokenizer, index: dict[str, int] | None = None) -> None:
        self.model, self.tokenizer = model, tokenizer
        self.index = index or dict(zip(model.words, range(len(model.words)), strict=True))
        kind = WeightedPooling if "pooling" in model.arrays else MeanPooling
        self._pooling = kind(model, self.index, tokenizer)
        self._embedder = Embedder(self._pooling)
        self._rows = self._pooling.model.vectors

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        """A worker process maps the same files, and is not sent a copy of them."""
        return type(self), (self.folder,)

    @property
    def space(self) -> str:
        """The id of its vector space. Vectors with the same id can be compared."""
        return self.model.space

    def spelling(self, word: str) -> str:
        """`word` as the vocabulary holds it, or would: 經濟 as 经济."""
        # Conversion goes by context, so it may change a word that it left alone within a sentence.
        return word if word in self.index else self.tokenizer.word(word.strip())

    def find(self, word: str) -> np.ndarray | None:
        """Its own vector; or else one made from its parts, if the model has characters; or else None."""
        word = self.spelling(word)
        if word in self.index:
            return np.asarray(self._rows[self.index[word]])
        return self._pooling.unseen(word) if self.model.chars else None

    def vector(self, word: str) -> np.ndarray:
        """As `find`, but raises `UnknownWord`."""
        vector = self.find(word)
        if vector is None:
            raise UnknownWord(word, self._near_matches(self.spelling(word)))
        return vector

    def similar(self, word: str, n: int = 10) -> list[tuple[str, float]]:
        """The `n` words nearest to `word`, with their cosines."""
        return self.nearest(self.vector(word), n, [word])

    def analogy(self, a: str, b: str, c: str, n: int = 10) -> list[tuple[str, float]]:
        """`a` is to `b` as `c` is to what? By cosine with b - a + c, the three words left out."""
        first, second, third = unit(np.array([self.vector(word) for word in (a, b, c)]))
        return self.nearest(second - first + third, n, [a, b, c])

    def nearest(self, query: np.ndarray, n: int = 10, given: Iterable[str] = ()) -> list[tuple[str, float]]:
        """The `n` words nearest to a vector, leaving out the words `given`."""
        self._check(query)
        exclude = [self.index[word] for word in map(self.spelling, given) if word in self.index]
        (found,) = self._search.nearest(query[None], n, [exclude])
        return [(self.model.words[row], cosine) for row, cosine in found]

    def tokens(self, text: str) -> list[str]:
        """The tokens that training would have made of `text`."""
        return self.tokenizer.tokens(text)

    def sentence_tokens(self, text: str) -> list[str]:
        """The tokens that `embed` makes of `text`. Weighted pooling keeps numbers and Latin words."""
        return self._embedder.tokens([text])[0]

    def sentence_tokens_of(self, texts: list[str]) -> list[list[str]]:
        """As `sentence_tokens`, for many texts at once."""
        return self._embedder.tokens(texts)

    def sentence_rows(self, words: list[str]) -> TokenRows:
        """What each of `words`, spelt as in the vocabulary, adds to a sentence: its row and its weight."""
        with np.errstate(all="ignore"):
            found = self._pooling.rows(words)
        self._check(found.rows)
        return found

    def embed(self, texts: Iterable[str], normalize: bool = False) -> np.ndarray:
        """A float32 row for each text, by the model's pooling, and of length 1 if `normalize`.

        A text with no token that counts gives zeros.
        """
        return self.embedded(texts, normalize).vectors

    def embedded(self, texts: Iterable[str], normalize: bool = False) -> Embedded:
        """As `embed`, and with each text's number of tokens, and of tokens that the model knows."""
        if isinstance(texts, str):
            raise TypeError("embed takes a list of texts; for one, call embed([text])[0]")
        with np.errstate(all="ignore"):
            found = self._embedder(list(texts))
        self._check(found.vectors)
        return found._replace(vectors=unit(found.vectors)) if normalize else found

    @cached_property
    def _search(self) -> Search:
        with np.errstate(all="ignore"):
            search = Search(self._rows)
            self._check(1 / search.scales)
        return search

    def _check(self, values: np.ndarray) -> None:
        """Opening a model does not read its vectors, so NaN in them shows only in what they give."""
        if not np.isfinite(values).all():
            check_finite(self.model)
            raise damaged(self.folder, "its arrays hold NaN or absurdly large values")

    def _near_matches(self, word: str) -> list[str]:
        """Known words that share most with `word`, the commoner first among equals."""
        word = word[:100]
        chars = set(word)
        sharing = (other for other in self.model.words if not chars.isdisjoint(other))
        # Overlap of sets is quick enough for a million words; difflib then weighs the characters' order.
        shortlist = heapq.nlargest(
            200, sharing, key=lambda other: len(chars.intersection(other)) / (len(word) + len(other))
        )
        shortlist.sort(key=lambda other: -difflib.SequenceMatcher(None, word, other).ratio())
        return shortlist[:NEAR_MATCHES]
