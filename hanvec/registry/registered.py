"""From an address in MLflow's registry, such as `models:/hanvec@champion`, to the model's folder.

A SQLite store is read directly, since importing MLflow takes seconds. Files on this machine are used where
they lie, and others are downloaded once.
"""

import hashlib
import os
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from hanvec.errors import HanvecError
from hanvec.io.files import remove, staged

SCHEME = "models:"
KEPT_DOWNLOADS = 3
ABANDONED_AFTER = 24 * 3600  # seconds
# By default MLflow retries a dead server for four minutes.
IMPATIENT = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1", "MLFLOW_HTTP_REQUEST_TIMEOUT": "10"}

_ADDRESS = re.compile(r"models:/(?P<name>[^/@]+)(@(?P<alias>[^/@]+)|/(?P<version>[^/@]+))/?")
_QUERY = """
    SELECT v.version, coalesce(v.storage_location, v.source), runs.artifact_uri
    FROM model_versions v LEFT JOIN runs ON runs.run_uuid = v.run_id
    WHERE v.name = :name AND v.current_stage != 'Deleted_Internal' AND (
        v.version IN (SELECT version FROM registered_model_aliases WHERE name = :name AND alias = :alias)
        OR lower(:version) IN (CAST(v.version AS TEXT), lower(v.current_stage), 'latest'))
    ORDER BY v.version DESC
"""


class Gone(HanvecError):
    """The registry knows the version, but its files have been deleted."""


class Found(NamedTuple):
    """Where a model is."""

    path: Path
    version: str | None = None  # its number, if it came from the registry
    warning: str | None = None  # why it is a stand-in for the one that was asked for


def find_registered(address: str, workspace: Path | None) -> Found:
    """The version at `address`, in the store of MLflow's variables or of the workspace."""
    parts = _ADDRESS.fullmatch(address)
    if not parts:
        raise HanvecError(f"{address} is not of the form models:/NAME@champion or models:/NAME/VERSION")
    store = os.environ.get("MLFLOW_REGISTRY_URI") or os.environ.get("MLFLOW_TRACKING_URI")
    store = store or "sqlite:///mlflow.db"
    if store.startswith("sqlite:///"):
        database = (workspace or Path.cwd()) / unquote(urlsplit(store).path[1:])
        version, source = _read_database(database, parts)
    else:
        version, source = _ask_server(parts)
    try:
        with _mlflow(f"{address} could not be downloaded", {}):
            return Found(stored_model(source, workspace), version)
    except Gone:
        raise Gone(f"the files of {address} have been deleted from MLflow's store") from None


def stored_model(source: str, workspace: Path | None) -> Path:
    """The model folder inside the MLflow model whose artifact URI is `source`."""
    stored = local_folder(source) or _download(source, _cache(workspace))
    for description in stored.glob("artifacts/*/model.json"):
        return description.parent
    raise Gone(f"there is no model at {source}")


def local_folder(uri: str) -> Path | None:
    """The folder that an artifact address names, if it is one of this machine."""
    parts = urlsplit(uri)
    if parts.scheme == "file":
        return Path(url2pathname(parts.path))
    return Path(uri) if Path(uri).is_absolute() else None


def direct_source(source: str, run_artifacts: str | None) -> str:
    """`source` without the detour of `runs:/`, by which the first release registered its versions."""
    if source.startswith("runs:/") and run_artifacts:
        return f"{run_artifacts}/{source.split('/', 2)[2]}"
    return source


def _read_database(database: Path, parts: re.Match[str]) -> tuple[str, str]:
    if not database.is_file():
        raise HanvecError(
            f"there is no registry at {database}. Run `python -m flows refresh` in a workspace to make one, "
            "or set MLFLOW_TRACKING_URI to your team's."
        )
    try:
        with closing(sqlite3.connect(database, timeout=30)) as connection:
            row = connection.execute(_QUERY, parts.groupdict()).fetchone()
    except sqlite3.Error as error:
        raise HanvecError(f"the registry at {database} cannot be read: {error}") from None
    if not row:
        raise HanvecError(
            f"the registry at {database} has no {parts[0]}. `python -m flows refresh` registers a model, "
            "and `python -m flows promote` makes it the champion."
        )
    version, source = str(row[0]), direct_source(*row[1:])
    # MLflow records absolute paths, which a move or a copy of the workspace outdates until the next flow.
    beside = database.parent / "mlruns" / source.rpartition("/mlruns/")[2]
    if "/mlruns/" in source and beside.is_dir():
        source = beside.as_uri()
    return version, source


def _ask_server(parts: re.Match[str]) -> tuple[str, str]:
    name, alias, number = parts["name"], parts["alias"], parts["version"]
    with _mlflow(f"MLflow did not give {parts[0]}", IMPATIENT):
        from mlflow import MlflowClient

        client = MlflowClient()
        if alias:
            version = client.get_model_version_by_alias(name, alias)
        elif number.isdigit():
            version = client.get_model_version(name, number)
        else:
            found = client.search_model_versions(f"name = '{name}'", order_by=["version_number DESC"])
            matching = [one for one in found if number.lower() in ("latest", str(one.current_stage).lower())]
            if not matching:
                raise LookupError("there is no such version")
            version = matching[0]
        source = client.get_model_version_download_uri(name, version.version)
        if source.startswith("runs:/"):
            source = direct_source(source, client.get_run(str(version.run_id)).info.artifact_uri)
        return str(version.version), source


def _cache(workspace: Path | None) -> Path:
    if workspace:
        return workspace / ".work" / "versions"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hanvec" / "versions"


def _download(source: str, cache: Path) -> Path:
    """A source holds a run's id and never changes, so a copy of it never goes stale."""
    copy = cache / hashlib.sha256(source.encode()).hexdigest()[:16]
    if not copy.is_dir():
        from mlflow.artifacts import download_artifacts, list_artifacts

        if not list_artifacts(f"{source}/artifacts"):
            raise Gone(f"there is no model at {source}")
        with staged(copy) as draft:
            download_artifacts(f"{source}/artifacts", dst_path=str(draft))
    os.utime(copy)
    with suppress(FileNotFoundError):  # another process is at the same work
        _trim(cache)
    return copy


def _trim(cache: Path) -> None:
    copies = sorted(cache.glob("[!.]*"), key=lambda copy: copy.stat().st_mtime)
    drafts = [draft for draft in cache.glob(".*") if time.time() - draft.stat().st_mtime > ABANDONED_AFTER]
    for path in copies[:-KEPT_DOWNLOADS] + drafts:
        remove(path)


@contextmanager
def _mlflow(failure: str, defaults: dict[str, str]) -> Iterator[None]:
    """Turn MLflow's errors into ours, with `defaults` for the variables that the user has not set."""
    added = {name: value for name, value in defaults.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    except HanvecError:
        raise
    except ImportError as error:
        raise HanvecError(f"{failure}: {error}. Install it, as with `pip install mlflow`.") from error
    except Exception as error:  # MLflow passes on the errors of every database and storage driver
        cause = re.sub(r"//[^/@\s]*@", "//", str(error).strip().partition("\n")[0])  # without a password
        raise HanvecError(f"{failure}: {cause[:300]}") from error
    finally:
        for name in added:
            os.environ.pop(name, None)
