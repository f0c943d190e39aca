"""Child processes that end when their parent does, so that no trainer runs on unseen.

`python -m hanvec.workspace.watcher MODULE ...` runs a module in that way.
"""

import atexit
import gc
import os
import runpy
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

# The id of the flow or service that a child must not outlive.
PARENT = "TIED_TO_PID"
POLL_SECONDS = 0.5
NO_TELEMETRY = {"DO_NOT_TRACK": "true", "MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_MODEL_CATALOG_URI": ""}


def spawn(module: str, *arguments: str, env: dict[str, str], output: int | IO[str]) -> subprocess.Popen[str]:
    """Start `python -m module`. It ends, with all that it started, when this process does."""
    # Stages call plain `python`, which must be this one even if the environment is not activated.
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', os.defpath)}"
    env = {**os.environ, "PATH": path, "PYTHONUNBUFFERED": "1", "PYTHONUTF8": "1", **env}
    # DVC runs stages in $SHELL, which for a service's account is a program that only refuses.
    env |= {"SHELL": "/bin/sh", PARENT: str(os.getpid())}
    env.pop("DVC_STAGE", None)
    return subprocess.Popen(
        [sys.executable, "-m", __name__, module, *arguments],
        env=env,
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )


def end_tree(pid: int) -> None:
    """Kill a process and all of its descendants, but not this process."""
    with suppress(psutil.NoSuchProcess):
        for process in [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                if process.pid != os.getpid():
                    process.kill()


def settle() -> None:
    """Set up a process of the pipeline. A stage is tied to DVC, and a child of the flows to its parent."""
    os.environ.update({**NO_TELEMETRY, **os.environ})
    # Imports make so many objects that the collector would take a quarter of a short command's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if "DVC_STAGE" in os.environ:
        # DVC is the nearest ancestor that is not part of the stage, as the stage's shell is.
        ancestor = psutil.Process()
        with suppress(psutil.Error):
            while "DVC_STAGE" in ancestor.environ() and (above := ancestor.parent()):
                ancestor = above
        end_with(ancestor.pid)
    elif PARENT in os.environ:
        end_with(int(os.environ[PARENT]))


def end_with(pid: int, last_words: str = "") -> None:
    """End this process, and all that it started, as soon as the process `pid` ends."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            watched = psutil.Process(pid)
            while watched.is_running() and watched.status() != psutil.STATUS_ZOMBIE:
                time.sleep(POLL_SECONDS)
        end_tree(os.getpid())
        with suppress(OSError):
            os.write(2, last_words.encode())
        os._exit(1)

    threading.Thread(target=watch, name="watcher", daemon=True).start()


if __name__ == "__main__":
    settle()
    runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
