"""Text between stages: a folder of zstd shards, one paragraph a line, with their places and the funnel."""

import json
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

import numpy as np
import zstandard

from hanvec.errors import HanvecError
from hanvec.io.files import staged
from hanvec.io.funnel import Tally, read_funnel, write_funnel
from hanvec.io.places import Batch, Places
from hanvec.parallel import ordered_map, workers
from hanvec.progress import progress

# A stage's work on some paragraphs. It counts into the tally, and must pickle. It gives back one paragraph
# for each, which is empty if it is dropped.
Step = Callable[[list[str], Tally], list[str]]

# Shards grow with the corpus, so that a small one still has work for every core and a large one has few
# files. A shard is closed at this share of the text before it, or at this many characters.
SHARE, LARGEST = 1 / 16, 4_000_000
# A step gets about this many characters at a time, which keeps its arrays in the processor's cache.
SLICE = 200_000
# Beside an extra source's tokens: its text before the filter, from which passages are quoted.
SEGMENTED = "segmented"

Result = TypeVar("Result")


def shard_path(folder: Path, number: int) -> Path:
    return folder / f"{number:06}.txt.zst"


def places_path(shard: Path) -> Path:
    return shard.with_name(shard.name.replace(".txt.", ".places."))


def list_shards(folder: Path) -> list[Path]:
    return sorted(folder.absolute().glob("[0-9]*.txt.zst"))


def pack(paragraphs: list[str]) -> bytes:
    """Return a shard's bytes. No paragraph may hold a line feed."""
    return zstandard.compress("\n".join([*paragraphs, ""]).encode(), level=1)


def read_shard_bytes(path: Path) -> bytes:
    return zstandard.decompress(path.read_bytes())


def read_shard(path: Path) -> list[str]:
    return read_shard_bytes(path).decode().split("\n")[:-1]


def read_places(shard: Path) -> Places:
    return Places(**json.loads(read_shard_bytes(places_path(shard))))


def scan_shards(function: Callable[[Path], Result], shards: list[Path]) -> Iterator[Result]:
    """Yield `function` of each shard in order. It runs on threads, which read only a few shards ahead."""
    threads = min(workers(), 8)
    with ThreadPoolExecutor(threads) as pool:
        for start in range(0, len(shards), 2 * threads):
            yield from pool.map(function, shards[start : start + 2 * threads])


def write_shards(folder: Path, batches: Iterable[Batch]) -> None:
    for number, batch in enumerate(_joined(batches)):
        _write(shard_path(folder, number), *_packed(batch))


def _joined(batches: Iterable[Batch]) -> Iterator[Batch]:
    shard, size, written = Batch([], Places()), 0, 0
    for batch in batches:
        shard += batch
        shard.places.extend(batch.places)
        size += sum(map(len, batch))
        if size >= min(SHARE * written, LARGEST):
            yield shard
            shard, size, written = Batch([], Places()), 0, written + size
    if shard:
        yield shard


def _packed(batch: Batch) -> tuple[bytes, bytes]:
    """Return the bytes of a shard, and of its places."""
    places = json.dumps(vars(batch.places), ensure_ascii=False, separators=(",", ":"))
    return pack(batch), zstandard.compress(places.encode(), level=1)


def _write(shard: Path, text: bytes, places: bytes) -> None:
    shard.write_bytes(text)
    places_path(shard).write_bytes(places)


def map_shards(stage: str, step: Step, source: Path, out: Path) -> Tally:
    """Run `step` on every shard of `source`, on all workers, and write `out` with the longer funnel."""
    shards, total = list_shards(source), Tally(stage)
    ((name, tallies),) = read_funnel(source).items()
    results = ordered_map(partial(_map_shard, stage, step), shards)
    with staged(out) as draft, progress(stage, sum(s.stat().st_size for s in shards), "B") as advance:
        draft.mkdir()
        # Only this process writes, so a worker that is killed or run twice leaves nothing behind.
        for number, (text, places, tally) in enumerate(results):
            _write(shard_path(draft, number), text, places)
            total.add(tally)
            advance(shards[number].stat().st_size)
        require_text(total)
        write_funnel(draft, {name: [*tallies, total]})
    return total


def _map_shard(stage: str, step: Step, path: Path) -> tuple[bytes, bytes, Tally]:
    tally = Tally(stage)
    return *_packed(run_step(step, Batch(read_shard(path), read_places(path)), tally)), tally


def run_step(step: Step, batch: Batch, tally: Tally) -> Batch:
    """Return what `step` leaves of the batch."""
    ends = np.cumsum([len(paragraph) for paragraph in batch]) // SLICE
    bounds = [0, *(np.flatnonzero(np.diff(ends)) + 1).tolist(), len(batch)]
    paragraphs = [line for start, stop in pairwise(bounds) for line in step(batch[start:stop], tally)]
    given = Batch(paragraphs, batch.places).without_blanks()
    tally.taken["paragraphs"], tally.given["paragraphs"] = len(batch), len(given)
    return given


def require_text(tally: Tally) -> None:
    """Stop at the stage that emptied the corpus, with its account of where the text went."""
    if not tally.given["paragraphs"]:
        raise HanvecError(f"the {tally.stage} stage left no text to learn from.\n{tally.summary()}")
