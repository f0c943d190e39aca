"""Keep the rows that an encoder gave, so that next month, or after a kill, only new words cost time."""

import hashlib
import io
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hanvec.errors import warn
from hanvec.io.files import remove, staged
from hanvec.progress import progress

CHUNK = 2048  # rows in a file, and so the most that a kill can lose
# A file is deleted once less than this share of its rows is wanted, so that the cache cannot grow for ever.
WANTED = 0.25


def cached(
    encode: Callable[[list[Any]], np.ndarray], items: Sequence[Sequence[Any]], width: int, folder: Path
) -> np.ndarray:
    """Return a row for each item. Those that `folder` lacks go to `encode`, the shortest first, and are kept.

    `folder` is named for the encoder's version, and the folders beside it are deleted.
    """
    for other in [*folder.parent.glob("*"), *folder.glob(".*")]:
        if other != folder:
            remove(other)
    keys, first, places = np.unique(list(map(_key, items)), return_index=True, return_inverse=True)
    rows, found = np.zeros((len(items), width), np.float32), np.zeros(len(keys), bool)
    for file, entries in _read(folder):
        at = np.searchsorted(keys, entries["key"]).clip(max=len(keys) - 1)
        wanted = keys[at] == entries["key"]
        rows[first[at[wanted]]], found[at[wanted]] = entries["row"][wanted], True
        if wanted.mean() < WANTED:
            remove(file)
            _write(folder, entries["key"][wanted], entries["row"][wanted])

    missing = sorted(first[~found].tolist(), key=lambda item: (len(items[item]), item))
    with progress("encoder", len(keys), "words", int(found.sum())) as advance:
        for start in range(0, len(missing), CHUNK):
            chunk = missing[start : start + CHUNK]
            rows[chunk] = encode([items[item] for item in chunk])
            _write(folder, keys[places[chunk]], rows[chunk])
            advance(len(chunk))
    repeated = np.flatnonzero(first[places] != np.arange(len(items)))
    rows[repeated] = rows[first[places[repeated]]]
    return rows


def _key(item: Sequence[Any]) -> np.uint64:
    return np.uint64(int.from_bytes(hashlib.blake2b(repr(item).encode(), digest_size=8).digest()))


def _read(folder: Path) -> Iterator[tuple[Path, np.ndarray]]:
    for file in sorted(folder.glob("*.npy")):
        try:
            data = file.read_bytes()
        except FileNotFoundError:  # a parallel experiment has just deleted it
            continue
        if _name(data) == file.name:
            yield file, np.load(io.BytesIO(data))
        else:
            warn(f"{file} is damaged, so its words are encoded again")
            remove(file)


def _write(folder: Path, keys: np.ndarray, rows: np.ndarray) -> None:
    if not len(keys):
        return
    entries = np.empty(len(keys), [("key", "<u8"), ("row", "<f4", rows.shape[1:])])
    entries["key"], entries["row"] = keys, rows
    np.save(buffer := io.BytesIO(), entries)
    with staged(folder / _name(buffer.getvalue())) as draft:
        draft.write_bytes(buffer.getvalue())


def _name(data: bytes) -> str:
    """Name a file for its digest, which shows the holes that a power cut leaves."""
    return f"{hashlib.sha256(data).hexdigest()[:32]}.npy"
