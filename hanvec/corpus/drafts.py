"""The first pass of `encode`: each source on disk as provisional ids, and how often each id occurs.

Words stay in Arrow's arrays throughout. As Python strings in a dict, each would take ten times the memory.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hanvec.io.places import DocumentCounter
from hanvec.io.shards import list_shards, read_places, read_shard_bytes, scan_shards
from hanvec.progress import progress

# New shards are looked up together, once their words number this share of the known ones. So each pass over
# the known words is paid for by new text, and the time is linear.
PENDING = 1 / 4


class Lexicon:
    """Numbers the words as they are first met."""

    def __init__(self) -> None:
        self.words = pa.array([], pa.large_string())

    def __len__(self) -> int:
        return len(self.words)

    def find(self, words: pa.Array) -> np.ndarray:
        """Return the number of each of some distinct words, or -1. Only these are hashed."""
        places = pc.index_in(self.words, value_set=words).fill_null(-1).to_numpy()
        numbers, known = np.full(len(words), -1, np.int32), np.flatnonzero(places >= 0)
        numbers[places[known]] = known
        return numbers

    def add(self, groups: list[pa.Array]) -> list[np.ndarray]:
        """Return the numbers of each group's words, of which some may be new."""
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

    @property
    def paragraphs(self) -> int:
        return len(self.offsets) - 1

    def read(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the ids and lengths of a range of paragraphs, counting on through the repeats."""
        ids, lengths = [np.empty(0, np.int32)], [np.empty(0, np.int64)]
        while start < stop:
            first = start % self.paragraphs
            bounds = self.offsets[first : first + stop - start + 1]
            ids.append(np.fromfile(self.path, np.int32, bounds[-1] - bounds[0], offset=4 * bounds[0]))
            lengths.append(np.diff(bounds))
            start += len(bounds) - 1
        return np.concatenate(ids), np.concatenate(lengths)


class _Shard(NamedTuple):
    words: pa.Array  # each once
    tokens: np.ndarray  # as places in `words`
    lengths: np.ndarray  # of the paragraphs


def write_draft(source: Path, lexicon: Lexicon, path: Path) -> Draft:
    """Write the provisional ids of a folder of shards of tokens."""
    lengths, counts, shards = [np.zeros(1, np.int32)], np.zeros(0, np.int64), list_shards(source)
    with path.open("wb") as file, progress("encode", len(shards), "shards") as advance:
        for group in _groups(scan_shards(_read_shard, shards), lexicon):
            numbers = lexicon.add([shard.words for shard in group])
            counts = np.pad(counts, (0, len(lexicon) - len(counts)))
            for shard, known in zip(group, numbers, strict=True):
                file.write(known[shard.tokens].data)
                counts[known] += np.bincount(shard.tokens, minlength=len(known))
                lengths.append(shard.lengths)
            advance(len(group))
    return Draft(path, np.concatenate(lengths).cumsum(dtype=np.int64), counts)


def count_documents(source: Path, draft: Draft) -> tuple[np.ndarray, int]:
    """Return in how many of the source's documents each word of its draft is, and how many there are."""
    counter, start, seen = DocumentCounter(len(draft.counts)), 0, set[int]()
    for shard in list_shards(source):
        documents = read_places(shard).documents_of_paragraphs()
        words, lengths = draft.read(start, start + len(documents))
        counter.add(words, np.repeat(documents, lengths))
        start += len(documents)
        seen.update(documents.tolist())
    return counter.counts, len(seen)


def _groups(shards: Iterator[_Shard], lexicon: Lexicon) -> Iterator[list[_Shard]]:
    group, size = list[_Shard](), 0
    for shard in shards:
        group.append(shard)
        # Tokens count too, or shards of a few words would pile up in memory.
        size += len(shard.words) + len(shard.tokens) // 16
        if size >= PENDING * len(lexicon):
            yield group
            group, size = [], 0
    if group:
        yield group


def _read_shard(path: Path) -> _Shard:
    data = pa.array([read_shard_bytes(path)], pa.large_binary()).cast(pa.large_string())
    paragraphs = pc.split_pattern(pc.split_pattern(data, "\n").flatten()[:-1], " ")
    encoded = paragraphs.flatten().dictionary_encode()
    return _Shard(encoded.dictionary, encoded.indices.to_numpy(), paragraphs.value_lengths().to_numpy())
