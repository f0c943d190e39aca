"""Search documents by their words and their meaning together."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy import sparse

from hanvec.errors import HanvecError
from hanvec.io.funnel import Tally
from hanvec.io.places import Batch
from hanvec.model.query import Vectors
from hanvec.progress import progress
from hanvec.settings import parse
from hanvec.text.letters import fold
from hanvec.text.phrases import to_codes
from hanvec.text.signs import has_meaning
from hanvec.text.tokenizer import Tokenizer

# A file or folder in any format that a corpus may have, or the texts themselves.
Documents = str | PathLike[str] | Sequence[str]
# The index is held in memory, at about 3 kB a passage.
MOST_PASSAGES = 1_000_000
# A row, record or page of at most this many characters is one passage. A longer one gives its paragraphs.
LONGEST_ROW = 1000
# BM25's weight beside the cosine, unless tuning has fitted another.
WEIGHT = 0.5
# BM25's saturation, which is low since a word and its bigrams count one match twice, and its length norm.
K1, B = 0.9, 0.75
_BATCH = 1024
Item = TypeVar("Item")


class Passage(NamedTuple):
    place: str
    text: str
    document: int = 0


@dataclass(frozen=True)
class Hit:
    place: str  # such as "laws/civil.txt, line 12"
    text: str
    score: float  # the cosine, plus the model's weight times `bm25` over the query's highest
    bm25: float
    cosine: float


@dataclass
class Bm25:
    """Lucene's BM25, over words and character bigrams. Terms are numbers, so that NumPy can count them."""

    tokenizer: Tokenizer
    terms: np.ndarray  # sorted
    weights: Any  # a sparse row for each term, with a column for each passage

    @classmethod
    def of(cls, tokenizer: Tokenizer, passages: list[str]) -> "Bm25":
        blocks = [_count_terms(tokenizer, batch) for batch in batches(passages, "keywords", _BATCH)]
        terms = np.unique(np.concatenate([own for own, _ in blocks]))
        for own, block in blocks:
            block.resize(block.shape[0], len(terms))
            block.indices[:] = np.searchsorted(terms, own)[block.indices]
        counts = sparse.vstack([block for _, block in blocks]).T.tocsr()
        lengths, holders = counts.sum(axis=0), np.diff(counts.indptr)
        saturation = K1 * (1 - B + B * lengths / max(lengths.mean(), 1e-9))
        rarity = np.log1p((len(passages) - holders + 0.5) / (holders + 0.5), dtype=np.float32)
        counts.data /= counts.data + saturation[counts.indices]
        counts.data *= np.repeat(rarity, holders)
        return cls(tokenizer, terms, counts)

    def scores(self, queries: list[str]) -> np.ndarray:
        """Return a row for each query, with its score for every passage."""
        terms, counts = _count_terms(self.tokenizer, queries)
        rows = np.searchsorted(self.terms, terms)
        known = np.flatnonzero(np.searchsorted(self.terms, terms, "right") > rows)
        return np.asarray((counts[:, known] @ self.weights[rows[known]]).toarray())


@dataclass
class Index:
    """Passages that are ready for any number of queries."""

    vectors: Vectors
    passages: list[Passage]
    rows: np.ndarray
    bm25: Bm25

    @classmethod
    def of(cls, vectors: Vectors, docs: Documents, **reading: object) -> "Index":
        """Index a list of texts, or the passages of a file or folder. `reading` holds keys of `corpus`."""
        if isinstance(docs, str | PathLike):
            return cls.build(vectors, read_passages(Path(docs).expanduser(), Path(), **reading))
        return cls.build(vectors, [Passage(f"text {number}", text) for number, text in enumerate(docs, 1)])

    @classmethod
    def build(cls, vectors: Vectors, passages: list[Passage]) -> "Index":
        if not passages:
            raise HanvecError("there is no text to search")
        texts = [passage.text for passage in passages]
        rows = [
            vectors.embedded(batch, normalize=True).vectors for batch in batches(texts, "vectors", _BATCH)
        ]
        return cls(vectors, passages, np.vstack(rows), Bm25.of(vectors.tokenizer, texts))

    @property
    def weight(self) -> float:
        return float(self.vectors.model.info.get("search", {}).get("weight", WEIGHT))

    def search(self, query: str, n: int = 10) -> list[Hit]:
        """Return the `n` best passages. There are none for a query that is new to them and the model."""
        embedded = self.vectors.embedded([query], normalize=True)
        cosines, (bm25,) = self.rows @ embedded.vectors[0], self.bm25.scores([query])
        if not embedded.known[0] and not bm25.any():
            return []
        scores = mix(cosines, bm25, self.weight)
        best = [(row, self.passages[row]) for row in np.argsort(-scores, stable=True)[: max(n, 0)]]
        return [
            Hit(one.place, one.text, float(scores[row]), float(bm25[row]), float(cosines[row]))
            for row, one in best
        ]


