"""The lock that lets one flow run at a time, and the file that says what runs and how the last refresh ended.

The file is kept apart from Prefect, so that it still answers when Prefect's server is what broke.
"""

import json
import logging
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from hanvec.errors import HanvecError, describe
from hanvec.io.files import read_json, staged, write_json
from hanvec.layout import work

Log = logging.Logger | logging.LoggerAdapter[Any]

KILLED = "its process was killed, or the machine went down"
CANCELLED = "it was cancelled or interrupted"
RESERVE_BYTES = 8 << 20
# An absolute path. It runs on over a space, unless a plain English word follows.
_PATH = re.compile(
    r"""(?<![^\s('"`=])(?:(?:file|sqlite):/+|/|[A-Z]:\\)[^\s:,'"]+(?: (?![a-z]+\b(?![./]))[^\s:,'"]+)*"""
)


def without_paths(text: str) -> str:
    """Return a message as logs and events may show it. A path could name a private file."""
    return _PATH.sub("[path withheld]", text)


@contextmanager
def take_turn(flow: str, run_id: str, log: Log) -> Iterator[str | None]:
    """Hold the workspace's lock for a flow run, and note a refresh that fails.

    Yields the id of the run before it, if that was killed. DVC's own lock would not do, since
    DVC lets go of it while a stage runs.
    """
    if is_locked():
        log.info("Waiting for another run in this workspace to end.")
    with lock():
        killed = read().get("running")
        if killed and killed["flow"] == "refresh":
            record_refresh("crashed", KILLED)
        update(running={"flow": flow, "id": run_id, "time": now()})
        keep_reserve()
        try:
            yield killed and killed["id"]
        except BaseException as error:
            free_reserve()  # the disk may be full, and the status and Prefect's database both lie on it
            ending = ("failed", describe(error)) if isinstance(error, Exception) else ("crashed", CANCELLED)
            if flow == "refresh":
                record_refresh(*ending)
            if isinstance(error, HanvecError | OSError):
                raise HanvecError(without_paths(describe(error))) from None
            raise
        finally:
            update(running=None)


def lock() -> BaseFileLock:
    """Return the workspace's lock. The system lets go of it if its process dies."""
    return FileLock(work() / "flow.lock")


def is_locked() -> bool:
    with suppress(Timeout), lock().acquire(blocking=False):
        return False
    return True


def read() -> dict[str, Any]:
    """Return the status as it was last written."""
    with suppress(OSError, ValueError):
        return dict(read_json(work() / "status.json"))
    return {}


def update(**changes: Any) -> None:
    """Set some entries of the status."""
    file, status = work() / "status.json", read() | changes
    try:
        write_json(file, status)
    except OSError:  # on a full disk, only the old file's own room is to be had
        with suppress(OSError), file.open("r+") as opened:
            opened.truncate(opened.write(json.dumps(status)))


def record_refresh(outcome: str, message: str) -> None:
    """Note how a refresh ended, for `python -m flows status`."""
    update(last_refresh={"time": now(), "outcome": outcome, "message": without_paths(message)})


def live_run() -> dict[str, str]:
    """Return the `flow`, `id` and start `time` of the run that holds the lock, or nothing."""
    return (read().get("running") or {}) if is_locked() else {}


def keep_reserve() -> bool:
    """Set some disk aside, so that a full disk can still be reported. Returns whether it is there."""
    file = work() / "reserve"
    if not file.exists() and shutil.disk_usage(work()).free > 4 * RESERVE_BYTES:
        with suppress(OSError), staged(file) as draft:
            draft.write_bytes(bytes(RESERVE_BYTES))
    return file.exists()


def free_reserve() -> None:
    (work() / "reserve").unlink(missing_ok=True)


def now() -> str:
    return datetime.now(UTC).isoformat()
