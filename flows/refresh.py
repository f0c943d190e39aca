"""The unattended run: new input in, and either a new champion or the reason why not."""

import os
from datetime import UTC, datetime
from pathlib import Path

from prefect import flow, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.events import emit_event

from evaluation.benchmarks.gather import user_files
from evaluation.results.summary import leaderboard
from flows.dvc import dvc, exclusive, stages
from flows.logs import leave_artifact
from flows.pipeline import RETRY_DELAYS, run_stages
from hanvec.corpus.fetch.dumps import newest_date, prune
from hanvec.io.files import write_text
from tasks.support import digests, params, schema
from tasks.support.inputs import inputs
from tasks.support.layout import METRICS, SCORES, home, user_path, work
from tasks.tracking import registry
from tasks.tracking.client import Outage
from tasks.tracking.gate import required_words
from tasks.tracking.runs import sync

local_task = task(cache_policy=NO_CACHE)
network_task = task(cache_policy=NO_CACHE, retries=len(RETRY_DELAYS), retry_delay_seconds=RETRY_DELAYS)


@flow(name="refresh")
def refresh(force: bool = False) -> str:
    """If there is a newer dump or a changed input, retrain, record, and decide on the champion."""
    log = get_run_logger()
    with exclusive():
        settings = schema.load()
        date = find_dump(settings.corpus.date) if settings.corpus.kind == "zhwiki" else settings.corpus.date
        mark, finished = _fingerprint(settings, date), work() / "refreshed"
        if not force and finished.exists() and finished.read_text() == mark:
            log.info("Nothing is new since the last refresh.")
            return "nothing new"
        _run_on(date, settings)
        record(f"refresh-{date or datetime.now(UTC).strftime('%Y%m%d')}-{mark[:8]}", _word_files(settings))
        if "core.remote=" in dvc("config", "--list", log=False):
            push()
        decision = register(settings)
        board = leaderboard({name: SCORES / name for name in settings.models})
        if decision is None:
            leave_artifact(
                "leaderboard", "MLflow was unreachable; the next refresh will register the model.", board
            )
            return "not registered"
        name = settings.refresh.name
        headline = f"{name} version {decision.version}: {decision.outcome}, since {decision.reason}."
        log.info("%s", headline)
        figures = (["Check", "Result"], [list(figure) for figure in decision.figures.items()])
        leave_artifact("leaderboard", headline, board, figures)
        emit_event(
            f"hanvec.model.{decision.outcome.replace(' ', '-')}",
            {"prefect.resource.id": f"hanvec.model.{name}"},
            payload={"message": headline, "version": decision.version},
        )
        write_text(finished, mark)
        return decision.outcome


@network_task
def find_dump(pinned: str | None) -> str:
    return max(newest_date(), pinned or "")


def _fingerprint(settings: schema.Params, date: str | None) -> str:
    """Of all that could change the models or the decision, short of the code."""
    ignored = {"corpus": {"date"}, "refresh": {"cron", "timezone", "keep_dumps"}, "sweep": True}
    values = settings.model_dump(mode="json", exclude=ignored)  # type: ignore[arg-type]
    store = os.environ.get("MLFLOW_TRACKING_URI")
    return digests.of_value([date, values, inputs(settings), required_words(settings.refresh), store])


def _run_on(date: str | None, settings: schema.Params) -> None:
    pinned = settings.corpus.date
    try:
        if date != pinned:
            params.pin_date(date)
        run_stages(stages())
        pinned = date
    finally:
        if date != pinned:
            # The workspace keeps naming the dump that its models came from.
            params.pin_date(pinned)
        if settings.refresh.keep_dumps:
            for old in prune(work(), settings.refresh.keep_dumps, pinned):
                get_run_logger().info("Removed the dump of %s.", old)


def _word_files(settings: schema.Params) -> list[Path]:
    """The user's small inputs inside the workspace, which belong in the record even if never added to git."""
    lists = [user_path(name) for name in (settings.segment.dictionary, settings.filter.stopwords) if name]
    files = [file.resolve() for file in (*lists, *user_files(settings.benchmarks, home()))]
    return [file.relative_to(home()) for file in files if file.is_relative_to(home())]


@local_task
def record(name: str, files: list[Path]) -> None:
    untracked = [f"--include-untracked={path}" for path in (METRICS, "dvc.lock", *files)]
    dvc("exp", "save", "--force", "--name", name, *untracked)


@network_task
def push() -> None:
    dvc("push")


@local_task
def register(settings: schema.Params) -> registry.Decision | None:
    try:
        run_id = sync([settings.registered])[settings.registered]
        return registry.consider(settings.registered, run_id, settings.refresh)
    except Outage as error:
        get_run_logger().warning("%s. The next refresh will register the model.", error)
        return None
