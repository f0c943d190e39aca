"""Write our own files so that a crash never leaves half of one, and hash them."""

import hashlib
import json
import os
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Yield a name to write a file or folder under. It replaces `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft_name(path)
    try:
        yield draft
        if draft.is_dir() and os.path.lexists(path):
            _exchange(draft, path)
        else:
            draft.replace(path)
    finally:
        remove(draft)


def remove_drafts(folder: Path) -> None:
    """Delete the drafts that killed processes left in `folder`."""
    for draft in folder.glob(f".*.{'[0-9a-f]' * 8}.part"):
        remove(draft)


def _draft_name(path: Path) -> Path:
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.part")


def _exchange(one: Path, other: Path) -> None:
    """Swap two names. Linux does it in one step, so that a reader never finds either missing."""
    if sys.platform == "linux":
        import ctypes

        here, exchange = -100, 2  # AT_FDCWD and RENAME_EXCHANGE
        rename = getattr(ctypes.CDLL(None), "renameat2", None)
        if rename and rename(here, bytes(one), here, bytes(other), exchange) == 0:
            return
    aside = other.rename(_draft_name(other))
    try:
        one.rename(other)
    except OSError:
        aside.rename(other)
        raise
    aside.rename(one)


def link(source: Path, target: Path) -> None:
    """Give a file a second name, which takes no disk, or copy it where the file system cannot."""
    target.unlink(missing_ok=True)  # a copy over a link would change the file under its other names too
    try:
        os.link(source.resolve(), target)
    except OSError:
        shutil.copyfile(source, target)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with staged(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, ensure_ascii=False, indent=1, allow_nan=False) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def sha256(path: Path) -> str:
    """Return the digest of a file, or of the names and contents of a folder's files."""
    if path.is_dir():
        names = sorted(file.relative_to(path).as_posix() for file in path.rglob("*") if file.is_file())
        return hashlib.sha256(os.fsencode("".join(f"{sha256(path / n)} {n}\n" for n in names))).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def readable_size(size: float) -> str:
    """Write a number of bytes as people say it."""
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.0f} MB"


def disk_used(folder: Path) -> int:
    """Return the bytes of the files below `folder`, where a file with several names counts once."""
    sizes = {}
    for parent, folders, names in os.walk(folder):
        if "pyvenv.cfg" in names:  # a clone's Python environment
            folders.clear()
        for name in names:
            with suppress(FileNotFoundError):
                stat = Path(parent, name).lstat()
                sizes[stat.st_dev, stat.st_ino] = stat.st_size
    return sum(sizes.values())
