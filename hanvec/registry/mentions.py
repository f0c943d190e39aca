"""Searching stored files for the entries of a `forget` list."""

import codecs
import html
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from hanvec.errors import HanvecError
from hanvec.io.compression import read_bytes
from hanvec.privacy.forget import ForgetList

NUMPY = b"\x93NUMPY"
_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4})+")


@dataclass(frozen=True)
class Copy:
    """Something stored that holds a forgotten word."""

    what: str
    delete: Callable[[], object]


@dataclass
class Found:
    copies: list[Copy] = field(default_factory=list)
    # Copies that are in use, and so must be replaced before they can go.
    champions: list[str] = field(default_factory=list)
    current: list[str] = field(default_factory=list)


class Search:
    """Each file is read once, however many names it has."""

    def __init__(self, forget: ForgetList) -> None:
        self.forget = forget
        self._known: dict[tuple[int, ...], bool] = {}

    def in_path(self, path: Path) -> bool:
        """Whether the file, or any file below the folder, holds an entry. Compressed files are opened."""
        return any(map(self._in_file, _files(path)))

    def in_bytes(self, pieces: Iterable[bytes]) -> bool:
        decoder, tail = codecs.getincrementaldecoder("utf-8")("replace"), ""
        for place, piece in enumerate(pieces):
            if place == 0 and piece.startswith(NUMPY):
                return False
            text = tail + decoder.decode(piece)
            if self.forget.found_in(unescaped(text)):
                return True
            tail = text[-self.forget.REACH * len("\\u0000") :]
        return False

    def _in_file(self, file: Path) -> bool:
        stat = file.stat()
        key = stat.st_dev, stat.st_ino, stat.st_size, stat.st_mtime_ns
        if key not in self._known:
            self._known[key] = False
            # What a kill cut short is searched as far as it goes.
            with suppress(HanvecError), closing(read_bytes(file)) as pieces:
                self._known[key] = self.in_bytes(pieces)
        return self._known[key]


def unescaped(text: str) -> str:
    """The text with the escapes of JSON and HTML as the characters that they stand for."""
    return html.unescape(_ESCAPES.sub(_characters, text))


def _characters(escapes: re.Match[str]) -> str:
    return bytes.fromhex(escapes[0].replace("\\u", "")).decode("utf-16-be", errors="replace")


def _files(path: Path) -> Iterator[Path]:
    """Smallest first, since one hit ends the search."""
    files = (file for file in (path, *path.rglob("*")) if file.is_file())
    yield from sorted(files, key=lambda file: file.stat().st_size)
