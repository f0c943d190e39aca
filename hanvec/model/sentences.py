"""Texts to vectors, a batch at a time, so that the segmenter takes most of the time."""

import threading
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from hanvec.model.algebra import sums
from hanvec.model.tokenrows import Pooling
from hanvec.text.signs import signed

BATCH = 2048  # texts
# The rows of the tokens met so far are kept, up to this many values (256 MB).
REMEMBERED = 1 << 26
# A text of at most this many tokens is looked up whole first, in case it is a word that the segmenter cuts.
SHORT = 3
# Beside a token's row: its weight, and whether it is pooled, is known, or has a meaning that the row lacks.
_FACTS = np.dtype([("weight", "f4"), ("pooled", "?"), ("known", "?"), ("lost", "?")])


class Embedded(NamedTuple):
    """An entry for each text."""

    vectors: np.ndarray
    tokens: np.ndarray  # how many tokens it has, as `Vectors.sentence_tokens` lists them
    known: np.ndarray  # how many of those the model knows. With none, the vector says nothing about meaning.
    left_out: list[list[str]]  # its words, numbers and signs that the vector does not reflect


class Embedder:
    def __init__(self, pooling: Pooling) -> None:
        self.pooling, self.size = pooling, pooling.model.vectors.shape[1]
        self._lock = threading.Lock()  # a server's threads share the table
        self._forget(0)

    def __call__(self, texts: list[str]) -> Embedded:
        vectors = np.zeros((len(texts), self.size), np.float32)
        tokens, known = np.zeros((2, len(texts)), int)
        left_out: list[list[str]] = []
        for start in range(0, len(texts), BATCH):
            batch = slice(start, start + BATCH)
            vectors[batch], tokens[batch], known[batch], left_out[batch] = self._embed(texts[batch])
        return Embedded(vectors, tokens, known, left_out)

    def tokens(self, texts: list[str]) -> list[list[str]]:
        """Return the tokens that are pooled for each text."""
        cut = self.pooling.cut(texts)
        distinct = list(set(chain.from_iterable(cut)))
        spelt = dict(zip(distinct, self.pooling.spell(distinct), strict=True))
        whole = self._whole_words(texts, cut)
        return [
            [whole[place]] if place in whole else list(filter(None, map(spelt.get, tokens)))
            for place, tokens in enumerate(cut)
        ]

    def _embed(self, texts: list[str]) -> Embedded:
        cut = self.pooling.cut(texts)
        flat = list(chain.from_iterable(cut))
        with self._lock:
            slots = self._find_slots(flat)
            rows, facts = self._rows, self._facts.take(slots)
        owners = np.repeat(np.arange(len(cut)), list(map(len, cut)))
        used = facts["weight"] > 0
        tokens, known, lengths = (
            np.bincount(owners[chosen], minlength=len(cut))
            for chosen in (facts["pooled"], facts["known"], used)
        )
        weights = facts["weight"][used].astype(np.float32 if self.pooling.weighted else np.float64)
        vectors = sums(rows, slots[used], weights, lengths)
        totals = np.bincount(owners[used], weights, minlength=len(cut))
        vectors /= np.where(totals > 0, totals, 1).astype(vectors.dtype)[:, None]

        left_out = [
            [] if self.pooling.keeps_signs else _lost_signs(*pair) for pair in zip(texts, cut, strict=True)
        ]
        for owner, token in zip(
            owners[facts["lost"]].tolist(), compress(flat, facts["lost"].tobytes()), strict=True
        ):
            left_out[owner].append(token)
        whole = self._whole_words(texts, cut)
        whole_rows = self.pooling.rows(list(whole.values())).rows if whole else np.zeros(0)
        for place, row in zip(whole, whole_rows, strict=True):
            vectors[place], tokens[place], known[place], left_out[place] = row, 1, 1, []
        return Embedded(vectors, tokens, known, left_out)

    def _whole_words(self, texts: list[str], cut: list[list[str]]) -> dict[int, str]:
        """Return the texts that are one word of the vocabulary, by their place."""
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
        """Return where the table holds each token, and add those that it lacks."""
        distinct = set(tokens)
        if len(self._slots) + len(distinct) > len(self._rows):
            self._forget(max(2 * len(distinct), REMEMBERED // self.size))
        new = list(distinct.difference(self._slots))
        if new:
            words = self.pooling.spell(new)
            slots = np.arange(len(new)) + len(self._slots)
            self._rows[slots], weights, known = self.pooling.rows(words)
            pooled = np.array(list(map(bool, words)))
            # Under weighted pooling, the fixed part stands for a token that the model does not know.
            lost = ~known & [not self.pooling.weighted and self.pooling.counts(token) for token in new]
            self._facts[slots] = np.rec.fromarrays([weights * pooled, pooled, known, lost], _FACTS)
            self._slots.update(zip(new, slots.tolist(), strict=True))
        return np.fromiter(map(self._slots.__getitem__, tokens), np.int64, len(tokens))

    def _forget(self, room: int) -> None:
        """Start an empty table. Its memory is taken only as it is filled."""
        self._rows, self._facts = np.zeros((room, self.size), np.float32), np.zeros(room, _FACTS)
        self._slots: dict[str, int] = {}


def _lost_signs(text: str, tokens: list[str]) -> list[str]:
    """Return a text's signs, but those that the segmenter keeps within a word, as in 5% and C++."""
    signs = signed(text)
    kept = set(signed(" ".join(token for token in tokens if any(map(str.isalnum, token))))) if signs else ()
    return [sign for sign in signs if sign not in kept]
