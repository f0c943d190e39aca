"""Calling DVC, which alone owns the graph and the cache."""

import logging
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from graphlib import TopologicalSorter

from filelock import FileLock, Timeout
from prefect import get_run_logger

from flows.processes import child
from hanvec.errors import PREFIX, HanvecError
from hanvec.workspace import git_identity
from tasks.support.layout import home, work


def dvc(*arguments: str, log: bool = True, env: dict[str, str] | None = None) -> str:
    """Run a DVC command, with its output in the run's logs. A failure carries the stage's own message."""
    lines = []
    env = {**git_identity(home()), **(env or {})}
    with child("dvc", *arguments, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        for line in process.stdout or ():
            lines.append(line)
            if log and line.strip() and not _GIT_ADVICE.match(line):
                level = logging.WARNING if line.lower().startswith(("warning:", PREFIX)) else logging.INFO
                get_run_logger().log(level, "%s", line.rstrip())
        status = process.wait()
    output = "".join(lines)
    if status:
        raise HanvecError(_cause(output) or f"dvc {' '.join(arguments)} ended with status {status}")
    return output


_GIT_ADVICE = re.compile(r"To (track the changes|enable auto)|\s+(git add|dvc config) |Use `dvc push`")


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
