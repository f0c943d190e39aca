"""A model's vectors as the scorers need them: found by word, of unit length, and a block at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from hanvec.model.folder import Model
from hanvec.model.foreign import likely_tokenizer
from hanvec.model.neighbours import Search, unit
from hanvec.model.query import Vectors
from hanvec.parallel import workers
from hanvec.progress import progress
from hanvec.text.tokenizer import Tokenizer

# Words in a block. Memory goes by this, not by the vocabulary, and a block's cosines stay in the cache.
BLOCK = 1024
# Words searched for at a time. It is fixed, so that every sum is the same on any number of threads.
QUERIES = 256
NEIGHBOURS = 10
UNKNOWN = -1
UNKNOWN_SHOWN = 12
Result = TypeVar("Result")


def spread(items: Any, most: int) -> Any:
    """Return at most `most` of a list or an array, evenly spaced."""
    return items[:: max(len(items) // most, 1)][:most]


class Lookup:
    """A model, open for scoring."""

    def __init__(self, model: Model, top: int | None = None) -> None:
        """With `top`, as if the model held only its first `top` words."""
        self.model = model
        self.words, self.vectors = model.words[:top], model.vectors[:top]
        self.index = dict(zip(reversed(self.words), range(len(self.words) - 1, -1, -1), strict=True))

    @cached_property
    def tokenizer(self) -> Tokenizer:
        """The model's own, or for someone else's vectors the one that `hanvec.load` would give them."""
        if self.model.folder and "text" in self.model.info:
            return Tokenizer.load(self.model.folder, self.model.info["text"])
        return likely_tokenizer(self.model.words)

    def rows(self, words: Sequence[str]) -> np.ndarray:
        """Return the row of each word, as it is or else as the model converts it, or `UNKNOWN`."""
        spelt = {word: word if word in self.index else self.tokenizer.word(word) for word in set(words)}
        return np.array([self.index.get(spelt[word], UNKNOWN) for word in words], np.int64)

    def some_unknown(self, words: Iterable[str]) -> list[str]:
        """Return an even sample of those of `words` that the model lacks."""
        distinct = list(dict.fromkeys(words))
        unknown = [word for word, row in zip(distinct, self.rows(distinct), strict=True) if row == UNKNOWN]
        return spread(unknown, UNKNOWN_SHOWN)

    @cached_property
    def served(self) -> Vectors:
        """The model as it would be served, for its sentence vectors and its search."""
        counts = self.model.counts[: len(self.words)]
        model = replace(self.model, words=self.words, counts=counts, vectors=self.vectors)
        return Vectors.of(model, self.tokenizer, self.index)

    def unit(self, rows: np.ndarray | slice) -> np.ndarray:
        return unit(self.vectors[rows])

    def neighbours(self, words: Iterable[str]) -> dict[str, dict[str, float]]:
        """Return the ten nearest words of the whole vocabulary, with cosines, for those of `words` in it."""
        rows = [self.index[word] for word in dict.fromkeys(words) if word in self.index]
        search, found = Search(self.vectors), dict[str, dict[str, float]]()

        def nearest(start: int) -> dict[str, dict[str, float]]:
            chunk = rows[start : start + QUERIES]
            lists = search.nearest(self.vectors[chunk], NEIGHBOURS, [[row] for row in chunk])
            return {
                self.words[row]: {self.words[other]: cosine for other, cosine in near}
                for row, near in zip(chunk, lists, strict=True)
            }

        with progress("neighbours", len(rows), "words") as advance:
            for some in _in_threads(nearest, range(0, len(rows), QUERIES)):
                found |= some
                advance(len(some))
        return found

    def blocks(self, function: Callable[[int, np.ndarray], Result]) -> Iterator[Result]:
        """Yield `function(start, unit vectors)` for each block of the vocabulary, in order."""
        starts = range(0, len(self.words), BLOCK)
        return _in_threads(lambda start: function(start, self.unit(slice(start, start + BLOCK))), starts)


def _in_threads(function: Callable[[int], Result], starts: range) -> Iterator[Result]:
    """Map in order. The threads are ours and BLAS gets one, so every sum is the same on any number."""
    with threadpool_limits(1), ThreadPoolExecutor(workers()) as pool:
        yield from pool.map(function, starts)
