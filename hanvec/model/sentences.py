"""Texts to vectors, a batch at a time, so that the segmenter takes most of the time."""

import threading
from itertools import chain
from typing import NamedTuple

import numpy as np

from hanvec.model.algebra import sums
from hanvec.model.tokenrows import MeanPooling, TokenRows

BATCH = 2048  # texts
# The rows of the tokens met so far are kept, up to this many values (256 MB).
REMEMBERED = 1 << 26
# A text of at most this many tokens is looked up whole first, in case it is a word that the segmenter cuts.
SHORT = 3
_LEFT_OUT = 0  # the slot of punctuation and its like


class Embedded(NamedTuple):
    """An entry for each text."""

    vectors: np.ndarray
    tokens: np.ndarray  # how many tokens it has, as `Vectors.sentence_tokens` lists them
    known: np.ndarray  # how many of those the model knows. With none, the vector says nothing about meaning.


class Embedder:
    def __init__(self, pooling: MeanPooling) -> None:
        self.pooling, self.size = pooling, pooling.model.vectors.shape[1]
        self._lock = threading.Lock()  # a server's threads share the table
        self._forget(0)

    def __call__(self, texts: list[str]) -> Embedded:
        vectors = np.zeros((len(texts), self.size), np.float32)
        embedded = Embedded(vectors, np.zeros(len(texts), int), np.zeros(len(texts), int))
        for start in range(0, len(texts), BATCH):
            for whole, part in zip(embedded, self._embed(texts[start : start + BATCH]), strict=True):
                whole[start : start + BATCH] = part
        return embedded

    def tokens(self, texts: list[str]) -> list[list[str]]:
        """Return the tokens that are pooled for each text."""
        cut = [line.split() for line in self.pooling.tokenizer.cut(texts)]
        distinct = list(set(chain.from_iterable(cut)))
        spelt = dict(zip(distinct, self.pooling.spell(distinct), strict=True))
        found = [list(filter(None, map(spelt.get, tokens))) for tokens in cut]
        for place, word in self._whole_words(texts, cut).items():
            found[place] = [word]
        return found

    def _embed(self, texts: list[str]) -> Embedded:
        cut = [line.split() for line in self.pooling.tokenizer.cut(texts)]
        with self._lock:
            slots = self._find_slots(list(chain.from_iterable(cut)))
            table = self._table
        owners = np.repeat(np.arange(len(cut)), list(map(len, cut)))
        tokens = np.bincount(owners[slots != _LEFT_OUT], minlength=len(cut))
        known = np.bincount(owners[table.known[slots]], minlength=len(cut))

        used = table.weights[slots] > 0
        owners, slots = owners[used], slots[used]
        weights: np.ndarray = table.weights[slots].astype(self.pooling.dtype)
        vectors = sums(table.rows, slots, weights, np.bincount(owners, minlength=len(cut)))
        totals = np.bincount(owners, weights, minlength=len(cut))
        vectors /= np.where(totals > 0, totals, 1).astype(vectors.dtype)[:, None]

        if whole := self._whole_words(texts, cut):
            places = list(whole)
            vectors[places] = self.pooling.rows(list(whole.values())).rows
            tokens[places] = known[places] = 1
        return Embedded(vectors, tokens, known)

    def _whole_words(self, texts: list[str], cut: list[list[str]]) -> dict[int, str]:
        """The texts that are one word of the vocabulary, by their place."""
        index = self.pooling.index
        whole = {place: text for place, text in enumerate(texts) if text in index}
        likely = [
            place
            for place, tokens in enumerate(cut)
            if (len(tokens) <= SHORT or "".join(tokens) in index) and place not in whole
        ]
        words = self.pooling.tokenizer.words([texts[place] for place in likely]) if likely else []
        return whole | {place: word for place, word in zip(likely, words, strict=True) if word in index}

    def _find_slots(self, tokens: list[str]) -> np.ndarray:
        """Where the table holds each token. Those that it lacks are added."""
        distinct = set(tokens)
        new = list(distinct.difference(self._token_slots))
        if len(self._token_slots) + len(new) >= len(self._table.rows):
            self._forget(max(2 * len(distinct) + 1, REMEMBERED // self.size))
            new = list(distinct)
        if new:
            spelt = self.pooling.spell(new)
            words = [word for word in dict.fromkeys(spelt) if word and word not in self._word_slots]
            slots = range(len(self._word_slots), len(self._word_slots) + len(words))
            for column, values in zip(self._table, self.pooling.rows(words), strict=True):
                column[slots.start : slots.stop] = values
            self._word_slots.update(zip(words, slots, strict=True))
            self._token_slots.update(zip(new, map(self._word_slots.__getitem__, spelt), strict=True))
        return np.fromiter(map(self._token_slots.__getitem__, tokens), np.int64, len(tokens))

    def _forget(self, room: int) -> None:
        """Start an empty table. Its memory is taken only as it is filled."""
        rows = np.zeros((room, self.size), np.float32)
        self._table = TokenRows(rows, np.zeros(room, np.float32), np.zeros(room, bool))
        self._token_slots: dict[str, int] = {}
        self._word_slots: dict[str | None, int] = {None: _LEFT_OUT}
