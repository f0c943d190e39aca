"""Read the files inside zip and tar archives, without unpacking them to disk."""

import io
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path, PurePosixPath
from typing import IO, Any, Self

from hanvec.errors import HanvecError
from hanvec.io.compression import Advance, as_file, damage_of, peek, pieces_of, read_bytes, unpack
from hanvec.io.text import NotText, too_large

# An archive may hold an archive, and so on, to this depth.
DEEPEST = 3
MOST_MEMBERS = 1_000_000
# Text packs to a third or a tenth of its size. An archive may unpack to this many times its own, or to FREE.
RATIO, FREE = 200, 256_000_000
# The most bytes of a file that is held in memory whole.
LARGEST = 512_000_000
HIDDEN = "hidden files"
_FAULTS = (zipfile.BadZipFile, tarfile.TarError, OSError)
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
# A zip file that holds one of these is a document: Office's, OpenDocument's or an EPUB book.
_MANIFESTS = {"[Content_Types].xml", "mimetype", "META-INF/container.xml", "word/document.xml"}
_DOCUMENTS = (".docx", ".docm", ".epub", ".xlsx", ".xlsm", ".xlsb", ".ods")

# A member's path below the archive's own, and its bytes.
Member = tuple[Path, Iterator[bytes]]


def _unless_hidden(error: NotText) -> None:
    if error.reason != HIDDEN:
        raise error


def files_in(
    path: Path,
    advance: Advance | None = None,
    on_skip: Callable[[NotText], None] = _unless_hidden,
) -> Iterator[Member]:
    """Yield each file of an archive, decompressed, or the file itself if it is no archive.

    Read each before asking for the next. `advance` is told the bytes read from the disk, and `on_skip`
    each member that is hidden or cannot be opened.
    """
    walk = _Walk(path, advance, on_skip)
    with closing(read_bytes(path, walk.advance)) as pieces:
        yield from walk.files(path, pieces, depth=0)
    walk.advance(walk.unread)


def seekable(path: Path, pieces: Iterator[bytes]) -> IO[bytes]:
    """Return the file itself, or else its content in memory, if that was packed or comes from a pipe."""
    head, pieces = peek(pieces)
    if path.is_file():
        file = path.open("rb")
        if file.peek(8)[:8] == head[:8]:
            return file
        file.close()
    content = io.BytesIO()
    for piece in pieces:
        content.write(piece)
        if content.tell() > LARGEST:
            raise too_large(path, "content", LARGEST)
    content.seek(0)
    return content


class _Walk:
    """Goes through one file on disk and the archives inside it, and stops if they unpack to too much."""

    def __init__(self, path: Path, advance: Advance | None, on_skip: Callable[[NotText], None]) -> None:
        self.path, self.report, self.on_skip = path, advance, on_skip
        self.unread: float = path.stat().st_size if path.exists() else 0
        self.limit = max(FREE, RATIO * self.unread)
        self.members = self.size = 0

    def files(self, path: Path, pieces: Iterator[bytes], depth: int) -> Iterator[Member]:
        try:
            yield from self._opened(path, pieces, depth)
        except NotText as error:
            self.on_skip(error)

    def _opened(self, path: Path, pieces: Iterator[bytes], depth: int) -> Iterator[Member]:
        head, pieces = peek(pieces)
        if head[257:263] in (b"ustar\0", b"ustar "):
            yield from self._inside(path, _tar_members(pieces, path, self), depth)
        elif head.startswith(_ZIP) and path.suffix.lower() not in _DOCUMENTS:
            with seekable(path, pieces) as file:
                with damage_of(path, *_FAULTS):
                    archive = zipfile.ZipFile(file)
                if _MANIFESTS.isdisjoint(archive.namelist()):
                    yield from self._inside(path, _zip_members(archive, path, self), depth)
                else:
                    file.seek(0)
                    yield path, pieces_of(file)
        else:
            yield path, pieces

    def _inside(self, path: Path, members: Iterator[Member], depth: int) -> Iterator[Member]:
        if depth == DEEPEST:
            cause = f"is nested past the limit of {DEEPEST} archives. Unpack it."
            raise NotText(path, cause, "archives nested too deeply")
        for name, pieces in members:
            if any(part.startswith((".", "~$", "__MACOSX")) for part in name.relative_to(path).parts):
                self.on_skip(NotText(name, "is hidden.", HIDDEN))
            else:
                yield from self.files(name, pieces, depth + 1)

    def advance(self, amount: float) -> None:
        amount = min(amount, self.unread)
        self.unread -= amount
        if self.report:
            self.report(amount)

    def spend(self, size: int = 0, members: int = 0) -> None:
        self.size, self.members = self.size + size, self.members + members
        if self.members > MOST_MEMBERS:
            raise HanvecError(f"{self.path} holds more than the limit of {MOST_MEMBERS:,} files. Split it.")
        if self.size > self.limit:
            raise HanvecError(
                f"{self.path} unpacks to more than the limit of {RATIO} times its size. "
                "If you trust it, unpack it and give the folder."
            )

    def metered(self, pieces: Iterator[bytes]) -> Iterator[bytes]:
        for piece in pieces:
            self.spend(len(piece))
            yield piece


