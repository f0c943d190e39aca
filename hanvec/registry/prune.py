"""Deleting the files of old versions and runs from MLflow. Their parameters, scores and tags stay."""

from collections import Counter

from mlflow.entities import Run
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from hanvec.registry.artifacts import is_reachable
from hanvec.registry.client import server_address
from hanvec.registry.experiment import all_runs
from hanvec.registry.lock import locked
from hanvec.registry.runs import versions_of
from hanvec.registry.versions import Registry


def prune(name: str, keep: int, in_use: set[str]) -> tuple[list[str], set[str]]:
    """Keep the newest `keep` versions of `name`, and as many runs of each model that its refreshes trained.

    Versions with an alias stay too, the one that a rollback would restore, the best of the space, the models
    whose digests are in `in_use`, and all that no refresh made.
    Returns the numbers of the versions that lost their files, and the digests of those that have theirs.
    """
    with locked(name) as registry:
        whole = {
            number: one for number, one in registry.versions().items() if one.tags.get("files") != "deleted"
        }
        champion = registry.champion()
        needed = [champion.tags.get(tag) for tag in ("replaced", "best_in_space")] if champion else []
        protected = {*list(whole)[-keep:], *(registry.aliases() or {}).values(), *needed}
        seen: Counter[str] = Counter()
        gone = []
        for run in list(all_runs(registry.client)):
            tags, is_old = run.data.tags, False
            if tags.get("refreshed_for") == name:
                seen[tags["model"]] += 1
                is_old = seen[tags["model"]] > keep
            if (
                tags.get("files") == "deleted"
                or tags.get("model_hash") in in_use
                or not can_reach(registry, run)
            ):
                continue
            versions = versions_of(registry.client, run)
            numbers = [str(version.version) for version in versions]
            # A person may have registered the run too, and the gate has then not given it a model's digest.
            all_ours = all(version.name == name and "model_hash" in version.tags for version in versions)
            if (is_old or versions) and all_ours and protected.isdisjoint(numbers):
                delete_files(registry, run)
                gone += [number for number in numbers if whole.pop(number, None)]
    return sorted(gone, key=int), {version.tags.get("model_hash", "") for version in whole.values()}


def can_reach(registry: Registry, run: Run) -> bool:
    """Return whether a run's files can be read and deleted from here."""
    return is_reachable(run.info.artifact_uri, bool(server_address(registry.client)))


def delete_files(registry: Registry, run: Run) -> None:
    """Delete all of a run's artifacts. Its versions are tagged first, so that none is promoted half gone."""
    client = registry.client
    for version in versions_of(client, run):
        registry.tag(version, {"files": "deleted"})
    # The client has no call for this. The repositories are the interface that MLflow gives to plug-ins.
    repository = get_artifact_repository(run.info.artifact_uri, tracking_uri=client.tracking_uri)
    for entry in repository.list_artifacts():
        repository.delete_artifacts(entry.path)
    if run.info.lifecycle_stage == "active":
        client.set_tag(run.info.run_id, "files", "deleted")
