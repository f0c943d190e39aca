"""Read anyone's word vectors: our folders, word2vec text and binary, GloVe text and fastText `.vec`.

gensim's reader is not used, since it drops in silence any rows past the header's count.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

import numpy as np

from hanvec.errors import HanvecError, warn
from hanvec.io.archives import files_in
from hanvec.io.compression import as_file, pieces_of
from hanvec.io.text import decode, split_lines, superset
from hanvec.model.folder import Model, check_finite, read_model
from hanvec.progress import progress

LARGEST_SIZE = 65_536  # values in a vector
BLOCK = 1 << 18  # values parsed at a time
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

# Where each row stands in the file, the words, and their vectors.
_Block = tuple[list[int], list[str], np.ndarray]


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
        found[member.name] = _read_file(member, head, chain([head], pieces_of(file)), encoding)
    if not found:
        raise HanvecError(f"{path} holds no vectors file. If it holds a model's folder, unpack it.")
    return found.popitem()[1]


def _read_file(path: Path, head: bytes, pieces: Iterator[bytes], encoding: str | None) -> Model:
    for magic, what in _NOT_VECTORS.items():
        if head.startswith(magic):
            raise HanvecError(f"{path} is {what}.")
    first, _, body = head.partition(b"\n")
    header = _HEADER.fullmatch(first.decode("latin-1"))
    if header and _is_binary(body, int(header[2])):
        count: int | None = int(header[1])
        unit, size = "row", int(header[2])
        blocks = _binary_blocks(path, as_file(pieces), size, superset(encoding or "utf-8"))
    else:
        # The C program cuts long words within a character, so bad bytes do not rule UTF-8 out.
        encoding = encoding or ("utf-8" if _UTF8_WORD.search(head) else None)
        text = decode(pieces, path, encoding, on_bad=lambda path, count: None)  # `_gather` counts them
        count, size, lines = _text_layout(path, split_lines(text, path))
        unit, blocks = "line", _text_blocks(path, size, lines)
    if not 1 <= size <= LARGEST_SIZE:
        raise HanvecError(f"{path}: a vector must have from 1 to {LARGEST_SIZE:,} values, not {size:,}")
    return _gather(path, unit, count, blocks)


def _gather(path: Path, unit: str, count: int | None, blocks: Iterable[_Block]) -> Model:
    # Growing one buffer needs no second copy of the vectors, and no trust in the header's count.
    data, rows = bytearray(), 0
    words: dict[str, int] = {}  # each with the first row that has it
    with progress(path.name, count, "words") as advance, np.errstate(over="ignore"):
        for places, names, vectors in blocks:
            finite = np.isfinite(vectors).all(axis=1)
            if not finite.all():
                bad = int(finite.argmin())
                raise HanvecError(
                    f"{path}, {unit} {places[bad]}: the vector of {names[bad]!r} holds NaN or infinity. "
                    "The training that made it probably diverged."
                )
            fresh = [
                name != "" and words.setdefault(name, row) == row for row, name in enumerate(names, rows)
            ]
            data += vectors[fresh].tobytes()
            rows += len(names)
            advance(len(names))
    if count is not None and count != rows:
        raise HanvecError(f"{path}: the header announces {count} words, but the file has {rows}")
    if not words:
        raise HanvecError(f"{path} holds no vectors")
    # The C program cuts long words in the middle of a character, so a few such words are usual.
    broken = sum("\ufffd" in word for word in words)
    if broken > max(1, len(words) / 10):
        raise HanvecError(
            f"{path}: {broken:,} of {rows:,} words hold bad bytes. Name the encoding, such as gbk."
        )
    if broken:
        warn(f"{path}: {broken:,} words are cut or not validly encoded, and hold U+FFFD for the bad bytes")
    if rows > len(words):
        warn(f"{path}: left out {rows - len(words):,} rows whose word is blank or came earlier")
    vectors = np.frombuffer(data, np.float32).reshape(len(words), -1)
    return Model(list(words), np.zeros(len(words), np.int64), vectors)


def _is_binary(body: bytes, size: int) -> bool:
    """Tell whether raw floats follow the header. Both kinds of file are named `.bin` and `.vec`."""
    row = body.lstrip().partition(b"\n")[0]
    if _trailing_numbers(_fields(row.decode("latin-1").rstrip())) >= min(size, 2):
        return False
    values = body.partition(b" ")[2][: 4 * size].decode(errors="replace")
    return bool(re.search(r"[\x00-\x08\x0e-\x1f\ufffd]", values[:-1]) or re.search(rb"[\x00-\x08]", body))


def _binary_blocks(path: Path, file: BinaryIO, size: int, encoding: str) -> Iterator[_Block]:
    width, data, done = 4 * size, b"", 0
    file.readline()
    while chunk := file.read(4 * BLOCK):
        data += chunk
        start, names, values = 0, [], []
        while (gap := data.find(b" ", start)) >= 0 and gap + width < len(data):
            # The C program ends each row with a line feed, and gensim does not.
            names.append(data[start:gap].lstrip(b"\n").decode(encoding, "replace"))
            start = gap + 1 + width
            values.append(data[gap + 1 : start])
        data = data[start:]
        if len(data) > LONGEST_WORD + width:
            break
        vectors = np.frombuffer(b"".join(values), "<f4").reshape(-1, size)
        yield list(range(done + 1, done + len(names) + 1)), names, vectors
        done += len(names)
    if data.strip():
        raise HanvecError(
            f"{path} is incomplete or damaged: row {done + 1} is not a word and {size} binary values"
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


def _text_blocks(path: Path, size: int, lines: Iterator[tuple[int, str]]) -> Iterator[_Block]:
    """Parse a block at once if its rows are all regular, and else row by row."""
    while block := list(islice(lines, BLOCK // size)):
        rows = [line.replace("\t", " ").strip(" ").partition(" ") for _, line in block]
        try:
            names = [row[0] for row in rows]
            vectors = np.loadtxt([row[2] or "?" for row in rows], np.float32, comments=None).reshape(
                len(rows), size
            )
        except ValueError:
            odd = [_parse_row(f"{path}, line {number}", line, size) for number, line in block]
            names, vectors = [name for name, _ in odd], np.array([values for _, values in odd], np.float32)
        yield [number for number, _ in block], names, vectors


def _parse_row(where: str, line: str, size: int) -> tuple[str, list[float]]:
    """Parse one row with care: published files hold words such as `. . .`, or a lone space."""
    fields = _fields(line)
    if len(fields) == size and line[0] in " \t":
        fields.insert(0, "")
    found = _trailing_numbers(fields)
    if found == size:
        return " ".join(fields[:-size]), [float(value) for value in fields[-size:]]
    if found < min(size, len(fields) - 1):
        raise HanvecError(f"{where}: {fields[-found - 1][:40]!r} is not a number")
    raise HanvecError(f"{where}: expected {size} values after the word {fields[0][:40]!r}, found {found}")


def _fields(line: str) -> list[str]:
    return _GAP.split(line.strip(" \t"))


def _trailing_numbers(fields: list[str]) -> int:
    """Count the numbers that end a row. The first field is the word, even if it looks like a number."""
    return next((n for n, field in enumerate(fields[:0:-1]) if not _NUMBER.fullmatch(field)), len(fields) - 1)