def _zip_members(archive: zipfile.ZipFile, path: Path, walk: _Walk) -> Iterator[Member]:
    """Yield the files by name, as a folder gives them."""
    entries = [(_below(path, _zip_name(entry)), entry) for entry in archive.infolist() if not entry.is_dir()]
    walk.spend(sum(entry.file_size for _, entry in entries), len(entries))
    for name, entry in sorted(entries, key=lambda pair: pair[0].parts):
        yield name, _unpacked(_zip_bytes(archive, entry, name), name, walk, entry.file_size)
        walk.advance(entry.compress_size)


def _tar_members(pieces: Iterator[bytes], path: Path, walk: _Walk) -> Iterator[Member]:
    """Yield the files in their stored order. Links are passed over."""
    file = as_file(walk.metered(pieces))
    with (
        damage_of(path, *_FAULTS),
        tarfile.open(None, "r|", file, tarinfo=_CheckedHeader, encoding="utf-8") as archive,
    ):
        for entry in archive:
            walk.spend(members=1)
            if entry.isfile() and (content := archive.extractfile(entry)):
                name = _below(path, _readable(entry.name.encode(errors="surrogateescape")) or entry.name)
                paid = 0 if entry.issparse() else entry.size
                yield name, _unpacked(_tar_bytes(content, path), name, walk, paid)
    if any(piece.strip(b"\0") for piece in pieces_of(file)):  # this also reaches the compression's checksum
        raise HanvecError(f"{path} is damaged, or is several archives joined: it goes on after its end.")


class _CheckedHeader(tarfile.TarInfo):
    """`tarfile` takes a damaged or missing header for the end of the archive, and stops in silence."""

    @classmethod
    def fromtarfile(cls, archive: Any) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if isinstance(error, tarfile.EOFHeaderError):  # type: ignore[attr-defined]
                raise
            raise tarfile.ReadError from None


def _unpacked(pieces: Iterator[bytes], name: Path, walk: _Walk, paid: int) -> Iterator[bytes]:
    """Decompress a member, and count what it comes to beyond the bytes that were `paid` for it."""
    for piece in unpack(pieces, name):
        walk.spend(max(len(piece) - paid, 0))
        paid = max(paid - len(piece), 0)
        yield piece


def _zip_bytes(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: Path) -> Iterator[bytes]:
    if entry.flag_bits & 1:
        raise NotText(name, "needs a password. Unpack the archive.", "files that cannot be opened")
    try:
        with damage_of(name, *_FAULTS), archive.open(entry) as file:
            yield from pieces_of(file)
    except NotImplementedError:
        raise NotText(
            name, "is packed by a rare method. Unpack the archive.", "files that cannot be opened"
        ) from None


def _tar_bytes(file: IO[bytes], path: Path) -> Iterator[bytes]:
    with damage_of(path, *_FAULTS):
        yield from pieces_of(file)


def _zip_name(entry: zipfile.ZipInfo) -> str:
    if entry.flag_bits & 0x800:  # marked as UTF-8
        return entry.filename
    return _readable(entry.filename.encode("cp437", "replace")) or entry.filename


def _readable(name: bytes) -> str | None:
    """Decode a name. Chinese Windows writes it in GBK, and macOS in UTF-8, and neither says so."""
    for encoding in ("utf-8", "gb18030"):
        with suppress(UnicodeDecodeError):
            return name.decode(encoding)
    return None


def _below(archive: Path, name: str) -> Path:
    parts = PurePosixPath(name.replace("\\", "/").lstrip("/")).parts
    return archive.joinpath(*(part for part in parts if part != ".."))
