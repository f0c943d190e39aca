"""Copies of a model folder that take no room, and the last good copy of each of a workspace's models."""

import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Any

from hanvec.io.files import link, read_json, remove, staged, write_json

LAST_GOOD = Path(".work/last-good")


def link_model(
    folder: Path, out: Path, notes: dict[str, Any] | None = None, without: Collection[str] = ()
) -> None:
    """Copy a model, with hard links for its arrays where they are possible. `notes` go in `model.json`."""
    with staged(out) as draft:
        shutil.copytree(folder, draft, ignore=shutil.ignore_patterns(*without), copy_function=_link_or_copy)
        if notes:
            write_json(draft / "model.json", read_json(folder / "model.json") | notes)


def _link_or_copy(source: str, target: str) -> None:
    # People edit text files in place, which would change every link to them.
    copy = link if source.endswith(".npy") else shutil.copyfile
    copy(Path(source), Path(target))


def is_whole(folder: Path) -> bool:
    """Return whether every file that the model lists is there."""
    try:
        return all((folder / name).is_file() for name in read_json(folder / "model.json").get("files", []))
    except (OSError, ValueError, AttributeError, TypeError):
        return False


def last_good(folder: Path) -> Path:
    """Return where the copy of a workspace's `models/NAME` is kept."""
    return folder.parent.parent / LAST_GOOD / folder.name


def keep_model(folder: Path) -> None:
    """Keep a copy of `models/NAME`, which DVC deletes before it trains the model again."""
    copy = last_good(folder)
    if is_whole(folder) and not (is_whole(copy) and _is_copy(copy, folder)):
        link_model(folder, copy)


def keep_models(models: Path, names: Collection[str]) -> None:
    """Keep a copy of each named model in the folder `models`, and of no other."""
    for copy in (models.parent / LAST_GOOD).glob("*"):
        if copy.name not in names:
            remove(copy)
    for name in names:
        keep_model(models / name)


def _is_copy(copy: Path, folder: Path) -> bool:
    """Return whether the two share their arrays. Once DVC replaces a file, the old link takes room."""
    if (copy / "model.json").read_bytes() != (folder / "model.json").read_bytes():
        return False
    ours, theirs = (copy / "vectors.npy").stat(), (folder / "vectors.npy").stat()
    return ours.st_dev != theirs.st_dev or ours.st_ino == theirs.st_ino
