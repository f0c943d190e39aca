"""Warnings about a source's files. Each is given once, however many files it concerns."""

from collections.abc import Callable
from pathlib import Path

from hanvec.errors import warn

NAMED, SHOWN = 5, 20
# Takes a file, and what there is to say of it.
Remark = Callable[[Path, str], None]


def say_now(path: Path, message: str) -> None:
    warn(f"{path}: {message}")


class Remarks:
    def __init__(self) -> None:
        self.files: dict[str, dict[str, None]] = {}

    def add(self, path: Path, message: str) -> None:
        self.files.setdefault(message, {})[str(path)] = None

    def say(self) -> None:
        for message, files in list(self.files.items())[:SHOWN]:
            names = ", ".join(list(files)[:NAMED])
            if len(files) > NAMED:
                names += f" and {len(files) - NAMED:,} more"
            warn(f"{names}: {message}")
        if len(self.files) > SHOWN:
            warn(f"{len(self.files) - SHOWN:,} more warnings about this source's files are not shown")
