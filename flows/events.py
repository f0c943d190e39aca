"""What every flow shares: taking turns, and telling people through Prefect's events."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from uuid import UUID

from prefect import Flow, State, get_client, get_run_logger
from prefect.client.schemas import FlowRun
from prefect.events import emit_event
from prefect.exceptions import ObjectNotFound
from prefect.runtime import flow_run
from prefect.states import Crashed

from hanvec import HanvecError, operations


def tell(event: str, message: str, **details: str | None) -> None:
    """Emit the event `hanvec.EVENT`."""
    resource = {"prefect.resource.id": "hanvec.workspace", "prefect.resource.name": operations.home().name}
    emit_event(f"hanvec.{event}", resource, payload={"message": message[:2000], **details})


def warn(event: str, message: str) -> None:
    """Log a fault that the run survives, and emit it as an event."""
    get_run_logger().warning("%s", operations.without_paths(message))
    tell(event, operations.without_paths(message))


def tell_ending(flow: Flow[..., Any], flow_run: FlowRun, state: State) -> None:
    """Emit an event for a run that ended badly."""
    outcome = "failed" if state.is_failed() else "crashed"
    cause = (state.message or "it was cancelled").rpartition("HanvecError: ")[2]
    tell(f"{flow.name}.{outcome}", f"The {flow.name} in {operations.home().name} {outcome}: {cause}")


HOOKS: dict[str, Any] = {hook: [tell_ending] for hook in ("on_failure", "on_crashed", "on_cancellation")}


def mark_crashed(run_id: UUID) -> None:
    """End a run that died with no hook called, which Prefect would show as running for ever."""
    with get_client(sync_client=True) as client, suppress(ObjectNotFound):
        run = client.read_flow_run(run_id)
        state: State = Crashed(message="it was killed, or the machine went down")
        if not (run.state and run.state.is_final()):
            client.set_flow_run_state(run_id, state, force=True)
            tell_ending(client.read_flow(run.flow_id), run, state)  # type: ignore[arg-type]


@contextmanager
def turn() -> Iterator[operations.Params]:
    """Wait until no other flow runs here, repair what earlier ones left, and yield the settings."""
    with operations.take_turn(str(flow_run.flow_name), str(flow_run.id), get_run_logger()) as killed:
        if killed:
            mark_crashed(UUID(killed))
        settings = operations.load_params()
        try:  # this also finds a wrong password now, and not after hours of training
            if problem := operations.repair_registry(settings.refresh.name):
                warn("registry.problem", problem)
        except operations.Outage as error:
            warn("mlflow.outage", str(error))
        operations.recover()
        yield settings


def _is_news(record: logging.LogRecord) -> bool:
    """Our errors are messages. Prefect would log each with a traceback, and again as the run ends."""
    return not (record.exc_info and isinstance(record.exc_info[1], HanvecError | OSError))


for _logger in ("prefect.engine", "prefect.flow_engine", "prefect.flow_runs", "prefect.task_runs"):
    logging.getLogger(_logger).addFilter(_is_news)
