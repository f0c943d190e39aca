"""The record of what refreshes made, and the deletion of old months by it. Nothing else is ever deleted."""

import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from hanvec.io.files import read_json, write_json
from hanvec.layout import METRICS, SCORED, SCORES, home, scratch, work
from hanvec.registry.prune import prune
from hanvec.registry.runs import Snapshot
from hanvec.workspace.cache import LOCK, Cache, locked_stages, outputs, referenced, repository
from hanvec.workspace.git import git, git_identity
from hanvec.workspace.reproduce import dvc


def made(kind: str) -> list[str]:
    """Return the cache `objects`, or the refs of the `experiments`, that refreshes made, oldest first."""
    file = work() / "made" / f"{kind}.json"
    return list(read_json(file)) if file.exists() else []


def set_made(kind: str, names: Iterable[str]) -> None:
    write_json(work() / "made" / f"{kind}.json", list(dict.fromkeys(names)))


def recording(stages: Iterable[str]) -> Iterator[str]:
    """Yield each stage for the caller to run, and then record its outputs that are new to the cache."""
    with repository() as repo:
        before = Cache(repo).ids
        for stage in stages:
            yield stage
            new = Cache(repo).expand(outputs(locked_stages()).values()) - before
            set_made("objects", [*made("objects"), *new])


def save_experiment(date: str) -> Snapshot:
    """Save the tracked files as they are now, with the metrics, as the DVC experiment `refresh-DATE-HASH`.

    Files that git does not track stay out, since they may be private. `dvc exp save` would declare every
    stage up to date, also the models that a refresh leaves out, and would stash the user's edits meanwhile.
    """
    head = git(home(), "rev-parse", "HEAD")
    with scratch("index") as folder:
        env = {"GIT_INDEX_FILE": str(folder / "index"), **git_identity(home())}
        shutil.copy2(home() / git(home(), "rev-parse", "--git-path", "index"), folder / "index")
        git(home(), "add", "--update", env=env)
        git(home(), "add", "--force", *(str(path) for path in (LOCK, METRICS) if path.exists()), env=env)
        tree = git(home(), "write-tree", env=env)
    # MLflow's runs cite the name, so it must never come to mean another state.
    name = f"refresh-{date}-{tree[:8]}"
    commit = git(home(), "for-each-ref", "--count=1", "--format=%(objectname)", f"refs/exps/??/*/{name}")
    if not commit:
        commit = git(home(), "commit-tree", "--no-gpg-sign", "-p", head, "-m", f"dvc: {name}", tree, env=env)
        ref = f"refs/exps/{head[:2]}/{head[2:]}/{name}"
        set_made("experiments", [*made("experiments"), ref])
        git(home(), "update-ref", ref, commit)
    return Snapshot(name, commit, f"python -m flows restore {name}")


def restore(experiment: str) -> None:
    """Put an experiment's files and outputs in the workspace. DVC stashes the edits that they replace.

    `dvc exp apply` would fail on the models that a refresh left out, and overwrite the user's own data.
    """
    with repository() as repo:
        repo.experiments.apply(experiment, targets=["dvc.yaml"], allow_missing=True)


def experiments() -> list[str]:
    """Return the refs of the experiments that refreshes made and that are still there, oldest first."""
    refs = git(home(), "for-each-ref", "--format=%(refname)", "refs/exps").splitlines()
    return [ref for ref in made("experiments") if ref in refs]


def remove_experiments(refs: list[str]) -> None:
    if refs:
        dvc("exp", "remove", *refs)
    set_made("experiments", experiments())


def free_disk(name: str, keep: int) -> list[str]:
    """Delete the files of old versions from MLflow and from DVC, which share them. Returns what was done."""
    numbers, kept_models = prune(name, keep, {file.read_text() for file in SCORES.glob(f"*/{SCORED}")})
    done = [f"Deleted the files of version {number}. Its parameters and scores stay." for number in numbers]
    return done + prune_cache(keep, kept_models)


def prune_cache(keep: int, kept_models: set[str]) -> list[str]:
    """Remove the experiments of old refreshes, and the objects that refreshes made and nothing refers to."""
    with repository() as repo:
        cache = Cache(repo)
        old = [ref for ref in experiments()[:-keep] if not _models(cache, ref) & kept_models]
        remove_experiments(old)
        done = [f"Removed the DVC experiment {Path(ref).name}." for ref in old]
        if not cache.is_own:
            return [*done, "DVC's cache lies outside the workspace and may be shared, so it was left alone."]
        with repo.lock:  # no `dvc add` may fall between the search and the deletion
            cache = Cache(repo)
            unused = cache.ids.intersection(made("objects")) - cache.expand(referenced("*.dvc", "*dvc.lock"))
            cache.delete(unused)
    set_made("objects", cache.ids.intersection(made("objects")) - unused)
    return done


def _models(cache: Cache, ref: str) -> set[str]:
    """Return the digests of the models that an experiment has scored."""
    folders = map(cache.listing, outputs(locked_stages(ref)).values())
    return {cache.path(files[SCORED]).read_text() for files in folders if SCORED in files}
