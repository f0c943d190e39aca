"""A file's bytes, decompressed, with every cut and every damaged stream reported.

The standard readers of bz2 and xz stop in silence at a damaged later stream, and zstandard's at a cut.
So their decompressors are driven from here.
"""

import io
import lzma
import re
import zlib
from collections.abc import Callable, Generator, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any, BinaryIO

from hanvec.errors import HanvecError

CHUNK = 1 << 20
# Decompressors are fed this little at a time, which bounds what one call can expand to.
SIP = 1 << 12
SIGNATURES = {
    "gz": rb"\x1f\x8b",
    "bz2": rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)",
    "xz": rb"\xfd7zXZ\0",
    "zst": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
}
SUFFIXES = {".gz", ".gzip", ".bz2", ".bzip2", ".xz", ".zst", ".zstd"}
# Browsers unpack a download and keep its name. But a file that starts like this has been cut or damaged.
_BROKEN = re.compile(
    rb"(?s)\Z|BZh|BZ?\Z|\(\xb5?/?\Z|[\0\xfd\x1f]|(?!\xff\xfe|\xfe\xff).*[\x01-\x08\x0e-\x1a]"
)


def plain_name(path: Path) -> Path:
    """The path without a suffix of compression."""
    return path.with_suffix("") if path.suffix.lower() in SUFFIXES else path


def read_bytes(path: Path, advance: Callable[[float], None] | None = None) -> Generator[bytes, None, None]:
    """The content in pieces. The first bytes tell the compression; `advance` is told each amount read."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise HanvecError(f"{path}: {error.strerror}") from None
    with file:
        yield from unpack(pieces_of(file, advance), path)


def pieces_of(file: IO[bytes], advance: Callable[[float], None] | None = None) -> Iterator[bytes]:
    while piece := file.read(CHUNK):
        if advance:
            advance(len(piece))
        yield piece


def peek(pieces: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """Return the first piece that is not empty, and all the pieces."""
    head = next(filter(None, pieces), b"")
    return head, chain([head], pieces)


def as_file(pieces: Iterator[bytes]) -> BinaryIO:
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


def unpack(pieces: Iterator[bytes], path: Path) -> Iterator[bytes]:
    """Decompress the bytes of the file `path`, if they are compressed."""
    head = next(pieces, b"")
    kind = next((kind for kind, signature in SIGNATURES.items() if re.match(signature, head)), None)
    try:
        if kind:
            yield from _decompress(kind, chain([head], pieces))
        elif path.suffix.lower() in SUFFIXES and _BROKEN.match(head[:SIP]):
            raise ValueError
        else:
            yield from chain([head], pieces)
    except EOFError:
        raise HanvecError(f"{path} is incomplete: it ends too early. Fetch or copy it again.") from None
    except (ValueError, zlib.error, lzma.LZMAError):
        raise HanvecError(f"{path} is damaged or incomplete. Fetch or copy it again.") from None


def _decompress(kind: str, pieces: Iterator[bytes]) -> Iterator[bytes]:
    if kind == "gz":
        yield from _streams(partial(zlib.decompressobj, 31), pieces)
    elif kind == "xz":
        yield from _streams(partial(lzma.LZMADecompressor, lzma.FORMAT_XZ), pieces)
    elif kind == "bz2":
        from hanvec.io.bzip2 import decompress

        yield from decompress(pieces)
    else:
        import zstandard

        try:
            yield from _streams(zstandard.ZstdDecompressor(max_window_size=1 << 31).decompressobj, pieces)
        except zstandard.ZstdError as error:
            raise ValueError from error


def _streams(start: Callable[[], Any], pieces: Iterator[bytes]) -> Iterator[bytes]:
    """Streams end to end, with nothing but zeros of padding between them."""
    stream, out = None, bytearray()
    for data in (piece[at : at + SIP] for piece in pieces for at in range(0, len(piece), SIP)):
        while data := (data if stream else data.lstrip(b"\0")):
            stream = stream or start()
            out += stream.decompress(data)
            stream, data = (None, stream.unused_data) if stream.eof else (stream, b"")
        if len(out) >= CHUNK:
            yield from (bytes(out[at : at + CHUNK]) for at in range(0, len(out), CHUNK))
            out.clear()
    if stream:
        raise EOFError
    yield bytes(out)
