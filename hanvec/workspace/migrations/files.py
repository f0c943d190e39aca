"""Migrations of DVC's settings, of the notes in `.work/`, and of the refreshes' experiments."""

from datetime import UTC, datetime
from pathlib import Path

from hanvec.io.files import read_json, remove, write_text
from hanvec.layout import home, work
from hanvec.workspace import status
from hanvec.workspace.cache import Cache, locked_stages, outputs, repository
from hanvec.workspace.git import git
from hanvec.workspace.retention import made, set_made

# What nothing reads any more in `.work/`, as patterns.
_OBSOLETE = (
    *("last-refresh.json", "first-served", "refreshed", "running", "server.json", "unfinished-stage.json"),
    *("service.lock", "track.lock", "version-*", "pyfunc", "digests/code"),
)


def store_outputs_once() -> None:
    """Put `hardlink` first among DVC's link types. Anywhere else, DVC stores each new output twice."""
    config, old = Path(".dvc/config"), '"reflink,hardlink,copy"'
    if config.exists() and old in config.read_text("utf-8"):
        write_text(config, config.read_text("utf-8").replace(old, '"hardlink,reflink,copy"'))
        print("Put hardlink first in .dvc/config. `dvc checkout --relink` frees old outputs' second copy.")


def gather_status() -> None:
    """Gather the flows' notes into `.work/status.json`, and delete the obsolete files."""
    last, served = work() / "last-refresh.json", work() / "first-served"
    if last.exists():
        status.update(last_refresh=read_json(last))
    if served.exists():
        status.update(first_served={"time": datetime.fromtimestamp(served.stat().st_mtime, UTC).isoformat()})
    for path in [path for pattern in _OBSOLETE for path in work().glob(pattern)]:
        remove(path)


def adopt_refreshes() -> None:
    """Record earlier refreshes' experiments, and our stages' outputs in them, as made by a refresh."""
    pattern = f"refs/exps/??/*/refresh-{'[0-9]' * 8}-{'[0-9a-f]' * 8}"
    refs = git(home(), "for-each-ref", "--sort=committerdate", "--format=%(refname)", pattern).split()
    stages = [stage for ref in refs for stage in locked_stages(ref) if "-m tasks." in str(stage["cmd"])]
    if stages:
        with repository() as repo:
            objects = Cache(repo).expand(one for stage in stages for one in outputs([stage]).values())
        set_made("objects", [*made("objects"), *objects])
        set_made("experiments", [*refs, *made("experiments")])
