"""Serve the flows as Prefect deployments, with a server of our own unless the user names one."""

import os
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import httpx
import prefect
from prefect.schedules import Cron
from prefect.settings import PREFECT_API_URL, temporary_settings

from flows import journal, keeper
from flows.pipeline import run
from flows.processes import child
from flows.refresh import refresh
from flows.sweep import sweep
from hanvec.errors import HanvecError
from hanvec.layout import home, work
from hanvec.workspace import schema
from hanvec.workspace.watcher import PARENT

START_SECONDS = 300


def deployment_values() -> dict[str, str]:
    """What `serve` and `prefect.yaml` both take from `params.yaml`."""
    settings = schema.load().refresh
    # Two workspaces on one server must not take each other's runs.
    suffix = "" if settings.name == schema.RefreshSettings().name else f"-{settings.name}"
    return {"cron": settings.cron, "timezone": settings.timezone, "suffix": suffix, "workspace": str(home())}


def serve(port: int) -> None:
    values, settings = deployment_values(), schema.load().refresh
    # The processes of its runs inherit this, and so end with the service.
    os.environ[PARENT] = str(os.getpid())
    with journal.serving(), _server(port) as server:
        # No concurrency limit: a killed run would hold its slot for ever, and flows take turns anyway.
        deployments: dict[str, Any] = {
            flow.name: flow.to_deployment(
                flow.name + values["suffix"],
                schedules=[Cron(values["cron"], timezone=values["timezone"])] if flow is refresh else [],
            )
            for flow in (refresh, run, sweep)
        }
        keeper.take_over({name: found.apply() for name, found in deployments.items()}, settings)
        print(
            f"Serving refresh on '{values['cron']}' ({values['timezone']}), and run and sweep on demand:\n"
            f"  PREFECT_API_URL={PREFECT_API_URL.value()} "
            f"prefect deployment run refresh/refresh{values['suffix']}",
            flush=True,
        )
        with keeper.watching(server):
            prefect.serve(*deployments.values(), limit=1, print_starting_message=False)


@contextmanager
def _server(port: int) -> Iterator[subprocess.Popen[str] | None]:
    """Our own Prefect server, or None where the user has named theirs."""
    journal.note_server(None)
    if PREFECT_API_URL.value():
        yield None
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
    # It has no login, and by default any page open in the user's browser could start runs on it.
    env = {"PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": f"{site},http://localhost:{port}"}
    with log.open("w") as file, child("prefect", *arguments, env=env, stdout=file, stderr=file) as server:
        if not _started(server, site):
            raise HanvecError(f"the Prefect server did not start: see {log}")
        print(f"Prefect's UI is at {site}")
        journal.note_server(f"{site}/api")
        with temporary_settings({PREFECT_API_URL: f"{site}/api"}):
            yield server


def _started(server: subprocess.Popen[str], site: str) -> bool:
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.HTTPError):
            if httpx.get(f"{site}/api/health", trust_env=False).is_success:
                return True
        time.sleep(0.3)
    return False
