"""Read a file's bytes, decompressed, and report every cut and every damaged stream.

The standard readers of bz2 and xz stop in silence at a damaged later stream, and zstandard's at a cut.
fsspec and smart_open wrap those readers, so the decompressors are driven from here.
"""

import bz2
import io
import lzma
import re
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

from hanvec.errors import HanvecError

CHUNK = 1 << 20
# A bz2 file of this many bytes goes to the fast decoder.
LARGE = 1 << 18
SIGNATURES = {
    "gz": rb"\x1f\x8b",
    "bz2": rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)",
    "xz": rb"\xfd7zXZ\0",
    "zst": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
}
SUFFIXES = {".gz", ".gzip", ".bz2", ".bzip2", ".xz", ".zst", ".zstd"}
# Browsers unpack a download and keep its name. But a file that starts like this has been cut or damaged.
_BROKEN = re.compile(
    rb"(?s)\Z|BZh|BZ?\Z|\(\xb5?/?\Z|[\0\xfd\x1f]|(?!\xff\xfe|\xfe\xff).{0,4096}[\x01-\x08\x0e-\x1a]"
)

# Is told each number of bytes that was read from the disk. `bool` is the one that does nothing.
Advance = Callable[[float], object]


def plain_name(path: Path) -> Path:
    """Return the path without a suffix of compression."""
    return path.with_suffix("") if path.suffix.lower() in SUFFIXES else path


def read_bytes(path: Path, advance: Advance = bool) -> Generator[bytes, None, None]:
    """Yield the content of a plain, gz, bz2, xz or zst file in pieces. Its first bytes tell which it is."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise HanvecError(f"{path}: {error.strerror}") from None
    with file, damage_of(path):
        if re.match(SIGNATURES["bz2"], file.peek(10)) and path.stat().st_size >= LARGE:
            from hanvec.io import bzip2

            yield from bzip2.decompress(file, CHUNK, advance)
            yield from _decompress("bz2", pieces_of(file, advance))
        else:
            yield from unpack(pieces_of(file, advance), path)


def unpack(pieces: Iterator[bytes], path: Path) -> Iterator[bytes]:
    """Decompress the bytes of the file `path`, if they are compressed."""
    head, pieces = peek(pieces)
    kind = next((kind for kind, signature in SIGNATURES.items() if re.match(signature, head)), None)
    with damage_of(path):
        if not kind and path.suffix.lower() in SUFFIXES and _BROKEN.match(head):
            raise ValueError
        yield from _decompress(kind, pieces) if kind else pieces


@contextmanager
def damage_of(path: Path, *errors: type[Exception]) -> Iterator[None]:
    """Turn what decompressors raise, and `errors`, into one that names the file."""
    faults: tuple[type[Exception], ...] = (ValueError, zlib.error, lzma.LZMAError, *errors)
    try:
        yield
    except EOFError:
        raise HanvecError(f"{path} is incomplete: it ends too early. Fetch or copy it again.") from None
    except faults:
        raise HanvecError(f"{path} is damaged or incomplete. Fetch or copy it again.") from None


def pieces_of(file: IO[bytes], advance: Advance = bool) -> Iterator[bytes]:
    while piece := file.read(CHUNK):
        advance(len(piece))
        yield piece


def peek(pieces: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """Return the first piece that is not empty, and all the pieces."""
    head = next(filter(None, pieces), b"")
    return head, chain([head], pieces)


def as_file(pieces: Iterator[bytes]) -> io.BufferedReader:
    """Return a file that reads the pieces. It cannot seek, but it can `peek`."""
    return io.BufferedReader(_Stream(pieces), 1 << 16)


class _Stream(io.RawIOBase):
    def __init__(self, pieces: Iterator[bytes]) -> None:
        self.pieces, self.piece = filter(None, pieces), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self.piece = self.piece or memoryview(next(self.pieces, b""))
        size = min(len(buffer), len(self.piece))
        buffer[:size], self.piece = self.piece[:size], self.piece[size:]
        return size


def _decompress(kind: str, pieces: Iterator[bytes]) -> Iterator[bytes]:
    """Decompress streams that lie end to end, with only zeros or line ends between and after them."""
    sip = 256 if kind == "bz2" else 4096  # bounds what one call can expand to
    stream, out = None, bytearray()
    for data in (piece[at : at + sip] for piece in pieces for at in range(0, len(piece), sip)):
        while data := (data if stream else data.lstrip(b"\0\r\n")):
            stream = stream or _decompressor(kind)
            try:
                out += stream.decompress(data)
            except Exception as error:  # each library has its own
                raise ValueError from error
            stream, data = (None, stream.unused_data) if stream.eof else (stream, b"")
        if len(out) >= CHUNK:
            yield from (bytes(out[at : at + CHUNK]) for at in range(0, len(out), CHUNK))
            out.clear()
    if stream:
        raise EOFError
    yield bytes(out)


def _decompressor(kind: str) -> Any:
    match kind:
        case "gz":
            return zlib.decompressobj(31)
        case "bz2":
            return bz2.BZ2Decompressor()
        case "xz":
            return lzma.LZMADecompressor(lzma.FORMAT_XZ)
    import zstandard

    return zstandard.ZstdDecompressor(max_window_size=1 << 31).decompressobj()
