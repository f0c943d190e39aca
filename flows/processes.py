"""Child processes that never outlive the flow which started them."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from hanvec.workspace.watcher import PARENT


@contextmanager
def child(
    module: str, *arguments: str, env: dict[str, str], **options: Any
) -> Iterator[subprocess.Popen[str]]:
    """Run `python -m module`. It ends, with all that it started, when the block or this process does."""
    # Stages call plain `python`, which must be this one even if the environment is not activated.
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', os.defpath)}"
    env = {**os.environ, "PATH": path, "PYTHONUNBUFFERED": "1", "PYTHONUTF8": "1", **env}
    # DVC runs stages in $SHELL, which for a service's account is a program that only refuses.
    env |= {"SHELL": "/bin/sh", PARENT: str(os.getpid())}
    env.pop("DVC_STAGE", None)
    command = [sys.executable, "-m", "flows.tied", module, *arguments]
    with subprocess.Popen(
        command, env=env, stdin=subprocess.DEVNULL, encoding="utf-8", errors="replace", **options
    ) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                end_tree(process.pid)


def end_tree(pid: int) -> None:
    # Each is frozen before its children are listed, so that none can start another unseen.
    tree = [psutil.Process(pid)]
    for process in tree:
        with suppress(psutil.NoSuchProcess):
            process.suspend()
            tree += process.children()
    for process in tree:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
            process.resume()
    for process in psutil.wait_procs(tree, timeout=5)[1]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
