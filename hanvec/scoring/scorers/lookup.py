"""A model's vectors as the scorers need them: found by word, of unit length, and a block at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from itertools import chain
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
        self.words, self.vectors = model.words[:top], model.vectors[:top]
        self.model = replace(model, words=self.words, counts=model.counts[:top], vectors=self.vectors)
        self.index = dict(zip(reversed(self.words), range(len(self.words) - 1, -1, -1), strict=True))

    @cached_property
    def served(self) -> Vectors:
        """The model as it would be served. Someone else's gets the tokenizer that `hanvec.load` gives it."""
        if self.model.folder and "text" in self.model.info:
            return Vectors.of(
                self.model, Tokenizer.load(self.model.folder, self.model.info["text"]), self.index
            )
        return Vectors.of(self.model, likely_tokenizer(self.words), self.index)

    def rows(self, words: Sequence[str]) -> np.ndarray:
        """Return the row of each word, as it is or else as the model converts it, or `UNKNOWN`."""
        rows = {word: self.index.get(self.served.spelling(word), UNKNOWN) for word in set(words)}
        return np.array([rows[word] for word in words], np.int64)

    def some_unknown(self, words: Iterable[str]) -> list[str]:
        """Return an even sample of those of `words` that the model lacks."""
        distinct = list(dict.fromkeys(words))
        unknown = [word for word, row in zip(distinct, self.rows(distinct), strict=True) if row == UNKNOWN]
        return spread(unknown, UNKNOWN_SHOWN)

    def unit(self, rows: np.ndarray | slice) -> np.ndarray:
        return unit(self.vectors[rows])

    def neighbours(self, words: Iterable[str]) -> dict[str, dict[str, float]]:
        """Return the ten nearest words of the whole vocabulary, with cosines, for those of `words` in it."""
        rows = [self.index[word] for word in dict.fromkeys(words) if word in self.index]
        search = Search(self.vectors)

        def nearest(part: slice) -> list[list[tuple[int, float]]]:
            return search.nearest(self.vectors[rows[part]], NEIGHBOURS, [[row] for row in rows[part]])

        lists = chain.from_iterable(in_threads(nearest, len(rows), QUERIES, "neighbours"))
        return {
            self.words[row]: {self.words[other]: cosine for other, cosine in near}
            for row, near in zip(rows, lists, strict=True)
        }


def in_threads(function: Callable[[slice], Result], words: int, size: int, label: str) -> Iterator[Result]:
    """Yield the result for each slice of `size` words in turn, and show the progress.

    The threads are ours and BLAS gets one, so every sum is the same on any number of them.
    """
    parts = [slice(start, start + size) for start in range(0, words, size)]
    with (
        threadpool_limits(1),
        ThreadPoolExecutor(workers()) as pool,
        progress(label, words, "words") as advance,
    ):
        for result in pool.map(function, parts):
            advance(size)
            yield result
