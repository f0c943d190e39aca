"""Deleting the files of old versions and runs from MLflow. Their parameters, scores and tags stay."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from hanvec.registry import versions
from hanvec.registry.client import experiment
from hanvec.registry.runs import REFRESHED_FOR
from hanvec.registry.versions import FILES, MODEL, MODEL_HASH

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run
    from mlflow.entities.model_registry import ModelVersion

DELETED = "deleted"


def prune(name: str, keep: int, in_use: set[str]) -> tuple[list[str], set[str]]:
    """Keep the newest `keep` versions of `name`, and as many runs of each model that its refreshes trained.

    Protected versions stay too, and the models whose digests are in `in_use`.
    Returns the numbers of the versions that lost their files, and the digests of those that have theirs.
    """
    with versions.locked() as client:
        ours = versions.versions(client, name)
        whole = [version for version in ours if version.tags.get(FILES) != DELETED]
        numbers = _protected(client, name) | {str(version.version) for version in whole[-keep:]}
        kept = [v for v in whole if str(v.version) in numbers or v.tags.get(MODEL_HASH) in in_use]
        kept_runs = {version.run_id for version in kept}
        for run in _old_runs(client, name, keep, {str(version.run_id) for version in ours}):
            is_needed = run.info.run_id in kept_runs or run.data.tags.get(MODEL_HASH) in in_use
            # A person may have registered the same run under another name.
            if not is_needed and all(v.name == name for v in versions_of(client, run)):
                delete_files(client, run)
        left = {v.version for v in versions.versions(client, name) if v.tags.get(FILES) != DELETED}
    gone = [str(version.version) for version in whole if version.version not in left]
    return gone, {version.tags.get(MODEL_HASH, "") for version in kept}


def all_runs(client: "MlflowClient") -> Iterator["Run"]:
    """The runs of our experiment, newest first, also those that a person has put in MLflow's bin."""
    from mlflow.entities import ViewType

    experiments, token = [experiment(client)], None
    while True:
        page = client.search_runs(experiments, run_view_type=ViewType.ALL, page_token=token)
        yield from page
        if not (token := page.token):
            return


def versions_of(client: "MlflowClient", run: "Run") -> list["ModelVersion"]:
    """The versions, under any name, whose files lie in a run."""
    return list(client.search_model_versions(f"run_id = '{run.info.run_id}'"))


def delete_files(client: "MlflowClient", run: "Run") -> None:
    """Delete all of a run's artifacts. Its versions are tagged first, so that none is promoted half gone."""
    for version in versions_of(client, run):
        versions.set_tags(client, version, {FILES: DELETED})
    for entry in client.list_artifacts(run.info.run_id):
        delete_artifact(run, entry.path)
    if run.info.lifecycle_stage == "active":
        client.set_tag(run.info.run_id, FILES, DELETED)


def delete_artifact(run: "Run", path: str) -> None:
    from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

    get_artifact_repository(run.info.artifact_uri).delete_artifacts(path)


def _protected(client: "MlflowClient", name: str) -> set[str]:
    """The numbers of the champion, of the version that a rollback would restore, and of any with an alias."""
    numbers = {str(number) for number in client.get_registered_model(name).aliases.values()}
    if champion := versions.champion_of(client, name):
        numbers.add(champion.tags.get(versions.REPLACED, "none"))
    return numbers


def _old_runs(client: "MlflowClient", name: str, keep: int, registered: set[str]) -> Iterator["Run"]:
    """The runs with files that back a version, or are not among the newest that refreshes made of a model."""
    seen: Counter[str] = Counter()
    for run in list(all_runs(client)):
        tags = run.data.tags
        is_old = False
        if tags.get(REFRESHED_FOR) == name:
            seen[tags[MODEL]] += 1
            is_old = seen[tags[MODEL]] > keep
        if (is_old or run.info.run_id in registered) and tags.get(FILES) != DELETED:
            yield run
