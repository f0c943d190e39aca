"""Find and delete what was made from a text before the `forget` list was applied to it."""

import os
import shutil
import sqlite3
from collections.abc import Callable, Collection
from contextlib import closing
from functools import partial
from pathlib import Path

from ruamel.yaml import YAML

from hanvec.errors import HanvecError
from hanvec.io.files import read_json, remove
from hanvec.layout import ENCODED, home, scratch, sweep_scratch, work
from hanvec.privacy.forget import ForgetList
from hanvec.privacy.origin import folder_is_tainted, is_tainted
from hanvec.registry.purge import Tainted, delete_tainted, find_tainted
from hanvec.workspace import schema, status
from hanvec.workspace.cache import EVERY_COMMIT, LOCK, Cache, locked_stages, outputs, referenced, repository
from hanvec.workspace.git import git
from hanvec.workspace.retention import experiments, remove_experiments
from hanvec.workspace.service import service

# The outputs that are made from the text, as patterns. Each records its origin.
TEXTS = ("data/extracted", "data/converted", "data/segmented", "data/tokens/*", "data/encoded")
OUTPUTS = (*TEXTS, "models/*", "data/scores/*", "reports")
WORK_FILES = (
    ".work/extract",
    ".work/train",
    ".work/search",
    ".work/prefect/storage",
    "data/.extra-*",
    ".dvc/tmp/exps/standalone/*",
)
WORK = "checkpoints and caches in .work/, and the logs of earlier runs in the workspace's Prefect database"
OUT_OF_REACH = """\
These are out of reach, and are yours to clear:
  - the source files, with any downloads of them in data/raw and .work/
  - DVC's remotes, backups, and other clones of this workspace
  - git's history, and the files of removed experiments until you run `git gc --prune=now`
  - exports, indexes, the outputs of your own stages, and services that still have a model loaded
  - the system's log, the logs on a team's Prefect server, and Prefect's events, which last a week"""


def purge(settings: schema.Params, delete: bool, delete_history: Callable[[], None]) -> None:
    """Print every stored copy from before today's `forget` list, and with `delete` delete them.

    `delete_history` imports Prefect, and deletes the finished runs on the server that the environment names.
    """
    name, forget = settings.refresh.name, settings.corpus.forget_list(home())
    if not forget:
        raise HanvecError("there is nothing to look for: name a list as corpus.forget in params.yaml")
    if status.is_locked():
        raise HanvecError("a flow is running in this workspace. Run purge when it has ended.")
    with status.lock(), repository() as repo:
        sweep_scratch()
        found, folders = find_tainted(name, forget), _tainted_folders(forget)
        if found.copies:  # MLflow's go together, under the registry's lock
            found.copies = {"\n  - ".join(found.copies): partial(delete_tainted, name, forget)}
        # The text, and the models that a refresh trains, are replaced and not deleted.
        current = (*TEXTS, *(f"models/{model}" for model in settings.refreshed))
        in_use = [f"the champion, {found.champion}"] if found.champion else []
        in_use += [folder.as_posix() for folder in folders if any(map(folder.match, current))]
        found.copies |= {
            one.as_posix(): partial(remove, one) for one in folders if one.as_posix() not in in_use
        }
        _find_cached(found, forget, Cache(repo), Path(repo.stage_cache.cache_dir))
        if status.read().get("purged") != forget.digest:
            found.copies[WORK] = partial(_clear_work, forget, delete_history)
        print(_listing(in_use, found), OUT_OF_REACH, sep="\n")
        if not delete:
            return
        if in_use:
            raise HanvecError("nothing was deleted. Run `python -m flows refresh`, and then purge again.")
        for remove_copy in found.copies.values():
            remove_copy()
    if found.out_of_reach:
        raise HanvecError(f"all else is deleted, but these are left: {'; '.join(found.out_of_reach)}")
    print("Deleted. No stored copy is from before the `forget` list.")


