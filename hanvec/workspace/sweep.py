"""The points of a sweep. Each is a DVC experiment in a temporary copy of the workspace."""

import itertools
import json
import math
import os
import re
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from hanvec.errors import HanvecError
from hanvec.io.files import remove
from hanvec.layout import SCORES, home, work
from hanvec.settings import nearest, parse
from hanvec.train.settings import ModelSettings
from hanvec.workspace import params
from hanvec.workspace.git import git
from hanvec.workspace.reproduce import dvc
from hanvec.workspace.status import Log

MAX_POINTS = 1000


def parse_grid(axes: list[str]) -> dict[str, list[Any]]:
    """Return the grid that arguments such as `size=100,200` describe."""
    grid: dict[str, list[Any]] = {}
    for axis in axes:
        key, _, values = axis.partition("=")
        try:
            parsed = [
                YAML(typ="safe").load(value) for value in re.split("[,，]", values.strip("[] ")) if value
            ]
        except YAMLError:
            parsed = []
        if not parsed:
            raise HanvecError(f"'{axis}' is not of the form KEY=VALUE,VALUE, such as size=100,200")
        grid.setdefault(key.strip(), []).extend(parsed)
    return grid


def sweep_points(grid: dict[str, list[Any]], model: str | None) -> dict[str, dict[str, Any]]:
    """Return a named entry of `models` for each combination of `grid`, on top of the entry `model`."""
    models = params.read()["models"]
    if model and model not in models:
        raise HanvecError(f"there is no model '{model}', {nearest(model, [*models])}")
    if not grid or not all(grid.values()):
        raise HanvecError("a sweep needs a grid, such as: python -m flows sweep size=100,200 window=5,10")
    for key in grid.keys() - ModelSettings.model_fields.keys():
        raise HanvecError(f"a model has no setting '{key}', {nearest(key, [*ModelSettings.model_fields])}")
    count = math.prod(map(len, grid.values()))
    if count > MAX_POINTS:
        raise HanvecError(f"the grid has {count:,} points, and the limit is {MAX_POINTS:,}")
    base = models[model] if model else {"algorithm": "skipgram"}
    points: dict[str, dict[str, Any]] = {}
    # Points that differ only in `characters` come one after another, and share one training.
    keys = sorted(grid, key=lambda key: (key == "characters", key))
    for combination in itertools.product(*(grid[key] for key in keys)):
        values = dict(sorted(zip(keys, combination, strict=True)))
        words = [str(value) if key == "algorithm" else f"{key}{value}" for key, value in values.items()]
        name = re.sub(r"[^A-Za-z0-9_-]", "_", "-".join([model, *words] if model else words))
        while points.setdefault(name, base | values) != base | values:
            name += "_"
    return points


def run_point(name: str, entry: dict[str, Any], folder: Path, share: bool, log: Log | None = None) -> None:
    """Train and score one point as the experiment `sweep-NAME`, and copy its scores to `folder/NAME`.

    DVC's run cache supplies the text, and any finished work. With `share`, the training leaves its word
    vectors in `folder` for the next point.
    """
    from dvc.api import DVCFileSystem

    parse(ModelSettings, entry)
    changes = [f"~{section}" for section in ("models", "refresh") if section in params.read()]
    changes += [f"++models.{name}.{key}={_override(value)}" for key, value in entry.items()]
    # The workspace's own code, not the copy's, so that compiled kernels are found in their cache.
    path = os.pathsep.join(filter(None, [str(home()), os.environ.get("PYTHONPATH")]))
    env = {
        "PYTHONSAFEPATH": "1",
        "PYTHONPATH": path,
        "SWEEP_SCRATCH": str(folder / ".words") if share else "",
    }
    # MLflow's runs cite an experiment by name, so one that is taken is not used again.
    taken = git(home(), "for-each-ref", "--format=%(refname:lstrip=-1)", "refs/exps").splitlines()
    names = itertools.chain([f"sweep-{name}"], (f"sweep-{name}-{number}" for number in itertools.count(2)))
    experiment = next(free for free in names if free not in taken)
    options = (f"--set-param={change}" for change in changes)
    dvc("exp", "run", "--temp", "--name", experiment, *options, log=log, env=env)
    DVCFileSystem(str(home()), rev=experiment).get(
        (SCORES / name).as_posix(), str(folder / name), recursive=True
    )
    remove(work() / "train" / name)  # what tuning keeps for next month


def _override(value: Any) -> str:
    """Return a value as `dvc exp run --set-param` takes it: as JSON, but with no quotes round a key."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{_override(inner)}" for key, inner in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)
