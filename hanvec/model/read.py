"""Read anyone's word vectors: our folders, word2vec text and binary, GloVe text and fastText `.vec`.

gensim's reader is not used, since it drops in silence any rows past the header's count.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import numpy as np

from hanvec.errors import HanvecError, warn
from hanvec.io.archives import files_in
from hanvec.io.compression import as_file, pieces_of
from hanvec.io.text import decode, split_lines, superset
from hanvec.model.folder import Model, check_finite, first_not_finite, read_model
from hanvec.progress import progress

LARGEST_SIZE = 65_536  # values in a vector
LONGEST_WORD = 10_000  # bytes, in a binary file
TITLE_LINES = 10

# Only spaces and tabs separate. U+3000 and U+00A0, on which `str.split` would cut, belong to the word.
_GAP = re.compile(r"[ \t]+")
_HEADER = re.compile(r"[ \t]*([0-9]{1,18})[ \t]+([0-9]{1,18})[ \t\r]*")
_NUMBER = re.compile(r"[-+]?(([0-9]+(\.[0-9]*)?|\.[0-9]+)(e[-+]?[0-9]+)?|nan|inf|infinity)", re.IGNORECASE)
# In an archive, vectors are a file that starts with a header, or has a word and numbers in its first lines.
_VECTORS = re.compile(
    rb"[^ -~]*\d+[ \t]+\d+[ \t\r]*\n|(.*\n){0,10}[^ \t\n]+([ \t]+[-+]?\.?\d[\d.eE+-]*){2,}[ \t\r]*(\n|$)"
)
_UTF8_WORD = re.compile(rb"^([\xe4-\xe9][\x80-\xbf]{2}){2,}[ \t]", re.MULTILINE)
_NOTES = re.compile(r"^(readme|licen[cs]e)|\.md$", re.IGNORECASE)
_NOT_VECTORS = {
    b"\xba\x16\x4f\x2f": "a fastText model. Give the .vec file that comes with it",
    b"\x93NUMPY": "a NumPy array, which has no words. Give the model's folder",
    **dict.fromkeys(
        (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"),
        "a pickle, which could run code and is never opened. Save it with gensim's save_word2vec_format",
    ),
}

# Where a row stands in the file, its word, and its values as float32.
_Row = tuple[int, str, bytes]


def read_vectors(path: Path, encoding: str | None = None) -> Model:
    """Read a model folder, or a vectors file, which may be compressed or in an archive.

    A file gives no counts: they are all 0.
    """
    if path.is_dir():
        model = read_model(path)
        check_finite(model)
        return model
    found: dict[str, Model] = {}
    for member, pieces in files_in(path):
        file = as_file(pieces)
        head = file.read(1 << 20)
        if member != path and (_NOTES.search(member.name) or not _VECTORS.match(head.replace(b"\0", b""))):
            continue
        if found:
            raise HanvecError(f"{path} holds both {min(found)} and {member.name}. Unpack it, and give one.")
        found[member.name] = _read_file(member, head, pieces_of(file), encoding)
    if not found:
        raise HanvecError(f"{path} holds no vectors file. If it holds a model's folder, unpack it.")
    return found.popitem()[1]


def _read_file(path: Path, head: bytes, pieces: Iterator[bytes], encoding: str | None) -> Model:
    """Read one file, which is `head` and then `pieces`."""
    for magic, what in _NOT_VECTORS.items():
        if head.startswith(magic):
            raise HanvecError(f"{path} is {what}.")
    first, _, body = head.partition(b"\n")
    header = _HEADER.fullmatch(first.decode("latin-1"))
    if header and _is_binary(body, int(header[2])):
        count: int | None = int(header[1])
        unit, size = "row", int(header[2])
        rows = _binary_rows(path, chain([body], pieces), size, superset(encoding or "utf-8"))
    else:
        # The C program cuts long words within a character, so bad bytes do not rule UTF-8 out.
        encoding = encoding or ("utf-8" if _UTF8_WORD.search(head) else None)
        # `_gather` counts the bad bytes.
        text = decode(chain([head], pieces), path, encoding, on_bad=lambda path, count: None)
        count, size, lines = _text_layout(path, split_lines(text, path))
        unit, rows = "line", (_text_row(path, number, line, size) for number, line in lines)
    if not 1 <= size <= LARGEST_SIZE:
        raise HanvecError(f"{path}: a vector must have from 1 to {LARGEST_SIZE:,} values, not {size:,}")
    return _gather(path, unit, count, rows)


@np.errstate(over="ignore")
def _gather(path: Path, unit: str, count: int | None, rows: Iterable[_Row]) -> Model:
    """Make a model of each word's first row. `count` is the number of rows that the header announces."""
    # Growing one buffer needs no second copy of the vectors, and no trust in the header's count.
    data, total = bytearray(), 0
    places: dict[str, int] = {}
    with progress(path.name, count, "words") as advance:
        for place, word, values in rows:
            if word and places.setdefault(word, place) == place:
                data += values
            total += 1
            advance(1)
    if count is not None and count != total:
        raise HanvecError(f"{path}: the header announces {count} words, but the file has {total}")
    if not places:
        raise HanvecError(f"{path} holds no vectors")
    model = Model(
        list(places), np.zeros(len(places), np.int64), np.frombuffer(data, "<f4").reshape(len(places), -1)
    )
    bad = first_not_finite(model)
    if bad is not None:
        raise HanvecError(
            f"{path}, {unit} {places[bad]}: the vector of {bad!r} holds NaN or infinity. "
            "The training that made it probably diverged."
        )
    # The C program cuts long words in the middle of a character, so a few such words are usual.
    broken = sum("\ufffd" in word for word in places)
    if broken > max(1, len(places) / 10):
        raise HanvecError(
            f"{path}: {broken:,} of {total:,} words hold bad bytes. Name the encoding, such as gbk."
        )
    if broken:
        warn(f"{path}: {broken:,} words are cut or not validly encoded, and hold U+FFFD for the bad bytes")
    if total > len(places):
        warn(f"{path}: left out {total - len(places):,} rows whose word is blank or came earlier")
    return model


