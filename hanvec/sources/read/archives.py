"""The files inside zip and tar archives, read without unpacking them to disk."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import IO, Any, Self

from hanvec.errors import HanvecError
from hanvec.io.compression import as_file, pieces_of, unpack
from hanvec.io.text import NotText

# An archive may hold an archive, and so on, to this depth.
DEEPEST = 3
MOST_MEMBERS = 1_000_000
# Text packs to a third or a tenth of its size. An archive may unpack to this many times its own, or to FREE.
RATIO, FREE = 200, 256_000_000

# A member's path below the archive's own, and its bytes.
Member = tuple[Path, Iterator[bytes]]


class Allowance:
    """Stops an archive that unpacks to too much, together with the archives inside it."""

    def __init__(self, path: Path, size: int) -> None:
        self.path, self.members, self.size = path, 0, 0
        self.limit = max(FREE, RATIO * size)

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


def open_zip(file: IO[bytes], path: Path) -> zipfile.ZipFile:
    with _damage(path):
        return zipfile.ZipFile(file)


def zip_members(
    archive: zipfile.ZipFile, path: Path, allowance: Allowance, advance: Callable[[float], None]
) -> Iterator[Member]:
    """The files by name, as a folder gives them."""
    entries = [(_below(path, _zip_name(entry)), entry) for entry in archive.infolist() if not entry.is_dir()]
    allowance.spend(sum(entry.file_size for _, entry in entries), len(entries))
    for name, entry in sorted(entries, key=lambda pair: pair[0].parts):
        yield name, _unpacked(_zip_bytes(archive, entry, name), name, allowance, entry.file_size)
        advance(entry.compress_size)


def tar_members(pieces: Iterator[bytes], path: Path, allowance: Allowance) -> Iterator[Member]:
    """The files in their stored order. Links are passed over."""
    file = as_file(allowance.metered(pieces))
    with _damage(path), tarfile.open(None, "r|", file, tarinfo=_CheckedHeader, encoding="utf-8") as archive:
        for entry in archive:
            allowance.spend(members=1)
            if entry.isfile() and (content := archive.extractfile(entry)):
                name = _below(path, _readable(entry.name.encode(errors="surrogateescape")) or entry.name)
                paid = 0 if entry.issparse() else entry.size
                yield name, _unpacked(_tar_bytes(content, path), name, allowance, paid)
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


def _unpacked(pieces: Iterator[bytes], name: Path, allowance: Allowance, paid: int) -> Iterator[bytes]:
    """A member may be compressed itself, and so come to more than was `paid` for it."""
    for piece in unpack(pieces, name):
        allowance.spend(max(len(piece) - paid, 0))
        paid = max(paid - len(piece), 0)
        yield piece


def _zip_bytes(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: Path) -> Iterator[bytes]:
    if entry.flag_bits & 1:
        raise NotText(name, "needs a password. Unpack the archive.", "files that cannot be opened")
    try:
        with _damage(name), archive.open(entry) as file:
            yield from pieces_of(file)
    except NotImplementedError:
        raise NotText(
            name, "is packed by a rare method. Unpack the archive.", "files that cannot be opened"
        ) from None


def _tar_bytes(file: IO[bytes], path: Path) -> Iterator[bytes]:
    with _damage(path):
        yield from pieces_of(file)


@contextmanager
def _damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError):
        raise HanvecError(f"{path} is damaged or incomplete. Fetch or copy it again.") from None


def _zip_name(entry: zipfile.ZipInfo) -> str:
    if entry.flag_bits & 0x800:  # marked as UTF-8
        return entry.filename
    return _readable(entry.filename.encode("cp437", "replace")) or entry.filename


def _readable(name: bytes) -> str | None:
    """Chinese Windows writes names in GBK, and macOS in UTF-8, and neither says so."""
    for encoding in ("utf-8", "gb18030"):
        with suppress(UnicodeDecodeError):
            return name.decode(encoding)
    return None


def _below(archive: Path, name: str) -> Path:
    parts = PurePosixPath(name.replace("\\", "/").lstrip("/")).parts
    return archive.joinpath(*(part for part in parts if part != ".."))
