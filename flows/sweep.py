"""Train a grid of settings on the same text. Each point is a DVC experiment, and so one MLflow run."""

import itertools
import json
import math
import os
import re
import secrets
from pathlib import Path
from typing import Any

from prefect import flow, get_run_logger, task
from prefect.cache_policies import NO_CACHE

from flows.dvc import dvc, stages
from flows.events import watched
from flows.logs import leave_artifact
from flows.pipeline import run_stages
from hanvec.errors import HanvecError
from hanvec.layout import SCORES, home, scratch
from hanvec.scoring.results.summary import leaderboard
from hanvec.scoring.results.terminal import print_table
from hanvec.settings import nearest, parse
from hanvec.train.settings import ModelSettings
from hanvec.workspace import params

MAX_POINTS = 1000
PER_MODEL = ("train", "evaluate", "report", "track")


@flow(name="sweep")
def sweep(grid: dict[str, list[Any]] | None = None, model: str | None = None) -> list[str]:
    """Try every combination of `grid`, on top of the entry `model`. Returns the points, best first."""
    with watched() as settings, scratch("sweep") as folder:
        if model and model not in settings.models:
            raise HanvecError(f"there is no model '{model}', {nearest(model, [*settings.models])}")
        base = params.read()["models"][model] if model else {"algorithm": "skipgram"}
        points = _points(grid or settings.sweep, model)
        run_stages(name for name in stages() if name.partition("@")[0] not in PER_MODEL)
        scores, failures = {}, []
        (folder / "scores").mkdir()
        shared = folder / "words" if len((grid or settings.sweep).get("characters", ())) > 1 else None
        for name, values in points.items():
            try:
                scores[name] = point(name, base | values, folder / "scores" / name, shared)
            except HanvecError as error:
                failures.append([name, str(error)])
        if not scores:
            raise HanvecError(f"every point failed, the first because {failures[0][1]}")
        header, rows = leaderboard(scores)
        headline = f"{len(scores)} of {len(points)} points finished."
        leave_artifact("sweep", headline, (header, rows), (["Failed", "Cause"], failures))
        print_table(header, rows)
        get_run_logger().info(headline)
        for name, cause in failures:
            get_run_logger().warning("%s failed: %s", name, cause)
        entry = json.dumps(base | points[rows[0][0]], ensure_ascii=False)
        print(f"To keep the best, add this under `models` in params.yaml:\n  {rows[0][0]}: {entry}")
        return [row[0] for row in rows]


def _points(grid: dict[str, list[Any]], model: str | None) -> dict[str, dict[str, Any]]:
    if not grid or not all(grid.values()):
        raise HanvecError("a sweep needs a grid, such as: python -m flows sweep size=100,200 window=5,10")
    for key in grid:
        if key not in ModelSettings.model_fields:
            raise HanvecError(
                f"a model has no setting '{key}', {nearest(key, [*ModelSettings.model_fields])}"
            )
    if (count := math.prod(map(len, grid.values()))) > MAX_POINTS:
        raise HanvecError(f"the grid has {count:,} points, and the limit is {MAX_POINTS:,}")
    points: dict[str, dict[str, Any]] = {}
    # Points that differ only in `characters` come one after another, and share one training.
    keys = sorted(grid, key=lambda key: (key == "characters", key))
    for combination in itertools.product(*map(grid.__getitem__, keys)):
        values = dict(sorted(zip(keys, combination, strict=True)))
        words = [str(value) if key == "algorithm" else f"{key}{value}" for key, value in values.items()]
        name = re.sub(r"[^A-Za-z0-9_-]", "_", "-".join([model, *words] if model else words))
        while points.setdefault(name, values) != values:
            name += "_"
    return points


@task(task_run_name="{name}", cache_policy=NO_CACHE)
def point(name: str, values: dict[str, Any], scores: Path, shared: Path | None = None) -> Path:
    """Run in a temporary copy of the workspace. DVC's run cache supplies the text, and any finished work.

    In the folder `shared`, the training leaves its word vectors for the next point.
    """
    from dvc.api import DVCFileSystem

    parse(ModelSettings, values)
    changes = [
        f"++models.{name}.{key}={json.dumps(value, ensure_ascii=False)}" for key, value in values.items()
    ]
    changes = ["~models", "~refresh", *changes] if "refresh" in params.read() else ["~models", *changes]
    # The workspace's own code, not the copy's, so that compiled kernels are found in their cache.
    path = os.pathsep.join(filter(None, [str(home()), os.environ.get("PYTHONPATH")]))
    # DVC refuses a name in use, and its --force would also rerun every stage.
    draft = f"sweep-{name}-{secrets.token_hex(4)}"
    env = {"PYTHONSAFEPATH": "1", "PYTHONPATH": path}
    if shared:
        env["SWEEP_SCRATCH"] = str(shared)
    dvc("exp", "run", "--temp", "--name", draft, *(f"--set-param={change}" for change in changes), env=env)
    DVCFileSystem(str(home()), rev=draft).get((SCORES / name).as_posix(), str(scores), recursive=True)
    dvc("exp", "rename", "--force", draft, f"sweep-{name}", log=False)
    return scores
