"""Resolve what a user calls a model to its folder or file, or say why there is none."""

import os
from pathlib import Path

from hanvec.errors import HanvecError, warn
from hanvec.registry.addresses import SCHEME, Found, find_address, find_champion
from hanvec.registry.aligned import aligned_info
from hanvec.registry.copies import LAST_GOOD, is_whole, last_good
from hanvec.registry.versions import ALIAS
from hanvec.settings import nearest


def find_model(model: str | Path) -> Path:
    """Return the folder or vectors file that `model` stands for.

    It may be a path, a name under `models/` here or in a folder above, `champion`, or a `models:/` address.
    """
    return _announced(find_version(model))


def find_version(model: str | Path) -> Found:
    """Find a model as `find_model` does, with its number in the registry. It prints nothing: poll it."""
    workspace = find_workspace()
    if str(model).startswith(SCHEME):
        return find_address(str(model), workspace)
    given = Path(os.path.expanduser(model))  # noqa: PTH111  (Path.expanduser raises on an unknown user)
    places = [
        place
        for place in (Path.cwd(), *Path.cwd().parents)
        if not workspace or place.is_relative_to(workspace)
    ]
    for folder in [
        given.absolute(),
        *(place / below / given for place in places for below in ("models", "")),
    ]:
        if folder.parent.name == "models" and not is_whole(folder) and is_whole(last_good(folder)):
            warning = f"{folder} is being trained again, or its training failed. Using the last good model."
            return Found(last_good(folder), warning=warning)
        # Either file will do, so that a damaged model is reported as damaged and not as absent.
        if (folder / "model.json").is_file() or (folder / "vectors.npy").is_file():
            return Found(folder)
    if str(given) == ALIAS:
        return find_champion(workspace)
    if given.is_file():
        return Found(given.absolute())
    raise HanvecError(_explain(given, places))


def find_start(model: str, root: Path) -> Path:
    """Return what `init_from` names: a path from `root`, which need not exist, `champion`, or an address."""
    path, workspace = root / Path(model).expanduser(), root if _is_workspace(root) else None
    if model.startswith(SCHEME):
        return _announced(find_address(model, workspace))
    return _announced(find_champion(workspace)) if model == ALIAS and not path.exists() else path


def find_workspace() -> Path | None:
    """Return the top of the workspace that we are in."""
    return next(filter(_is_workspace, (Path.cwd(), *Path.cwd().parents)), None)


def model_names(workspace: Path) -> list[str]:
    """Return a workspace's trained models, with those that are being trained again."""
    return sorted({*_models_in(workspace / "models"), *_models_in(workspace / LAST_GOOD)})


def default_model(workspace: Path | None) -> str:
    """Return the model to use when none is named: the champion, or else `best`, or else the first."""
    if not workspace or aligned_info(workspace):
        return ALIAS
    return min(model_names(workspace), key=lambda name: name != "best", default="best")


def space_note(space: str, workspace: Path | None) -> str | None:
    """Return a warning if the workspace has a champion and `space` is not its space."""
    if aligned_info(workspace).get("space", space) == space:
        return None
    return (
        "this model is not in the champion's space, so its vectors cannot be compared with the champion's. "
        "Build indexes on `champion`."
    )


def _announced(found: Found) -> Path:
    if found.warning:
        warn(found.warning)
    return found.path


def _is_workspace(folder: Path) -> bool:
    return (folder / "dvc.yaml").is_file() and (folder / "tasks").is_dir()


def _models_in(folder: Path) -> list[str]:
    # A name that starts with a dot is a model still being written.
    return sorted(path.parent.name for path in folder.glob("[!.]*/model.json"))


def _explain(given: Path, places: list[Path]) -> str:
    if inside := _models_in(given):
        return f"{given} holds several models. Give one of them, such as {given / inside[0]}."
    if given.suffix and not given.exists():
        return f"{given} does not exist"
    if given.is_absolute() or (len(given.parts) > 1 and given.parts[0] != "models"):
        reason = "it has no model.json" if given.is_dir() else "it does not exist"
        return f"{given} is not a model folder: {reason}"
    for place in places:
        if names := model_names(place):
            hint = nearest(given.name, [*names, ALIAS])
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
