"""Finding and deleting what MLflow holds of a text from before a name was removed from it.

A run is judged by its origin and goes whole: a name that was cut into two words is in no file's spelling.
"""

import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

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
from hanvec.registry.runs import REFRESHED_FOR, WORKSPACE, versions_of
from hanvec.registry.stored import ORIGIN
from hanvec.registry.versions import ALIAS, MODEL_HASH, REASON, Registry

# The owner of a run that an earlier release logged to a team's store. No name can be this.
UNKNOWN = "?"


@dataclass
class Tainted:
    """What was found. Nothing is deleted while a `champion` is among it."""

    champion: str | None = None
    runs: list[Run] = field(default_factory=list)
    versions: list[ModelVersion] = field(default_factory=list)
    folders: list[Path] = field(default_factory=list)
    out_of_reach: list[str] = field(default_factory=list)

    @property
    def copies(self) -> list[str]:
        """Name each thing that is to be deleted."""
        return [
            *map(_title, self.versions),
            *(f"the files of the MLflow run '{run.info.run_name}'" for run in self.runs),
            *(str(folder.relative_to(home())) for folder in self.folders),
        ]


def find_tainted(name: str, forget: ForgetList) -> Tainted:
    """Return this workspace's runs, versions and copies of versions that `forget` was not applied to."""
    with locked(name) as registry:
        return _find(registry, forget)


def delete_tainted(name: str, forget: ForgetList) -> None:
    """Delete all that `find_tainted` finds. The runs keep their parameters and scores."""
    with locked(name) as registry:
        client, found = registry.client, _find(registry, forget)
        if found.champion:
            raise HanvecError(
                f"nothing was deleted, since the champion is among the copies: {found.champion}"
            )
        for version in found.versions:
            for key in version.tags:  # MLflow would keep them
                client.delete_model_version_tag(version.name, version.version, key)
            client.delete_model_version(version.name, version.version)
        for run in found.runs:
            delete_files(registry, run)
        for folder in found.folders:
            remove(folder)
        file = store_file()
        if file:
            with closing(sqlite3.connect(file, timeout=60)) as database:
                database.execute("VACUUM")  # deleted rows stay in SQLite's free pages


def _find(registry: Registry, forget: ForgetList) -> Tainted:
    client, found = registry.client, Tainted()
    judged = set()
    for run in list(all_runs(client)):
        versions, title = versions_of(client, run), f"the MLflow run '{run.info.run_name}'"
        judged.add(run.info.run_id)
        owner = _owner(registry, run, versions)
        if owner not in (registry.name, UNKNOWN):
            continue
        if not can_reach(registry, run):
            found.out_of_reach.append(f"{title}, whose files lie elsewhere")
        elif _is_tainted(registry, run, forget):
            if owner == UNKNOWN:
                found.out_of_reach.append(f"{title}, which may be another workspace's")
            else:
                found.runs.append(run)
                found.versions += versions
    doomed = set(map(_title, found.versions))
    for version in registry.versions().values():
        is_foreign = version.run_id not in judged and registry.has_files(version)
        if is_foreign and taint(read_model(registry.folder(version)), forget):
            found.out_of_reach.append(f"{_title(version)}, which was registered from another experiment")
        # A reason may name missing required words, which come from the settings and not from the text.
        if _title(version) not in doomed and forget.found_in(version.tags.get(REASON, "")):
            found.versions.append(version)
    for version in found.versions:
        if str(client.get_registered_model(version.name).aliases.get(ALIAS)) == str(version.version):
            found.champion = _title(version)
    copies = {model.parents[1]: model for model in (home() / DOWNLOADS).glob("*/artifacts/*")}
    copies |= {model: model for model in home().glob(str(ALIGNED))}
    found.folders = [
        copy for copy, model in copies.items() if not is_whole(model) or taint(read_model(model), forget)
    ]
    return found


def _owner(registry: Registry, run: Run, versions: list[ModelVersion]) -> str | None:
    """Return the `refresh.name` of the workspace that logged a run, or None if hanvec did not log it.

    A team's store also has the runs of other workspaces, which never had this list.
    """
    tags, file = run.data.tags, store_file()
    if any(version.name == registry.name for version in versions):
        return registry.name
    if MODEL_HASH not in tags:
        return None
    is_own_store = file and file.resolve().is_relative_to(home())
    return registry.name if is_own_store else tags.get(WORKSPACE, tags.get(REFRESHED_FOR, UNKNOWN))


def _is_tainted(registry: Registry, run: Run, forget: ForgetList) -> bool:
    """Return whether a run has files that are not known to be clean."""
    client, root = registry.client, run.info.artifact_uri
    files = {entry.path for entry in client.list_artifacts(run.info.run_id)}
    if ORIGIN not in files:
        return bool(files and forget)
    records = json.loads(load_text(f"{root}/{ORIGIN}"))
    # Vectors that were published by others have no text to judge by, so the vocabulary is searched too.
    models = client.list_artifacts(run.info.run_id, "model/artifacts")
    listed = (file.path for model in models for file in client.list_artifacts(run.info.run_id, model.path))
    words = (load_text(f"{root}/{path}").split()[::2] for path in listed if path.endswith(".tsv"))
    return any(is_tainted(record, forget) for record in records or [None]) or any(map(forget.among, words))


def _title(version: ModelVersion) -> str:
    return f"{version.name} version {version.version}"
