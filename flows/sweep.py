"""Train a grid of settings on the same text. Each point is a DVC experiment, and so one MLflow run."""

import itertools
import json
import math
import os
import re
import secrets
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from prefect import flow, get_run_logger, task
from prefect.cache_policies import NO_CACHE

from evaluation.results.summary import leaderboard
from evaluation.results.terminal import print_table
from flows.dvc import dvc, exclusive, stages
from flows.logs import leave_artifact
from flows.pipeline import run_stages
from hanvec.errors import HanvecError
from hanvec.settings import nearest, parse
from hanvec.train.settings import ModelSettings
from tasks.support import params, schema
from tasks.support.layout import SCORES, home

MAX_POINTS = 1000
PER_MODEL = ("train", "evaluate", "report", "track")


@flow(name="sweep")
def sweep(grid: dict[str, list[Any]] | None = None, model: str | None = None) -> list[str]:
    """Try every combination of `grid`, on top of the entry `model`. Returns the points, best first."""
    with exclusive(), TemporaryDirectory() as scratch:
        settings = schema.load()
        if model and model not in settings.models:
            raise HanvecError(f"there is no model '{model}', {nearest(model, [*settings.models])}")
        base = params.read()["models"][model] if model else {"algorithm": "skipgram"}
        points = _points(grid or settings.sweep, model)
        run_stages(name for name in stages() if name.partition("@")[0] not in PER_MODEL)
        scores, failures = {}, []
        for name, values in points.items():
            try:
                scores[name] = point(name, base | values, Path(scratch) / name)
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
    keys = sorted(grid)
    for combination in itertools.product(*map(grid.__getitem__, keys)):
        values = dict(zip(keys, combination, strict=True))
        words = [str(value) if key == "algorithm" else f"{key}{value}" for key, value in values.items()]
        name = re.sub(r"[^A-Za-z0-9_-]", "_", "-".join([model, *words] if model else words))
        while points.setdefault(name, values) != values:
            name += "_"
    return points


@task(task_run_name="{name}", cache_policy=NO_CACHE)
def point(name: str, values: dict[str, Any], scores: Path) -> Path:
    """Run in a temporary copy of the workspace. DVC's run cache supplies the text, and any finished work."""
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
    dvc(
        *("exp", "run", "--temp", "--name", draft),
        *(f"--set-param={change}" for change in changes),
        env={"PYTHONSAFEPATH": "1", "PYTHONPATH": path},
    )
    DVCFileSystem(str(home()), rev=draft).get((SCORES / name).as_posix(), str(scores), recursive=True)
    dvc("exp", "rename", "--force", draft, f"sweep-{name}")
    return scores
