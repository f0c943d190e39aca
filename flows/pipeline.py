"""The pipeline as a flow: one task for each DVC stage."""

from collections.abc import Iterable

from prefect import flow, task
from prefect.cache_policies import NO_CACHE

from flows.dvc import stages
from flows.events import watched
from flows.logs import leave_artifact
from flows.recovery import reproduce
from hanvec.layout import SCORES
from hanvec.scoring.results.summary import leaderboard

# Seconds to wait before each new try of what needs the network.
RETRY_DELAYS = [2.0, 10.0]
RETRIED = ("download", "benchmarks")


@task(task_run_name="{name}", cache_policy=NO_CACHE)
def stage(name: str) -> None:
    reproduce(name)


def run_stages(names: Iterable[str]) -> None:
    # Called, not submitted: only then does a cancellation reach the stage's processes.
    for name in names:
        retries = len(RETRY_DELAYS) if name in RETRIED else 0
        stage.with_options(retries=retries, retry_delay_seconds=RETRY_DELAYS)(name)


@flow(name="run")
def run() -> None:
    """Bring every stage up to date."""
    with watched() as settings:
        run_stages(stages())
        leave_artifact("leaderboard", "", leaderboard({name: SCORES / name for name in settings.models}))
