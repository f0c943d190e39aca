"""The unattended run: new input in, and either a new champion or the reason why not."""

from datetime import UTC, datetime

from prefect import flow, get_run_logger
from prefect.artifacts import create_markdown_artifact

from flows.events import HOOKS, tell, turn, warn
from flows.pipeline import local_task, network_task, run_stages
from hanvec import HanvecError, operations


@flow(name="refresh", **HOOKS)
def refresh(force: bool = False) -> str:
    """If there is a newer dump or a changed input, retrain, record, and decide on the champion."""
    with turn() as settings:
        date, digest = look(settings)
        if not force and not operations.is_new(digest):
            return end("nothing new", "Nothing is new since the last refresh.")
        with operations.using_dump(date, settings, get_run_logger()):
            run_stages(operations.refresh_stages(settings))
        snapshot = operations.save_experiment(date or f"{datetime.now(UTC):%Y%m%d}")
        get_run_logger().info("Recorded as the DVC experiment %s.", snapshot.experiment)
        network_task(operations.push)(get_run_logger())
        decision = register(settings, snapshot)
        if not decision:
            return end("not registered", "MLflow was unreachable; the next refresh will register the model.")
        headline = announce(settings, decision)
        operations.mark_decided(digest)
        if settings.refresh.keep_versions:
            free_disk(settings.refresh.name, settings.refresh.keep_versions)
        return end(decision.outcome, headline)


@network_task
def look(settings: operations.Params) -> tuple[str | None, str]:
    """Return the date of the dump to use, if any, and a digest of all the input."""
    date = settings.corpus.date
    if settings.corpus.kind == "zhwiki":
        date = max(operations.newest_date(), date or "")
    return date, operations.fingerprint(settings, date)


@local_task
def register(settings: operations.Params, snapshot: operations.Snapshot) -> operations.Decision | None:
    """Put the model through the gate, and log the others. Returns None if MLflow is down."""
    try:
        forget = settings.corpus.forget_list(operations.home())
        decision = operations.consider(settings.registered, settings.refresh, forget, snapshot)
        operations.sync(settings.refreshed, settings.refresh.name, snapshot)
    except operations.Outage as error:
        warn("mlflow.outage", f"{error}. The next refresh will register the model.")
        return None
    return decision


def announce(settings: operations.Params, decision: operations.Decision) -> str:
    """Leave the decision as an artifact and an event, and return it as a sentence."""
    headline = (
        f"{settings.refresh.name} version {decision.version}: {decision.outcome}, since {decision.reason}."
    )
    checks = ["Check", "Result"], [list(figure) for figure in decision.figures.items()]
    links = {"Which words came, went and moved": decision.drift} if decision.drift else {}
    page = operations.markdown(headline, operations.leaderboard(settings.refreshed), checks, links=links)
    create_markdown_artifact(page, "leaderboard")
    for title, address in links.items():
        get_run_logger().info("%s: %s", title, address)
    tell(
        f"model.{decision.outcome.replace(' ', '-')}",
        headline,
        version=decision.version,
        drift=decision.drift,
    )
    return headline


@local_task
def free_disk(name: str, keep: int) -> None:
    """Delete old months. A failure is reported, but does not undo a refresh that has done its work."""
    try:
        for sentence in operations.free_disk(name, keep):
            get_run_logger().info("%s", sentence)
    except (HanvecError, OSError) as error:
        warn("prune.failed", f"Old versions could not be deleted: {error}")


def end(outcome: str, message: str) -> str:
    get_run_logger().info("%s", message)
    operations.record_refresh(outcome, message)
    return outcome
