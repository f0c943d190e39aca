"""What the service does besides its schedule: it notices killed runs, a full disk and a dead server."""

import contextvars
import os
import shutil
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from uuid import UUID

from prefect import get_client
from prefect.client.schemas.filters import DeploymentFilter, FlowRunFilter

from flows import events, journal, status
from hanvec.errors import PREFIX, warn
from hanvec.layout import home, work
from hanvec.registry import local
from hanvec.registry.client import has_store, tracking_uri
from hanvec.registry.settings import RefreshSettings

POLL_SECONDS = 2
FULL_BELOW_BYTES = 1 << 20
UNFINISHED = ["PENDING", "RUNNING", "CANCELLING"]


def take_over(deployments: dict[str, UUID], settings: RefreshSettings) -> None:
    """End the runs that died with the last service, and make up for a refresh that was lost or missed."""
    if has_store() and (store := local.database_file(tracking_uri())):
        local.prepare(store)  # after a move, the champion should load now and not at the next refresh
    events.report_killed_runs()
    alive = {mark.run_id for mark in journal.marks(alive=True)}
    with get_client(sync_client=True) as client:
        for run in client.read_flow_runs(
            deployment_filter=DeploymentFilter.model_validate({"id": {"any_": [*deployments.values()]}}),
            flow_run_filter=FlowRunFilter.model_validate({"state": {"type": {"any_": UNFINISHED}}}),
        ):
            if str(run.id) not in alive:
                events.mark_crashed(run.id)
        last = journal.last_refresh()
        if (last and last.outcome == "crashed") or status.overdue(settings, datetime.now(UTC)):
            print("The last refresh was cut short or missed, so one starts now.", flush=True)
            client.create_flow_run_from_deployment(deployments["refresh"])


@contextmanager
def watching(server: subprocess.Popen[str] | None) -> Iterator[None]:
    """Keep watch in the background for the length of the block. `server` is our own Prefect server."""
    settings = contextvars.copy_context()  # they hold the server's address
    stopped = threading.Event()
    threading.Thread(target=settings.run, args=(_watch, server, stopped), daemon=True).start()
    try:
        yield
    finally:
        stopped.set()


def _watch(server: subprocess.Popen[str] | None, stopped: threading.Event) -> None:
    was_full = False
    while not stopped.wait(POLL_SECONDS):
        if server and server.poll() is not None:
            # Nothing can run without it, and a service manager restarts only a service that ends.
            print(f"{PREFIX}the Prefect server has ended: see {work() / 'prefect-server.log'}", flush=True)
            os._exit(1)
        try:
            was_full = _watch_disk(was_full)
            events.report_killed_runs()
        except Exception as error:  # such as a team's server that is restarting; the watch must go on
            warn(f"the service could not report to Prefect, and will try again: {error}")
            stopped.wait(10 * POLL_SECONDS)


def _watch_disk(was_full: bool) -> bool:
    """Whether the disk is full. It counts as full until there is room for the reserve again."""
    if shutil.disk_usage(work()).free >= FULL_BELOW_BYTES:
        if not journal.keep_reserve():
            return was_full
        if was_full:  # the first event may have found no room in Prefect's database
            events.tell("disk.freed", f"The disk of {home()} was full, and has room again.")
        return False
    journal.free_reserve()
    if not was_full:
        events.tell("disk.full", f"The disk of {home()} is full. Refreshes fail until some space is freed.")
    return True
