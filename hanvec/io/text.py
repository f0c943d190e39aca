"""Users' text files, however they were compressed, encoded and ended."""

import codecs
import io
import re
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from hanvec.errors import HanvecError
from hanvec.io.compression import SUFFIXES, read_bytes

# The longest line or page, in bytes of UTF-8.
LIMIT = 16_000_000
SAMPLE = 1 << 16
# Where the library rates two alike, as it does for a few words, the earlier one wins.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "gb18030", "cp950", "big5hkscs"]
# Files said to be in the older standards often hold characters of the newer ones.
SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950"}
_BINARY = re.compile(rb"%PDF-|PK\x03\x04|\xd0\xcf\x11\xe0|\{\\rtf|\x89PNG|\xff\xd8\xff|GIF8[79]a")
_CONTROL = re.compile("[\0-\x08\x0e-\x1a]")
_NOT_ASCII = re.compile(rb"[^\x01-\x7f]")
# The last place that is between two characters in every one of the encodings.
_WHOLE = re.compile(rb'(?s).*[\n",](?![\xdc-\xdf])')


class NotText(HanvecError):
    def __init__(
        self,
        path: Path,
        cause: str = "is not a text file. Unpack an archive; save a document as text or CSV.",
    ) -> None:
        super().__init__(f"{path} {cause}")


def too_long(where: str, what: str, limit: int = LIMIT) -> HanvecError:
    return HanvecError(f"{where}: this {what} is longer than the limit of {limit // 10**6} MB. Split it.")


def exceeds(text: str, limit: int = LIMIT) -> bool:
    return len(text) > limit // 4 and len(text.encode(errors="replace")) > limit


@contextmanager
def open_binary(path: Path) -> Iterator[BinaryIO]:
    """A plain, gz, bz2, xz or zst file, to read from start to end. It cannot seek, but it can `peek`."""
    with closing(read_bytes(path)) as pieces, io.BufferedReader(_Stream(pieces), SAMPLE) as file:
        yield file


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


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """Every line, blank ones too, with no line end and no byte-order mark."""
    return split_lines(read_text(path, encoding), path)


def split_lines(pieces: Iterable[str], path: Path) -> Iterator[str]:
    rest, number = "", 1
    for piece in pieces:
        lines = piece.split("\n")
        lines[0] = rest + lines[0]
        if exceeds(lines[0]):  # the others are no longer than a piece
            raise too_long(f"{path}, line {number}", "line")
        rest = lines.pop()
        number += len(lines)
        yield from lines
    if rest:
        yield rest


def read_text(
    path: Path, encoding: str | None = None, advance: Callable[[float], None] | None = None
) -> Generator[str, None, None]:
    """The text in pieces of about a megabyte, with a line feed for every kind of line end."""
    with closing(read_bytes(path, advance)) as pieces:
        try:
            yield from _decode(pieces, path, encoding)
        except NotText:
            if path.suffix.lower() in SUFFIXES:
                deque(pieces, maxlen=0)  # damage looks like binary data until the checksum at the end
            raise


def _decode(pieces: Iterator[bytes], path: Path, encoding: str | None) -> Iterator[str]:
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    decoder, line = None, 1
    for number, piece in enumerate(chain(filter(None, pieces), [b""])):
        if not number and _BINARY.match(piece):
            raise NotText(path)
        # ASCII reads the same in every candidate, so the choice waits for the first other byte.
        if not decoder and (first := _NOT_ASCII.search(piece)):
            piece += next(pieces, b"")
            start = first.start() & ~1
            encoding = _choose(piece[start:], path, encoding)
            decoder = codecs.getincrementaldecoder(encoding)()
        try:
            text = decoder.decode(piece, final=not piece) if decoder else piece.decode()
        except UnicodeDecodeError as error:
            line += error.object[: error.start].decode(encoding or "ascii", "replace").count("\n")
            raise HanvecError(
                f"{path}, line {line}: not valid {encoding}. The file is damaged or incomplete, "
                "or in another encoding, which the `encoding` setting can name."
            ) from None
        text = newlines.decode(text.replace("\ufeff", ""), final=not piece)
        line += text.count("\n")
        yield text


def _choose(data: bytes, path: Path, given: str | None) -> str:
    sample = data
    if len(data) > SAMPLE:
        whole = _WHOLE.match(data, 0, SAMPLE)
        sample = whole[0] + b"\n" * (len(whole[0]) % 2) if whole else _whole_characters(data[:SAMPLE])
    encoding = _named(given, sample) if given else _detect(sample)
    text = sample.decode(encoding or "latin_1", "replace")
    if len(_CONTROL.findall(text)) > 1 + len(text) // 25:
        raise NotText(path)
    if not encoding:
        raise HanvecError(
            f"{path} is damaged, or in none of UTF-8, UTF-16, GBK and Big5. "
            "Name its encoding with the `encoding` setting."
        )
    return encoding


def _whole_characters(data: bytes) -> bytes:
    """An unbroken run of text, cut before a byte that starts a character in UTF-8."""
    return (
        data.rstrip(bytes(range(0x80, 0xC0)))[:-1]
        if data.decode(errors="replace").count("\ufffd") < 2
        else data
    )


def _named(name: str, sample: bytes) -> str:
    try:
        name = codecs.lookup(name).name
    except LookupError:
        raise HanvecError(f"unknown encoding {name!r}; try utf-8, utf-16, gbk or big5") from None
    if name == "utf-16" and not sample.startswith((codecs.BOM_LE, codecs.BOM_BE)):
        return "utf-16-le"
    return SUPERSETS.get(name, name)


def _detect(sample: bytes) -> str | None:
    from charset_normalizer import from_bytes

    # Nearly any bytes decode as unmarked UTF-16, but real text in it has zeros.
    names = ENCODINGS + ["utf_16_le", "utf_16_be"] * (b"\0" in sample)
    found = from_bytes(sample, cp_isolation=names, threshold=100, preemptive_behaviour=False)
    likely = [m for m in found if m.encoding == "utf_8" or not found[0] < m]
    plausible = [m for m in likely if m.encoding in ENCODINGS or m.chaos < 0.2]
    return min((name for m in plausible for name in m.could_be_from_charset), key=names.index, default=None)
