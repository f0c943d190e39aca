"""The versions and artifacts in MLflow that hold a word of a `forget` list."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from hanvec.layout import scratch
from hanvec.registry.champion import ALIAS
from hanvec.registry.mentions import Copy, Found, Search
from hanvec.registry.prune import all_runs, delete_artifact, delete_files, versions_of
from hanvec.registry.registered import local_folder

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run
    from mlflow.entities.model_registry import ModelVersion

MODEL_FOLDERS = {"model", "versions"}


def search_runs(client: "MlflowClient", search: Search, found: Found) -> None:
    """A run whose model has such a word loses all of its files. Any other loses only the pages that do."""
    for run in all_runs(client):
        holding = {
            path.partition("/")[0] for path in _files(client, run) if _holds(client, run, path, search)
        }
        title = f"the MLflow run '{run.info.run_name}'"
        if not holding & MODEL_FOLDERS:
            for path in sorted(holding):
                found.copies.append(Copy(f"{path}/ of {title}", partial(delete_artifact, run, path)))
            continue
        versions = versions_of(client, run)
        names = [f"{version.name} version {version.version}" for version in versions]
        if any(_is_champion(client, version) for version in versions):
            found.champions += names
        else:
            what = ", ".join([*names, f"the files of {title}"])
            found.copies.append(Copy(what, partial(delete_files, client, run)))


def _is_champion(client: "MlflowClient", version: "ModelVersion") -> bool:
    return str(client.get_registered_model(version.name).aliases.get(ALIAS)) == str(version.version)


def _files(client: "MlflowClient", run: "Run", folder: str | None = None) -> Iterator[str]:
    """The run's artifacts that can hold words: not its arrays, and not its copy of the library."""
    for entry in client.list_artifacts(run.info.run_id, folder):
        is_library = entry.path.endswith("/code") and "/artifacts/" not in entry.path
        if entry.is_dir and not is_library:
            yield from _files(client, run, entry.path)
        elif not entry.is_dir and not entry.path.endswith(".npy"):
            yield entry.path


def _holds(client: "MlflowClient", run: "Run", path: str, search: Search) -> bool:
    if folder := local_folder(run.info.artifact_uri):
        return search.in_path(folder / path)
    with scratch("purge") as place:
        return search.in_path(Path(client.download_artifacts(run.info.run_id, path, str(place))))
