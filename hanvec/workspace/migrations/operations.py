"""Migrations of what the flows noted in `.work/`, and of their experiments."""

from datetime import UTC, datetime

from hanvec.io.files import read_json, remove
from hanvec.layout import home, work
from hanvec.workspace import status
from hanvec.workspace.cache import Cache, locked_stages, outputs, repository
from hanvec.workspace.git import git
from hanvec.workspace.retention import made, set_made

_OLD_FILES = ("last-refresh.json", "first-served", "refreshed", "running", "server.json", "service.lock")


def merge_status() -> list[str]:
    """Gather the flows' notes into `.work/status.json`."""
    last, served = work() / "last-refresh.json", work() / "first-served"
    if last.exists():
        status.update(last_refresh=read_json(last))
    if served.exists():
        status.update(first_served={"time": datetime.fromtimestamp(served.stat().st_mtime, UTC).isoformat()})
    for name in (*_OLD_FILES, "track.lock", "unfinished-stage.json"):
        remove(work() / name)
    return []


def adopt_refreshes() -> list[str]:
    """Record earlier refreshes' experiments, and our stages' outputs in them, as made by a refresh."""
    pattern = f"refs/exps/??/*/refresh-{'[0-9]' * 8}-{'[0-9a-f]' * 8}"
    refs = git(home(), "for-each-ref", "--sort=committerdate", "--format=%(refname)", pattern).split()
    stages = [stage for ref in refs for stage in locked_stages(ref) if "-m tasks." in str(stage["cmd"])]
    if stages:
        with repository() as repo:
            objects = Cache(repo).expand(one for stage in stages for one in outputs([stage]).values())
        set_made("objects", [*made("objects"), *objects])
        set_made("experiments", [*refs, *made("experiments")])
    return []
