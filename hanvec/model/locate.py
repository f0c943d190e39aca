"""From what a user calls a model to its folder, or to the reason why there is none."""

import os
from pathlib import Path

from hanvec.errors import HanvecError
from hanvec.settings import nearest


def find_model(model: str | Path) -> Path:
    """`model` is a folder, or a name under `models/` here or in a folder above, up to the workspace's top."""
    given = Path(os.path.expanduser(model))  # noqa: PTH111  (Path.expanduser raises on an unknown user)
    if _is_model(given):
        return given.absolute()
    places = []
    for place in (Path.cwd(), *Path.cwd().parents):
        places.append(place)
        for folder in (place / "models" / given, place / given):
            if _is_model(folder):
                return folder
        if _is_workspace(place):
            break
    raise HanvecError(_explain(given, places))


def _is_model(folder: Path) -> bool:
    """Either file will do, so that a damaged model is reported as damaged and not as absent."""
    return (folder / "model.json").is_file() or (folder / "vectors.npy").is_file()


def _is_workspace(folder: Path) -> bool:
    return (folder / "dvc.yaml").is_file() and (folder / "tasks").is_dir()


def _models_in(folder: Path) -> list[str]:
    # A name that starts with a dot is a model still being written.
    return sorted(path.parent.name for path in folder.glob("[!.]*/model.json"))


def _explain(given: Path, places: list[Path]) -> str:
    if given.is_file():
        return f"{given} is a file. Give a model's name, or its folder (the one that holds model.json)."
    if inside := _models_in(given):
        return f"{given} holds several models. Give one of them, such as {given / inside[0]}."
    if given.is_absolute() or (len(given.parts) > 1 and given.parts[0] != "models"):
        reason = "it has no model.json" if given.is_dir() else "it does not exist"
        return f"{given} is not a model folder: {reason}"
    for place in places:
        if names := _models_in(place / "models"):
            hint = nearest(given.name, names)
            return f"there is no trained model {given.name!r} in {place / 'models'}: {hint}"
    if _is_workspace(places[-1]):
        return (
            f"no model has been trained in {places[-1]} yet. Run `dvc repro` there first "
            "(`make run` in a fresh clone), or `dvc pull` if your team has trained them."
        )
    return (
        f"there is no model {str(given)!r} here, and {places[0]} is not inside a hanvec workspace. "
        "Change to your workspace, give the path of a model's folder, or start with `hanvec init DIR`."
    )
