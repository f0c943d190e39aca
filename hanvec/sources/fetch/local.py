"""Which files a local source stands for."""

import os
from collections.abc import Iterator
from pathlib import Path

from hanvec.errors import HanvecError


def list_files(path: Path) -> list[Path]:
    """Return a file, or all the files below a folder, by name. Hidden folders are not entered."""
    if not path.exists():
        raise HanvecError(f"{path}: no such file or folder")
    if not path.is_dir():
        return [path]
    if files := list(_walk(path, set())):
        return files
    raise HanvecError(f"{path}: the folder holds no files")


def _walk(folder: Path, entered: set[Path]) -> Iterator[Path]:
    if folder.resolve() in entered:  # a link back to a folder that is already listed
        return
    entered.add(folder.resolve())
    for path in sorted(folder.iterdir(), key=lambda path: os.fsencode(path.name)):
        if path.is_file():
            yield path
        elif path.name.startswith("."):
            continue
        elif path.is_dir():
            yield from _walk(path, entered)
        elif not path.exists():
            raise HanvecError(f"{path}: this link points to nothing")
