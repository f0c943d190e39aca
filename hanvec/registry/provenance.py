"""Where a model came from: its text, and the workspace's state at the time. Nothing private is named."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml import YAML


class Snapshot(NamedTuple):
    """The DVC experiment that records a refresh, its git commit, and the command that restores it."""

    experiment: str
    commit: str
    restore: str


def source_tags(entry: str, snapshot: Snapshot | None) -> dict[str, str]:
    """Return the tags that lead from a run to its DVC experiment. HEAD may describe another corpus."""
    tags = {
        "mlflow.source.type": "LOCAL",
        "mlflow.source.name": snapshot.restore if snapshot else f"dvc repro train@{entry}",
        "mlflow.source.git.commit": snapshot.commit if snapshot else "",
        "dvc.experiment": snapshot.experiment if snapshot else os.environ.get("DVC_EXP_NAME", ""),
    }
    return {key: value for key, value in tags.items() if value}


def source_labels(corpus: dict[str, Any]) -> dict[str, str]:
    """Return what to call each source of a model's `corpus` record, such as `zhwiki 20261001`."""
    labels = {
        name: name if one.get("public") else f"{name} (private)" for name, one in corpus["sources"].items()
    }
    # From `dvc.lock`, since `params.yaml` may have changed after the run.
    with suppress(OSError, KeyError):
        pinned = _download_settings(Path("dvc.lock").read_bytes())
        # A URL's query and password may be secrets.
        file = Path(pinned["corpus.source"].partition("?")[0].rpartition("@")[2]).name
        if corpus["sources"]["main"].get("public"):
            labels["main"] = f"zhwiki {pinned['corpus.date']}".replace("-", "") if file == "zhwiki" else file
    return labels


def describe_text(corpus: dict[str, Any]) -> str:
    """Say in a phrase what a model learnt from."""
    labels = source_labels(corpus)
    return " and ".join(
        f"{one['tokens']:,} tokens of {labels[name]}" for name, one in corpus["sources"].items()
    )


@cache
def _download_settings(lock: bytes) -> Any:
    """Return the settings that `dvc.lock` gives for `download`. Parsing it is slow, and every run asks."""
    return YAML(typ="safe").load(lock)["stages"]["download"]["params"]["params.yaml"]
