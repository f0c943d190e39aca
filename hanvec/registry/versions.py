"""The versions of a registered model: their tags, and where their files are."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from hanvec.errors import HanvecError
from hanvec.layout import home, work
from hanvec.model.folder import own_space, read_model
from hanvec.registry.champion import ALIAS
from hanvec.registry.client import connect, server_address
from hanvec.registry.registered import Gone, direct_source, stored_model

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities.model_registry import ModelVersion

# The tags of a version.
MODEL = "model"  # the entry of `models`
MODEL_HASH = "model_hash"  # of the folder as it was trained, which its run has too
SPACE = "space"
OWN_SPACE = "space_as_trained"  # the same for any two folders with the same vectors
DECISION = "decision"
COMPARED_WITH = "compared_with"
REPLACED = "replaced"  # on every version that has been champion: the one that it took over from, or "none"
CROWNED = "champion_since"
FILES = "files"  # "deleted" once they were pruned or purged

ROLLED_BACK = "rolled back"


@contextmanager
def locked() -> Iterator["MlflowClient"]:
    """A client for changing the registry. A person's rollback must not fall in the middle of the gate."""
    with FileLock(work() / "registry.lock"), connect() as client:
        yield client


def versions(client: "MlflowClient", name: str) -> list["ModelVersion"]:
    """Every version, the oldest first."""
    found = client.search_model_versions(f"name = '{name}'")
    return sorted(found, key=lambda version: int(version.version))


def existing(client: "MlflowClient", name: str, number: str | None) -> "ModelVersion":
    """The version with that number, by default the newest."""
    found = {str(version.version): version for version in versions(client, name)}
    if not found:
        raise HanvecError(f"the registry has no model '{name}' yet: `python -m flows refresh` registers one")
    if number and str(number) not in found:
        raise HanvecError(f"'{name}' has no version {number}, only {', '.join(found)}")
    return found[str(number or [*found][-1])]


def champion_of(client: "MlflowClient", name: str) -> "ModelVersion | None":
    if not client.search_registered_models(f"name = '{name}'"):
        return None
    number = client.get_registered_model(name).aliases.get(ALIAS)
    return client.get_model_version(name, number) if number else None


def register(
    client: "MlflowClient", name: str, run_id: str, path: str, tags: dict[str, str]
) -> "ModelVersion":
    """Make the run's artifact `path` a version. Under a `runs:/` address, every load would leave a copy."""
    if not client.search_registered_models(f"name = '{name}'"):
        client.create_registered_model(name, description="Chinese words or sentences in, vectors out.")
    source = f"{client.get_run(run_id).info.artifact_uri}/{path}"
    return client.create_model_version(name, source, run_id, tags)


def set_tags(client: "MlflowClient", version: "ModelVersion", tags: dict[str, str]) -> None:
    for key, value in tags.items():
        if version.tags.get(key) != value:
            client.set_model_version_tag(version.name, version.version, key, value)
            version.tags[key] = value


def artifact_path(version: "ModelVersion") -> str:
    """Where among its run's artifacts a version lies: `model` as trained, or `versions/SPACE` if rotated."""
    _, is_rotated, space = str(version.source).rpartition("/versions/")
    return f"versions/{space}" if is_rotated and "/" not in space else "model"


def artifact_link(client: "MlflowClient", run_id: str, path: str) -> str:
    """Where a browser finds a run's artifact: in the server's pages, or else in the store itself."""
    run = client.get_run(run_id).info
    if site := server_address(client):
        return f"{site}/#/experiments/{run.experiment_id}/runs/{run_id}/artifacts/{path}"
    return f"{run.artifact_uri}/{path}"


def source_of(client: "MlflowClient", version: "ModelVersion") -> str:
    """The address of a version's files. Raises `Gone` if it went with the version's run."""
    source = str(version.source)
    if not source.startswith("runs:/"):
        return source
    from mlflow import MlflowException

    try:
        return direct_source(source, client.get_run(str(version.run_id)).info.artifact_uri)
    except MlflowException as error:
        if error.error_code == "RESOURCE_DOES_NOT_EXIST":
            raise Gone("its run was deleted") from None
        raise


def folder_of(client: "MlflowClient", version: "ModelVersion") -> Path:
    """A version's model folder: in place if the store is on this machine, or else a download of it."""
    try:
        if version.tags.get(FILES) != "deleted":
            return stored_model(source_of(client, version), home())
    except Gone:
        pass
    raise Gone(f"the files of version {version.version} of '{version.name}' have been deleted")


def has_files(client: "MlflowClient", version: "ModelVersion") -> bool:
    try:
        folder_of(client, version)
    except Gone:
        return False
    return True


def space_of(client: "MlflowClient", version: "ModelVersion") -> str | None:
    """The id of a version's space. The first release tagged none, so it is then found from the files."""
    if SPACE not in version.tags:
        try:
            model = read_model(folder_of(client, version))
        except Gone:
            return None
        set_tags(client, version, {OWN_SPACE: own_space(model), SPACE: model.space})
    return str(version.tags[SPACE])
