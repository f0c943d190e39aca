"""Run git in a workspace, and keep files out of it."""

import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

from hanvec.errors import HanvecError
from hanvec.io.files import staged


def git(folder: Path, *arguments: str, check: bool = True, env: Mapping[str, str] | None = None) -> str:
    """Run git in `folder`, with `env` added to the environment, and return what it prints."""
    env = {**os.environ, **(git_identity(folder) if arguments[0] == "commit" else {}), **(env or {})}
    done = subprocess.run(["git", *arguments], cwd=folder, env=env, capture_output=True)
    if check and done.returncode:
        raise HanvecError(f"git {arguments[0]} failed in {folder}: {os.fsdecode(done.stderr).strip()}")
    return os.fsdecode(done.stdout).strip()


def git_identity(folder: Path) -> dict[str, str]:
    """Return the environment variables that let git and DVC commit where the user has set no name."""
    identity: dict[str, str] = {}
    for key, default in (("name", "hanvec"), ("email", "hanvec@localhost")):
        if not git(folder, "config", f"user.{key}", check=False):
            variables = (f"GIT_{role}_{key.upper()}" for role in ("AUTHOR", "COMMITTER"))
            identity |= {variable: default for variable in variables if not os.environ.get(variable)}
    return identity


def ignore(folder: Path, paths: Mapping[Path, bool]) -> None:
    """Keep `git add` from staging each path that maps to True, and let it stage those that map to False.

    The rules go in `.git/info/exclude`, which is never committed. They outlive the setting that named a path,
    since last month's text is as private as this month's. Files that git tracks stay tracked.
    """
    found = git(folder, "rev-parse", "--show-toplevel", "--git-path", "info/exclude", check=False)
    if not found:
        return
    top, exclude = (folder / line for line in found.split("\n"))
    before = os.fsdecode(exclude.read_bytes()).splitlines() if exclude.exists() else []
    lines = before
    for path, is_ignored in paths.items():
        # A link gives away what it is named, and its target the text.
        for place in dict.fromkeys([Path(os.path.normpath(path)), path.resolve()]):
            if top in place.parents:
                rules = _rules(place.relative_to(top).as_posix(), place.is_dir() and not place.is_symlink())
                lines = [line for line in lines if line not in rules] + (rules if is_ignored else [])
    if lines != before:
        with staged(exclude) as draft:
            draft.write_bytes(os.fsencode("".join(f"{line}\n" for line in lines)))


def _rules(path: str, is_folder: bool) -> list[str]:
    pattern = "/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", path)
    # DVC refuses to `dvc add` a file whose .dvc file git would ignore.
    return [f"{pattern}/**", f"!{pattern}/**/", f"!{pattern}/**/*.dvc"] if is_folder else [pattern]
