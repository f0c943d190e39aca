"""Clean a dump's pieces on all workers. A finished piece is kept in a file, so that a kill loses little."""

import hashlib
import io
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import zstandard

from hanvec.errors import HanvecError
from hanvec.io.files import remove, staged
from hanvec.io.funnel import Tally
from hanvec.parallel import ordered_map
from hanvec.progress import progress
from hanvec.sources.batches import Cleaned, Cleaner, group_pages
from hanvec.sources.pieces import Piece

_LOCK = "lock"


class Unreadable(Exception):
    """A piece has a fault. Only a reader that starts at the top of the file can say where it is."""


@contextmanager
def marks_folder(work: Path | None, draft: Path) -> Iterator[Path]:
    """Where finished pieces go. `work` is emptied on success. Without it they do not outlast this run."""
    if work is None:
        with TemporaryDirectory(dir=draft) as folder:
            yield Path(folder)
        return
    from filelock import FileLock

    work.mkdir(parents=True, exist_ok=True)
    with FileLock(work / _LOCK):  # experiments that run side by side share the folder
        yield work
        _keep_only(work, [])


def clean_pieces(pieces: list[Piece], cleaner: Cleaner, folder: Path) -> Generator[Cleaned, None, None]:
    """The pieces' batches in order, while the workers go on with later pieces. May raise `Unreadable`."""
    marks = _marks(pieces, cleaner, folder)
    _keep_only(folder, marks)
    left = {mark: piece for mark, piece in zip(marks, pieces, strict=True) if not _is_whole(mark)}
    total = sum(piece.size for piece in pieces)
    done = total - sum(piece.size for piece in left.values())
    results = ordered_map(partial(_clean_piece, cleaner), left.values())
    with progress("extract", total, "B", done) as advance, closing(results):  # type: ignore[type-var]
        for mark in marks:
            if mark in left:
                if (data := next(results)) is None:
                    raise Unreadable
                # Only this process writes, so a worker that is killed or run twice leaves nothing behind.
                with staged(mark) as draft:
                    draft.write_bytes(data)
                advance(left[mark].size)
            with zstandard.open(mark) as file:
                yield from map(Cleaned.from_line, io.BufferedReader(file, 1 << 20))


def _clean_piece(cleaner: Cleaner, piece: Piece) -> bytes | None:
    packer = zstandard.ZstdCompressor(level=1, write_checksum=True).compressobj()
    skipped, packed = Tally("extract"), []
    try:
        for group in group_pages(piece.read(skipped)):
            packed.append(packer.compress(cleaner(group).to_line()))
    except (HanvecError, OSError, EOFError, ValueError):
        return None
    last = cleaner(([], None))
    last.tally.add(skipped.unquoted() if cleaner.scrubber else skipped)
    return b"".join([*packed, packer.compress(last.to_line()), packer.flush()])


def _marks(pieces: list[Piece], cleaner: Cleaner, folder: Path) -> list[Path]:
    """A piece's file is named for all that decides its content."""
    forget = cleaner.scrubber.forget
    common = hashlib.sha256(repr((cleaner, forget and forget.entries)).encode(errors="replace"))
    library = Path(__file__).parent.parent
    for package in ("sources", "privacy", "io", "text"):
        for source in sorted((library / package).rglob("*")):
            if source.is_file() and source.parent.name != "__pycache__":
                common.update(source.read_bytes())
    marks = []
    for piece in pieces:
        digest, stat = common.copy(), piece.path.stat()
        digest.update(ascii((piece, stat.st_size, stat.st_mtime_ns)).encode())
        marks.append(folder / f"{digest.hexdigest()[:32]}.zst")
    return marks


def _is_whole(mark: Path) -> bool:
    """A power cut can leave a file that has its name, and not its content."""
    try:
        reader = zstandard.ZstdDecompressor().decompressobj()
        reader.decompress(mark.read_bytes())
    except (OSError, zstandard.ZstdError):
        return False
    return reader.eof


def _keep_only(folder: Path, marks: list[Path]) -> None:
    for path in set(folder.iterdir()) - {folder / _LOCK, *marks}:
        remove(path)
