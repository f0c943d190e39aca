"""Read users' text files, however they were compressed, encoded and ended."""

import codecs
import io
import math
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from hanvec.errors import HanvecError, warn
from hanvec.io.compression import SUFFIXES, peek, read_bytes

# The longest line or page, in bytes of UTF-8.
LIMIT = 16_000_000
SAMPLE = 1 << 16
UNOPENED = "files that cannot be opened"
# In order of preference. The last two are taken only for a file with their byte-order mark.
CANDIDATES = ["utf_8", "gb18030", "cp950", "big5hkscs", "utf_32", "utf_16"]
# Decoding with `errors=_MARK_BAD` puts _BAD, which no valid text holds, where bytes are not valid.
_MARK_BAD, _BAD = "hanvec.mark", "\udfff"
# The longest start of a sample that cuts no character: an even number of bytes, up to a line's end or a sign.
_WHOLE = re.compile(rb"(?s)(?:..)*(?:(?=[\n -/])|.[\n -/])|(?:.{12})*")
# Windows writes € in GBK as a byte that Python's codec lacks, so a sample stops before a line with a price.
_PRICE = re.compile(rb"\n(?=[^\n]*?(?:\x80\d|\d\x80))")
# Files said to be in the older standards often hold characters of the newer ones.
SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950"}
_BINARY = re.compile(rb"%PDF-|PK\x03\x04|\xd0\xcf\x11\xe0|\{\\rtf|\x89PNG|\xff\xd8\xff|GIF8[79]a")
_SOGOU = re.compile(rb"\x40\x15\0\0[DE]CS\x01")
_CONTROL = re.compile("[\0-\x08\x0e-\x1a]")
_NOT_ASCII = re.compile(rb"[^\x01-\x7f]")


class NotText(HanvecError):
    """A file with no text that we can get at. In a folder it is left out, and counted under `reason`."""

    def __init__(
        self,
        path: Path,
        cause: str = "is not a text file. Save a document as .docx, .xlsx or text, and an archive as zip.",
        reason: str = "not text",
    ) -> None:
        super().__init__(f"{path} {cause}")
        self.path, self.cause, self.reason = path, cause, reason


def too_long(where: str, what: str, limit: int = LIMIT) -> HanvecError:
    return HanvecError(f"{where}: this {what} is longer than the limit of {limit // 10**6} MB. Split it.")


def too_large(path: Path, what: str, limit: int) -> NotText:
    return NotText(path, f"has more than the limit of {limit // 10**6} MB of {what}.", "documents too large")


@contextmanager
def opening(path: Path, kind: str) -> Iterator[None]:
    """Turn any fault that a library finds in a document into `NotText`."""
    try:
        yield
    except (HanvecError, ImportError):
        raise
    except Exception:  # the libraries raise all kinds for a damaged file
        cause = f"cannot be opened as {kind}. It may be damaged, in an older format, or need a password."
        raise NotText(path, cause, UNOPENED) from None


def exceeds(text: str, limit: int = LIMIT) -> bool:
    return len(text) > limit // 4 and len(text.encode(errors="replace")) > limit


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """Yield every line, blank ones too, with no line end and no byte-order mark."""
    return split_lines(decode(read_bytes(path), path, encoding), path)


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


def decode(
    pieces: Iterator[bytes],
    path: Path,
    encoding: str | None = None,
    remark: Callable[[Path, str], object] = lambda path, message: warn(f"{path}: {message}"),
    on_bad: Callable[[str, int], object] | None = None,
) -> Iterator[str]:
    """Turn the bytes of the file `path` into text, with a line feed for every kind of line end.

    `remark` is told of a detected encoding other than UTF-8. Bytes that the encoding does not allow are an
    error, unless there is an `on_bad`: then they become U+FFFD, and it is told the fault and their number.
    """
    head, pieces = peek(pieces)
    if _SOGOU.match(head):
        raise NotText(path, "is a Sogou dictionary (.scel). Export it as text, with one term a line.")
    if _BINARY.match(head):
        raise NotText(path)
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    decoder, line = None, 1
    for piece in chain(filter(None, pieces), [b""]):
        # ASCII reads the same in every candidate, so the choice waits for the first other byte.
        if not decoder and (first := _NOT_ASCII.search(piece)):
            while len(piece) < first.start() + SAMPLE and (more := next(pieces, None)) is not None:
                piece += more
            sample = piece[first.start() & ~1 :][:SAMPLE]
            taken = superset(encoding, sample) if encoding else detect(sample)
            _refuse_binary(sample.decode(taken or "latin-1", "replace"), pieces, path)
            if not taken:
                line += piece.count(b"\n", 0, first.start())
                raise HanvecError(
                    f"{path}, from line {line} on: the encoding cannot be told, as it is rare or some bytes "
                    "are damaged. Name it, such as utf-8 or gbk, with the `encoding` setting (--encoding)."
                )
            if not encoding and taken != "utf-8":
                remark(path, f"not UTF-8, and read as {taken}. If that is wrong, name the encoding.")
            encoding, decoder = taken, codecs.getincrementaldecoder(taken)(_MARK_BAD)
        text = decoder.decode(piece, final=not piece) if decoder else piece.decode()
        text = newlines.decode(text.replace("\ufeff", ""), final=not piece)
        if _BAD in text:
            number = line + text.count("\n", 0, text.index(_BAD))
            fault = (
                f"{path}, line {number}: not valid {encoding}. The file is damaged or incomplete, "
                "or in another encoding, which the `encoding` setting can name."
            )
            if not on_bad:
                raise HanvecError(fault)
            on_bad(fault, text.count(_BAD))
        line += text.count("\n")
        yield text.replace(_BAD, "\ufffd")


def detect(sample: bytes) -> str | None:
    """Return the encoding that charset-normalizer finds, by our preference where several fit as well."""
    from charset_normalizer import from_bytes

    price = _PRICE.search(sample)
    if price or len(sample) == SAMPLE:
        sample = _WHOLE.findall(sample[: price.end() if price else None])[0]
    found = from_bytes(sample, cp_isolation=CANDIDATES, threshold=math.inf, preemptive_behaviour=False)
    # Valid UTF-8 is never anything else, however odd its text. Other readings must look like language.
    best = [one for one in found if one.encoding == "utf_8" or (one.chaos < 0.2 and not found[0] < one)]
    names = {name for match in best for name in match.could_be_from_charset}
    return next((name.replace("_", "-") for name in CANDIDATES if name in names), None)


def superset(name: str, sample: bytes = b"") -> str:
    """Return the codec for an encoding that a user named."""
    from hanvec.settings import Encoding, parse

    name = codecs.lookup(parse(Encoding, name)).name
    if name == "utf-16" and not sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16-le"
    return SUPERSETS.get(name, name)


def _refuse_binary(start: str, rest: Iterator[bytes], path: Path) -> None:
    if len(_CONTROL.findall(start)) > 1 + len(start) // 25:
        if path.suffix.lower() in SUFFIXES:
            deque(rest, maxlen=0)  # damage looks like binary data until the checksum at the end
        raise NotText(path, "is not a text file. If it is UTF-16 with no mark, name that with `encoding`.")


def _mark_bad(error: Any) -> tuple[str, int]:
    stray = error.object[error.start : error.end]
    if error.encoding == "gb18030" and stray.startswith(b"\x80"):
        return "€" + stray[1:].decode("gb18030", _MARK_BAD), error.end
    return _BAD, error.end


codecs.register_error(_MARK_BAD, _mark_bad)
