"""Moving the `champion` alias, and keeping `aligned/` in step with it."""

import json
from pathlib import Path

from mlflow.entities.model_registry import ModelVersion

from hanvec.errors import HanvecError, warn
from hanvec.io import digests
from hanvec.layout import MODELS, home
from hanvec.model.folder import read_model, rewrite_model
from hanvec.model.space import fit_alignment
from hanvec.privacy.forget import ForgetList
from hanvec.registry.aligned import ALIGNED, aligned_info, is_aligned, unaccepted_space, write_aligned
from hanvec.registry.artifacts import local_folder
from hanvec.registry.client import server_address
from hanvec.registry.experiment import experiment
from hanvec.registry.gate import taint
from hanvec.registry.lock import locked
from hanvec.registry.stored import ORIGIN, log_model
from hanvec.registry.versions import ALIAS, Gone, Registry, is_promoted, now


def promote(name: str, forget: ForgetList, version: str | None = None) -> str:
    """Make `version`, by default the newest, the champion, whatever the gate said. Return its number."""
    with locked(name) as registry:
        follow_alias(registry)
        new = registry.version(version)
        _check_servable(registry, new, forget)
        number, verdict = str(new.version), new.tags.get("decision")
        registry.tag(new, {"best_in_space": number})
        if not is_promoted(new) or number != (registry.aliases() or {}).get(ALIAS):
            earlier = f"before that it was {verdict}, since {new.tags.get('reason')}"
            registry.decide(new, "promoted by a person", earlier if verdict else "the gate has not judged it")
            set_champion(registry, new, _promoted(registry))
    return number


def rollback(name: str, forget: ForgetList) -> str:
    """Give the alias back to the version that the champion replaced, and return its number."""
    with locked(name) as registry:
        follow_alias(registry)
        rejected = _champion(registry)
        # After an alias was moved by hand to another space, the way back is to the one still being served.
        served = None if is_promoted(rejected) else _promoted(registry)
        previous = served or _predecessor(registry, rejected)
        _check_servable(registry, previous, forget)
        registry.decide(rejected, "rolled back", f"a person went back to version {previous.version}")
        registry.decide(previous, "restored", f"a person rolled back version {rejected.version}")
        set_champion(registry, previous, None)
    folder = MODELS / rejected.tags.get("model", "")
    if folder.is_dir() and digests.of_path(folder) == rejected.tags.get("model_hash"):
        print(
            f"{folder} is still the rejected model, version {rejected.version}. "
            f"For the one that is served, give `{ALIAS}` as the model, or use {ALIGNED}/."
        )
    return str(previous.version)


def align(name: str, out: Path, version: str | None = None, to: str | None = None) -> tuple[str, str]:
    """Write `version` (the champion) rotated into the space of `to` (the version that it replaced)."""
    only_champion = out.resolve() == home() / ALIGNED
    if out.exists() and not only_champion:
        raise HanvecError(f"{out} exists already: name a new folder")
    with locked(name) as registry:
        follow_alias(registry)
        new = old = registry.version(version) if version else _champion(registry)
        if not only_champion:
            old = registry.version(to) if to else _predecessor(registry, new)
            model, target = read_model(registry.folder(new)), read_model(registry.folder(old))
            rewrite_model(fit_alignment(model, target).apply(model), out, target.space)
        elif to or not is_aligned(registry, new):
            raise HanvecError(f"{ALIGNED}/ always holds the champion as it is served: name a new folder")
    return str(new.version), str(old.version)


def reconcile(name: str) -> str | None:
    """Bring the registry and `aligned/` into step. Return what is wrong, if it takes a person."""
    with locked(name) as registry:
        return follow_alias(registry)


def follow_alias(registry: Registry) -> str | None:
    """Make `aligned/` and the tags agree with the alias, or return what a person must do.

    They can differ after a kill, a change of store, or a person's work in MLflow itself.
    """
    champion = registry.champion()
    if not champion:
        return None
    try:
        problem = unaccepted_space(registry, champion)
        if problem:
            return problem
        registry.folder(champion)
        if not is_promoted(champion):
            # If the gate promoted it, the flow was killed just after it had moved the alias.
            if champion.tags.get("decision") != "promoted" or "champion_until" in champion.tags:
                registry.decide(champion, "promoted by a person", "its alias was set in MLflow")
            set_champion(registry, champion, _promoted(registry))
        write_aligned(registry, champion)
        if server_address(registry.client) and local_folder(registry.source(champion)):
            raise Gone(f"only this machine has the files of version {champion.version}")
    except Gone as error:
        if not is_aligned(registry, champion):
            return (
                f"{error}, so the champion does not load. Run `python -m flows promote` with a version "
                "that does, or after the next refresh"
            )
        number = _register_again(registry, champion)
        warn(f"{error}. The champion was restored from {ALIGNED}/, and is now version {number}.")
    return None


def set_champion(registry: Registry, version: ModelVersion, replaced: ModelVersion | None) -> None:
    """Give `version` the alias and put it in `aligned/`. A rollback from it will go to `replaced`."""
    if replaced and str(replaced.version) != str(version.version):
        registry.tag(version, {"replaced": str(replaced.version)})
    registry.client.set_registered_model_alias(registry.name, ALIAS, version.version)
    for other in filter(is_promoted, registry.versions().values()):
        registry.tag(other, {"champion_until": now()})
    registry.client.delete_model_version_tag(registry.name, version.version, "champion_until")
    registry.tag(version, {"space": registry.space(version), "champion_since": now()})
    write_aligned(registry, version)


def _register_again(registry: Registry, champion: ModelVersion) -> str:
    """Make a new version of the champion from `aligned/`, and return its number."""
    client = registry.client
    run_id = client.create_run(experiment(client), run_name=f"restored-{champion.version}").info.run_id
    client.log_text(run_id, json.dumps([aligned_info(home())["corpus"]]), ORIGIN)
    log_model(client, run_id, home() / ALIGNED)
    client.set_terminated(run_id)
    kept = {key: value for key, value in champion.tags.items() if key not in ("champion_since", "files")}
    restored = registry.register(run_id, kept, champion.description)
    set_champion(registry, restored, None)
    return str(restored.version)


def _check_servable(registry: Registry, version: ModelVersion, forget: ForgetList) -> None:
    """Refuse a version that does not load, or that may hold a forgotten name."""
    reason = taint(read_model(registry.folder(version)), forget)
    if reason:
        raise HanvecError(f"version {version.version} must not be served: {reason}")


def _promoted(registry: Registry) -> ModelVersion | None:
    """Return the version that hanvec last made the champion, wherever the alias has been moved since."""
    promoted = filter(is_promoted, reversed(registry.versions().values()))
    return next((one for one in promoted if one.tags.get("decision") != "rolled back"), None)


def _champion(registry: Registry) -> ModelVersion:
    champion = registry.champion()
    if not champion:
        raise HanvecError(f"'{registry.name}' has no champion yet. See `python -m flows status`.")
    return champion


def _predecessor(registry: Registry, version: ModelVersion) -> ModelVersion:
    """Return the version that `version` replaced, or was held against."""
    number = version.tags.get("replaced", version.tags.get("compared_with", "none"))
    if number == "none":
        raise HanvecError(f"version {version.version} of '{version.name}' had no champion before it")
    return registry.version(number)
