"""Running one stage so that neither a kill nor a full disk loses its output, or jams the next run."""

import json
from contextlib import suppress
from pathlib import Path

import psutil
from ruamel.yaml import YAML, YAMLError

from flows import journal
from flows.dvc import DvcFailed, dvc, own_cache
from hanvec.errors import HanvecError
from hanvec.io.files import read_json, staged, write_json
from tasks.support.layout import work

LOCK = Path("dvc.lock")
# DVC's note of which process is using which output.
BUSY = Path(".dvc/tmp/rwlock")


def reproduce(stage: str) -> None:
    """Bring one stage up to date. A note of it stays in `.work/` unless it ends well."""
    lock = LOCK.read_text("utf-8") if LOCK.exists() else None
    write_json(_note(), {"stage": stage, "lock": lock})
    try:
        dvc("repro", "--single-item", stage)
    except DvcFailed as error:
        if "Running stage" in error.output and "No space left" in str(error):
            _keep_output(stage)
            raise HanvecError(
                f"the disk is full, so DVC could not store the output of {stage}. "
                "Free some space and run again: finished stages are kept."
            ) from None
        raise
    _note().unlink()


def recover() -> None:
    """Mend what a stage that ended badly left, before DVC is asked anything else."""
    try:
        stage = read_json(_note())["stage"]
    except (OSError, ValueError):
        return
    _mend_dvc_files()
    # Without --force, DVC stores the output only if dvc.lock already vouches for it and for its inputs.
    with suppress(DvcFailed):
        dvc("commit", stage, log=False)
    _note().unlink()


def _note() -> Path:
    return work() / "unfinished-stage.json"


def _keep_output(stage: str) -> None:
    """Record the finished output in dvc.lock, or the next run would delete it and make it again."""
    journal.free_reserve()
    with suppress(DvcFailed, OSError):
        _mend_dvc_files()
        dvc("commit", "--force", stage, log=False)
    _remove_partial_copies()


def _mend_dvc_files() -> None:
    """DVC rewrites these two files in place, and refuses to run if either was cut short."""
    _remove_partial_copies()
    if LOCK.exists() and not _is_whole_lock():
        if before := read_json(_note())["lock"]:
            with staged(LOCK) as draft:
                draft.write_text(before, "utf-8")
        else:
            LOCK.unlink()
    if BUSY.exists() and not _is_current(BUSY):
        BUSY.unlink()


def _is_whole_lock() -> bool:
    from dvc.schema import COMPILED_LOCKFILE_SCHEMA
    from voluptuous import Invalid

    try:
        COMPILED_LOCKFILE_SCHEMA(YAML(typ="safe").load(LOCK))
    except (YAMLError, Invalid, ValueError):
        return False
    return True


def _is_current(busy: Path) -> bool:
    """After a reboot, the process ids in it belong to other programs."""
    try:
        json.loads(busy.read_bytes())
    except ValueError:
        return False
    return busy.stat().st_mtime > psutil.boot_time()


def _remove_partial_copies() -> None:
    if cache := own_cache():
        for file in cache.glob("files/md5/*/.*.tmp"):
            file.unlink(missing_ok=True)
