"""The first pass of `encode`: each source on disk as provisional ids, and how often each id occurs.

Words stay in Arrow's arrays throughout. As Python strings in a dict, each would take ten times the memory.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hanvec.io.shards import list_shards, read_places, read_shard_bytes
from hanvec.parallel import workers
from hanvec.privacy.documents import DocumentCounter, Spread, spread_of
from hanvec.progress import progress

# New shards are looked up together, once their words number this share of the known ones. So each pass over
# the known words is paid for by new text, and the time is linear.
PENDING = 1 / 4
# More threads would only hold more shards in memory.
_THREADS = 8


class Lexicon:
    """Numbers the words as they are first met."""

    def __init__(self) -> None:
        self.words = pa.array([], pa.large_string())

    def __len__(self) -> int:
        return len(self.words)

    def find(self, words: pa.Array) -> np.ndarray:
        """The number of each of some distinct words, or -1. Only they are hashed, and not all known words."""
        places = pc.index_in(self.words, value_set=words).fill_null(-1).to_numpy()
        numbers, known = np.full(len(words), -1, np.int32), np.flatnonzero(places >= 0)
        numbers[places[known]] = known
        return numbers

    def add(self, groups: list[pa.Array]) -> list[np.ndarray]:
        """The numbers of each group's words, of which some may be new."""
        joined = pa.concat_arrays(groups).dictionary_encode()
        numbers = self.find(joined.dictionary)
        new = np.flatnonzero(numbers < 0)
        numbers[new] = len(self) + np.arange(len(new))
        self.words = pa.concat_arrays([self.words, joined.dictionary.take(new)])
        return np.split(
            numbers[joined.indices.to_numpy()], np.cumsum([len(g) for g in groups[:-1]], dtype=int)
        )


@dataclass
class Draft:
    """One source. Its arrays by word stop at the last word that was known when it was read."""

    path: Path
    offsets: np.ndarray
    counts: np.ndarray
    documents: DocumentCounter | None

    @property
    def paragraphs(self) -> int:
        return len(self.offsets) - 1

    def read(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        """The ids and lengths of a range of paragraphs, counting on through the repeats."""
        ids, lengths = [np.empty(0, np.int32)], [np.empty(0, np.int64)]
        while start < stop:
            first = start % self.paragraphs
            bounds = self.offsets[first : first + stop - start + 1]
            ids.append(np.fromfile(self.path, np.int32, bounds[-1] - bounds[0], offset=4 * bounds[0]))
            lengths.append(np.diff(bounds))
            start += len(bounds) - 1
        return np.concatenate(ids), np.concatenate(lengths)


@dataclass
class _Shard:
    words: pa.Array  # each once
    tokens: np.ndarray  # as places in `words`
    counts: np.ndarray
    lengths: np.ndarray  # of the paragraphs
    spread: Spread | None


def write_draft(source: Path, lexicon: Lexicon, path: Path, by_document: bool) -> Draft:
    """`source` is a folder of shards of tokens. With `by_document`, each word's documents are counted too."""
    lengths, counts = [np.zeros(1, np.int32)], np.zeros(0, np.int64)
    documents = DocumentCounter() if by_document else None
    with path.open("wb") as file:
        for group in _groups(_read_shards(source, by_document), lexicon):
            numbers = lexicon.add([shard.words for shard in group])
            counts = np.pad(counts, (0, len(lexicon) - len(counts)))
            for shard, known in zip(group, numbers, strict=True):
                file.write(known[shard.tokens].data)
                counts[known] += shard.counts
                lengths.append(shard.lengths)
                if documents and shard.spread:
                    documents.add(known, shard.spread, len(lexicon))
    return Draft(path, np.concatenate(lengths).cumsum(dtype=np.int64), counts, documents)


def _groups(shards: Iterator[_Shard], lexicon: Lexicon) -> Iterator[list[_Shard]]:
    group: list[_Shard] = []
    size = 0
    for shard in shards:
        group.append(shard)
        # Tokens count too, or shards of a few words would pile up in memory.
        size += len(shard.words) + len(shard.tokens) // 16
        if size >= PENDING * len(lexicon):
            yield group
            group, size = [], 0
    if group:
        yield group


def _read_shards(source: Path, by_document: bool) -> Iterator[_Shard]:
    paths, threads = list_shards(source), min(workers(), _THREADS)
    with ThreadPoolExecutor(threads) as pool, progress("encode", len(paths), "shards") as advance:
        for start in range(0, len(paths), 2 * threads):
            for shard in pool.map(partial(_read_shard, by_document), paths[start : start + 2 * threads]):
                yield shard
                advance(1)


def _read_shard(by_document: bool, path: Path) -> _Shard:
    data = pa.array([read_shard_bytes(path)], pa.large_binary()).cast(pa.large_string())
    paragraphs = pc.split_pattern(pc.split_pattern(data, "\n").flatten()[:-1], " ")
    encoded, lengths = paragraphs.flatten().dictionary_encode(), paragraphs.value_lengths().to_numpy()
    words, tokens = encoded.dictionary, encoded.indices.to_numpy()
    spread = None
    if by_document and len(tokens):
        spread = spread_of(tokens, np.repeat(read_places(path).documents_of_paragraphs(), lengths))
    return _Shard(words, tokens, np.bincount(tokens, minlength=len(words)), lengths, spread)
