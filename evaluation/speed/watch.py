"""`python -m evaluation.speed.watch COMMAND...`: run a command in a workspace, and measure each stage."""

import sys
import time
from collections import Counter, defaultdict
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
    memory: int = 0  # the peak of the resident memory of all its processes together
    disk: int = 0  # the peak of the whole workspace while it ran


def watch(command: list[str], workspace: Path) -> tuple[dict[str, Usage], int]:
    """Run `command`, and return what each stage used, and the exit status."""
    child, usages = psutil.Popen(command, cwd=workspace), defaultdict[str, Usage](Usage)
    looked, disk_due = time.monotonic(), 0.0
    while child.poll() is None:
        time.sleep(SECONDS)
        now, memory = time.monotonic(), _memory_by_stage(child)
        # While a stage runs, the time is that stage's, though the command's own processes are there too.
        name = next((name for name in memory if name != REST), REST)
        usage = usages[name]
        if now >= disk_due or not usage.disk:
            usage.disk, disk_due = max(usage.disk, disk_used(workspace)), now + DISK_SECONDS
        usage.memory = max(usage.memory, memory[name])
        usage.seconds += now - looked
        looked = now
    usages[REST] = usages.pop(REST, Usage())
    return usages, child.returncode


def _memory_by_stage(parent: psutil.Process) -> Counter[str]:
    """Add up the memory of `parent` and its descendants, by the `python -m tasks.STAGE` above each."""
    memory, stages = Counter[str](), dict[int, str]()
    with suppress(psutil.Error):
        for process in [parent, *parent.children(recursive=True)]:  # parents come before their children
            with suppress(psutil.Error):
                stages[process.pid] = stages.get(process.ppid(), REST)
                match process.cmdline():
                    case [_, "-m", module, *names] if module.startswith("tasks."):
                        stages[process.pid] = "@".join([module.removeprefix("tasks."), *names])
                memory[stages[process.pid]] += process.memory_info().rss
    return memory


def main(command: list[str]) -> int:
    if not command or command[0].startswith("-"):
        raise HanvecError("give a command: python -m evaluation.speed.watch python -m flows refresh")
    usages, status = watch(command, Path())
    rows = [
        [name, f"{one.seconds:.0f}", f"{one.memory / 1e9:.2f}", f"{one.disk / 1e9:.2f}"]
        for name, one in usages.items()
    ]
    print_table(["stage", "seconds", "peak memory, GB", "peak disk, GB"], rows)
    seconds = sum(usage.seconds for usage in usages.values())
    print(f"In all {seconds:.0f} s. The workspace now takes {disk_used(Path()) / 1e9:.2f} GB.")
    return status


if __name__ == "__main__":
    with clean_exit():
        sys.exit(main(sys.argv[1:]))