def _tainted_folders(forget: ForgetList) -> list[Path]:
    """Return the workspace's own tainted outputs, and last good copies of models."""
    paths = (path for pattern in (*OUTPUTS, ".work/last-good/*") for path in Path().glob(pattern))
    return [path for path in paths if path.is_dir() and _is_tainted(path, forget)]


def _find_cached(found: Tainted, forget: ForgetList, cache: Cache, run_cache: Path) -> None:
    """Add the outputs in DVC's cache, which its run cache and every `dvc.lock` tell from the user's data."""
    commits = git(home(), "log", *EVERY_COMMIT, "--format=%H", "--", str(LOCK))
    stages = [stage for commit in (None, *commits.split()) for stage in locked_stages(commit)]
    stages += [YAML(typ="safe").load(file) for file in run_cache.glob("*/*/[!.]*")]
    made = {output for stage in stages for output in outputs([stage]).items() if output[1] in cache.ids}
    ours = {object_id for path, object_id in made if any(map(path.match, OUTPUTS))}
    tainted = {object_id for object_id in ours if _is_tainted_copy(cache, object_id, forget)}
    for ref in experiments():
        if outputs(locked_stages(ref)).get(ENCODED) in tainted:
            found.copies[f"the DVC experiment {Path(ref).name}"] = partial(remove_experiments, [ref])
    objects = cache.expand(tainted) - cache.expand({object_id for _, object_id in made} - tainted)
    spared = objects & cache.expand(referenced("*.dvc")) if cache.is_own else objects
    if spared:
        why = "you have also added with `dvc add`" if cache.is_own else "other projects may share"
        found.out_of_reach.append(f"{len(spared):,} files in DVC's cache, which {why}")
    objects -= spared
    if objects:
        what = f"{len(objects):,} files of earlier text, models and reports in DVC's cache"
        found.copies[what] = partial(cache.delete, objects)


def _is_tainted(folder: Path, forget: ForgetList) -> bool:
    """Return whether an output is tainted. Scores and reports list the origins of their models."""
    if (folder / "origin.json").exists():
        return any(is_tainted(record, forget) for record in read_json(folder / "origin.json"))
    return folder_is_tainted(folder, forget)


def _is_tainted_copy(cache: Cache, object_id: str, forget: ForgetList) -> bool:
    """Return whether a cached output is tainted, going by the JSON files in which it describes itself."""
    with scratch("purge") as folder:
        for name, member in cache.listing(object_id).items():
            if name.endswith(".json") and "/" not in name:
                shutil.copyfile(cache.path(member), folder / name)
        return _is_tainted(folder, forget)


def _listing(in_use: list[str], found: Tainted) -> str:
    groups: dict[str, Collection[str]] = {
        "These are in use, and from before the list. `python -m flows refresh` replaces them:": in_use,
        "These are from before the list. `python -m flows purge --yes` deletes them:": found.copies,
        "These are from before the list, and purge cannot delete them:": found.out_of_reach,
    }
    lists = ["\n  - ".join([heading, *items]) for heading, items in groups.items() if items]
    return "\n".join(lists) or "No stored copy is from before the `forget` list."


def _clear_work(forget: ForgetList, delete_history: Callable[[], None]) -> None:
    """Delete what records no origin and can be done without, once for each list."""
    for path in [path for pattern in WORK_FILES for path in Path().glob(pattern)]:
        remove(path)
    database = work() / "prefect" / "prefect.db"
    if database.exists():
        # Only the workspace's own, whatever server the user has set.
        os.environ["PREFECT_API_URL"] = service().get("api", "")
        os.environ["PREFECT_SERVER_DATABASE_CONNECTION_URL"] = f"sqlite+aiosqlite:///{database}"
        delete_history()
        with closing(sqlite3.connect(database, timeout=60)) as connection:
            # SQLite leaves the bytes of deleted rows in free pages and in its log.
            connection.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
    status.update(purged=forget.digest)
