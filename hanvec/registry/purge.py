"""Finding and deleting what MLflow holds of a text from before a name was removed from it.

A run is judged by its origin and goes whole: a name that was cut into two words is in no file's spelling.
"""

import json
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial

from mlflow import MlflowClient
from mlflow.artifacts import load_text
from mlflow.entities import Run
from mlflow.entities.model_registry import ModelVersion

from hanvec.errors import HanvecError
from hanvec.io.files import remove
from hanvec.layout import home
from hanvec.model.folder import read_model
from hanvec.privacy.forget import ForgetList
from hanvec.privacy.origin import is_tainted
from hanvec.registry.aligned import ALIGNED
from hanvec.registry.artifacts import DOWNLOADS
from hanvec.registry.client import store_file
from hanvec.registry.copies import is_whole
from hanvec.registry.experiment import all_runs
from hanvec.registry.gate import taint
from hanvec.registry.lock import locked
from hanvec.registry.prune import can_reach, delete_files
from hanvec.registry.runs import versions_of
from hanvec.registry.stored import ORIGIN
from hanvec.registry.versions import ALIAS, Registry

# The owner of a run that an earlier release logged to a team's store. No name can be this.
UNKNOWN = "?"


@dataclass
class Tainted:
    """What was found. Nothing is deleted while a `champion` is among it."""

    champion: str | None = None
    copies: dict[str, Callable[[], None]] = field(default_factory=dict)  # how to delete each
    out_of_reach: list[str] = field(default_factory=list)

    def add(self, client: MlflowClient, version: ModelVersion) -> None:
        title = f"{version.name} version {version.version}"
        self.copies[title] = partial(_delete_version, client, version)
        if str(client.get_registered_model(version.name).aliases.get(ALIAS)) == str(version.version):
            self.champion = title


def find_tainted(name: str, forget: ForgetList) -> Tainted:
    """Return this workspace's runs, versions and copies of versions that `forget` was not applied to."""
    with locked(name) as registry:
        return _find(registry, forget)


def delete_tainted(name: str, forget: ForgetList) -> None:
    """Delete all that `find_tainted` finds. The runs keep their parameters and scores."""
    with locked(name) as registry:
        found, file = _find(registry, forget), store_file()
        if found.champion:
            raise HanvecError(f"nothing was deleted, since the champion is among it: {found.champion}")
        for delete in found.copies.values():
            delete()
        if file:
            with closing(sqlite3.connect(file, timeout=60)) as database:
                database.execute("VACUUM")  # deleted rows stay in SQLite's free pages


def _find(registry: Registry, forget: ForgetList) -> Tainted:
    client, found = registry.client, Tainted()
    runs = {run.info.run_id: run for run in all_runs(client)}
    for run in runs.values():
        versions = versions_of(client, run)
        owner = _owner(registry, run, versions)
        title = f"the files of the MLflow run '{run.info.run_name}' ({run.info.run_id[:8]})"
        if owner not in (registry.name, UNKNOWN) or _is_clean(registry, run, forget):
            continue
        if owner == UNKNOWN or not can_reach(registry, run):
            found.out_of_reach.append(f"{title}, which lie elsewhere or may be another workspace's")
            continue
        for version in versions:
            found.add(client, version)
        found.copies[title] = partial(delete_files, registry, run)
    for number, version in registry.versions().items():
        is_foreign = version.run_id not in runs and registry.has_files(version)
        if is_foreign and taint(read_model(registry.folder(version)), forget):
            found.out_of_reach.append(f"version {number}, which was registered from another experiment")
        # A reason may name missing required words, which come from the settings and not from the text.
        if forget.found_in(version.tags.get("reason", "")):
            found.add(client, version)
    for model in [*(home() / DOWNLOADS).glob("*/artifacts/*"), *home().glob(str(ALIGNED))]:
        if not is_whole(model) or taint(read_model(model), forget):
            found.copies[str(model.relative_to(home()))] = partial(remove, model)
    return found


def _delete_version(client: MlflowClient, version: ModelVersion) -> None:
    for key in version.tags:  # MLflow would keep them
        client.delete_model_version_tag(version.name, version.version, key)
    client.delete_model_version(version.name, version.version)


def _owner(registry: Registry, run: Run, versions: list[ModelVersion]) -> str | None:
    """Return the `refresh.name` of the workspace that logged a run, or None if hanvec did not log it.

    A team's store also has the runs of other workspaces, which never had this list.
    """
    tags, file = run.data.tags, store_file()
    if any(version.name == registry.name for version in versions):
        return registry.name
    if "model_hash" not in tags:
        return None
    is_own_store = file and file.resolve().is_relative_to(home())
    return registry.name if is_own_store else tags.get("workspace", tags.get("refreshed_for", UNKNOWN))


def _is_clean(registry: Registry, run: Run, forget: ForgetList) -> bool:
    """Return whether a run is known to have no files, or only those of text without the listed names."""
    if not can_reach(registry, run):
        return run.data.tags.get("files") == "deleted"
    listed, root = partial(registry.client.list_artifacts, run.info.run_id), run.info.artifact_uri
    if ORIGIN not in (entry.path for entry in listed()):
        return not listed()
    if any(is_tainted(record, forget) for record in json.loads(load_text(f"{root}/{ORIGIN}"))):
        return False
    # Vectors that were published by others have no text to judge by, so the vocabulary is searched too.
    files = (file.path for model in listed("model/artifacts") for file in listed(model.path))
    return not any(
        forget.among(load_text(f"{root}/{path}").split()[::2]) for path in files if path.endswith(".tsv")
    )
