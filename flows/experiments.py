"""The DVC experiments that record each refresh. An experiment is a git commit under `refs/exps/`."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from hanvec.errors import HanvecError
from hanvec.layout import home, scratch
from hanvec.workspace.init import git_identity

REFS = "refs/exps"


@dataclass(frozen=True)
class Experiment:
    ref: str

    @property
    def name(self) -> str:
        return self.ref.rpartition("/")[2]

    def remove(self) -> None:
        git("update-ref", "-d", self.ref)


def save(name: str, untracked: list[Path]) -> None:
    """Record the tracked files as they are now, and `untracked` too.

    `dvc exp save` would declare every stage up to date, also the models that a refresh leaves out, and it
    stashes the user's edits meanwhile. This touches neither their files nor their index.
    """
    head = git("rev-parse", "HEAD")
    with scratch("index") as folder:
        env = {"GIT_INDEX_FILE": str(folder / "index"), "GIT_LITERAL_PATHSPECS": "1", **git_identity(home())}
        shutil.copy2(home() / git("rev-parse", "--git-path", "index"), folder / "index")
        git("add", "--update", env=env)
        git("add", "--force", "--", *(str(path) for path in untracked if path.exists()), env=env)
        tree = git("write-tree", env=env)
        commit = git("commit-tree", "--no-gpg-sign", "-p", head, "-m", f"dvc: {name}", tree, env=env)
    git("update-ref", f"{REFS}/{head[:2]}/{head[2:]}/{name}", commit)


def experiments() -> list[Experiment]:
    """All of them, newest first."""
    refs = git("for-each-ref", "--sort=-committerdate", "--format=%(refname)", f"{REFS}/??/*/*")
    return [Experiment(ref) for ref in refs.splitlines()]


def git(*arguments: str, env: dict[str, str] | None = None) -> str:
    return git_bytes(*arguments, env=env).decode(errors="replace").strip()


def git_bytes(*arguments: str, env: dict[str, str] | None = None) -> bytes:
    done = subprocess.run(["git", *arguments], cwd=home(), env=os.environ | (env or {}), capture_output=True)
    if done.returncode:
        raise HanvecError(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout
