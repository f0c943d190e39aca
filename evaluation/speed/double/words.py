"""Prose for the double: a real corpus's sentences, with their rarest words replaced by a long Zipf tail."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hanvec.io.shards import list_shards, read_shard
from hanvec.text.settings import TextSettings
from hanvec.text.tokenizer import Tokenizer

# An invented word has three characters, each one of this many, which makes eight million words.
LETTERS = 200
# Invented words are this share of all tokens. Among 300 million, the millionth word then occurs five times.
TAIL_SHARE = 0.1
# The tail starts at this rank, about where a real corpus's commonest nine tenths end.
TAIL_START = 25_000
LINKED_SHARE = 0.04
_MOST_TOKENS = 10_000_000
_WORD = re.compile("[\u4e00-\u9fff]+")


@dataclass(frozen=True)
class Prose:
    spellings: np.ndarray  # of each id, as text that is safe in wikitext and XML
    ids: np.ndarray  # the corpus's tokens in order, punctuation included
    starts: np.ndarray  # where its sentences start in `ids`
    is_word: np.ndarray  # by id: whether the filter keeps it
    is_rare: np.ndarray  # by id: whether an invented word takes its place
    letters: np.ndarray  # code points, in a row for each of an invented word's three places
    word_share: float  # of `ids`

    @classmethod
    def read(cls, segmented: Path) -> "Prose":
        numbers: dict[str, int] = {"。": 0}
        parts: list[np.ndarray] = []
        for shard in list_shards(segmented):
            tokens = " 。 ".join(line.rstrip(" 。") for line in read_shard(shard)).split()
            parts.append(np.array([numbers.setdefault(token, len(numbers)) for token in tokens], np.int32))
            if sum(map(len, parts)) > _MOST_TOKENS:
                break
        ids = np.concatenate(parts)
        is_word = np.array([bool(_WORD.fullmatch(token)) for token in numbers])
        counts = np.bincount(ids, minlength=len(numbers)) * is_word
        rising = np.argsort(counts, stable=True)
        is_rare = np.zeros(len(numbers), bool)
        is_rare[rising[counts[rising].cumsum() <= TAIL_SHARE * counts.sum()]] = True
        spellings = np.array([re.sub(r"[][{}<>&|=*#:;'_-]", "", token) for token in numbers], object)
        starts = np.append(0, np.flatnonzero(ids == 0) + 1)
        return cls(spellings, ids, starts, is_word, is_rare & is_word, _letters(), counts.sum() / len(ids))

    def paragraphs(self, sizes: np.ndarray, random: np.random.RandomState) -> list[str]:
        """Draw a paragraph of about so many words for each of `sizes`."""
        lengths = np.maximum(np.rint(sizes / self.word_share), 1).astype(np.int64)
        ends = lengths.cumsum()
        shifts = np.repeat(random.choice(self.starts, len(sizes)) - (ends - lengths), lengths)
        ids = self.ids.take(np.arange(ends[-1]) + shifts, mode="wrap")
        tokens = self.spellings[ids]
        rare = np.flatnonzero(self.is_rare[ids])
        tokens[rare] = self._invent(len(rare), random)
        linked = np.flatnonzero(self.is_word[ids] & (random.rand(len(ids)) < LINKED_SHARE))
        tokens[linked] = "[[" + tokens[linked] + "]]"
        flat = tokens.tolist()
        return ["".join(flat[start:end]) + "。" for start, end in zip(ends - lengths, ends, strict=True)]

    def _invent(self, count: int, random: np.random.RandomState) -> np.ndarray:
        """Draw words with a chance of one over their rank, and spell each rank in three characters."""
        ranks = (TAIL_START * (LETTERS**3 / TAIL_START) ** random.rand(count)).astype(np.int64)
        digits = ranks[:, None] // LETTERS ** np.arange(3) % LETTERS
        return np.ascontiguousarray(self.letters[np.arange(3), digits]).view("U3").ravel()


def _letters() -> np.ndarray:
    """Find, by trying, the characters that the segmenter most readily joins into a word of three."""
    tokenizer, random = Tokenizer(TextSettings()), np.random.RandomState(0)
    # GB 2312's first level: common characters, which conversion leaves alone.
    common = b"".join(bytes([row, cell]) for row in range(0xB0, 0xD7) for cell in range(0xA1, 0xFF))
    codes = np.array([ord(char) for char in common.decode("gb2312")], np.uint32)
    letters = np.array([codes] * 3)
    for kept in (1500, 600, LETTERS):
        picks = random.randint(letters.shape[1], size=(30 * letters.shape[1], 3))
        trials = np.ascontiguousarray(letters[np.arange(3), picks]).view("U3").ravel().tolist()
        whole = set(tokenizer.tokens("".join(f"的{word}在，" for word in trials)))
        joined = np.array([word in whole for word in trials])
        rates = [np.bincount(column, joined) / np.maximum(np.bincount(column), 1) for column in picks.T]
        best = [np.argsort(-rate, stable=True)[:kept] for rate in rates]
        letters = np.take_along_axis(letters, np.array(best), axis=1)
    return letters
