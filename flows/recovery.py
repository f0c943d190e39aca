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
from hanvec.layout import work
from hanvec.workspace import params

LOCK = Path("dvc.lock")
# DVC's note of which process is using which output.
BUSY = Path(".dvc/tmp/rwlock")


def reproduce(stage: str) -> None:
    """Bring one stage up to date. A note of it stays in `.work/` unless it ends well."""
    note = {"stage": stage, "lock": _text(LOCK)}
    write_json(_note(), note)
    settings = _text(params.FILE)
    try:
        dvc("repro", "--single-item", stage)
    except DvcFailed as error:
        if "Running stage" not in error.output or "No space left" not in str(error):
            raise
        journal.free_reserve()
        with suppress(OSError):
            _mend_dvc_files()
            write_json(_note(), note | {"finished_with": [settings, _text(LOCK)]})
        raise HanvecError(
            f"the disk is full, so DVC could not store the output of {stage}. "
            "Free some space and run the flow again: the output is kept."
        ) from None
    _note().unlink()


def recover() -> None:
    """Mend what a stage that ended badly left, before DVC is asked anything else."""
    try:
        note = read_json(_note())
    except (OSError, ValueError):
        return
    _mend_dvc_files()
    # DVC would delete a finished output that it had not stored, and make it again.
    if note.get("finished_with") == [_text(params.FILE), _text(LOCK)]:
        try:
            dvc("commit", "--force", note["stage"], log=False)
        except DvcFailed as error:
            if "No space left" in str(error):
                _mend_dvc_files()
                write_json(_note(), note | {"finished_with": [_text(params.FILE), _text(LOCK)]})
                raise HanvecError(f"the disk is still too full to store {note['stage']}") from None
    _note().unlink()


def _note() -> Path:
    return work() / "unfinished-stage.json"


def _text(file: Path) -> str | None:
    return file.read_text("utf-8") if file.exists() else None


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
