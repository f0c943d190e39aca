"""Which files a local source stands for."""

import os
from collections.abc import Iterator
from pathlib import Path

from hanvec.errors import HanvecError


def list_files(path: Path) -> list[Path]:
    """Return a file, or all the files below a folder, by name. Hidden folders are not entered."""
    if not path.exists():
        raise HanvecError(f"{path}: no such file or folder")
    files = list(_walk(path, set())) if path.is_dir() else [path]
    if not files:
        raise HanvecError(f"{path}: the folder holds no files")
    return files


def _walk(folder: Path, entered: set[Path]) -> Iterator[Path]:
    """Yield a folder's files. `entered` keeps a link from leading back into a folder that is listed."""
    entered.add(folder.resolve())
    for path in sorted(folder.iterdir(), key=lambda path: os.fsencode(path.name)):
        is_hidden = path.name.startswith(".")
        if path.is_file():
            yield path
        elif path.is_dir() and not is_hidden and path.resolve() not in entered:
            yield from _walk(path, entered)
        elif not path.exists() and not is_hidden:
            raise HanvecError(f"{path}: this link points to nothing")
