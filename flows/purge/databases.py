"""The messages in the workspace's own MLflow and Prefect databases that quote a forgotten word."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from hanvec.layout import home, work
from hanvec.privacy.forget import ForgetList
from hanvec.registry.client import tracking_uri
from hanvec.registry.local import database_file
from hanvec.registry.mentions import Copy, Found, Search, unescaped

# The columns of free text. Blanking a word in any other could break the database.
COLUMNS = {
    "model_version_tags": ("value",),
    "tags": ("value",),
    "params": ("value",),
    "log": ("message",),
    "artifact": ("data",),
    "artifact_collection": ("data",),
    "events": ("payload", "resource"),
    "event_resources": ("resource",),
    "flow_run_state": ("message", "data"),
    "task_run_state": ("message", "data"),
}


def search_databases(search: Search, found: Found) -> None:
    for file in (database_file(tracking_uri()), work() / "prefect" / "prefect.db"):
        if file and file.exists():
            with closing(sqlite3.connect(file, timeout=60)) as database:
                count = sum(1 for _ in _mentions(database, search.forget))
            if count:
                name = file.relative_to(home()) if file.is_relative_to(home()) else file
                what = f"{count:,} messages and tags in {name}, where only the word is blanked"
                found.copies.append(Copy(what, partial(_blank, file, search.forget)))


def _mentions(database: sqlite3.Connection, forget: ForgetList) -> Iterator[tuple[str, str, int, str]]:
    """The table, column, row and text of each."""
    tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
    for table in COLUMNS.keys() & tables:
        for column in COLUMNS[table]:
            rows = database.execute(f"SELECT rowid, {column} FROM {table} WHERE typeof({column}) = 'text'")
            # Years of logs are searched many rows at a time.
            while batch := rows.fetchmany(10_000):
                for place in forget.among([unescaped(text) for _, text in batch]):
                    row, text = batch[place]
                    yield table, column, row, text


def _blank(file: Path, forget: ForgetList) -> None:
    with closing(sqlite3.connect(file, timeout=60)) as database:
        with database:
            for table, column, row, text in list(_mentions(database, forget)):
                with suppress(ValueError):  # JSON hides Chinese in escapes
                    text = json.dumps(json.loads(text), ensure_ascii=False)
                database.execute(
                    f"UPDATE {table} SET {column} = ? WHERE rowid = ?", (forget.blank(text), row)
                )
        # SQLite leaves the old bytes in free pages and in its log.
        database.execute("VACUUM")
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
