"""Where things are in a workspace. Stage outputs are relative, as in `dvc.yaml`."""

import os
from pathlib import Path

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
