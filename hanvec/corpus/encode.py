"""Turn shards of tokens, from one source or several, into an encoded corpus."""

import hashlib
import shutil
from collections import Counter
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hanvec.io.files import sha256, staged, write_json, write_text
from hanvec.io.funnel import Funnel, Tally, read_funnel, write_funnel
from hanvec.io.shards import list_shards, read_shard_bytes
from hanvec.parallel import workers
from hanvec.progress import progress

# Sources are interleaved in slices of about this many tokens.
SLICE = 2_000_000
SEED = 1


@dataclass(frozen=True)
class Source:
    """A folder of shards whose tokens are set apart by single spaces."""

    folder: Path
    repeat: int = 1


@dataclass
class _Draft:
    """A source on disk as provisional ids, which number the words as they were first met."""

    path: Path
    offsets: np.ndarray
    repeat: int

    def paragraphs(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        """The ids and lengths of a range of paragraphs, counting on through the repeats."""
        ids, lengths = [np.empty(0, np.int32)], [np.empty(0, np.int64)]
        while start < stop:
            first = start % (len(self.offsets) - 1)
            bounds = self.offsets[first : first + stop - start + 1]
            ids.append(np.fromfile(self.path, np.int32, bounds[-1] - bounds[0], offset=4 * bounds[0]))
            lengths.append(np.diff(bounds))
            start += len(bounds) - 1
        return np.concatenate(ids), np.concatenate(lengths)


def encode(sources: dict[str, Source], out: Path, text: Path, terms: Collection[str] = ()) -> Funnel:
    """Write the folder that `EncodedCorpus` reads.

    `text` is the folder of a saved tokenizer, and `terms` are the words that no `min_count` cuts.
    """
    numbers: dict[str, int] = {}
    drafts: list[_Draft] = []
    counts, funnel = [], {}
    with staged(out) as folder:
        folder.mkdir()
        for name, source in sources.items():
            path = folder / f"{len(drafts)}.draft"
            offsets, count = _number_words(source.folder, numbers, path)
            drafts.append(_Draft(path, offsets, source.repeat))
            counts.append(count)
            size = Counter(paragraphs=len(offsets) - 1, tokens=int(offsets[-1]))
            tally = Tally("encode", size, Counter({unit: n * source.repeat for unit, n in size.items()}))
            tally.notes["distinct words"] = int(np.count_nonzero(count))
            (tallies,) = read_funnel(source.folder).values()
            funnel[name] = [*tallies, tally]

        by_source = np.array([np.pad(count, (0, len(numbers) - len(count))) for count in counts])
        words, total = list(numbers), by_source.sum(axis=0)
        by_word = np.array(sorted(range(len(words)), key=words.__getitem__))
        order = by_word[np.argsort(-total[by_word], kind="stable")]
        final = np.argsort(order).astype(np.int32)
        lines = zip(order.tolist(), total[order].tolist(), strict=True)
        write_text(folder / "vocab.tsv", "".join(f"{words[i]}\t{count}\n" for i, count in lines))
        np.save(folder / "seen.npy", (np.array([d.repeat for d in drafts]) @ by_source)[order])
        _write_ids(drafts, final, folder)

        digests = "".join(sha256(folder / name) for name in ("vocab.tsv", "ids.npy", "offsets.npy"))
        info = {
            "hash": hashlib.sha256(digests.encode()).hexdigest(),
            "tokens": sum(tallies[-1].given["tokens"] for tallies in funnel.values()),
            "sources": {name: {**funnel[name][-1].taken, "repeat": s.repeat} for name, s in sources.items()},
            "terms": {term: int(final[numbers[term]]) for term in sorted(terms) if term in numbers},
            "missing_terms": sorted(term for term in terms if term not in numbers),
        }
        write_json(folder / "corpus.json", info)
        write_funnel(folder, funnel)
        shutil.copytree(text, folder / "text", copy_function=shutil.copyfile)
    return funnel


def _split(shard: Path) -> tuple[pa.DictionaryArray, np.ndarray]:
    """A shard's tokens, numbered within the shard, and the length of each paragraph."""
    data = pa.array([read_shard_bytes(shard)], pa.binary()).cast(pa.string())
    paragraphs = pc.split_pattern(pc.split_pattern(data, "\n").flatten()[:-1], " ")
    return paragraphs.flatten().dictionary_encode(), paragraphs.value_lengths().to_numpy()


def _number_words(source: Path, numbers: dict[str, int], path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Write a source's provisional ids to `path`. Returns its paragraphs' offsets and its counts."""
    shards = list_shards(source)
    lengths, counts = [np.zeros(1, np.int64)], np.zeros(0, np.int64)
    threads = workers()
    with path.open("wb") as file, ThreadPoolExecutor(threads) as pool:  # noqa: SIM117
        with progress("encode", len(shards), "shards") as advance:
            for start in range(0, len(shards), 4 * threads):
                for tokens, length in pool.map(_split, shards[start : start + 4 * threads]):
                    words = tokens.dictionary.to_pylist()
                    known = np.array([numbers.setdefault(word, len(numbers)) for word in words], np.int32)
                    local = tokens.indices.to_numpy()
                    file.write(known[local].data)
                    counts = np.pad(counts, (0, len(numbers) - len(counts)))
                    counts[known] += np.bincount(local, minlength=len(known))
                    lengths.append(length)
                    advance(1)
    return np.concatenate(lengths).cumsum(), counts


def _write_ids(drafts: list[_Draft], final: np.ndarray, folder: Path) -> None:
    tokens = sum(int(draft.offsets[-1]) * draft.repeat for draft in drafts)
    paragraphs = sum((len(draft.offsets) - 1) * draft.repeat for draft in drafts)
    with _npy(folder / "ids.npy", "<i4", tokens) as ids_file:  # noqa: SIM117
        with _npy(folder / "offsets.npy", "<i8", paragraphs + 1) as offsets_file:
            written = 0
            offsets_file.write(np.zeros(1, np.int64).data)
            for ids, lengths in _interleave(drafts, -(-tokens // SLICE)):
                ids_file.write(final[ids].data)
                offsets_file.write((written + lengths.cumsum()).data)
                written += len(ids)
    for draft in drafts:
        draft.path.unlink()


def _npy(path: Path, dtype: str, length: int) -> BinaryIO:
    """A `.npy` file to append to. A memory map would crash, not raise, on a full disk."""
    file = path.open("wb")
    np.lib.format.write_array_header_1_0(file, {"descr": dtype, "fortran_order": False, "shape": (length,)})
    return file


def _interleave(drafts: list[_Draft], slices: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each slice takes an equal share of every source and shuffles them together, each in its own order."""
    random = np.random.RandomState(SEED)  # the one generator whose stream NumPy promises never to change
    for number in range(slices):
        parts = []
        for draft in drafts:
            total = (len(draft.offsets) - 1) * draft.repeat
            parts.append(draft.paragraphs(total * number // slices, total * (number + 1) // slices))
        if len(parts) == 1:
            yield parts[0]
            continue
        ids, lengths = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
        order = np.argsort(
            np.concatenate([np.sort(random.rand(len(part[1]))) for part in parts]), stable=True
        )
        starts, shuffled = (lengths.cumsum() - lengths)[order], lengths[order]
        shift = np.repeat(starts - (shuffled.cumsum() - shuffled), shuffled)
        yield ids[np.arange(len(ids)) + shift], shuffled
