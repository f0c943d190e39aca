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
from hanvec.model.neighbours import FastSearch, Search, unit
from hanvec.model.sentences import Embedded, Embedder
from hanvec.model.tokenrows import Pooling, TokenRows
from hanvec.model.unseen import Composed
from hanvec.text.settings import FilterSettings, SegmentSettings, TextSettings
from hanvec.text.tokenizer import Tokenizer

NEAR_MATCHES = 5
# This guesses no words, so what it leaves whole is in the segmenter's dictionary.
_BY_DICTIONARY = Tokenizer(
    TextSettings(segment=SegmentSettings(hmm=False), filter=FilterSettings(keep="han"))
)


class UnknownWord(HanvecError, KeyError):
    """The model has no vector for `word`. `near` holds known words that are written like it."""

    def __init__(self, word: str, near: list[str], reason: str = "") -> None:
        super().__init__(word, near, reason)
        self.word, self.near, self.reason = word, near, reason

    def __str__(self) -> str:
        why = f", and {self.reason}" if self.reason else ""
        hint = f"Near matches: {', '.join(self.near)}" if self.near else "No known word is written like it."
        return f"{self.word[:100]!r} is not in the model's vocabulary{why}. {hint}"


class Vectors:
    """A model's folder or a vectors file, open for queries. `hanvec.Vectors` also opens one by its name."""

    # Whether a large vocabulary gets an index at the first query. Building it takes as long as 50 without.
    indexed = True

    def __init__(
        self, folder: Path, opened: tuple[Model, Tokenizer] | None = None, index: dict[str, int] | None = None
    ) -> None:
        self.folder = folder
        self.model, self.tokenizer = opened or open_model(folder)
        self.index = index or dict(zip(self.model.words, range(len(self.model.words)), strict=True))
        if not opened and len(self.index) < len(self.model.words):
            raise damaged(folder, "vocab.tsv lists a word twice")
        self._pooling = Pooling(self.model, self.index, self.tokenizer)
        self._embedder = Embedder(self._pooling)

    @classmethod
    def of(cls, model: Model, tokenizer: Tokenizer, index: dict[str, int] | None = None) -> "Vectors":
        """Wrap a model that is in memory. `index` gives each word's row, if the caller has made one."""
        return cls(model.folder or Path(), (model, tokenizer), index)

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        """Pickle the path alone, so that a worker process maps the same files."""
        return type(self), (self.folder,)

    @property
    def space(self) -> str:
        """The id of its vector space. Vectors with the same id can be compared."""
        return self.model.space

    def spelling(self, word: str) -> str:
        """Return `word` as the vocabulary holds it, or would: 經濟 as 经济."""
        # Conversion goes by context, so it may change a word that it left alone within a sentence.
        return word if word in self.index else self.tokenizer.word(word.strip())

    def find(self, word: str) -> np.ndarray | None:
        """Return a word's vector or None. A model with characters makes one of parts that it all knows."""
        word = self.spelling(word)
        if word in self.index:
            return np.asarray(self.model.vectors[self.index[word]])
        vector, fault = self._composed(word)
        return None if fault else vector

    def vector(self, word: str) -> np.ndarray:
        """Return what `find` does, but raise `UnknownWord` in place of None."""
        vector = self.find(word)
        if vector is None:
            raise UnknownWord(word, self._near_matches(self.spelling(word)), self.why_unknown(word))
        return vector

    def why_unknown(self, word: str) -> str:
        """Name the setting that kept a word from the model, or else the part of it that the model lacks."""
        # A vectors file does not say how its text was filtered.
        dropped = self.tokenizer.why_dropped(word) if "text" in self.model.info else ""
        return dropped or self._composed(self.spelling(word)).fault

    def similar(self, word: str, n: int = 10) -> list[tuple[str, float]]:
        """Return the `n` words nearest to `word`, with their cosines."""
        return self.nearest(self.vector(word), n, [word])

    def analogy(self, a: str, b: str, c: str, n: int = 10) -> list[tuple[str, float]]:
        """Answer "`a` is to `b` as `c` is to what?" by cosine with b - a + c, the three words left out."""
        first, second, third = unit(np.array([self.vector(word) for word in (a, b, c)]))
        return self.nearest(second - first + third, n, [a, b, c])

    def nearest(self, query: np.ndarray, n: int = 10, given: Iterable[str] = ()) -> list[tuple[str, float]]:
        """Return the `n` words nearest to a vector, leaving out the words `given`."""
        self._check(query)
        exclude = [self.index[word] for word in map(self.spelling, given) if word in self.index]
        (found,) = self._search.nearest(query[None], n, [exclude])
        return [(self.model.words[row], cosine) for row, cosine in found]

    def tokens(self, text: str) -> list[str]:
        """Return the tokens that training would have made of `text`."""
        return self.tokenizer.tokens(text)

    def sentence_tokens(self, text: str) -> list[str]:
        """Return the tokens that `embed` makes of `text`. Weighted pooling keeps numbers and signs too."""
        return self._embedder.tokens([text])[0]

    def sentence_tokens_of(self, texts: list[str]) -> list[list[str]]:
        """Return the `sentence_tokens` of many texts at once."""
        return self._embedder.tokens(texts)

    @np.errstate(all="ignore")
    def sentence_rows(self, words: list[str]) -> TokenRows:
        """Return what each of `words`, spelt as in the vocabulary, adds to a sentence."""
        found = self._pooling.rows(words)
        self._check(found.rows)
        return found

    def sentence_parts(self, words: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the learnt parts, fixed parts and weights of `words` under weighted pooling, untuned."""
        return self._pooling.parts(words)[:3]

    def embed(self, texts: Iterable[str], normalize: bool = False) -> np.ndarray:
        """Return a float32 row for each text, by the model's pooling, and of length 1 if `normalize`.

        A text with no token that counts gives zeros.
        """
        return self.embedded(texts, normalize).vectors

    @np.errstate(all="ignore")
    def embedded(self, texts: Iterable[str], normalize: bool = False) -> Embedded:
        """Return what `embed` does, with how many tokens each text has, and what the model made of them."""
        if isinstance(texts, str):
            raise TypeError("embed takes a list of texts; for one, call embed([text])[0]")
        found = self._embedder(list(texts))
        self._check(found.vectors)
        return found._replace(vectors=unit(found.vectors)) if normalize else found

    def _composed(self, word: str) -> Composed:
        """Make an unseen word's vector, if the model has characters."""
        found = self._pooling.unseen(word) if self.model.chars else Composed(None, "")
        # Before format 3 the order of the parts did not count, so 蜜蜂 would be 蜂蜜.
        twin = word[::-1]
        could_clash = found.vector is not None and "unseen" not in self.model.info and twin not in self.index
        if could_clash and twin != word and _BY_DICTIONARY.cut([twin]) == [twin] and not found.fault:
            return Composed(None, f"the model cannot tell it from {twin!r}")
        return found

    @cached_property
    @np.errstate(all="ignore")
    def _search(self) -> Search:
        search = (FastSearch if self.indexed else Search)(self.model.vectors)
        self._check(1 / search.scales)
        return search

    def _check(self, values: np.ndarray) -> None:
        """Refuse a result that holds NaN. Opening a model does not read its vectors, so damage shows here."""
        if not np.isfinite(values).all():
            check_finite(self.model)
            raise damaged(self.folder, "its arrays hold NaN or absurdly large values")

    def _near_matches(self, word: str) -> list[str]:
        """Return the known words that share most with `word`, the commoner first among equals."""
        word = word[:100]
        chars = set(word)
        sharing = (other for other in self.model.words if not chars.isdisjoint(other))
        # Overlap of sets is quick enough for a million words; difflib then weighs the characters' order.
        shortlist = heapq.nlargest(
            200, sharing, key=lambda other: len(chars.intersection(other)) / (len(word) + len(other))
        )
        return heapq.nlargest(
            NEAR_MATCHES, shortlist, key=lambda other: difflib.SequenceMatcher(None, word, other).ratio()
        )
