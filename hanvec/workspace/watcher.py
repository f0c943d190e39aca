"""Ending a process when the one that started it is killed, so that no trainer runs on unseen."""

import os
import threading
import time
from contextlib import suppress

import psutil

# The id of the flow or service that a child must not outlive.
PARENT = "TIED_TO_PID"
POLL_SECONDS = 0.5


def tie() -> None:
    """Tie a stage to DVC, and a child of the flows to its parent. Any other process is left free."""
    try:
        if "DVC_STAGE" in os.environ:
            _end_with(_dvc())
            if hasattr(os, "register_at_fork"):
                # The workers of a pool would wait for a killed stage for ever, and hold its pipes open.
                os.register_at_fork(after_in_child=lambda: _end_with(psutil.Process(os.getppid())))
        elif PARENT in os.environ:
            _end_with(psutil.Process(int(os.environ[PARENT])))
    except psutil.NoSuchProcess:
        os._exit(1)


def _dvc() -> psutil.Process:
    """The nearest ancestor that is not itself part of the stage, as its shell is."""
    ancestor = psutil.Process()
    with suppress(psutil.AccessDenied):
        while "DVC_STAGE" in ancestor.environ() and (above := ancestor.parent()):
            ancestor = above
    return ancestor


def _end_with(parent: psutil.Process) -> None:
    threading.Thread(target=_watch, args=(parent,), name="lifeline", daemon=True).start()


def _watch(parent: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(POLL_SECONDS)
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            child.kill()
    os._exit(1)
