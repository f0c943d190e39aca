"""Put the registry right after an upgrade, a kill, or a person's work in MLflow itself."""

from contextlib import suppress
from typing import TYPE_CHECKING

from hanvec.errors import warn
from hanvec.registry import versions as tags
from hanvec.registry.champion import ALIGNED, aligned_version
from hanvec.registry.client import experiment
from hanvec.registry.promotion import crown, is_aligned, write_champion
from hanvec.registry.registered import Gone
from hanvec.registry.stored import log_model
from hanvec.registry.versions import (
    champion_of,
    folder_of,
    locked,
    register,
    set_tags,
    source_of,
    space_of,
    versions,
)

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities.model_registry import ModelVersion


def mend(name: str) -> None:
    """Mend the registered model `name`. This changes nothing, and is quick, if all is well."""
    with locked() as client:
        mend_with(client, name)


def mend_with(client: "MlflowClient", name: str) -> None:
    for version in versions(client, name):
        with suppress(Gone):
            _upgrade(client, version)
    champion = champion_of(client, name)
    if not champion:
        return
    try:
        folder_of(client, champion)
    except Gone as error:
        _restore(client, champion, error)
        return
    if tags.REPLACED not in champion.tags:
        # The alias was moved in MLflow's own pages, or the flow was killed just after it had moved it.
        before = aligned_version(ALIGNED)
        if before and before["name"] == name and not is_aligned(champion):
            set_tags(client, champion, {tags.REPLACED: before["version"]})
        else:
            set_tags(client, champion, {tags.REPLACED: champion.tags.get(tags.COMPARED_WITH, "none")})
    write_champion(client, champion)


def _upgrade(client: "MlflowClient", version: "ModelVersion") -> None:
    """The first release registered a `runs:/` address, and knew a version only by its run."""
    if not str(version.source).startswith("runs:/"):
        return
    source = source_of(client, version)
    if tags.MODEL_HASH not in version.tags:
        if version.tags.get(tags.DECISION) == tags.ROLLED_BACK:
            space_of(client, version)
        of_run = client.get_run(str(version.run_id)).data.tags
        set_tags(client, version, {key: of_run.get(key, "") for key in (tags.MODEL, tags.MODEL_HASH)})
    _set_source(client, version, source)


def _set_source(client: "MlflowClient", version: "ModelVersion", source: str) -> None:
    """MLflow has no call for this, so it is possible only where we reach its database without a server."""
    engine = getattr(client._get_registry_client().store, "engine", None)
    if engine is None:
        return
    from sqlalchemy import text

    update = text(
        "UPDATE model_versions SET source = :source, storage_location = :source "
        "WHERE name = :name AND version = :version"
    )
    with engine.begin() as database:
        database.execute(update, {"source": source, "name": version.name, "version": int(version.version)})


def _restore(client: "MlflowClient", champion: "ModelVersion", error: Gone) -> None:
    """`mlflow gc` deletes a version's files with its run. `aligned/` has them too, so register them again."""
    if not is_aligned(champion):
        warn(
            f"{error}, so the champion does not load. Run `python -m flows rollback`, or else "
            "`python -m flows refresh --force` and then `python -m flows promote`."
        )
        return
    run_id = client.create_run(experiment(client), run_name=f"restored-{champion.version}").info.run_id
    log_model(client, run_id, ALIGNED)
    client.set_terminated(run_id)
    restored = register(client, champion.name, run_id, "model", champion.tags)
    crown(client, restored, champion)
    set_tags(client, restored, {tags.REPLACED: champion.tags.get(tags.REPLACED, "none")})
    set_tags(client, champion, {tags.FILES: "deleted"})
    warn(f"{error}. The champion was restored from {ALIGNED}/, and is now version {restored.version}.")
