"""Read the files inside zip and tar archives, without unpacking them to disk."""

import io
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from hanvec.errors import HanvecError
from hanvec.io.compression import Advance, as_file, damage_of, peek, pieces_of, read_bytes, unpack
from hanvec.io.text import UNOPENED, NotText, too_large

# An archive may hold an archive, and so on, to this depth.
DEEPEST = 3
MOST_MEMBERS = 1_000_000
# Text packs to a third or a tenth of its size. An archive may unpack to this many times its own, or to FREE.
RATIO, FREE = 200, 256_000_000
# The most bytes of a file that is held in memory whole.
LARGEST = 512_000_000
HIDDEN = "hidden files"
_UNLISTED = (".", "~$", "__MACOSX")
_FAULTS = (zipfile.BadZipFile, tarfile.TarError, OSError)
# A zip file with one of these suffixes or members is a document: Office's, OpenDocument's or an EPUB book.
_DOCUMENTS = (".docx", ".docm", ".epub", ".xlsx", ".xlsm", ".xlsb", ".ods")
_MANIFESTS = {"[Content_Types].xml", "mimetype", "META-INF/container.xml", "word/document.xml"}

# A member's path below the archive's own, and its bytes.
Member = tuple[Path, Iterator[bytes]]


def files_in(
    path: Path, advance: Advance = bool, on_skip: Callable[[NotText], None] | None = None
) -> Iterator[Member]:
    """Yield each file of an archive, decompressed, or the file itself if it is no archive.

    Read each before asking for the next. `advance` is told the bytes read from the disk. `on_skip` is told
    of each member that is hidden or cannot be opened; without it, the second kind is an error.
    """
    size = path.stat().st_size if path.exists() else 0
    walk = _Walk(path, advance, on_skip, unread=size, room=max(FREE, RATIO * size))
    with closing(read_bytes(path, walk.advance)) as pieces:
        yield from walk.files(path, pieces, depth=0)
    walk.advance(walk.unread)


def seekable(path: Path, pieces: Iterator[bytes]) -> IO[bytes]:
    """Return the file itself, or else its content in memory, if that was packed or comes from a pipe."""
    head, pieces = peek(pieces)
    if path.is_file():
        with path.open("rb") as file:
            if file.read(8) == head[:8]:
                return path.open("rb")
    return io.BytesIO(read_whole(path, pieces))


def read_whole(path: Path, pieces: Iterator[bytes], limit: int = LARGEST) -> bytes:
    """Return all the pieces, unless they come to more than `limit` bytes."""
    content = as_file(pieces).read(limit + 1)
    if len(content) > limit:
        raise too_large(path, "content", limit)
    return content


@dataclass
class _Walk:
    """Goes through one file on disk and the archives inside it, and stops if they unpack to too much."""

    path: Path
    report: Advance
    on_skip: Callable[[NotText], None] | None
    unread: float  # bytes on the disk
    room: int  # bytes that may still be unpacked
    members: int = 0

    def files(self, path: Path, pieces: Iterator[bytes], depth: int) -> Iterator[Member]:
        try:
            if any(part.startswith(_UNLISTED) for part in path.relative_to(self.path).parts):
                raise NotText(path, "is hidden.", HIDDEN)
            if depth > DEEPEST:
                cause = f"is nested past the limit of {DEEPEST} archives. Unpack it."
                raise NotText(path, cause, "archives nested too deeply")
            head, pieces = peek(pieces)
            if head[257:263] in (b"ustar\0", b"ustar "):
                yield from self._tar(path, pieces, depth)
            elif head.startswith((b"PK\x03\x04", b"PK\x05\x06")) and path.suffix.lower() not in _DOCUMENTS:
                yield from self._zip(path, pieces, depth)
            else:
                yield path, pieces
        except NotText as error:
            if self.on_skip:
                self.on_skip(error)
            elif error.reason != HIDDEN:
                raise

    def advance(self, amount: float) -> None:
        self.report(min(amount, self.unread))
        self.unread = max(self.unread - amount, 0)

    def _zip(self, path: Path, pieces: Iterator[bytes], depth: int) -> Iterator[Member]:
        """Yield the files by name, as a folder gives them, or the zip file itself if it is a document."""
        with seekable(path, pieces) as file, damage_of(path, *_FAULTS):
            archive = zipfile.ZipFile(file)
            if not _MANIFESTS.isdisjoint(archive.namelist()):
                file.seek(0)
                yield path, pieces_of(file)
                return
            entries = {
                entry: _below(path, _stored_name(entry)) for entry in archive.infolist() if not entry.is_dir()
            }
            self._spend(sum(entry.file_size for entry in entries), len(entries))
            for entry, name in sorted(entries.items(), key=lambda item: item[1].parts):
                content = self._content(name, partial(archive.open, entry), entry.file_size)
                yield from self.files(name, content, depth + 1)
                self.advance(entry.compress_size)

    def _tar(self, path: Path, pieces: Iterator[bytes], depth: int) -> Iterator[Member]:
        """Yield the files in their stored order. Links are passed over."""
        with (
            damage_of(path, *_FAULTS),
            tarfile.open(None, "r|", as_file(pieces), encoding="utf-8") as archive,
        ):
            for entry in archive:
                self._spend(entry.size, members=1)
                if entry.isfile():
                    name = _below(path, entry.name.encode(errors="surrogateescape"))
                    content = self._content(name, partial(archive.extractfile, entry), entry.size)
                    yield from self.files(name, content, depth + 1)
            # `tarfile` takes a damaged or missing header for the end. Only zeros follow the real one.
            rest: Any = archive.fileobj
            if rest.read(512) != bytes(512) or any(piece.strip(b"\0") for piece in pieces_of(rest)):
                raise HanvecError(f"{path} is damaged or incomplete, or is several archives joined.")

    def _content(self, name: Path, open_member: Callable[[], Any], size: int) -> Iterator[bytes]:
        """Yield a member's bytes. If it is compressed itself, they come to more than its listed `size`."""
        try:
            with damage_of(name, *_FAULTS), open_member() as file:
                for piece in unpack(pieces_of(file), name):
                    self._spend(max(len(piece) - size, 0))
                    size = max(size - len(piece), 0)
                    yield piece
        except RuntimeError:
            cause = "needs a password, or is packed by a rare method. Unpack the archive."
            raise NotText(name, cause, UNOPENED) from None

    def _spend(self, size: int, members: int = 0) -> None:
        self.room -= size
        self.members += members
        if self.members > MOST_MEMBERS:
            raise HanvecError(f"{self.path} holds more than the limit of {MOST_MEMBERS:,} files. Split it.")
        if self.room < 0:
            raise HanvecError(
                f"{self.path} unpacks to more than the limit of {RATIO} times its size. "
                "If you trust it, unpack it and give the folder."
            )


def _stored_name(entry: zipfile.ZipInfo) -> bytes:
    return entry.filename.encode("utf-8" if entry.flag_bits & 0x800 else "cp437", "replace")


def _below(archive: Path, stored: bytes) -> Path:
    """Return a member's path. Chinese Windows writes names in GBK, and macOS in UTF-8, unmarked."""
    try:
        name = stored.decode()
    except UnicodeDecodeError:
        name = stored.decode("gb18030", "replace")
    parts = PurePosixPath(name.replace("\\", "/").lstrip("/")).parts
    return archive.joinpath(*(part for part in parts if part != ".."))
