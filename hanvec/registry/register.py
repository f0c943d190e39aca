"""Register a trained model in the champion's space, and decide whether it takes over."""

from dataclasses import dataclass, field

from mlflow.entities.model_registry import ModelVersion

from hanvec.io import digests
from hanvec.io.markdown import plain
from hanvec.layout import MODELS, REPORTS, SCORES, home, scratch
from hanvec.model.folder import Model, own_space, read_model, rewrite_model
from hanvec.model.space import Alignment
from hanvec.privacy.forget import ForgetList
from hanvec.registry.aligned import ALIGNED, aligned_info
from hanvec.registry.artifacts import local_folder
from hanvec.registry.client import server_address
from hanvec.registry.gate import Gate, required_spellings, taint
from hanvec.registry.lock import locked
from hanvec.registry.promotion import follow_alias, set_champion
from hanvec.registry.provenance import Snapshot, describe_text
from hanvec.registry.runs import log_run
from hanvec.registry.settings import RefreshSettings
from hanvec.registry.versions import Registry, created
from hanvec.report.card import addressed
from hanvec.report.drift import write_drift
from hanvec.scoring.results.scores import Scored, read_results


@dataclass(frozen=True)
class Decision:
    version: str
    outcome: str  # promoted, held, awaiting approval, or unchanged
    reason: str
    figures: dict[str, str] = field(default_factory=dict)
    drift: str | None = None  # the page that shows what changed: on the server, or from the workspace's top


def consider(entry: str, settings: RefreshSettings, forget: ForgetList, snapshot: Snapshot) -> Decision:
    """Log and register the model `entry`, and make it the champion if it passes the gate.

    After a kill or an outage at any point, another call finishes the work.
    """
    model = read_model(MODELS / entry)
    identity = {
        "model": entry,
        "model_hash": digests.of_path(MODELS / entry),
        "space_as_trained": own_space(model),
    }
    with locked(settings.name) as registry:
        problem = follow_alias(registry)
        champion = registry.champion()
        earlier = _earlier_decision(registry, identity, champion) if champion and not problem else None
        if earlier:
            return earlier

        gate = Gate(model, settings, [problem] if problem else [])
        gate.check_requirements(forget)
        # `aligned/` outlives a lost registry, as do the indexes that were made with it.
        served = read_model(home() / ALIGNED) if aligned_info(home(), settings.name) else None
        alignment = None
        if served:
            gate.check_size(served)
            alignment = gate.check_space(served) if settings.align else None
            _check_scores(gate, registry, read_results(SCORES / entry), served, champion)
        space = served.space if served and alignment else model.space
        version = _version(registry, model, alignment, identity | {"space": space}, snapshot)
        number = str(version.version)
        figures = {"best_in_space": number, **gate.figures, "space": space}
        registry.tag(version, figures)

        link = drift = None
        # The page lists the words that either model has, however a name was cut into them.
        if champion and served and not (problem or taint(model, forget) or taint(served, forget)):
            required = [word for word in required_spellings(model, settings) if not forget.found_in(word)]
            link, drift = _log_drift(registry, (model, served), (version, champion), required)
        outcome, reason = _outcome(gate, served, space)
        registry.decide(_describe(registry, version, model, snapshot, link), outcome, reason)
        if outcome == "promoted":
            set_champion(registry, version, champion)
    return Decision(number, outcome, reason, figures, drift)


def _earlier_decision(
    registry: Registry, identity: dict[str, str], champion: ModelVersion
) -> Decision | None:
    """Return the decision that was already made on this model, or None.

    A model that has been champion, and above all one that was rolled back, must not be promoted again.
    """
    current = f"the champion is version {champion.version}"
    if champion.tags.get("model_hash") == identity["model_hash"]:
        return Decision(str(champion.version), "unchanged", f"the model is the same; {current}")
    for number, version in reversed(registry.versions().items()):
        # An upgrade can change a folder's description and leave its vectors as they were.
        same_vectors = version.tags.get("space_as_trained") == identity["space_as_trained"]
        same_folder = version.tags.get("model_hash") == identity["model_hash"]
        if version.tags.get("decision") == "rolled back" and (same_vectors or same_folder):
            return Decision(number, "unchanged", f"the model is the one that was rolled back; {current}")
        if "champion_since" in version.tags and same_folder:
            return Decision(number, "unchanged", f"the model has been champion before; {current}")
    return None


