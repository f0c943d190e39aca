"""Where things are in a workspace. Stage outputs are relative, as in `dvc.yaml`."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hanvec.io.files import remove

INPUTS = Path("data/inputs")
RAW = Path("data/raw")
EXTRACTED = Path("data/extracted")
CONVERTED = Path("data/converted")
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


def home() -> Path:
    """The user's workspace, also while DVC runs an experiment in a temporary copy of it."""
    return Path(os.environ.get("DVC_ROOT") or ".").resolve()


def user_path(path: str) -> Path:
    return home() / Path(path).expanduser()


def work() -> Path:
    """For what must outlive a failed stage, or must stay out of its outputs: dumps, checkpoints, timings."""
    folder = home() / ".work"
    folder.mkdir(exist_ok=True)
    return folder


def timing_file(model_digest: str) -> Path:
    return work() / "timings" / f"{model_digest}.json"


@contextmanager
def scratch(prefix: str) -> Iterator[Path]:
    """A folder for the length of the block. The system's temp folder may be in memory, and too small."""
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
    """Delete the scratch folders of processes that were killed."""
    from filelock import FileLock, Timeout

    for folder in (work() / "scratch").glob("*/"):
        with suppress(Timeout):
            with FileLock(folder.with_suffix(".lock"), blocking=False):
                remove(folder)
            folder.with_suffix(".lock").unlink(missing_ok=True)
    for folder in [*work().glob("version-*"), work() / "pyfunc"]:  # where the first release kept them
        remove(folder)
