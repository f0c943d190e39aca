"""Run git in a workspace."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from hanvec.errors import HanvecError


def git(folder: Path, *arguments: str, check: bool = True, env: Mapping[str, str] | None = None) -> str:
    """Run git in `folder`, with `env` added to the environment, and return what it prints."""
    env = {**os.environ, **(git_identity(folder) if arguments[0] == "commit" else {}), **(env or {})}
    done = subprocess.run(["git", *arguments], cwd=folder, env=env, capture_output=True)
    if check and done.returncode:
        raise HanvecError(f"git {arguments[0]} failed in {folder}: {os.fsdecode(done.stderr).strip()}")
    return os.fsdecode(done.stdout).strip()


def git_identity(folder: Path) -> dict[str, str]:
    """Return the environment variables that let git and DVC commit where the user has set no name."""
    defaults = {"name": "hanvec", "email": "hanvec@localhost"}
    unset = [key for key in defaults if not git(folder, "config", f"user.{key}", check=False)]
    identity = {
        f"GIT_{role}_{key.upper()}": defaults[key] for key in unset for role in ("AUTHOR", "COMMITTER")
    }
    return {variable: value for variable, value in identity.items() if not os.environ.get(variable)}
