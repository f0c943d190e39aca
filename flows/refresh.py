"""The unattended run: new input in, and either a new champion or the reason why not."""

import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from prefect import flow, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.events import emit_event

from flows import experiments, journal
from flows.dvc import config, dvc, stages
from flows.events import report_outage, watched
from flows.logs import leave_artifact
from flows.pipeline import RETRY_DELAYS, run_stages
from flows.retention import free_disk
from hanvec.io import digests
from hanvec.io.files import write_text
from hanvec.layout import METRICS, SCORES, home, user_path, work
from hanvec.registry import register as registry
from hanvec.registry.client import Outage, has_store
from hanvec.registry.gate import required_words
from hanvec.registry.runs import sync
from hanvec.scoring.benchmarks.gather import user_files
from hanvec.scoring.results.summary import leaderboard
from hanvec.sources.fetch.dumps import newest_date, prune
from hanvec.workspace import params, schema
from hanvec.workspace.current import is_current
from hanvec.workspace.inputs import inputs

_FOLLOWS_REGISTRY = re.compile(r"champion|models:/(?!.*/\d+$).*")

local_task = task(cache_policy=NO_CACHE)
network_task = task(cache_policy=NO_CACHE, retries=len(RETRY_DELAYS), retry_delay_seconds=RETRY_DELAYS)


@flow(name="refresh")
def refresh(force: bool = False) -> str:
    """If there is a newer dump or a changed input, retrain, record, and decide on the champion."""
    with watched() as settings:
        outcome, message = _refresh(settings, force)
        get_run_logger().info("%s", message)
        journal.record(outcome, message)
        return outcome


def _refresh(settings: schema.Params, force: bool) -> tuple[str, str]:
    """Returns the outcome, and a sentence that explains it."""
    date = find_dump(settings.corpus.date) if settings.corpus.kind == "zhwiki" else settings.corpus.date
    mark, finished = _fingerprint(settings, date), work() / "refreshed"
    if not force and has_store() and finished.exists() and finished.read_text() == mark + _layout():
        return "nothing new", "Nothing is new since the last refresh."
    _run_on(date, settings)
    record(f"refresh-{date or datetime.now(UTC).strftime('%Y%m%d')}-{mark[:8]}", _word_files(settings))
    if config()["core"].get("remote"):
        push()
    decision = register(settings)
    board = leaderboard({name: SCORES / name for name in settings.refreshed})
    if decision is None:
        headline = "MLflow was unreachable; the next refresh will register the model."
        leave_artifact("leaderboard", headline, board)
        return "not registered", headline
    headline = _announce(settings.refresh.name, decision, board)
    write_text(finished, mark + _layout())
    if settings.refresh.keep_versions:
        free_disk(settings, settings.refresh.keep_versions)
    return decision.outcome, headline


def _announce(name: str, decision: registry.Decision, board: tuple[list[str], list[list[str]]]) -> str:
    headline = f"{name} version {decision.version}: {decision.outcome}, since {decision.reason}."
    figures = (["Check", "Result"], [list(figure) for figure in decision.figures.items()])
    links = {}
    if decision.drift:
        links["Which words came, went and moved"] = decision.drift
        get_run_logger().info("The words that came, went and moved: %s", decision.drift)
    leave_artifact("leaderboard", headline, board, figures, links=links)
    emit_event(
        f"hanvec.model.{decision.outcome.replace(' ', '-')}",
        {"prefect.resource.id": f"hanvec.model.{name}"},
        payload={"message": headline, "version": decision.version, "drift": decision.drift},
    )
    return headline


@network_task
def find_dump(pinned: str | None) -> str:
    return max(newest_date(), pinned or "")


def _fingerprint(settings: schema.Params, date: str | None) -> str:
    """Of all that could change the models or the decision, short of the code and the dump's layout."""
    unused = set(settings.models) - set(settings.refreshed)
    ignored = {
        "corpus": {"date", "layout"},
        "models": unused,
        "refresh": {"cron", "timezone", "keep_dumps"},
        "sweep": True,
    }
    values = settings.model_dump(mode="json", exclude=ignored)  # type: ignore[arg-type]
    found = inputs(settings)
    for name, model in settings.models.items():
        # Each promotion changes what such a model starts from, and it would be retrained every day.
        if name in unused or _FOLLOWS_REGISTRY.fullmatch(model.init_from or ""):
            found.pop(f"train/{name}", None)
    store = os.environ.get("MLFLOW_TRACKING_URI")
    return digests.of_value([date, values, found, required_words(settings.refresh), store])


def _layout() -> str:
    """The dump's layout, which the download stage may pin in the course of a refresh."""
    return schema.load().corpus.layout or ""


def _run_on(date: str | None, settings: schema.Params) -> None:
    pinned = settings.corpus.date
    try:
        if date != pinned:
            params.pin_date(date)
            params.pin_layout(None)
        run_stages(_stages(settings))
        pinned = date
    finally:
        if date != pinned:
            # The workspace keeps naming the dump that its models came from.
            params.pin_date(pinned)
            params.pin_layout(settings.corpus.layout)
        if settings.refresh.keep_dumps:
            for old in prune(work(), settings.refresh.keep_dumps, pinned):
                get_run_logger().info("Removed the dump of %s.", old)


def _stages(settings: schema.Params) -> Iterator[str]:
    """The stages of a refresh, each chosen when its turn comes. `register` does the work of `track`."""
    for name in stages():
        kind, _, model = name.partition("@")
        if kind in ("train", "evaluate") and model not in settings.refreshed:
            # A model that is left out stays in the report until the text changes, so it needs today's scores.
            if kind == "evaluate" and is_current(model):
                yield name
        elif name != "track":
            yield name


def _word_files(settings: schema.Params) -> list[Path]:
    """The user's small inputs inside the workspace, which belong in the record even if never added to git."""
    lists = [user_path(name) for name in (settings.segment.dictionary, settings.filter.stopwords) if name]
    files = [file.resolve() for file in (*lists, *user_files(settings.benchmarks, home()))]
    return [file.relative_to(home()) for file in files if file.is_relative_to(home())]


@local_task
def record(name: str, files: list[Path]) -> None:
    experiments.save(name, [METRICS, Path("dvc.lock"), *files])
    get_run_logger().info("Recorded as the DVC experiment %s.", name)


@network_task
def push() -> None:
    dvc("push")


@local_task
def register(settings: schema.Params) -> registry.Decision | None:
    try:
        run_id = sync(settings.refreshed, settings.refresh.name)[settings.registered]
        return registry.consider(settings.registered, run_id, settings.refresh)
    except Outage as error:
        report_outage(f"{error}. The next refresh will register the model.")
        return None
