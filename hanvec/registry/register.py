"""The MLflow registry: register a trained model in the champion's space, and decide whether it takes over."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from hanvec.io import digests
from hanvec.layout import BENCHMARKS, MODELS, SCORES, scratch
from hanvec.model.folder import Model, own_space, read_model, rewrite_model
from hanvec.model.space import Alignment
from hanvec.registry import gate
from hanvec.registry import versions as tags
from hanvec.registry.champion import ALIAS, ALIGNED, aligned_version
from hanvec.registry.mending import mend, mend_with
from hanvec.registry.promotion import align, champion, crown, promote, rollback
from hanvec.registry.registered import Gone
from hanvec.registry.settings import RefreshSettings
from hanvec.registry.stored import log_model
from hanvec.registry.versions import (
    REPLACED,
    artifact_link,
    champion_of,
    folder_of,
    has_files,
    locked,
    register,
    set_tags,
    versions,
)
from hanvec.report.drift.measure import drift
from hanvec.report.drift.page import drift_page

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities.model_registry import ModelVersion

__all__ = ["ALIAS", "Decision", "align", "champion", "consider", "mend", "promote", "rollback"]

LONGEST_TAG = 5000


@dataclass(frozen=True)
class Decision:
    version: str
    outcome: str  # promoted, held, awaiting approval, or unchanged
    reason: str
    figures: dict[str, str]
    drift: str | None = None  # the address of the page that shows what changed


def consider(entry: str, run_id: str, settings: RefreshSettings) -> Decision:
    """Register the run of the model `entry`, and make it champion if it passes the gate.

    After a kill or an outage at any point, another call finishes the work.
    """
    name, model = settings.name, read_model(MODELS / entry)
    identity = {
        tags.MODEL: entry,
        tags.MODEL_HASH: digests.of_path(MODELS / entry),
        tags.OWN_SPACE: own_space(model),
    }
    with locked() as client:
        mend_with(client, name)
        current = champion_of(client, name)
        if decision := _already_decided(client, name, identity, current):
            return decision

        findings = gate.check_requirements(model, settings)
        served = _served(client, name, current, findings)
        alignment = gate.check_space(findings, model, served, settings) if served else None
        space = served.space if served and alignment else model.space
        if current and served:
            with scratch("version") as place:
                gate.check_against(findings, model, served, SCORES / entry, BENCHMARKS, place, settings)
        version = _version(client, name, run_id, model, alignment, identity | {tags.SPACE: space})
        outcome, reason = _outcome(findings, current, settings)
        if served and space != served.space:
            reason += ". It starts a new space, so every index must be rebuilt once it is the champion"
        link = None
        if current and served:
            pair = str(version.version), str(current.version)
            link = _log_drift(client, run_id, model, served, pair, settings)

        figures = findings.figures | {tags.SPACE: space}
        _record(client, version, figures | {"reason": reason, tags.DECISION: outcome})
        if outcome == "promoted":
            crown(client, version, current)
    return Decision(str(version.version), outcome, reason, figures, link)


def _already_decided(
    client: "MlflowClient", name: str, identity: dict[str, str], current: "ModelVersion | None"
) -> Decision | None:
    """A model that has been champion, and above all one that was rolled back, must not creep in again."""
    if not current:
        return None
    if current.tags.get(tags.MODEL_HASH) == identity[tags.MODEL_HASH]:
        reason = f"the model is the same; the champion is version {current.version}"
        return Decision(str(current.version), "unchanged", reason, {}) if has_files(client, current) else None
    for version in reversed(versions(client, name)):
        # An upgrade can change a folder's description and leave its vectors as they were.
        same_vectors = version.tags.get(tags.OWN_SPACE) == identity[tags.OWN_SPACE]
        same_folder = version.tags.get(tags.MODEL_HASH) == identity[tags.MODEL_HASH]
        if version.tags.get(tags.DECISION) == tags.ROLLED_BACK and (same_vectors or same_folder):
            fate = "was rolled back"
        elif REPLACED in version.tags and same_folder:
            fate = "has been champion before"
        else:
            continue
        reason = f"the model is the same one that {fate}; the champion is version {current.version}"
        return Decision(str(version.version), "unchanged", reason, {})
    return None


def _served(
    client: "MlflowClient", name: str, current: "ModelVersion | None", findings: gate.Findings
) -> Model | None:
    """The model whose space is to be kept."""
    if not current:
        # The registry was lost, or is a new one, but indexes made with the last champion are still in use.
        copied = aligned_version(ALIGNED)
        return read_model(ALIGNED) if copied and copied["name"] == name else None
    findings.figures[tags.COMPARED_WITH] = str(current.version)
    try:
        return read_model(folder_of(client, current))
    except Gone as error:
        findings.objections.append(
            f"{error}, so there is no champion to compare with. Run `python -m flows promote` to go on "
            "with this model, and rebuild every index"
        )
        return None


def _version(
    client: "MlflowClient",
    name: str,
    run_id: str,
    model: Model,
    alignment: Alignment | None,
    identity: dict[str, str],
) -> "ModelVersion":
    """The version that holds this model in this space, which is made if there is none."""
    for version in reversed(versions(client, name)):
        same = all(version.tags.get(key) == identity[key] for key in (tags.MODEL_HASH, tags.SPACE))
        if same and version.run_id == run_id and REPLACED not in version.tags and has_files(client, version):
            return version
    space, path = identity[tags.SPACE], "model"
    if alignment and space != model.space:
        path = f"versions/{space}"
        with scratch("version") as place:
            rewrite_model(alignment.apply(model), place / identity[tags.MODEL], space)
            log_model(client, run_id, place / identity[tags.MODEL], path)
    return register(client, name, run_id, path, identity)


def _outcome(
    findings: gate.Findings, current: "ModelVersion | None", settings: RefreshSettings
) -> tuple[str, str]:
    if findings.objections:
        return "held", "; ".join(findings.objections)
    outcome = "promoted" if settings.promote == "auto" else "awaiting approval"
    if current:
        return outcome, f"there is no significant loss against version {current.version}"
    return outcome, "there was no champion"


def _log_drift(
    client: "MlflowClient",
    run_id: str,
    new: Model,
    old: Model,
    numbers: tuple[str, str],
    settings: RefreshSettings,
) -> str:
    required = gate.required_spellings(new, settings)
    found = drift(new, old, required, gate.forgotten([*new.words, *old.words, *required]))
    path = f"drift/from-version-{numbers[1]}"
    client.log_dict(run_id, found, f"{path}.json")
    client.log_text(run_id, drift_page(found, *(f"version {number}" for number in numbers)), f"{path}.html")
    return artifact_link(client, run_id, f"{path}.html")


def _record(client: "MlflowClient", version: "ModelVersion", values: dict[str, str]) -> None:
    """MLflow limits the characters of a tag's name, and the length of its value."""
    set_tags(client, version, {re.sub(r"[^\w.-]+", "_", k): v[:LONGEST_TAG] for k, v in values.items()})
