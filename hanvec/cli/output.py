"""Where a command may write."""

from pathlib import Path

from hanvec.errors import HanvecError


def output_path(out: Path, model: Path, source: Path | None, folder: bool = False) -> Path:
    """`out` with links followed, unless writing there would destroy the model or the input `source`."""
    real = out.expanduser().resolve()
    if (source and real == source.expanduser().resolve()) or (model.is_file() and real == model.resolve()):
        raise HanvecError(f"{out} is also the input. Write elsewhere.")
    if real.is_relative_to(model.resolve()) or (real.parent / "model.json").exists():
        raise HanvecError(f"{out} is inside a model's folder, which must stay as it is. Write elsewhere.")
    if folder and real.exists() and not real.is_dir():
        raise HanvecError(f"{out} is a file, and this format needs a folder")
    if not folder and out.expanduser().exists() and not real.is_file():
        raise HanvecError(f"{out} is a folder or a device. Give the name of a file to write.")
    return real
