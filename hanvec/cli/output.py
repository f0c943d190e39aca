"""Where a command may write."""

from contextlib import suppress
from pathlib import Path

from hanvec.errors import HanvecError
from hanvec.io.files import read_json


def output_path(out: Path, model: Path, source: Path | None, folder: bool = False) -> Path:
    """Return `out` with links followed, unless writing there would destroy the model or the file `source`."""
    real = out.expanduser().resolve()
    if (source and real == source.expanduser().resolve()) or (model.is_file() and real == model.resolve()):
        raise HanvecError(f"{out} is also the input. Write elsewhere.")
    if real.is_relative_to(model.resolve()) or (real.parent / "model.json").exists():
        raise HanvecError(f"{out} is inside a model's folder, which must stay as it is. Write elsewhere.")
    if folder and real.exists() and not real.is_dir():
        raise HanvecError(f"{out} is a file, and this needs a folder")
    if not folder and out.expanduser().exists() and not real.is_file():
        raise HanvecError(f"{out} is a folder or a device. Give the name of a file to write.")
    return real


def model_path(out: Path, model: Path, mark: str) -> Path:
    """Return where to write a model. It replaces only a model that has the key `mark`, and is no champion."""
    real = output_path(out, model, None, folder=True)
    files = {file.name for file in real.glob("*")}
    with suppress(OSError, ValueError, TypeError, KeyError):
        info = read_json(real / "model.json")
        if mark in info and "registered" not in info:
            files -= {"model.json", *info["files"]}
    if files:
        raise HanvecError(f"{out} holds other files, which the new model would replace. Name a new folder.")
    return real
