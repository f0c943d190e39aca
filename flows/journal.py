"""What the flows note in `.work/`: which runs are alive, and how the last refresh ended.

It is kept apart from Prefect, so that it still answers when Prefect's server is what broke.
"""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from hanvec.errors import HanvecError
from hanvec.io.files import read_json, staged, write_json
from hanvec.layout import work

BAD_OUTCOMES = ("failed", "crashed", "not registered")
KILLED = "its process was killed, or the machine went down"
RESERVE_BYTES = 8 << 20


@dataclass(frozen=True)
class Mark:
    """An empty file that stands for a flow run from its start to its end, and so outlasts a killed one."""

    file: Path

    @property
    def flow(self) -> str:
        return self.file.stem.partition("_")[0]

    @property
    def run_id(self) -> str:
        return self.file.stem.partition("_")[2]

    @property
    def started(self) -> datetime:
        return datetime.fromtimestamp(self.file.stat().st_mtime, UTC)

    @property
    def lock(self) -> Path:
        return self.file.with_suffix(".lock")

    def remove(self) -> None:
        for file in (self.file, self.lock):
            file.unlink(missing_ok=True)


@dataclass(frozen=True)
class Ending:
    time: datetime
    outcome: str
    message: str


@contextmanager
def marked(flow: str, run_id: str) -> Iterator[None]:
    """Show a run as alive for the length of the block. The system drops the lock if the process dies."""
    mark = Mark(work() / "running" / f"{flow}_{run_id}.run")
    lock = FileLock(mark.lock)
    lock.acquire()
    try:
        mark.file.touch()
        yield
    finally:
        mark.file.unlink(missing_ok=True)
        lock.release()
        mark.remove()


def marks(alive: bool) -> list[Mark]:
    """The runs that are alive, or else those that were killed."""
    found = map(Mark, sorted(work().glob("running/*.run")))
    return [mark for mark in found if _is_held(mark.lock) == alive and mark.file.exists()]


def record(outcome: str, message: str) -> None:
    """Note how a refresh ended."""
    ending = {"time": datetime.now(UTC).isoformat(), "outcome": outcome, "message": message}
    file = work() / "last-refresh.json"
    try:
        write_json(file, ending)
    except OSError:  # on a full disk, only the old file's room is to be had
        file.write_text(json.dumps(ending))


def last_refresh() -> Ending | None:
    with suppress(OSError, ValueError):
        ending = read_json(work() / "last-refresh.json")
        return Ending(datetime.fromisoformat(ending["time"]), ending["outcome"], ending["message"])
    return None


@contextmanager
def serving() -> Iterator[None]:
    """Show the workspace's one service as alive for the length of the block."""
    lock = FileLock(work() / "service.lock")
    try:
        lock.acquire(timeout=2)  # `status` holds it for a moment when it looks
    except Timeout:
        raise HanvecError("`python -m flows serve` is already running in this workspace") from None
    try:
        if not first_served():
            (work() / "first-served").touch()
        yield
    finally:
        lock.release()


def is_served() -> bool:
    return _is_held(work() / "service.lock")


def note_server(address: str | None) -> None:
    """Note the address of the service's own Prefect server, or that it has none."""
    write_json(work() / "server.json", address)


def own_server() -> str | None:
    """The address of the Prefect server that a running service started."""
    with suppress(OSError, ValueError):
        return read_json(work() / "server.json") if is_served() else None
    return None


def first_served() -> datetime | None:
    """When the schedule was first switched on."""
    file = work() / "first-served"
    return datetime.fromtimestamp(file.stat().st_mtime, UTC) if file.exists() else None


def keep_reserve() -> bool:
    """Set some disk aside, so that a full disk can still be reported. Returns whether it is there."""
    file = work() / "reserve"
    if not file.exists() and shutil.disk_usage(work()).free > 4 * RESERVE_BYTES:
        with suppress(OSError), staged(file) as draft:
            draft.write_bytes(bytes(RESERVE_BYTES))
    return file.exists()


def free_reserve() -> None:
    (work() / "reserve").unlink(missing_ok=True)


def _is_held(lock: Path) -> bool:
    try:
        with FileLock(lock, blocking=False):
            return False
    except Timeout:
        return True
