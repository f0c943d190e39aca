"""A file's bytes, decompressed, with every cut and every damaged stream reported.

The standard readers of bz2 and xz stop in silence at a damaged later stream, and zstandard's at a cut.
"""

import lzma
import re
import zlib
from collections.abc import Callable, Generator, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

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
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x1a]")
_UTF16 = (b"\xff\xfe", b"\xfe\xff")


def read_bytes(path: Path, advance: Callable[[float], None] | None = None) -> Generator[bytes, None, None]:
    """The content in pieces. The first bytes tell the compression; `advance` is told each amount read."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise HanvecError(f"{path}: {error.strerror}") from None

    def pieces() -> Iterator[bytes]:
        while piece := file.read(CHUNK):
            if advance:
                advance(len(piece))
            yield piece

    with file:
        rest = pieces()
        head = next(rest, b"")
        kind = next((kind for kind, signature in SIGNATURES.items() if re.match(signature, head)), None)
        try:
            if kind:
                yield from _decompress(kind, chain([head], rest))
            elif path.suffix.lower() in SUFFIXES and not _was_unpacked(head):
                raise ValueError
            else:
                yield from chain([head], rest)
        except EOFError:
            raise HanvecError(f"{path} is incomplete: it ends too early. Fetch or copy it again.") from None
        except (ValueError, zlib.error, lzma.LZMAError):
            raise HanvecError(f"{path} is damaged or incomplete. Fetch or copy it again.") from None


def _was_unpacked(head: bytes) -> bool:
    """Browsers unpack a download and keep its name. Anything else under such a name has lost its start."""
    if head.startswith(_UTF16):
        return True
    signature = (
        not head or b"BZh".startswith(head[:3]) or head[:1] in b"\x1f\xfd\0" or b"(\xb5/".startswith(head)
    )
    return not signature and not _CONTROL.search(head[:SIP])


def _decompress(kind: str, pieces: Iterator[bytes]) -> Iterator[bytes]:
    if kind == "bz2":
        from hanvec.io.bzip2 import decompress

        yield from decompress(pieces)
    elif kind == "zst":
        import zstandard

        try:
            yield from _streams(zstandard.ZstdDecompressor(max_window_size=1 << 31).decompressobj, pieces)
        except zstandard.ZstdError as error:
            raise ValueError from error
    else:
        start = (
            partial(zlib.decompressobj, 31)
            if kind == "gz"
            else partial(lzma.LZMADecompressor, lzma.FORMAT_XZ)
        )
        yield from _streams(start, pieces)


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
