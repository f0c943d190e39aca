"""The service's process, its own Prefect server, and its watch on the disk."""

import os
import shutil
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from typing import Any

import httpx
import psutil

from hanvec.errors import PREFIX, HanvecError
from hanvec.layout import work
from hanvec.workspace import status
from hanvec.workspace.watcher import PARENT, end_with, spawn

START_SECONDS = 300
POLL_SECONDS = 2
FULL_BELOW_BYTES = 1 << 20
LOG = "prefect-server.log"


def service() -> dict[str, Any]:
    """Return the `pid` of the workspace's running service, and the `api` of its own server, or nothing."""
    found: dict[str, Any] = status.read().get("service") or {}
    # After a restart, the id may be another program's, or in a container this one's.
    with suppress(psutil.Error):
        if found and found["pid"] != os.getpid() and "serve" in psutil.Process(found["pid"]).cmdline():
            return found
    return {}


def start_service(api: str | None, port: int) -> str:
    """Become the workspace's one service. Returns `api`, or else that of a new server on `port`."""
    if service():
        raise HanvecError("`python -m flows serve` is already running in this workspace")
    first = status.read().get("first_served") or {"time": status.now()}
    status.update(service={"pid": os.getpid()}, first_served=first)
    os.environ[PARENT] = str(os.getpid())  # the processes of its runs inherit this, and so end with it
    if not api:
        os.environ["PREFECT_API_URL"] = api = _start_server(port)
        status.update(service={"pid": os.getpid(), "api": api})
    return api


def _start_server(port: int) -> str:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        raise HanvecError(
            f"port {port} is in use. Choose another with --port, or set PREFECT_API_URL to use that server."
        ) from None
    site = f"http://127.0.0.1:{port}"
    # It has no login, and by default any page open in the user's browser could start runs on it.
    origins = f"{site},http://localhost:{port}"
    env = {"PREFECT_API_URL": f"{site}/api", "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": origins}
    with (work() / LOG).open("w") as log:
        server = spawn(
            "prefect", "server", "start", "--host=127.0.0.1", f"--port={port}", env=env, output=log
        )
    # Nothing can run without it, and a service manager restarts only a service that ends.
    end_with(server.pid, f"{PREFIX}the Prefect server has ended: see .work/{LOG}\n")
    for _ in range(START_SECONDS * 4):
        with suppress(httpx.HTTPError):
            httpx.get(f"{site}/api/health", trust_env=False).raise_for_status()
            print(f"Prefect's UI is at {site}")
            return f"{site}/api"
        time.sleep(0.25)
    raise HanvecError(f"the Prefect server did not start: see .work/{LOG}")


def watch_disk(tell: Callable[[str, str], None]) -> None:
    """From now on, call `tell(event, message)` when the disk fills, and when it has room again."""

    def watch() -> None:
        while True:
            while shutil.disk_usage(work()).free >= FULL_BELOW_BYTES:
                time.sleep(POLL_SECONDS)
            status.free_reserve()
            tell("disk.full", "The workspace's disk is full. Refreshes fail until some space is freed.")
            while not status.keep_reserve():
                time.sleep(POLL_SECONDS)
            # The first event may have found no room in Prefect's database.
            tell("disk.freed", "The workspace's disk was full, and has room again.")

    # The context holds the server's address.
    threading.Thread(target=copy_context().run, args=(watch,), daemon=True).start()
