"""Telling people: every way in which a run can end badly becomes a Prefect event."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import UUID

from prefect import get_client, get_run_logger
from prefect.events import emit_event
from prefect.exceptions import ObjectNotFound
from prefect.runtime import flow_run
from prefect.states import Crashed

from flows import journal
from flows.dvc import exclusive
from flows.recovery import recover
from hanvec.errors import HanvecError, describe
from hanvec.layout import home
from hanvec.registry import register as registry
from hanvec.registry.client import Outage, has_store
from hanvec.workspace import schema

LONGEST_MESSAGE = 2000


def tell(event: str, message: str) -> None:
    """Emit `hanvec.EVENT`."""
    resource = {"prefect.resource.id": "hanvec.workspace.init", "prefect.resource.name": str(home())}
    emit_event(f"hanvec.{event}", resource, payload={"message": message[:LONGEST_MESSAGE]})


@contextmanager
def watched() -> Iterator[schema.Params]:
    """The frame of every flow: wait for our turn, mend what earlier runs left, and report a failure."""
    flow = str(flow_run.flow_name)
    try:
        with journal.marked(flow, str(flow_run.id)), exclusive():
            report_killed_runs()
            journal.keep_reserve()
            settings = schema.load()
            _mend_registry(settings.refresh.name)
            recover()
            yield settings
    except (HanvecError, OSError) as error:
        _report(flow, "failed", describe(error))
        raise HanvecError(describe(error)) from error
    except Exception as error:
        _report(flow, "failed", f"{type(error).__name__}: {error}")
        raise
    except BaseException:
        _report(flow, "crashed", "it was cancelled or interrupted")
        raise


def report_killed_runs() -> None:
    """A killed run cannot report itself, so whoever finds its mark does."""
    for mark in journal.marks(alive=False):
        mark_crashed(UUID(mark.run_id))
        _report(mark.flow, "crashed", journal.KILLED)
        mark.remove()


def mark_crashed(run_id: UUID) -> None:
    """End a dead run in Prefect, which would show it as running for ever."""
    with get_client(sync_client=True) as client, suppress(ObjectNotFound):
        state = client.read_flow_run(run_id).state
        if not (state and state.is_final()):
            client.set_flow_run_state(run_id, Crashed(message=journal.KILLED), force=True)


def report_outage(message: str) -> None:
    get_run_logger().warning("%s", message)
    tell("mlflow.outage", message)


def _report(flow: str, outcome: str, cause: str) -> None:
    # The disk may be full, and both the journal and Prefect's database lie on it.
    journal.free_reserve()
    if flow == "refresh":
        with suppress(OSError):
            journal.record(outcome, cause)
    tell(f"{flow}.{outcome}", f"The {flow} in {home()} {outcome}: {cause}")


def _mend_registry(name: str) -> None:
    """This also finds a wrong password now, and not after hours of training."""
    try:
        if has_store():
            registry.mend(name)
    except Outage as error:
        report_outage(str(error))
