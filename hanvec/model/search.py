"""Search documents by their words and their meaning together."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hanvec.errors import HanvecError
from hanvec.settings import parse
from hanvec.text.letters import fold

if TYPE_CHECKING:
    from hanvec.model.query import Vectors

# A file or folder in any format that a corpus may have, or the texts themselves.
Documents = str | PathLike[str] | Sequence[str]
# The index is built in memory, at about 3 kB a paragraph.
MOST_PASSAGES = 1_000_000
_BATCH = 2048


class Hit(NamedTuple):
    place: str  # such as "laws/civil.txt, line 12"
    text: str
    score: float  # the sum of the two below, each standardised over all the passages
    bm25: float
    cosine: float


class Bm25:
    """The `bm25s` library, on passages that are already cut into words."""

    def __init__(self, passages: Iterable[list[str]]) -> None:
        import bm25s

        # The library cannot index a collection with no word at all, so an empty passage has the word "".
        self._numbers = {"": 0}
        numbered = [[self._number(word) for word in words or [""]] for words in passages]
        self._index = bm25s.BM25()
        self._index.index((numbered, self._numbers), show_progress=False)

    def scores(self, words: list[str]) -> np.ndarray:
        """Score every passage against a query's words."""
        known = [self._numbers[word] for word in words if word in self._numbers]
        return np.asarray(self._index.get_scores_from_ids(known))

    def _number(self, word: str) -> int:
        return self._numbers.setdefault(word, len(self._numbers))


class Index:
    """Passages that are ready for any number of queries."""

    def __init__(self, vectors: "Vectors", texts: list[str], places: list[str]) -> None:
        if not texts:
            raise HanvecError("there is no text to search")
        self.vectors, self.texts, self.places = vectors, texts, places
        batches = (self._words(texts[start : start + _BATCH]) for start in range(0, len(texts), _BATCH))
        self._bm25 = Bm25(words for batch in batches for words in batch)
        self._rows = vectors.embed(texts, normalize=True)

    @classmethod
    def of(cls, vectors: "Vectors", docs: Documents, **settings: object) -> "Index":
        """Index a list of texts, or the paragraphs of a file or folder. `settings` are keys of `corpus`."""
        if isinstance(docs, str | PathLike):
            return cls(vectors, *_read(Path(docs).expanduser(), settings))
        texts = list(docs)
        return cls(vectors, texts, [f"text {number}" for number in range(1, len(texts) + 1)])

    def search(self, query: str, n: int = 10) -> list[Hit]:
        """Return the `n` best passages. There are none for a query that is new to them and the model."""
        embedded = self.vectors.embedded([query], normalize=True)
        bm25, cosines = self._bm25.scores(self._words([query])[0]), self._rows @ embedded.vectors[0]
        if not embedded.known[0] and not bm25.any():
            return []
        scores = _standardised(bm25) + _standardised(cosines)
        return [
            Hit(self.places[row], self.texts[row], float(scores[row]), float(bm25[row]), float(cosines[row]))
            for row in np.argsort(-scores, stable=True)[: max(n, 0)]
        ]

    def _words(self, texts: list[str]) -> list[list[str]]:
        """Cut as the model does, but keep all but punctuation: numbers and codes are what people look for."""
        lines = self.vectors.tokenizer.cut(texts)
        return [[fold(token) for token in line.split() if any(map(str.isalnum, token))] for line in lines]


def _standardised(scores: np.ndarray) -> np.ndarray:
    # Equal passages differ by rounding alone, which must not be magnified into a ranking.
    return np.asarray((scores - scores.mean()) / max(scores.std(), 1e-4))


def _read(path: Path, values: dict[str, object]) -> tuple[list[str], list[str]]:
    from hanvec.io.funnel import Tally
    from hanvec.sources.extract import paragraphs
    from hanvec.sources.fetch.local import list_files
    from hanvec.sources.settings import SourceSettings

    settings = parse(SourceSettings, {"source": str(path), "deduplicate": False, **values})
    texts: list[str] = []
    places: list[str] = []
    for batch in paragraphs(list_files(path), settings, Tally("extract")):
        texts += batch
        places += map(batch.places.name, batch.places.pages_of_paragraphs().tolist())
        if len(texts) > MOST_PASSAGES:
            raise HanvecError(
                f"{path} has over {MOST_PASSAGES:,} paragraphs, the most that `search` takes. "
                "Search a part of it, or give `embed`'s vectors to a search engine."
            )
    if not texts:
        raise HanvecError(f"{path} holds no text to search")
    return texts, places