def _check_scores(
    gate: Gate, registry: Registry, scores: list[Scored], served: Model, champion: ModelVersion | None
) -> None:
    """Compare with the champion and with the best of its space, and note if that one stays the best.

    Against the champion alone, losses that are each too small to detect would add up.
    """
    lead = gate.check_scores(scores, served, "the champion")
    if not champion:
        return
    mark = gate.figures["compared_with"] = str(champion.version)
    best = registry.versions().get(champion.tags.get("best_in_space", mark))
    if best and str(best.version) != mark and registry.has_files(best):
        mark = str(best.version)
        lead = gate.check_scores(
            scores, read_model(registry.folder(best)), f"version {mark}, the best of this space"
        )
    if lead < 0:
        gate.figures["best_in_space"] = mark


def _version(
    registry: Registry,
    model: Model,
    alignment: Alignment | None,
    identity: dict[str, str],
    snapshot: Snapshot,
) -> ModelVersion:
    """Return the version that holds this model in this space, which is made if there is none."""
    for version in reversed(registry.versions().values()):
        same = all(version.tags.get(key) == identity[key] for key in ("model_hash", "space"))
        if same and "champion_since" not in version.tags and registry.has_files(version):
            return version
    entry, space = identity["model"], identity["space"]
    with scratch("version") as place:
        folder = MODELS / entry
        if alignment and space != model.space:
            folder = place / entry
            rewrite_model(alignment.apply(model), folder, space)
        run_id = log_run(registry, entry, snapshot, folder)
    return registry.register(run_id, identity, None)


def _outcome(gate: Gate, served: Model | None, space: str) -> tuple[str, str]:
    """Return the decision and its reason."""
    outcome = "promoted" if gate.settings.promote == "auto" else "awaiting approval"
    reason = "there was no champion"
    if gate.objections:
        outcome, reason = "held", "; ".join(gate.objections)
    elif served:
        reason = f"there is no significant loss against version {served.info['registered']['version']}"
    if served and space != served.space:
        reason += ". It starts a new space, so every index must be rebuilt once it is the champion"
    return outcome, reason


def _log_drift(
    registry: Registry,
    models: tuple[Model, Model],
    versions: tuple[ModelVersion, ModelVersion],
    required: list[str],
) -> tuple[str, str]:
    """Log the drift from the second of each pair to the first.

    Returns its page's address within MLflow's own pages, and where people find it from outside them.
    """
    new, old = versions
    with scratch("drift") as place:
        numbers, dates = (str(new.version), str(old.version)), (created(new)[:10], created(old)[:10])
        write_drift(*models, place, versions=numbers, dates=dates, entry=new.tags["model"], required=required)
        registry.client.log_artifacts(str(new.run_id), str(place), "drift")
    run, site = registry.client.get_run(str(new.run_id)).info, server_address(registry.client)
    link = f"#/experiments/{run.experiment_id}/runs/{run.run_id}/artifacts/drift/index.html"
    file = f"{local_folder(run.artifact_uri) or run.artifact_uri}/drift/index.html"
    return link, f"{site}/{link}" if site else file.removeprefix(f"{home()}/")


def _describe(
    registry: Registry, version: ModelVersion, model: Model, snapshot: Snapshot, drift: str | None
) -> ModelVersion:
    """Say what a version was made from and how to get back there, and make its card load this version."""
    card = REPORTS / "cards" / f"{version.tags['model']}.md"
    if card.exists():
        text = addressed(card.read_text("utf-8"), f"models:/{registry.name}/{version.version}")
        registry.client.log_text(str(version.run_id), text, f"report/{card.name}")
    description = (
        f"Made from {plain(describe_text(model.info['corpus']))}.\n\n"
        f"To restore the workspace that made it: `{snapshot.restore}`"
    )
    if drift:
        description += f"\n\n[Which words came, went and moved]({drift})"
    return registry.client.update_model_version(registry.name, version.version, description)
