"""Resolve an address in the registry, such as `models:/hanvec@champion`, to the model's folder."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from hanvec.errors import HanvecError, describe
from hanvec.io.files import read_json, write_json
from hanvec.registry.aligned import ALIGNED, aligned_info, unaccepted_space
from hanvec.registry.client import connect, has_store, store_file
from hanvec.registry.copies import is_whole
from hanvec.registry.versions import ALIAS, Registry

SCHEME = "models:"
DEFAULT_NAME = "hanvec"
# The last answer of a SQLite store about its champion. Asking again costs the seconds of `import mlflow`.
LAST_ANSWER = Path(".work/champion.json")
_ADDRESS = re.compile(r"models:/(?P<name>[^/@']+)(@(?P<alias>[^/@]+)|/(?P<number>[^/@]+))/?")


class Found(NamedTuple):
    """Where a model is."""

    path: Path
    version: str | None = None  # its number, if it came from the registry
    warning: str | None = None  # why it is a stand-in for the one that was asked for


def find_address(address: str, workspace: Path | None) -> Found:
    """Return the version at `address`, in the store of MLflow's variables or of the workspace."""
    parts = _ADDRESS.fullmatch(address)
    if not parts:
        raise HanvecError(f"{address} is not of the form models:/NAME@champion or models:/NAME/VERSION")
    if parts["alias"] == ALIAS:
        return find_champion(workspace, parts["name"])
    return _ask(workspace, **parts.groupdict()) or _absent(address)


def find_champion(workspace: Path | None, name: str | None = None) -> Found:
    """Return the champion of `name`, by default the workspace's. If the registry fails, `aligned/` has it."""
    try:
        wanted = name or _registered_name(workspace)
        return _champion(workspace, wanted) or _absent(f"{SCHEME}/{wanted}@{ALIAS}")
    except (HanvecError, ModuleNotFoundError) as error:
        served = aligned_info(workspace, name)
        if not workspace or not served:
            raise
        number = served["registered"]["version"]
        warning = f"{describe(error)}\nUsing the last known champion, version {number}, from {ALIGNED}/."
        return Found(workspace / ALIGNED, number, warning)


def _champion(workspace: Path | None, name: str) -> Found | None:
    """Return the champion, by the last answer if the registry is a file that has not changed since."""
    store = store_file(workspace)
    if not workspace or not store or not store.exists() or os.environ.get("MLFLOW_REGISTRY_URI"):
        return _ask(workspace, name, ALIAS)
    asked = [name, store.name, store.stat().st_mtime_ns, store.stat().st_size]
    with suppress(OSError, ValueError):
        last = read_json(workspace / LAST_ANSWER)
        if last["asked"] == asked and (not last["folder"] or is_whole(workspace / last["folder"])):
            return Found(workspace / last["folder"], last["version"]) if last["folder"] else None
    found = _ask(workspace, name, ALIAS)
    with suppress(OSError, ValueError):  # a workspace that is read-only, or a store that lies outside it
        folder = found and str(found.path.relative_to(workspace))
        write_json(
            workspace / LAST_ANSWER, {"asked": asked, "folder": folder, "version": found and found.version}
        )
    return found


def _ask(workspace: Path | None, name: str, alias: str | None, number: str | None = None) -> Found | None:
    if not has_store(workspace):
        return None
    # Whoever loads a model is waiting for it, and MLflow's own limit is two minutes.
    with connect(workspace, MLFLOW_HTTP_REQUEST_TIMEOUT="20") as client:
        registry = Registry(client, name, workspace)
        version = (
            registry.champion(alias) if alias else registry.version(None if number == "latest" else number)
        )
        if not version:
            return None
        problem = alias == ALIAS and unaccepted_space(registry, version)
        if problem:
            raise HanvecError(problem)
        return Found(registry.folder(version), str(version.version))


def _absent(address: str) -> Found:
    raise HanvecError(
        f"the registry has no {address}. In a workspace, `python -m flows refresh` registers a model and "
        "`python -m flows promote` makes it the champion. For your team's registry, set MLFLOW_TRACKING_URI."
    )


def _registered_name(workspace: Path | None) -> str:
    """Return the workspace's `refresh.name`, without the need for the rest of its settings to be valid."""
    if not workspace:
        return DEFAULT_NAME
    from ruamel.yaml import YAML

    try:
        refresh = YAML(typ="safe").load(workspace / "params.yaml").get("refresh") or {}
        return str(refresh.get("name") or DEFAULT_NAME)
    except Exception as error:  # a half-made edit of the settings can be wrong in any way
        cause = str(error).partition("\n")[0]
        raise HanvecError(f"refresh.name cannot be read from params.yaml: {cause}") from None
