"""Where things are in a workspace. Stage outputs are relative, as in `dvc.yaml`."""

import json
import os
import shlex
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hanvec.errors import HanvecError
from hanvec.io.files import remove, remove_drafts

INPUTS = Path("data/inputs")
RAW = Path("data/raw")
EXTRACTED = Path("data/extracted")
SEGMENTED = Path("data/segmented")
TOKENS = Path("data/tokens")
ENCODED = Path("data/encoded")
BENCHMARKS = Path("data/benchmarks")
SCORES = Path("data/scores")
MODELS = Path("models")
METRICS = Path("metrics")
REPORTS = Path("reports")

# In a model's scores: the digest of the model that they belong to.
SCORED = "model.sha256"

# The workspace's version, and the git id of each file as it was shipped, which tells the user's edits.
MANIFEST = ".hanvec.json"
# This rises only when `pip install -U` cannot be the whole upgrade.
VERSION = 2


def read_manifest(folder: Path) -> tuple[int, dict[str, str]]:
    """Return a workspace's version, and its shipped files. A clone has no manifest, and so no files."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        return int(manifest.get("version", 1)), dict(manifest["files"])
    except FileNotFoundError:
        return 1, {}
    except (ValueError, KeyError, TypeError, AttributeError):
        raise HanvecError(f"{folder / MANIFEST} is damaged: restore it with git") from None


def refuse_old_pipeline() -> None:
    """End the program with one line, if it is a workspace's pipeline that needs `hanvec init --upgrade`."""
    for package in ("tasks", "flows", "evaluation"):
        if file := getattr(sys.modules.get(package), "__file__", None):
            folder = Path(file).parents[1]
            try:
                version, files = read_manifest(folder)
            except HanvecError as error:
                sys.exit(f"error: {error}")
            if files and version < VERSION:
                cure = f"hanvec init --upgrade {shlex.quote(str(folder))}"
                sys.exit(f"error: this workspace is of an earlier hanvec. Run: {cure}")


def home() -> Path:
    """Return the user's workspace, also while DVC runs an experiment in a temporary copy of it."""
    return Path(os.environ.get("DVC_ROOT") or ".").resolve()


def user_path(path: str | Path) -> Path:
    return home() / Path(path).expanduser()


def work() -> Path:
    """Return the folder for what must outlive a failed stage, or stay out of its outputs."""
    folder = home() / ".work"
    folder.mkdir(exist_ok=True)
    return folder


def timing_file(model_digest: str) -> Path:
    return work() / "timings" / f"{model_digest}.json"


@contextmanager
def scratch(prefix: str) -> Iterator[Path]:
    """Yield a folder in `.work/` for the length of the block. The system's may be in memory, and small."""
    from filelock import FileLock

    folder = work() / "scratch" / f"{prefix}-{uuid.uuid4().hex[:8]}"
    with FileLock(folder.with_suffix(".lock")):
        folder.mkdir()
        try:
            yield folder
        finally:
            with suppress(OSError):  # Windows cannot delete a mapped file; the next sweep will
                remove(folder)
    folder.with_suffix(".lock").unlink(missing_ok=True)


def sweep_scratch() -> None:
    """Delete the scratch folders, and the drafts beside outputs, that killed processes left."""
    from filelock import FileLock, Timeout

    for parent in (Path(), INPUTS.parent, TOKENS, SCORES, MODELS, METRICS, METRICS / "loss"):
        remove_drafts(parent)
    for folder in (work() / "scratch").glob("*/"):
        with suppress(Timeout):
            with FileLock(folder.with_suffix(".lock"), blocking=False):
                remove(folder)
            folder.with_suffix(".lock").unlink(missing_ok=True)
