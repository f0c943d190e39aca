"""Reaching the MLflow store: quickly, or not at all."""

import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, urlsplit

from hanvec.errors import HanvecError
from hanvec.io.files import staged
from tasks.support.layout import home

if TYPE_CHECKING:
    from mlflow import MlflowClient

# By default MLflow retries a dead server for four minutes.
FIRST_CONTACT = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0", "MLFLOW_HTTP_REQUEST_TIMEOUT": "4"}
DEFAULTS = {
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
}


class Outage(HanvecError):
    """The store did not answer a first, trivial question."""


@contextmanager
def connect() -> Iterator["MlflowClient"]:
    """A client of `MLFLOW_TRACKING_URI`, or of the workspace's `mlflow.db`. Its faults become ours."""
    for name, value in DEFAULTS.items():
        os.environ.setdefault(name, value)
    import mlflow

    logging.getLogger("mlflow").setLevel(logging.ERROR)
    logging.getLogger("urllib3").setLevel(logging.ERROR)
    uri = os.environ.get("MLFLOW_TRACKING_URI")
    where = _without_password(uri) if uri else str(home() / "mlflow.db")
    fault: type[HanvecError] = Outage
    try:
        uri = uri or _local_store(home() / "mlflow.db")
        # Artifact downloads look the server up here, whatever the client was given.
        with _environment({"MLFLOW_TRACKING_URI": uri}):
            client = mlflow.MlflowClient(uri, os.environ.get("MLFLOW_REGISTRY_URI", uri))
            with _environment(FIRST_CONTACT):
                client.search_experiments(max_results=1)
            fault = HanvecError
            yield client
    except HanvecError:
        raise
    except Exception as error:  # MLflow passes on the errors of every database and storage driver
        raise fault(f"MLflow at {where} failed: {_root_cause(error)}") from error


def experiment(client: "MlflowClient") -> str:
    """The id of our experiment, made or restored if need be."""
    name = os.environ.get("MLFLOW_EXPERIMENT_NAME") or "hanvec"
    found = client.get_experiment_by_name(name)
    if found is None:
        ours = client.tracking_uri == _sqlite(home() / "mlflow.db")
        # The tag opens the UI on the table of runs, not on traces.
        tags = {"mlflow.experimentKind": "custom_model_development"}
        return client.create_experiment(name, (home() / "mlruns").as_uri() if ours else None, tags)
    if found.lifecycle_stage == "deleted":
        client.restore_experiment(found.experiment_id)
    return found.experiment_id


def _sqlite(path: Path) -> str:
    return f"sqlite:///{quote(path.as_posix(), safe='/:')}"


def _local_store(path: Path) -> str:
    if not path.exists():
        from mlflow import MlflowClient

        # A store whose first migration is interrupted never opens again, so make it aside.
        with staged(path) as draft:
            MlflowClient(_sqlite(draft)).search_experiments()
    _follow_move(path)
    return _sqlite(path)


def _follow_move(path: Path) -> None:
    """MLflow records artifacts by absolute path. Point them here if the workspace was moved or copied."""
    here = (path.parent / "mlruns").as_uri()
    with closing(sqlite3.connect(path, timeout=30)) as database, database:
        ours = "SELECT artifact_location FROM experiments WHERE artifact_location LIKE 'file:%/mlruns'"
        for old in {old for (old,) in database.execute(ours)} - {here}:
            for table, column in (
                ("experiments", "artifact_location"),
                ("runs", "artifact_uri"),
                ("model_versions", "source"),
                ("model_versions", "storage_location"),
            ):
                database.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)", (old, here))


@contextmanager
def _environment(values: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in values}
    os.environ.update(values)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


def _without_password(uri: str) -> str:
    parts = urlsplit(uri)
    return uri.replace(parts.netloc, parts.netloc.rpartition("@")[2])


def _root_cause(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return str(error).strip().partition("\n")[0][:300] or type(error).__name__
