"""From what a user calls a model to its folder, or to the reason why there is none."""

import os
from pathlib import Path

from hanvec.errors import HanvecError, warn
from hanvec.model.champion import ALIAS, find_champion
from hanvec.model.copies import is_whole, last_good
from hanvec.model.registered import SCHEME, find_registered
from hanvec.settings import nearest


def find_model(model: str | Path) -> Path:
    """The folder or vectors file that `model` stands for.

    It may be a path, a name under `models/` here or in a folder above, `champion`, or a `models:/` address.
    """
    places = _places(Path.cwd())
    if str(model).startswith(SCHEME):
        return _find_address(str(model), places[-1])
    given = Path(os.path.expanduser(model))  # noqa: PTH111  (Path.expanduser raises on an unknown user)
    candidates = [given.absolute()]
    for place in places:
        candidates += [place / "models" / given, place / given]
    for folder in candidates:
        if copy := _stand_in(folder):
            warn(f"{folder} is being trained again, or its training failed. Using the last good model.")
            return copy
        if _is_model(folder):
            return folder
    if str(given) == ALIAS:
        return _find_address(ALIAS, places[-1])
    if given.is_file():
        return given.absolute()
    raise HanvecError(_explain(given, places))


def find_start(model: str, root: Path) -> Path:
    """What `init_from` names: a path from `root`, which need not exist, `champion`, or an address."""
    path = root / Path(model).expanduser()
    if model.startswith(SCHEME) or (model == ALIAS and not path.exists()):
        return _find_address(model, root)
    return path


def _find_address(address: str, root: Path) -> Path:
    """The folder of `champion` or of a `models:/` address. If `root` is a workspace, it has a registry."""
    workspace = root if _is_workspace(root) else None
    if address == ALIAS:
        return find_champion(workspace)
    name, _, alias = address.removeprefix(f"{SCHEME}/").partition("@")
    return find_champion(workspace, name) if name and alias == ALIAS else find_registered(address, workspace)


def _places(start: Path) -> list[Path]:
    """`start` and the folders above it, up to the workspace's top."""
    places = []
    for place in (start, *start.parents):
        places.append(place)
        if _is_workspace(place):
            break
    return places


def _stand_in(folder: Path) -> Path | None:
    """The last good copy of a workspace's model, while DVC has taken the model away."""
    if folder.parent.name == "models" and not is_whole(folder) and is_whole(last_good(folder)):
        return last_good(folder)
    return None


def _is_model(folder: Path) -> bool:
    """Either file will do, so that a damaged model is reported as damaged and not as absent."""
    return (folder / "model.json").is_file() or (folder / "vectors.npy").is_file()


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
        if names := _models_in(place / "models"):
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
