"""The outputs in DVC's cache, and the experiments in git, that hold a word of a `forget` list."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from ruamel.yaml import YAML

from flows.dvc import own_cache
from flows.experiments import Experiment, experiments, git, git_bytes
from hanvec.errors import HanvecError
from hanvec.io.files import read_json, readable_size
from hanvec.layout import CONVERTED, EXTRACTED, RAW, SEGMENTED, TOKENS
from hanvec.registry.mentions import Copy, Found, Search

# In today's text, two words that punctuation parted may look like a name. Its vocabulary is searched instead.
NOT_SEARCHED = (RAW, EXTRACTED, CONVERTED, SEGMENTED, TOKENS)


def search_dvc(search: Search, found: Found, outdated: list[Path]) -> None:
    """The workspace's outputs are only reported, unless they are in `outdated`."""
    lock = Path("dvc.lock").read_bytes() if Path("dvc.lock").exists() else b""
    current = {path: name for path, name in _outputs(lock).items() if path not in outdated and path.exists()}
    for path in current:
        if not any(map(path.is_relative_to, NOT_SEARCHED)) and search.in_path(path):
            found.current.append(str(path))
    doomed = _search_cache(search, found, set(current.values()))
    in_git = bool(_unreachable_blobs(search))
    for experiment in experiments():
        in_files = any(search.in_bytes([git_bytes("cat-file", "blob", blob)]) for blob in _blobs(experiment))
        if in_files or doomed & _recorded(experiment):
            found.copies.append(Copy(f"the DVC experiment {experiment.name}", experiment.remove))
        in_git |= in_files
    if in_git:
        collect = partial(git, "gc", "--quiet", "--prune=now")
        found.copies.append(Copy("files that git keeps of removed experiments", collect))


def _search_cache(search: Search, found: Found, current: set[str]) -> set[str]:
    """Returns the names of the objects that are to go. A folder goes whole: a model's arrays hold no text."""
    cache = own_cache()
    files = {file.parent.name + file.name: file for file in cache.glob("files/md5/*/*")} if cache else {}
    folders = {
        name: {entry["md5"] for entry in read_json(file)} & files.keys()
        for name, file in files.items()
        if name.endswith(".dir")
    }
    kept = current.union(*(folders.get(name, ()) for name in current))
    doomed = {name for name, file in files.items() if name not in kept and search.in_path(file)}
    doomed |= {name for name, members in folders.items() if members & doomed}
    for name, members in folders.items():
        if name not in doomed:
            kept |= members
    doomed |= {member for name in doomed for member in folders.get(name, ())} - kept
    if doomed:
        size = readable_size(sum(files[name].stat().st_size for name in doomed))
        what = f"{len(doomed):,} files ({size}) of earlier text, models and reports in DVC's cache"
        found.copies.append(Copy(what, partial(_unlink, [files[name] for name in doomed])))
    return doomed


def _unlink(files: list[Path]) -> None:
    for file in files:
        file.unlink()


def _outputs(lock: bytes) -> dict[Path, str]:
    """Each output of a `dvc.lock`, with its name in the cache."""
    stages = (YAML(typ="safe").load(lock) or {}).get("stages", {})
    return {Path(out["path"]): out["md5"] for stage in stages.values() for out in stage.get("outs", ())}


def _recorded(experiment: Experiment) -> set[str]:
    with suppress(HanvecError):  # it has no dvc.lock
        return set(_outputs(git_bytes("cat-file", "blob", f"{experiment.ref}:dvc.lock")).values())
    return set()


def _blobs(experiment: Experiment) -> list[str]:
    """The files that the experiment has, and the commit below it has not."""
    changes = git("diff-tree", "-r", "--diff-filter=AM", f"{experiment.ref}^", experiment.ref)
    return [line.split()[3] for line in changes.splitlines() if line.split()[1].startswith("100")]


def _unreachable_blobs(search: Search) -> list[str]:
    lines = map(str.split, git("fsck", "--unreachable", "--connectivity-only").splitlines())
    blobs = [line[2] for line in lines if line[:2] == ["unreachable", "blob"]]
    return [blob for blob in blobs if search.in_bytes([git_bytes("cat-file", "blob", blob)])]
