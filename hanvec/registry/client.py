"""Reaching the MLflow store: quickly, or not at all."""

import errno
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from hanvec.errors import HanvecError, warn
from hanvec.layout import home
from hanvec.registry import faults, local
from hanvec.registry.registered import local_folder
from hanvec.sources.fetch.proxies import mend_proxies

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
SHARED_DATABASES = ("postgresql", "mysql", "mssql")
# Older pages of MLflow go by this tag. Newer ones go by the address, which `runs_page` gives.
OPENS_ON_RUNS = {"mlflow.experimentKind": "custom_model_development"}


class Outage(HanvecError):
    """The store cannot be reached, or answers that it is out of order. That may pass by itself."""


@contextmanager
def connect() -> Iterator["MlflowClient"]:
    """A client of `MLFLOW_TRACKING_URI`, or of the workspace's `mlflow.db`. Its faults become ours."""
    for name, value in DEFAULTS.items():
        os.environ.setdefault(name, value)
    mend_proxies()
    import mlflow

    logging.getLogger("mlflow").setLevel(logging.ERROR)
    logging.getLogger("urllib3").setLevel(logging.ERROR)
    uri = tracking_uri()
    try:
        if file := local.database_file(uri):
            local.prepare(file)
        # Artifact downloads look the server up here, whatever the client was given.
        with _environment({"MLFLOW_TRACKING_URI": uri}):
            client = mlflow.MlflowClient(uri, local.anchored(os.environ.get("MLFLOW_REGISTRY_URI") or uri))
            with _environment(FIRST_CONTACT):
                client.search_experiments(max_results=1)
            yield client
    except HanvecError:
        raise
    except Exception as error:  # MLflow passes on the errors of every database and storage driver
        if faults.is_full_disk(error):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) from error
        if not faults.is_from_mlflow(error):
            raise
        where = local.database_file(uri) or _without_password(uri)
        if faults.is_outage(error):
            raise Outage(f"MLflow at {where} is unreachable: {faults.cause(error)}") from error
        raise HanvecError(f"MLflow at {where} failed: {faults.cause(error)}") from error


def tracking_uri() -> str:
    """The address of the store, with no path that depends on the working folder."""
    return local.anchored(os.environ.get("MLFLOW_TRACKING_URI") or "sqlite:///mlflow.db")


def has_store() -> bool:
    """False for a SQLite store that is not made yet. Unlike `connect`, this takes no time and makes none."""
    file = local.database_file(tracking_uri())
    return file is None or file.exists()


def experiment(client: "MlflowClient") -> str:
    """The id of our experiment, made or restored if need be."""
    name = os.environ.get("MLFLOW_EXPERIMENT_NAME") or "hanvec"
    found = client.get_experiment_by_name(name)
    if found is None:
        # Without a server, MLflow would choose `mlruns` in the working folder, which may be a temporary copy.
        is_database = urlsplit(client.tracking_uri).scheme.partition("+")[0] in ("sqlite", *SHARED_DATABASES)
        location = (home() / "mlruns").as_uri() if is_database else None
        found = client.get_experiment(client.create_experiment(name, location, OPENS_ON_RUNS))
    if found.lifecycle_stage == "deleted":
        client.restore_experiment(found.experiment_id)
    if client.tracking_uri.startswith(SHARED_DATABASES) and (files := local_folder(found.artifact_location)):
        warn(
            f"MLflow's database is shared, but the models' files go to {files}, which others may not reach. "
            "Run `mlflow server` in front of the database, and set MLFLOW_TRACKING_URI to that server."
        )
    return found.experiment_id


def runs_page(client: "MlflowClient") -> str:
    """The address of the table of our runs, on the team's server or under `mlflow ui`."""
    site = server_address(client) or "http://127.0.0.1:5000"
    return f"{site}/#/experiments/{experiment(client)}/runs?workflowType=machine_learning"


def server_address(client: "MlflowClient") -> str | None:
    """Where people find the server's pages, or None if the store is not a server."""
    is_server = urlsplit(client.tracking_uri).scheme in ("http", "https")
    return _without_password(client.tracking_uri).rstrip("/") if is_server else None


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
