"""Clean a dump's pieces on all workers, and keep each finished one on disk, so that a kill loses little."""

import hashlib
import pickle
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import zstandard

from hanvec.io import digests
from hanvec.io.files import remove, staged
from hanvec.io.funnel import Tally
from hanvec.parallel import ordered_map
from hanvec.sources.batches import Cleaned, Cleaner, Pages
from hanvec.sources.read.mediawiki import Piece

_LOCK = "lock"


@contextmanager
def checkpoints(work: Path | None, files: list[Path], cleaner: Cleaner) -> Iterator[Path | None]:
    """Yield the folder of this extraction's finished pieces, inside `work`. It is deleted on success."""
    if work is None:
        yield None
        return
    from filelock import FileLock

    work.mkdir(parents=True, exist_ok=True)
    with FileLock(work / _LOCK):  # experiments that run side by side share the folder
        folder = work / _digest(files, cleaner)
        for stale in set(work.iterdir()) - {work / _LOCK, folder}:
            remove(stale)
        yield folder
        remove(folder)


def clean_pieces(pieces: Iterable[Piece], cleaner: Cleaner, folder: Path | None) -> Iterator[Cleaned]:
    """Yield the pieces in order. Those that an earlier run left in `folder` are not cleaned again."""
    if folder is None:
        yield from ordered_map(partial(_clean_piece, cleaner), pieces)
        return
    left = (None if _is_whole(folder / f"{n}.zst") else piece for n, piece in enumerate(pieces))
    for number, packed in enumerate(ordered_map(partial(_packed_piece, cleaner), left)):
        path = folder / f"{number}.zst"
        if packed:
            # Only this process writes, so a worker that is killed or run twice leaves nothing behind.
            with staged(path) as draft:
                draft.write_bytes(packed)
        yield pickle.loads(zstandard.decompress(packed or path.read_bytes()))


def _clean_piece(cleaner: Cleaner, piece: Piece) -> Cleaned:
    skipped = Tally("extract")
    cleaned = cleaner(Pages(list(piece.articles(skipped))))
    cleaned.tally.add(cleaner.quotable(skipped))
    return cleaned


def _packed_piece(cleaner: Cleaner, piece: Piece | None) -> bytes | None:
    compressor = zstandard.ZstdCompressor(level=1, write_checksum=True)
    return compressor.compress(pickle.dumps(_clean_piece(cleaner, piece))) if piece else None


def _digest(files: list[Path], cleaner: Cleaner) -> str:
    """Digest all that decides the pieces' content."""
    code = digests.of_code(["sources", "privacy", "io", "text"], ["babel", "opencc", "zhconv"])
    stamps = [(file.absolute(), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(ascii((code, stamps, cleaner)).encode()).hexdigest()[:32]


def _is_whole(path: Path) -> bool:
    """Return whether a stored piece is sound. A power cut can leave a file without its content."""
    try:
        return bool(zstandard.decompress(path.read_bytes()))
    except (OSError, zstandard.ZstdError):
        return False
