"""The MLflow registry: versions of one model, and the `champion` alias that users load."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from evaluation.drift import drift, write_aligned
from hanvec.errors import HanvecError, warn
from hanvec.model.folder import Model, read_model
from tasks.support.layout import BENCHMARKS, MODELS, SCORES, work
from tasks.support.schema import RefreshSettings
from tasks.tracking import gate
from tasks.tracking.client import connect

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities.model_registry import ModelVersion

ALIAS = "champion"
ALIGNED = Path("aligned")
# On every version that has been champion: the version that it took over from, or "none".
REPLACED = "replaced"


@dataclass(frozen=True)
class Decision:
    version: str
    outcome: str  # promoted, held, awaiting approval, or unchanged
    reason: str
    figures: dict[str, str]


def consider(entry: str, run_id: str, settings: RefreshSettings) -> Decision:
    """Register the run of the model `entry`, and make it champion if it passes the gate."""
    name = settings.name
    with connect() as client:
        version = _register(client, name, run_id)
        number, champion = str(version.version), _champion(client, name)
        if number == champion or REPLACED in version.tags:
            # A version that a person rolled back must not creep in again.
            return Decision(
                number, "unchanged", f"the model is the same; the champion is version {champion}", {}
            )
        model = read_model(MODELS / entry)
        verdict = gate.check_requirements(model, settings)
        if champion:
            verdict.figures["compared_with"] = champion
            with _fetched(name, champion) as (old, scratch):
                gate.check_against(verdict, model, old, SCORES / entry, BENCHMARKS, scratch, settings)
                _record_drift(client, run_id, model, old, champion)
        passed = f"no significant loss against version {champion}" if champion else "there was no champion"
        outcome = "promoted" if settings.promote == "auto" else "awaiting approval"
        decision = Decision(
            number,
            "held" if verdict.objections else outcome,
            "; ".join(verdict.objections) or passed,
            verdict.figures,
        )
        for key, value in {
            **decision.figures,
            "reason": decision.reason,
            "decision": decision.outcome,
        }.items():
            client.set_model_version_tag(name, number, re.sub(r"[^\w.-]+", "_", key), value[:5000])
        if decision.outcome == "promoted":
            _crown(client, name, number, champion)
    return decision


def promote(name: str, version: str | None = None) -> str:
    """Make `version`, by default the newest, the champion, whatever the gate said."""
    with connect() as client:
        version, champion = _existing(client, name, version), _champion(client, name)
        if version != champion:
            _crown(client, name, version, champion)
            client.set_model_version_tag(name, version, "decision", "promoted by a person")
    return version


def rollback(name: str) -> str:
    """Give the alias back to the version that the champion replaced."""
    with connect() as client:
        champion, previous = _succession(client, name)
        client.set_registered_model_alias(name, ALIAS, _existing(client, name, previous))
        client.set_model_version_tag(name, champion, "decision", "rolled back")
    return previous


def align(name: str, out: Path, version: str | None = None, to: str | None = None) -> tuple[str, str]:
    """Write `version` (the champion) rotated into the space of `to` (the version that it replaced)."""
    if out.exists() and out != ALIGNED:
        raise HanvecError(f"{out} exists already: name a new folder")
    with connect() as client:
        version = _existing(client, name, version or _champion(client, name))
        to = _existing(client, name, to or _succession(client, name, version)[1])
        with _fetched(name, version) as (new, _), _fetched(name, to) as (old, _):
            write_aligned(new, old, out)
    return version, to


def _versions(client: "MlflowClient", name: str) -> list["ModelVersion"]:
    return sorted(client.search_model_versions(f"name = '{name}'"), key=lambda version: int(version.version))


def _existing(client: "MlflowClient", name: str, version: str | None) -> str:
    numbers = [str(found.version) for found in _versions(client, name)]
    if not numbers:
        raise HanvecError(f"the registry has no model '{name}' yet: `python -m flows refresh` registers one")
    if version and version not in numbers:
        raise HanvecError(f"'{name}' has no version {version}, only {', '.join(numbers)}")
    return version or numbers[-1]


def _champion(client: "MlflowClient", name: str) -> str | None:
    _existing(client, name, None)
    version = client.get_registered_model(name).aliases.get(ALIAS)
    return str(version) if version else None


def _succession(client: "MlflowClient", name: str, version: str | None = None) -> tuple[str, str]:
    """A version, by default the champion, and the one that it replaced or was held against."""
    version = version or _champion(client, name)
    if not version:
        raise HanvecError(f"'{name}' has no champion yet")
    tags = client.get_model_version(name, version).tags
    previous = tags.get(REPLACED, tags.get("compared_with", "none"))
    if previous == "none":
        raise HanvecError(f"version {version} of '{name}' had no champion before it")
    return version, previous


def _register(client: "MlflowClient", name: str, run_id: str) -> "ModelVersion":
    if not client.search_registered_models(f"name = '{name}'"):
        client.create_registered_model(name, description="Chinese words or sentences in, vectors out.")
    for version in _versions(client, name):
        if version.run_id == run_id:
            return client.get_model_version(name, version.version)
    return client.create_model_version(name, f"runs:/{run_id}/model", run_id)


def _crown(client: "MlflowClient", name: str, version: str, champion: str | None) -> None:
    client.set_registered_model_alias(name, ALIAS, version)
    client.set_model_version_tag(name, version, REPLACED, champion or "none")


@contextmanager
def _fetched(name: str, version: str) -> Iterator[tuple[Model, Path]]:
    """A registered version's model, and a scratch folder that lasts as long."""
    from mlflow.artifacts import download_artifacts

    with TemporaryDirectory(dir=work(), prefix="version-", ignore_cleanup_errors=True) as scratch:
        stored = Path(download_artifacts(f"models:/{name}/{version}", dst_path=scratch))
        (folder,) = (stored / "artifacts").iterdir()
        yield read_model(folder), Path(scratch)


def _record_drift(client: "MlflowClient", run_id: str, new: Model, old: Model, champion: str) -> None:
    try:
        client.log_dict(run_id, drift(new, old), f"drift/from-version-{champion}.json")
        write_aligned(new, old, ALIGNED)
    except HanvecError as error:
        warn(f"no vectors aligned to version {champion}: {error}")
