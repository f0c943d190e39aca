"""An MLflow store that is a SQLite file, as the workspace's own `mlflow.db` is."""

import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import quote, unquote

from hanvec.io.files import staged
from hanvec.layout import home

SQLITE = "sqlite:///"
# Where MLflow records the absolute paths of artifacts.
PATH_COLUMNS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)


def database_file(uri: str) -> Path | None:
    """The file that a SQLite address names. A relative one is taken from the top of the workspace."""
    if not uri.startswith(SQLITE):
        return None
    return home() / unquote(uri.removeprefix(SQLITE).partition("?")[0])


def anchored(uri: str) -> str:
    """`uri`, such that it names the same store from a sweep's temporary copy of the workspace."""
    file = database_file(uri)
    if file is None:
        return uri
    _, mark, options = uri.partition("?")
    return _address(file) + mark + options


def prepare(file: Path) -> None:
    """Make the store if there is none, and mend its paths if the workspace was moved or copied."""
    if not file.exists():
        from mlflow import MlflowClient

        # A store whose first migration is interrupted never opens again, so make it aside.
        with staged(file) as draft:
            MlflowClient(_address(draft)).search_experiments()
    elif file.stat().st_size and file.resolve().is_relative_to(home()):
        _follow_move(file)


def _address(file: Path) -> str:
    return SQLITE + quote(file.as_posix(), safe="/:")


def _follow_move(file: Path) -> None:
    here = (home() / "mlruns").as_uri()
    with closing(sqlite3.connect(file, timeout=30)) as database, database:
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
        if "experiments" not in tables:
            return
        ours = "SELECT artifact_location FROM experiments WHERE artifact_location LIKE 'file:%/mlruns'"
        for old in {old for (old,) in database.execute(ours)} - {here}:
            for table, column in PATH_COLUMNS:
                if table in tables:
                    database.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)", (old, here))
