"""`hanvec init`: copy the project files into a folder, where the user versions them with their data."""

import os
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from hanvec.errors import HanvecError, not_installed, warn
from hanvec.io.files import read_json, staged, write_json

# The wheel carries these as data (see pyproject.toml). In a clone they are the repository's own.
PROJECT = (
    *("evaluation", "flows", "tasks"),
    *("dvc.yaml", "params.yaml", "prefect.toml", "prefect.yaml"),
    *(".dvc/.gitignore", ".dvc/config", ".dvcignore", ".gitignore"),
)
# Once copied, these are the user's alone.
THE_USERS = ("params.yaml", ".dvc/config")
# The git id of each file as it was shipped, by which an upgrade tells the user's edits from its own.
MANIFEST = ".hanvec.json"


def init(folder: Path, upgrade: bool = False) -> None:
    """Make `folder` a workspace, or with `upgrade` merge this release's changes into its copied code."""
    if not find_spec("dvc"):
        raise not_installed("dvc")
    if not shutil.which("git"):
        raise HanvecError("git is not installed, and DVC needs it")
    if upgrade and not (folder / MANIFEST).exists():
        raise HanvecError(f"{folder} was not made by `hanvec init`, so there is nothing to upgrade")
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / ".git").exists():
        _git(folder, "init", "--quiet")
    shipped = _shipped()
    ids = dict(zip(shipped, _store(folder, [*shipped.values()]), strict=True))
    known = _read_manifest(folder)
    if not upgrade and known.keys() - ids.keys():
        # Adding this release's files would leave two layouts side by side.
        print(f"{folder} is a workspace of an earlier release. `hanvec init --upgrade` brings it up to date.")
        return
    written = [name for name in shipped if not os.path.lexists(folder / name)]
    for name, source in shipped.items():
        if name in written:
            _write(folder / name, source.read_bytes())
        elif upgrade and name not in THE_USERS and ids[name] != known.get(name):
            _upgrade(folder, name, source, known.get(name))
        elif not known and (folder / name).read_bytes() != source.read_bytes():
            warn(f"kept your {folder / name}; hanvec's own is {source}")
    for name in sorted(known.keys() - ids.keys()):
        _retire(folder, name, known[name])
    write_json(folder / MANIFEST, {"files": ids if upgrade else ids | known | {n: ids[n] for n in written}})
    # DVC's experiments see only what git tracks, and need a commit to start from.
    _git(folder, "add", "--force", "--", MANIFEST, *written)
    if _git(folder, "rev-parse", "--verify", "--quiet", "HEAD", check=False).returncode:
        _git(
            folder,
            "commit",
            "--quiet",
            "--no-verify",
            "-m",
            "Start a hanvec workspace",
            "--",
            MANIFEST,
            *written,
        )
    if upgrade:
        print(f"{folder} is up to date. `git diff` there shows what changed.")
    else:
        print(f"{folder} is a workspace. Set corpus.source in its params.yaml, and run `dvc repro` there.")


def git_identity(folder: Path) -> dict[str, str]:
    """Environment variables that let git and DVC commit where the user has set no name or address."""
    identity = {}
    for key, default in (("name", "hanvec"), ("email", "hanvec@localhost")):
        value = subprocess.run(
            ["git", "config", f"user.{key}"], cwd=folder, capture_output=True
        ).stdout.strip()
        for role in ("AUTHOR", "COMMITTER"):
            if not value and not os.environ.get(variable := f"GIT_{role}_{key.upper()}"):
                identity[variable] = default
    return identity


def _shipped() -> dict[str, Path]:
    package = Path(__file__).parents[1]
    root = package / "_project" if (package / "_project").is_dir() else package.parent
    paths = (path for name in PROJECT for path in (root / name, *sorted((root / name).rglob("*"))))
    files = {path.relative_to(root).as_posix(): path for path in paths if path.is_file()}
    return {name: path for name, path in files.items() if "__pycache__" not in name}


def _read_manifest(folder: Path) -> dict[str, str]:
    try:
        return dict(read_json(folder / MANIFEST)["files"]) if (folder / MANIFEST).exists() else {}
    except (ValueError, KeyError, TypeError):
        raise HanvecError(f"{folder / MANIFEST} is damaged: restore it with git") from None


def _retire(folder: Path, name: str, old_id: str) -> None:
    """Delete a file that this release no longer has, unless the user edited it."""
    path = folder / name
    if not path.is_file():
        return
    if _store(folder, [path]) == [old_id]:
        path.unlink()
    else:
        warn(f"kept your edited {path}, but this release no longer uses it")


def _upgrade(folder: Path, name: str, source: Path, old_id: str | None) -> None:
    """Apply the release's changes to the user's copy. Where both changed the same lines, theirs stays."""
    path, new = folder / name, source.read_bytes()
    if path.read_bytes() == new:
        return
    if _store(folder, [path]) == [old_id]:
        _write(path, new)
        return
    with TemporaryDirectory() as scratch:
        base = Path(scratch) / "base"
        base.write_bytes(_git(folder, "cat-file", "blob", old_id or "", check=False).stdout)
        merged = _git(folder, "merge-file", "--stdout", "--", name, str(base), str(source), check=False)
    if merged.returncode:
        _write(folder / f"{name}.new", new)
        warn(f"kept your {path}, whose edits clash with this release's. Merge {name}.new into it by hand.")
    else:
        _write(path, merged.stdout)


def _write(path: Path, data: bytes) -> None:
    with staged(path) as draft:
        draft.write_bytes(data)


def _store(folder: Path, files: list[Path]) -> list[str]:
    paths = (str(file.absolute()) for file in files)
    return _git(folder, "hash-object", "-w", "--no-filters", "--", *paths).stdout.decode().split()


def _git(folder: Path, *arguments: str, check: bool = True) -> subprocess.CompletedProcess[bytes]:
    env = os.environ | (git_identity(folder) if arguments[0] == "commit" else {})
    done = subprocess.run(["git", *arguments], cwd=folder, env=env, capture_output=True)
    if check and done.returncode:
        raise HanvecError(
            f"git {arguments[0]} failed in {folder}: {done.stderr.decode(errors='replace').strip()}"
        )
    return done
