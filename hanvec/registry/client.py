"""The one MLflow client: where the store is, and what its faults mean."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from hanvec.errors import HanvecError
from hanvec.layout import home
from hanvec.registry import faults, local
from hanvec.sources.fetch.proxies import mend_proxies

if TYPE_CHECKING:
    from mlflow import MlflowClient

# For the variables that the user has not set. MLflow alone would retry a refused connection for four minutes.
DEFAULTS = {
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "0",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
}


@contextmanager
def connect(workspace: Path | None = None, **defaults: str) -> Iterator["MlflowClient"]:
    """Yield a client of `MLFLOW_TRACKING_URI`, or of the workspace's `mlflow.db`. Its faults become ours.

    `defaults` are more of MLflow's variables, which hold unless the user has set them.
    """
    top = workspace or home()
    uri, file = tracking_uri(top), store_file(top)
    added = {name: value for name, value in (DEFAULTS | defaults).items() if name not in os.environ}
    mend_proxies()
    from mlflow import MlflowClient

    for library in ("mlflow", "urllib3"):
        logging.getLogger(library).setLevel(logging.ERROR)
    os.environ.update(added)
    try:
        if file:
            local.prepare(file, top)
        yield MlflowClient(uri, local.anchored(os.environ.get("MLFLOW_REGISTRY_URI") or uri, top))
    except HanvecError:
        raise
    except Exception as error:  # MLflow passes on the errors of every database and storage driver
        faults.raise_as_ours(error, file.name if file else faults.without_password(uri))
        raise
    finally:
        for name in added:
            os.environ.pop(name, None)


def tracking_uri(workspace: Path | None = None) -> str:
    """Return the address of the store, with no path that depends on the working folder."""
    given = os.environ.get("MLFLOW_TRACKING_URI") or os.environ.get("MLFLOW_REGISTRY_URI")
    return local.anchored(given or "sqlite:///mlflow.db", workspace or home())


def store_file(workspace: Path | None = None) -> Path | None:
    """Return the store's file, if it is a SQLite store."""
    return local.database_file(tracking_uri(workspace), workspace or home())


def has_store(workspace: Path | None = None) -> bool:
    """Return False for a SQLite store that is not made yet. This is quick, and makes none."""
    file = store_file(workspace)
    return file is None or file.exists()


def server_address(client: "MlflowClient") -> str | None:
    """Return where people find the server's pages, or None if the store is not a server."""
    is_server = urlsplit(client.tracking_uri).scheme in ("http", "https")
    return faults.without_password(client.tracking_uri).rstrip("/") if is_server else None
