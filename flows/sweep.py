"""Train a grid of settings on the same text. Each point is a DVC experiment, and so one MLflow run."""

import json
from typing import Any

from prefect import flow, get_run_logger
from prefect.artifacts import create_markdown_artifact

from flows.events import HOOKS, turn
from flows.pipeline import local_task, run_stages
from hanvec import HanvecError, operations


@flow(name="sweep", **HOOKS)
def sweep(grid: dict[str, list[Any]] | None = None, model: str | None = None) -> list[str]:
    """Try every combination of `grid`, on top of the entry `model`. Returns the points, best first."""
    log, failures = get_run_logger(), {}
    with turn() as settings, operations.scratch("sweep") as scores:
        grid = grid or settings.sweep
        points = operations.sweep_points(grid, model)
        run_stages(operations.stage_names(until=["encode", "benchmarks"]))
        for name, entry in points.items():
            point = local_task(operations.run_point).with_options(task_run_name=name)
            try:
                point(name, entry, scores, len(grid.get("characters", ())) > 1, log)
            except HanvecError as error:
                failures[name] = str(error)
                log.warning("%s failed: %s", name, error)
        if len(failures) == len(points):
            raise HanvecError(f"every point failed, the first because {next(iter(failures.values()))}")
        header, rows = operations.leaderboard([name for name in points if name not in failures], scores)
    headline = f"{len(rows)} of {len(points)} points finished."
    failed = ["Failed", "Cause"], [list(failure) for failure in failures.items()]
    create_markdown_artifact(operations.markdown(headline, (header, rows), failed), "sweep")
    log.info(headline)
    operations.print_table(header, rows)
    best = rows[0][0]
    print("To keep the best, add this under `models` in params.yaml:")
    print(f"  {best}: {json.dumps(points[best], ensure_ascii=False)}")
    return [row[0] for row in rows]
