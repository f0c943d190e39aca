"""`hanvec init`: copy the pipeline's files into a folder, or bring those of an earlier release up to date."""

import hashlib
import itertools
import os
import shutil
from contextlib import chdir, suppress
from importlib.util import find_spec
from pathlib import Path

from hanvec.errors import HanvecError, not_installed, warn
from hanvec.io.files import remove, remove_drafts, staged, write_json
from hanvec.layout import MANIFEST, VERSION, read_manifest
from hanvec.workspace.git import git

# The wheel carries these as data (see pyproject.toml). In a clone they are the repository's own.
PROJECT = (
    *("flows/*.py", "tasks/*.py", "evaluation/*.py"),
    *("dvc.yaml", "params.yaml", "prefect.toml", "prefect.yaml"),
    *(".dvc/.gitignore", ".dvc/config", ".dvcignore", ".gitignore"),
)
# What follows this in .gitignore admits docs/ and tests/, where a workspace may have private text.
NOT_SHIPPED = b"\n# Only in hanvec's own repository."
# Once copied, these are the user's, and are never replaced.
THE_USERS = ("params.yaml", ".dvc/config", ".dvc/.gitignore", ".dvcignore", ".gitignore")
# Where an upgrade puts the edited files that it has to replace.
EDITED = "edited-before-upgrade"


def init(folder: Path, upgrade: bool = False) -> None:
    """Make `folder` a workspace. With `upgrade`, migrate it and replace its copy of the pipeline.

    Every step may be repeated, and the manifest is written last, so a killed call only needs to be run again.
    """
    if not find_spec("dvc"):
        raise not_installed("dvc")
    if not shutil.which("git"):
        raise HanvecError("git is not installed, and DVC needs it")
    if upgrade and not (folder / "dvc.yaml").exists() and not (folder / MANIFEST).exists():
        raise HanvecError(f"{folder} is not a workspace, so there is nothing to upgrade")
    version, known = read_manifest(folder)
    if known and version < VERSION and not upgrade:
        print(f"{folder} is a workspace of an earlier release. `hanvec init --upgrade` brings it up to date.")
        return
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / ".git").exists():
        git(folder, "init", "--quiet")
    shipped = _shipped()
    ids = {name: _git_id(content) for name, content in shipped.items()}
    for parent in {(folder / name).parent for name in shipped}:
        remove_drafts(parent)
    if upgrade:
        from hanvec.workspace.migrations import migrate

        with chdir(folder):
            migrate(version)
        _remove_outdated(folder, known, ids)
    for name, content in shipped.items():
        if not os.path.lexists(folder / name):
            _write(folder / name, content)
        elif name.endswith("ignore"):
            _add_rules(folder / name, content)
        elif not known and (folder / name).read_bytes() != content:
            warn(f"kept your {folder / name}, which differs from hanvec's own")
    write_json(folder / MANIFEST, {"version": VERSION, "files": ids if upgrade else ids | known})
    # DVC's experiments see only what git tracks, and need a commit to start from.
    if new := git(folder, "ls-files", "--others", "--", MANIFEST, *shipped).split():
        git(folder, "add", "--force", "--", *new)
    if not git(folder, "rev-parse", "--verify", "--quiet", "HEAD", check=False):
        git(folder, "commit", "-qn", "-m", "Start a hanvec workspace", "--", MANIFEST, *shipped)
    if upgrade:
        print(f"{folder} has this release's files now. `git diff HEAD` there shows what changed.")
    else:
        print(f"{folder} is a workspace. Set corpus.source in its params.yaml, and run `dvc repro` there.")


def _remove_outdated(folder: Path, old: dict[str, str], new: dict[str, str]) -> None:
    """Take away each file that this release changes or drops. `old` and `new` have the files' git ids."""
    changed = [name for name in sorted(old.keys() | new.keys()) if old.get(name) != new.get(name)]
    for name in changed:
        if name not in THE_USERS and (folder / name).is_file():
            found = _git_id((folder / name).read_bytes())
            if found == old.get(name):
                (folder / name).unlink()
            elif found != new.get(name):
                print(f"You had edited {name}. Your copy is now {_set_aside(folder, name)}.")
    for parent in sorted({(folder / name).parent for name in changed} - {folder}, reverse=True):
        remove(parent / "__pycache__")
        with suppress(OSError):  # it still holds files
            parent.rmdir()


def _set_aside(folder: Path, name: str) -> Path:
    """Move a file into the folder of edited files, under a name that no earlier upgrade has taken."""
    names = (Path(EDITED, name if number == 1 else f"{name}.{number}") for number in itertools.count(1))
    free = next(place for place in names if not os.path.lexists(folder / place))
    (folder / free).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).rename(folder / free)
    return free


def _add_rules(path: Path, content: bytes) -> None:
    """Put our rules in an ignore file that lacks some. The user's own come after them, and so prevail."""
    ours, theirs = content.splitlines(), path.read_bytes().splitlines()
    if any(rule not in theirs for rule in ours if rule and not rule.startswith(b"#")):
        _write(path, b"\n".join([*ours, b"", *(line for line in theirs if line and line not in ours), b""]))
        if path.name == ".gitignore":
            print(f"{path} now admits only the workspace's own files. Add others with `git add --force`.")


def _shipped() -> dict[str, bytes]:
    package = Path(__file__).parents[1]
    root = package / "_project" if (package / "_project").is_dir() else package.parent
    files = [file for pattern in PROJECT for file in sorted(root.glob(pattern))]
    return {file.relative_to(root).as_posix(): file.read_bytes().partition(NOT_SHIPPED)[0] for file in files}


def _git_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


def _write(path: Path, content: bytes) -> None:
    with staged(path) as draft:
        draft.write_bytes(content)
