"""Serve the flows as Prefect deployments, with a server of our own unless the user names one."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

import prefect
from prefect.client.schemas.filters import DeploymentFilter, FlowRunFilter
from prefect.client.schemas.schedules import CronSchedule
from prefect.settings import PREFECT_API_URL, temporary_settings

from flows.events import mark_crashed, tell
from flows.pipeline import run
from flows.refresh import refresh
from flows.sweep import sweep
from hanvec import HanvecError, operations

UNFINISHED = {"state": {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}}


def deployment_values() -> dict[str, str]:
    """Return what `serve` and `prefect.yaml` both take from `params.yaml`."""
    settings = operations.load_params().refresh
    # Two workspaces on one server must not take each other's runs.
    suffix = "" if settings.name == "hanvec" else f"-{settings.name}"
    workspace = str(operations.home())
    return {"cron": settings.cron, "timezone": settings.timezone, "suffix": suffix, "workspace": workspace}


def serve(port: int) -> None:
    """Run `refresh` on its schedule, and the others on demand, until this process is ended."""
    values = deployment_values()
    try:
        schedule = CronSchedule(cron=values["cron"], timezone=values["timezone"])
    except ValueError:
        raise HanvecError(f"params.yaml: refresh.cron: Prefect cannot follow {values['cron']!r}") from None
    api = operations.start_service(PREFECT_API_URL.value(), port)
    with temporary_settings({PREFECT_API_URL: api}):
        # No concurrency limit: a killed run would hold its slot for ever, and flows take turns anyway.
        deployments: list[Any] = [
            flow.to_deployment(flow.name + values["suffix"], schedules=[schedule] if flow is refresh else [])
            for flow in (refresh, run, sweep)
        ]
        take_over([deployment.apply() for deployment in deployments])
        operations.watch_disk(tell)
        print(
            f"Serving refresh on '{values['cron']}' ({values['timezone']}), and run and sweep on demand:\n"
            f"  PREFECT_API_URL={api} prefect deployment run refresh/refresh{values['suffix']}",
            flush=True,
        )
        prefect.serve(*deployments, limit=1, print_starting_message=False)


def take_over(deployments: list[UUID]) -> None:
    """End the runs that died with the last service, and make up for a refresh that was lost or missed."""
    settings = operations.load_params().refresh
    # After a move, the champion should load now and not at the next refresh. That one reports any fault.
    with suppress(HanvecError):
        operations.repair_registry(settings.name)
    with prefect.get_client(sync_client=True) as client:
        for found in client.read_flow_runs(
            deployment_filter=DeploymentFilter.model_validate({"id": {"any_": deployments}}),
            flow_run_filter=FlowRunFilter.model_validate(UNFINISHED),
        ):
            if str(found.id) != operations.live_run().get("id"):
                mark_crashed(found.id)
        if operations.missed_refresh(settings, datetime.now(UTC)):
            print("The last refresh was cut short or missed, so one starts now.", flush=True)
            client.create_flow_run_from_deployment(deployments[0])
