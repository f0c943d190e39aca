"""Questions to a model, in raw text, which goes through the same steps as the text it was trained on."""

import difflib
import heapq
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import numpy as np

from hanvec.errors import HanvecError
from hanvec.model.folder import check_finite, damaged, read_model
from hanvec.model.locate import find_model
from hanvec.model.neighbours import Search, unit
from hanvec.model.unseen import compose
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
    """A model folder, open for queries. It needs neither gensim nor numba, and so starts quickly."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.model = read_model(folder)
        self.index = dict(zip(self.model.words, range(len(self.model.words)), strict=True))
        if len(self.index) < len(self.model.words):
            raise damaged(folder, "vocab.tsv lists a word twice")
        try:
            self._tokenizer = Tokenizer.load(folder, self.model.info["text"])
        except (HanvecError, KeyError, TypeError, ValueError) as error:
            raise damaged(folder, f"its text settings cannot be read ({error})") from None

    @classmethod
    def open(cls, model: str | Path) -> "Vectors":
        """`model` is a folder, or the name of a model in the workspace that we are in."""
        return cls(find_model(model))

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        """A worker process maps the same files, and is not sent a copy of them."""
        return type(self), (self.folder,)

    def spelling(self, word: str) -> str:
        """`word` as the vocabulary holds it, or would: 經濟 as 经济."""
        # Conversion goes by context, so it may change a word that it left alone within a sentence.
        return word if word in self.index else self._tokenizer.word(word.strip())

    def find(self, word: str) -> np.ndarray | None:
        """The word's own vector, or else one made from its characters, or else None."""
        return self._find(self.spelling(word))

    def vector(self, word: str) -> np.ndarray:
        """As `find`, but raises `UnknownWord`."""
        vector = self.find(word)
        if vector is None:
            raise UnknownWord(word, self._near_matches(self.spelling(word)))
        return vector

    def similar(self, word: str, n: int = 10) -> list[tuple[str, float]]:
        """The `n` words nearest to `word`, with their cosines."""
        return self._nearest(self.vector(word), n, [word])

    def analogy(self, a: str, b: str, c: str, n: int = 10) -> list[tuple[str, float]]:
        """`a` is to `b` as `c` is to what? By cosine with b - a + c, the three words left out."""
        first, second, third = unit(np.array([self.vector(word) for word in (a, b, c)]))
        return self._nearest(second - first + third, n, [a, b, c])

    def tokens(self, text: str) -> list[str]:
        """The tokens that training would have made of `text`."""
        return self._tokenizer.tokens(text)

    def embed(self, texts: Iterable[str]) -> np.ndarray:
        """A float32 row for each text: a known word's own vector, or else the mean of its tokens' vectors.

        Tokens without a vector are skipped, and a text that has none gives zeros.
        """
        if isinstance(texts, str):
            raise TypeError("embed takes a list of texts; for one, call embed([text])[0]")
        texts = list(texts)
        rows = np.zeros((len(texts), self.model.vectors.shape[1]), np.float32)
        for row, text in zip(rows, texts, strict=True):
            word = self.spelling(text)
            total, found = np.zeros(len(row)), 0
            for token in [word] if word in self.index else self.tokens(text):
                if (vector := self._find(token)) is not None:
                    total += vector
                    found += 1
            row[:] = total / max(found, 1)
        self._check(rows)
        return rows

    def _find(self, word: str) -> np.ndarray | None:
        row = self.index.get(word)
        return compose(self.model, word) if row is None else self._rows[row]

    @cached_property
    def _rows(self) -> np.ndarray:
        """The same memory as the map, without the cost of making a `memmap` object for every row."""
        return np.asarray(self.model.vectors)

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

    def _nearest(self, query: np.ndarray, n: int, given: list[str]) -> list[tuple[str, float]]:
        self._check(query)
        exclude = [self.index[word] for word in map(self.spelling, given) if word in self.index]
        (found,) = self._search.nearest(query[None], n, [exclude])
        return [(self.model.words[row], cosine) for row, cosine in found]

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
