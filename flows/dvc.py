"""Calling DVC, which alone owns the graph and the cache."""

import logging
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from prefect import get_run_logger

from flows.processes import child
from hanvec.errors import PREFIX, HanvecError
from hanvec.layout import home, work
from hanvec.workspace.init import git_identity

LONGEST_LINE = 500
# DVC's advice to a person at a terminal. Some of it would fail, such as applying a sweep's draft.
_ADVICE = re.compile(
    r"To (track the changes|enable auto|apply the results)|\s+(git add|dvc config|dvc exp apply) "
    r"|Use `dvc push`|Data and pipelines are up to date|Updating lock file"
    r"|WARNING: The following untracked files"
)


class DvcFailed(HanvecError):
    """A DVC command failed. `output` is all that it printed."""

    output = ""


def dvc(*arguments: str, log: bool = True, env: dict[str, str] | None = None) -> str:
    """Run a DVC command, with its output in the run's logs. A failure carries the stage's own message."""
    lines: list[str] = []
    env = {**git_identity(home()), **(env or {})}
    with child("dvc", *arguments, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        for line in process.stdout or ():
            is_untracked_list = bool(lines) and "untracked files" in lines[-1]
            lines.append(line)
            if log and line.strip() and not _ADVICE.match(line) and not is_untracked_list:
                level = logging.WARNING if line.lower().startswith(("warning:", PREFIX)) else logging.INFO
                get_run_logger().log(level, "%s", line.rstrip()[:LONGEST_LINE])
        status = process.wait()
    output = "".join(lines)
    # DVC ends with status 0 even if it could not store an output.
    if status or "\nERROR: failed to transfer" in output:
        error = DvcFailed(_cause(output) or f"dvc {' '.join(arguments)} ended with status {status}")
        error.output = output
        raise error
    return output


def config() -> dict[str, Any]:
    """DVC's settings for this workspace, from all of its files."""
    from dvc.config import Config

    return Config(str(home() / ".dvc"))


def own_cache() -> Path | None:
    """DVC's cache, unless it lies outside the workspace, where other projects may be using it."""
    folder = Path(config()["cache"].get("dir") or home() / ".dvc/cache").resolve()
    return folder if folder.is_relative_to(home()) else None


def _cause(output: str) -> str:
    ours = re.search(rf"^{PREFIX}(.*?)(?=^ERROR: |\Z)", output, re.MULTILINE | re.DOTALL)
    found = ours or re.search(r"^ERROR: (.*)", output, re.MULTILINE | re.DOTALL)
    return found[1].strip() if found else ""


def stages() -> list[str]:
    """Every stage, each after those that it depends on."""
    graph: TopologicalSorter[str] = TopologicalSorter()
    for line in dvc("dag", "--dot", log=False).splitlines():
        if found := re.fullmatch(r'"([^"]+)"(?: -> "([^"]+)")?;', line.strip()):
            before, after = found.groups()
            graph.add(after, before) if after else graph.add(before)
    return list(graph.static_order())


@contextmanager
def exclusive() -> Iterator[None]:
    """One flow at a time in a workspace. DVC's own lock is open while a stage runs."""
    lock = FileLock(work() / "flow.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        get_run_logger().info("Waiting for another run in this workspace to end.")
        lock.acquire(poll_interval=1)
    try:
        yield
    finally:
        lock.release()
