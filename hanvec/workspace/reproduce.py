"""Run DVC's stages so that neither a kill nor a full disk loses an output, or jams the next run."""

import json
import logging
import os
import re
import subprocess
from collections.abc import Container
from contextlib import suppress
from pathlib import Path

import psutil
from ruamel.yaml import YAML, YAMLError

from hanvec.errors import PREFIX, HanvecError
from hanvec.io import digests
from hanvec.io.files import read_json, staged
from hanvec.layout import INPUTS, home
from hanvec.workspace import dvc_loop, status
from hanvec.workspace.cache import LOCK, repository
from hanvec.workspace.git import git_identity
from hanvec.workspace.status import Log
from hanvec.workspace.watcher import end_tree, spawn

LONGEST_LINE = 500
# `dvc.lock` as it was before the stage that is running, or that ended badly.
BACKUP = Path(".work/dvc.lock.before")
# DVC's advice to a person at a terminal, and its list of untracked files, which may be private.
_ADVICE = re.compile(
    r"To (track the changes|enable auto|apply the results)|\s+(git add|dvc config|dvc exp apply) "
    r"|Use `dvc push`|Data and pipelines are up to date|Updating lock file"
    r"|WARNING: The following untracked files"
)


class DiskFull(HanvecError):
    """DVC had no room to store a stage's finished output."""


# The process that ran the last command well, by the folder and environment that it was started in.
_idle: dict[str, subprocess.Popen[str]] = {}


def dvc(*arguments: str, log: Log | None = None, env: dict[str, str] | None = None) -> None:
    """Run a DVC command, and pass its output to `log`. A failure carries the stage's own message."""
    lines, key = [""], repr((Path.cwd(), os.environ, env))
    process = _idle.pop(key, None)
    if not process or process.poll() is not None:
        process = spawn(dvc_loop.__name__, env=git_identity(home()) | (env or {}), output=subprocess.PIPE)
    try:
        print(json.dumps(arguments), file=process.stdin, flush=True)
        for line in map(status.without_paths, process.stdout or ()):
            if line.startswith(dvc_loop.STATUS):
                if line.split()[-1] == "0":
                    _idle[key] = process
                break
            if log and line.strip() and not _ADVICE.match(line) and "untracked files" not in lines[-1]:
                level = logging.WARNING if line.lower().startswith(("warning:", PREFIX)) else logging.INFO
                log.log(level, "%s", line.rstrip()[:LONGEST_LINE])
            lines.append(line)
    finally:
        if key not in _idle:  # it failed, or the flow was cancelled
            end_tree(process.pid)
            process.wait()
    output = "".join(lines)
    # DVC ends with status 0 even if it could not store an output.
    if key not in _idle or "\nERROR: failed to transfer" in output:
        ours = re.search(rf"^{PREFIX}(.*?)(?=^ERROR: |\Z)", output, re.MULTILINE | re.DOTALL)
        found = ours or re.search(r"^ERROR: (.*)", output, re.MULTILINE | re.DOTALL)
        cause = found[1].strip() if found else f"dvc failed: {output[-LONGEST_LINE:].strip()}"
        if "No space left" in cause and (arguments[0] == "commit" or "Running stage" in output):
            raise DiskFull("the disk is full. Free some space and run again: the stage's output is kept.")
        raise HanvecError(cause)


def stage_names(until: Container[str] = ()) -> list[str]:
    """Return the stages of `dvc.yaml` in the order in which they run, or those that the stages `until` need.

    Other DVC files in the repository are the user's own business, and are not read.
    """
    from dvc.repo.index import Index
    from dvc.repo.reproduce import plan_repro

    with repository() as repo:
        index = Index.from_file(repo, "dvc.yaml")
        targets = [stage for stage in index.stages if stage.addressing in until]
        return [stage.addressing for stage in plan_repro(index.graph, targets)]


def run_stage(name: str, log: Log | None = None) -> None:
    """Bring one stage up to date. Each stage that it depends on must be up to date already."""
    with staged(BACKUP) as draft:
        draft.write_bytes(LOCK.read_bytes() if LOCK.exists() else b"schema: '2.0'\n")
    try:
        dvc("repro", "--single-item", name, log=log)
    except DiskFull:
        status.free_reserve()
        _repair_dvc_files()
        status.update(unstored=[name, _inputs()])
        raise
    BACKUP.unlink()


def recover() -> None:
    """Repair what a stage that ended badly left. Call this before DVC is asked anything else."""
    if not BACKUP.exists():
        return
    _repair_dvc_files()
    # DVC would delete a finished output that it had not stored, and make it again.
    name, inputs = status.read().get("unstored") or ("", None)
    if inputs == _inputs():
        try:
            dvc("commit", "--force", name)
        except DiskFull:
            raise HanvecError(f"the disk is still too full to store {name}") from None
        except HanvecError:  # the output has gone since, so the stage runs again
            pass
    status.update(unstored=None)
    BACKUP.unlink()


def _repair_dvc_files() -> None:
    """Delete the stage's partial copies, and repair the two files that DVC rewrites in place."""
    from dvc.schema import COMPILED_LOCKFILE_SCHEMA
    from voluptuous import Invalid

    for partial in Path(".dvc/cache").glob("files/md5/*/.*.tmp"):
        if partial.stat().st_mtime >= BACKUP.stat().st_mtime:
            partial.unlink()
    try:
        COMPILED_LOCKFILE_SCHEMA(YAML(typ="safe").load(LOCK))
    except (OSError, YAMLError, Invalid, ValueError):
        LOCK.write_bytes(BACKUP.read_bytes())
    # This notes which process is using which output. After a reboot, its ids belong to other programs.
    busy = Path(".dvc/tmp/rwlock")
    with suppress(OSError, ValueError):
        if read_json(busy) and busy.stat().st_mtime > psutil.boot_time():
            return
    busy.unlink(missing_ok=True)


def _inputs() -> str:
    return digests.of_value([file.read_text("utf-8") for file in sorted(INPUTS.rglob("*.json"))])
