"""`python -m evaluation.speed.watch COMMAND...`: run a command in a workspace, and measure each stage."""

import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from hanvec.errors import HanvecError, clean_exit
from hanvec.io.files import disk_used
from hanvec.scoring.results.terminal import print_table

SECONDS = 0.25  # between two looks at the processes
DISK_SECONDS = 3.0
REST = "between the stages"


@dataclass
class Usage:
    seconds: float = 0
    cpu_seconds: float = 0
    memory: int = 0  # the peak of the resident memory of all its processes together
    disk: int = 0  # the peak of the whole workspace while it ran


def watch(command: list[str], workspace: Path) -> tuple[dict[str, Usage], int]:
    """Run `command`, and return what each stage used, and the exit status."""
    try:
        child = psutil.Popen(command, cwd=workspace)
    except OSError as error:
        raise HanvecError(f"cannot run {command[0]}: {error.strerror}") from None
    usages = {REST: Usage()}
    cpu_before: dict[psutil.Process, float] = {}
    looked, disk_due = time.monotonic(), 0.0
    while not _has_ended(child):
        now, groups = time.monotonic(), _by_stage(child)
        # While a stage runs, the time is that stage's, though the command's own processes are there too.
        running = [name for name in groups if name != REST] or [REST]
        for name, processes in groups.items():
            usage, memory = usages.setdefault(name, Usage()), 0
            for process in processes:
                with suppress(psutil.Error):
                    cpu = sum(process.cpu_times()[:2])
                    usage.cpu_seconds += cpu - cpu_before.get(process, 0)
                    cpu_before[process] = cpu
                    memory += process.memory_info().rss
            usage.memory = max(usage.memory, memory)
        if now >= disk_due or any(not usages[name].disk for name in running):
            disk, disk_due = disk_used(workspace), now + DISK_SECONDS
        for name in running:
            usages[name].seconds += now - looked
            usages[name].disk = max(usages[name].disk, disk)
        looked = now
    usages[REST] = usages.pop(REST)
    return usages, child.returncode


def _has_ended(child: psutil.Popen) -> bool:
    with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
        child.wait(SECONDS)
        return True
    return False


def _by_stage(parent: psutil.Process) -> dict[str, list[psutil.Process]]:
    """`parent` and its descendants, each under the stage that it belongs to."""
    groups: dict[str, list[psutil.Process]] = {REST: []}
    with suppress(psutil.Error):
        stages = {parent: _stage_of(parent) or REST}
        for process in parent.children(recursive=True):  # parents come before their children
            with suppress(psutil.Error):
                stages[process] = _stage_of(process) or stages.get(process.parent() or parent, REST)
        for process, name in stages.items():
            groups.setdefault(name, []).append(process)
    return groups


def _stage_of(process: psutil.Process) -> str | None:
    """DVC's name for the stage, if the process is `python -m tasks.STAGE [NAME]`."""
    match process.cmdline():
        case [_, "-m", module, *names] if module.startswith("tasks."):
            return "@".join([module.removeprefix("tasks."), *names])
    return None


def _figures(usage: Usage) -> list[str]:
    seconds = [f"{value:.0f}" for value in (usage.seconds, usage.cpu_seconds)]
    return seconds + [f"{size / 1e9:.2f}" for size in (usage.memory, usage.disk)]


def main(command: list[str]) -> int:
    if not command or command[0].startswith("-"):
        raise HanvecError("give a command: python -m evaluation.speed.watch python -m flows refresh")
    usages, status = watch(command, Path())
    usages["all"] = Usage(
        sum(usage.seconds for usage in usages.values()),
        sum(usage.cpu_seconds for usage in usages.values()),
        max(usage.memory for usage in usages.values()),
        max(usage.disk for usage in usages.values()),
    )
    rows = [[name, *_figures(usage)] for name, usage in usages.items()]
    print_table(["stage", "seconds", "CPU seconds", "peak memory, GB", "peak disk, GB"], rows)
    print(f"The workspace now takes {disk_used(Path()) / 1e9:.2f} GB.")
    return status


if __name__ == "__main__":
    with clean_exit():
        sys.exit(main(sys.argv[1:]))