def _is_binary(body: bytes, size: int) -> bool:
    """Tell whether raw floats follow the header. Both kinds of file are named `.bin` and `.vec`."""
    row = body.lstrip().partition(b"\n")[0]
    if _trailing_numbers(_fields(row.decode("latin-1").rstrip())) >= min(size, 2):
        return False
    values = body.partition(b" ")[2][: 4 * size].decode(errors="replace")
    return bool(re.search(r"[\x00-\x08\x0e-\x1f\ufffd]", values[:-1]) or re.search(rb"[\x00-\x08]", body))


def _binary_rows(path: Path, pieces: Iterable[bytes], size: int, encoding: str) -> Iterator[_Row]:
    # The C program ends each row with a line feed, and gensim does not.
    row = re.compile(rb"\n*+([^ ]*+) (.{%d})" % (4 * size), re.DOTALL)
    data, end, number = b"", 0, 1
    for piece in pieces:
        data, end = data[end:] + piece, 0
        while found := row.match(data, end):
            yield number, found[1].decode(encoding, "replace"), found[2]
            end, number = found.end(), number + 1
        if len(data) - end > LONGEST_WORD + 4 * size:
            break
    if data[end:].strip():
        raise HanvecError(
            f"{path} is incomplete or damaged: row {number} is not a word and {size} binary values"
        )


def _text_layout(path: Path, text: Iterator[str]) -> tuple[int | None, int, Iterator[tuple[int, str]]]:
    """Return the header's count if there is one, the vectors' size, and the rows with their line numbers."""
    lines = ((number, line) for number, line in enumerate(text, 1) if line.strip(" \t"))
    for skipped, (number, line) in enumerate(islice(lines, TITLE_LINES)):
        header, fields = _HEADER.fullmatch(line), _fields(line)
        if header or any(map(_NUMBER.fullmatch, fields[1:])):
            if skipped:
                warn(f"{path}: skipped {skipped} lines of text above line {number}")
            if header:
                return int(header[1]), int(header[2]), lines
            return None, len(fields) - 1, chain([(number, line)], lines)
    raise HanvecError(
        f"{path} holds no vectors: line 1 should be a word and numbers set apart by spaces or tabs, "
        "or a count and a size"
    )


def _text_row(path: Path, number: int, line: str, size: int) -> _Row:
    word, _, rest = line.replace("\t", " ").strip(" ").partition(" ")
    with suppress(ValueError):
        return number, word, np.loadtxt([rest or "?"], "<f4", comments=None).reshape(size).tobytes()
    # Published files also hold words such as `. . .`, or a lone space.
    fields = _fields(line)
    if len(fields) == size and line[0] in " \t":
        fields.insert(0, "")
    found = _trailing_numbers(fields)
    if found == size:
        return number, " ".join(fields[:-size]), np.array(fields[-size:], "<f4").tobytes()
    where = f"{path}, line {number}"
    if found < min(size, len(fields) - 1):
        raise HanvecError(f"{where}: {fields[-found - 1][:40]!r} is not a number")
    raise HanvecError(f"{where}: expected {size} values after the word {fields[0][:40]!r}, found {found}")


def _fields(line: str) -> list[str]:
    return _GAP.split(line.strip(" \t"))


def _trailing_numbers(fields: list[str]) -> int:
    """Count the numbers that end a row. The first field is the word, even if it looks like a number."""
    return next((n for n, field in enumerate(fields[:0:-1]) if not _NUMBER.fullmatch(field)), len(fields) - 1)
