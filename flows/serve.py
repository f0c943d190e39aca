"""Serve the flows as Prefect deployments, with a server of our own unless the user names one."""

import os
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import httpx
import prefect
from prefect.schedules import Cron
from prefect.settings import PREFECT_API_URL, temporary_settings

from flows.pipeline import run
from flows.processes import child
from flows.refresh import refresh
from flows.sweep import sweep
from hanvec.errors import HanvecError
from tasks.support import schema
from tasks.support.layout import home, work

START_SECONDS = 300


def deployment_values() -> dict[str, str]:
    """What `serve` and `prefect.yaml` both take from `params.yaml`."""
    settings = schema.load().refresh
    # Two workspaces on one server must not take each other's runs.
    suffix = "" if settings.name == schema.RefreshSettings().name else f"-{settings.name}"
    return {"cron": settings.cron, "timezone": settings.timezone, "suffix": suffix, "workspace": str(home())}


def serve(port: int) -> None:
    values = deployment_values()
    with _server(port):
        deployments = [
            flow.to_deployment(
                flow.name + values["suffix"],
                schedules=[Cron(values["cron"], timezone=values["timezone"])] if flow is refresh else [],
                concurrency_limit=1,
            )
            for flow in (refresh, run, sweep)
        ]
        print(
            f"Serving refresh on '{values['cron']}' ({values['timezone']}), and run and sweep on demand:\n"
            f"  PREFECT_API_URL={PREFECT_API_URL.value()} "
            f"prefect deployment run refresh/refresh{values['suffix']}",
            flush=True,
        )
        prefect.serve(*deployments, limit=1, print_starting_message=False)  # type: ignore[arg-type]


@contextmanager
def _server(port: int) -> Iterator[None]:
    if PREFECT_API_URL.value():
        yield
        return
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        raise HanvecError(
            f"port {port} is in use. Choose another with --port, or set PREFECT_API_URL to use that server."
        ) from None
    site, log = f"http://127.0.0.1:{port}", work() / "prefect-server.log"
    os.environ["PREFECT_API_URL"] = f"{site}/api"
    arguments = "server", "start", "--host", "127.0.0.1", "--port", str(port)
    with log.open("w") as file, child("prefect", *arguments, env={}, stdout=file, stderr=file) as server:
        if not _started(server, site):
            raise HanvecError(f"the Prefect server did not start: see {log}")
        print(f"Prefect's UI is at {site}")
        with temporary_settings({PREFECT_API_URL: f"{site}/api"}):
            yield


def _started(server: subprocess.Popen[str], site: str) -> bool:
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.HTTPError):
            if httpx.get(f"{site}/api/health", trust_env=False).is_success:
                return True
        time.sleep(0.3)
    return False
