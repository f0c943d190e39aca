"""The second pass of `encode`: the drafts' paragraphs, repeated and mixed, under their final ids."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from hanvec.corpus.drafts import Draft


class Strand(NamedTuple):
    draft: Draft
    repeat: int
    final: np.ndarray  # int32: the id of each provisional id


def write_ids(strands: list[Strand], folder: Path, slice_tokens: int, seed: int) -> None:
    """Write `ids.npy` and `offsets.npy`."""
    tokens = sum(int(draft.offsets[-1]) * repeat for draft, repeat, _ in strands)
    paragraphs = sum(draft.paragraphs * repeat for draft, repeat, _ in strands)
    with (
        _npy(folder / "ids.npy", "<i4", tokens) as ids_file,
        _npy(folder / "offsets.npy", "<i8", paragraphs + 1) as offsets_file,
    ):
        written = 0
        offsets_file.write(np.zeros(1, np.int64).data)
        for ids, lengths in _interleave(strands, -(-tokens // slice_tokens), seed):
            ids_file.write(ids.data)
            offsets_file.write((written + lengths.cumsum()).data)
            written += len(ids)


def _npy(path: Path, dtype: str, length: int) -> BinaryIO:
    """Open a `.npy` file to append to. A memory map would crash, not raise, on a full disk."""
    file = path.open("wb")
    np.lib.format.write_array_header_1_0(file, {"descr": dtype, "fortran_order": False, "shape": (length,)})
    return file


def _interleave(strands: list[Strand], slices: int, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield slices that mix an equal share of every source. Each source keeps its own order."""
    random = np.random.RandomState(seed)  # the one generator whose stream NumPy promises never to change
    for number in range(slices):
        parts = []
        for draft, repeat, final in strands:
            total = draft.paragraphs * repeat
            ids, lengths = draft.read(total * number // slices, total * (number + 1) // slices)
            parts.append((final[ids], lengths))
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
