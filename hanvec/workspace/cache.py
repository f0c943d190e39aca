"""DVC's cache: what a folder in it holds, and which of its objects the repository's files refer to."""

import fnmatch
import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ruamel.yaml import YAML, YAMLError

from hanvec.errors import HanvecError
from hanvec.io.files import read_json
from hanvec.layout import home
from hanvec.workspace.git import git

if TYPE_CHECKING:
    from dvc.repo import Repo

LOCK = Path("dvc.lock")
EVERY_COMMIT = ("--all", "--reflog", "--full-history")


@contextmanager
def repository() -> Iterator["Repo"]:
    """Open the workspace's DVC repository. Its faults become ours."""
    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    try:
        with Repo(str(home())) as repo:
            yield repo
    except DvcException as error:
        raise HanvecError(f"DVC: {error}") from None


class Cache:
    """The objects in a repository's cache. Each is a file, or the listing of a folder, named by its MD5."""

    def __init__(self, repo: "Repo") -> None:
        self._store = repo.cache.local
        self.ids: set[str] = set(self._store.all())
        # Other projects may be using a cache that lies outside the workspace.
        self.is_own = Path(self._store.path).resolve().is_relative_to(home())

    def path(self, object_id: str) -> Path:
        return Path(self._store.oid_to_path(object_id))

    def listing(self, object_id: str) -> dict[str, str]:
        """Return the name and id of each of a folder's files that is here. For a file, that is nothing."""
        if not object_id.endswith(".dir") or object_id not in self.ids:
            return {}
        entries = read_json(self.path(object_id))
        return {entry["relpath"]: entry["md5"] for entry in entries if entry["md5"] in self.ids}

    def expand(self, ids: Iterable[str]) -> set[str]:
        """Return those of the objects that are here, with the files of each folder."""
        found = self.ids.intersection(ids)
        return found.union(*(self.listing(object_id).values() for object_id in found))

    def delete(self, ids: Collection[str]) -> None:
        """Delete objects. Listings go last, so that another call can finish one that was cut short."""
        for object_id in sorted(ids, key=len):
            self._store.delete(object_id)


def referenced(*patterns: str) -> set[str]:
    """Return every object that is named by any version of the files that match the patterns.

    That covers each commit, stash, experiment and reflog entry, the index, and files that git has never seen.
    They are searched as text and not parsed, so one that DVC cannot read still protects its data.
    """
    patch = ("--patch", "--text", "--no-ext-diff", "--no-textconv", "--no-color", "--", *patterns)
    texts = [
        git(
            home(), "-c", "log.diffMerges=separate", "log", "-m", "--root", *EVERY_COMMIT, "--format=", *patch
        ),
        git(home(), "diff", "--cached", *patch),
    ]
    for folder, _, names in os.walk(home()):
        files = (Path(folder, name) for pattern in patterns for name in fnmatch.filter(names, pattern))
        texts += [file.read_text("latin-1") for file in files if file.is_file()]
    return {object_id for text in texts for object_id in re.findall(r"[0-9a-f]{32}(?:\.dir)?", text)}


def locked_stages(commit: str | None = None) -> list[dict[str, Any]]:
    """Return the stages in a commit's `dvc.lock`, or else the workspace's. An unreadable one has none."""
    with suppress(HanvecError, OSError, YAMLError, TypeError, KeyError):
        lock = git(home(), "show", f"{commit}:./{LOCK}") if commit else LOCK.read_bytes()
        return list(YAML(typ="safe").load(lock)["stages"].values())
    return []


def outputs(stages: Iterable[dict[str, Any]]) -> dict[Path, str]:
    """Return the path and object of each output of the stages."""
    return {Path(out["path"]): out.get("md5", "") for stage in stages for out in stage.get("outs", ())}