def mix(cosines: np.ndarray, bm25: np.ndarray, weight: float) -> np.ndarray:
    """Return the scores by which `search` ranks, for one query or for a row of each of several."""
    return np.asarray(cosines + weight * bm25 / bm25.max(axis=-1, keepdims=True, initial=1e-9))


def read_passages(path: Path, root: Path, **reading: object) -> list[Passage]:
    """Return the passages of `root / path`, with no guard applied. Their places start at `root`."""
    from hanvec.sources.extract import paragraphs
    from hanvec.sources.fetch.local import list_files
    from hanvec.sources.settings import SourceSettings

    unguarded = {"public": True, "redact": False, "deduplicate": False}
    settings = parse(SourceSettings, {"source": str(path), **reading, **unguarded})
    return passages_of(paragraphs(list_files(root / path), settings, Tally("extract"), root=root))


def passages_of(batches: Iterable[Batch]) -> list[Passage]:
    """Return the passages that paragraphs make. A row's fields stay together."""
    found: list[Passage] = []
    for batch in batches:
        lines = iter(batch)
        for page, size in enumerate(batch.places.sizes):
            parts = list(islice(lines, size))
            if 0 < sum(map(len, parts)) <= LONGEST_ROW:
                parts = ["\n".join(parts)]
            found += [Passage(batch.places.name(page), part, batch.places.documents[page]) for part in parts]
        if len(found) > MOST_PASSAGES:
            raise HanvecError(
                f"the documents have over {MOST_PASSAGES:,} paragraphs, the most that hanvec searches or "
                "tunes on. Take a part of them, or give `embed`'s vectors to a search engine."
            )
    if not found:
        raise HanvecError("the documents hold no text")
    return found


def batches(items: list[Item], label: str, size: int) -> Iterator[list[Item]]:
    """Yield `size` items at a time, and show the progress."""
    with progress(label, len(items), "texts") as advance:
        for start in range(0, len(items), size):
            yield items[start : start + size]
            advance(size)


def _count_terms(tokenizer: Tokenizer, texts: list[str]) -> tuple[np.ndarray, Any]:
    """Return the texts' distinct terms, and a sparse row for each text with how often it holds them."""
    lines = [line.split() for line in tokenizer.cut(texts, signs=True)]
    words = np.array([_word_term(word) for line in lines for word in line], np.int64)
    word_owners = np.repeat(np.arange(len(lines)), list(map(len, lines)))

    codes = to_codes("\n".join(map("".join, lines))).astype(np.int64)
    is_han = ((codes >= 0x3400) & (codes <= 0x9FFF)) | ((codes >= 0x20000) & (codes <= 0x3FFFF))
    firsts = np.flatnonzero(is_han[:-1] & is_han[1:])
    bigrams, bigram_owners = codes[firsts] << 32 | codes[firsts + 1], np.cumsum(codes == ord("\n"))[firsts]

    terms, columns = np.unique(np.concatenate([words[words != 0], bigrams]), return_inverse=True)
    cells = np.array([np.concatenate([word_owners[words != 0], bigram_owners]), columns], np.int32)
    return terms, sparse.csr_array((np.ones(len(columns), np.float32), cells), (len(texts), len(terms)))


@lru_cache(1 << 18)
def _word_term(word: str) -> int:
    """Return a hash of the word, or 0 for punctuation. Numbers and signs count, whatever the filter drops."""
    if not has_meaning(word):
        return 0
    return int.from_bytes(hashlib.blake2b(fold(word).encode(), digest_size=8).digest(), signed=True)
