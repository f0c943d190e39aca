"""An MLflow store that is a SQLite file, as the workspace's own `mlflow.db` is."""

import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import quote, unquote

from hanvec.io.files import staged

SQLITE = "sqlite:///"
# Where MLflow records the absolute paths of artifacts.
PATH_COLUMNS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)


def database_file(uri: str, workspace: Path) -> Path | None:
    """Return the file that a SQLite address names. A relative one starts at the top of the workspace."""
    path = unquote(uri.removeprefix(SQLITE).partition("?")[0])
    return workspace / path if uri.startswith(SQLITE) else None


def anchored(uri: str, workspace: Path) -> str:
    """Return `uri` in a form that names the same store from any working folder."""
    file = database_file(uri, workspace)
    _, mark, options = uri.partition("?")
    return _address(file) + mark + options if file else uri


def prepare(file: Path, workspace: Path) -> None:
    """Make the store if there is none, and correct its paths if the workspace was moved or copied."""
    if not (file.exists() and file.stat().st_size):
        from mlflow import MlflowClient

        # A store whose first migration is interrupted never opens again, so make it aside.
        with staged(file) as draft:
            MlflowClient(_address(draft)).search_experiments()
    elif file.resolve().is_relative_to(workspace):
        # Point the store at the `mlruns` beside it. MLflow has no call that changes these paths.
        here = (workspace / "mlruns").as_uri()
        with closing(sqlite3.connect(file, timeout=30)) as database, database:
            ours = "SELECT artifact_location FROM experiments WHERE artifact_location LIKE 'file:%/mlruns'"
            for old in {old for (old,) in database.execute(ours)} - {here}:
                for table, column in PATH_COLUMNS:
                    database.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)", (old, here))


def _address(file: Path) -> str:
    return SQLITE + quote(file.as_posix(), safe="/:")
