"""The pipeline as a flow, with one task for each DVC stage."""

from collections.abc import Iterable

from prefect import flow, get_run_logger, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE

from flows.events import HOOKS, turn
from hanvec import operations

# DVC does the caching. What needs the network is tried again after these many seconds.
local_task = task(cache_policy=NO_CACHE)
network_task = task(cache_policy=NO_CACHE, retries=2, retry_delay_seconds=[2, 10])
NETWORK_STAGES = ("check", "download", "benchmarks")


def stage(name: str) -> None:
    operations.run_stage(name, get_run_logger())


def run_stages(names: Iterable[str]) -> None:
    # Called, not submitted: only then does a cancellation reach the stage's processes.
    for name in names:
        as_task = network_task if name in NETWORK_STAGES else local_task
        as_task(stage).with_options(task_run_name=name)(name)


@flow(name="run", **HOOKS)
def run() -> None:
    """Bring every stage up to date."""
    with turn() as settings:
        run_stages(operations.stage_names())
        create_markdown_artifact(
            operations.markdown("", operations.leaderboard(settings.models)), "leaderboard"
        )
