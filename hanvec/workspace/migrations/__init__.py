"""Bring what an earlier release stored in a workspace up to today's form. `hanvec init --upgrade` runs this.

A migration runs in the workspace, may be run twice, and prints what it did.
"""

from collections.abc import Callable

from hanvec.errors import HanvecError, warn
from hanvec.registry.settings import RefreshSettings
from hanvec.workspace.migrations import files, params, registry
from hanvec.workspace.params import section


def _migrate_registry() -> None:
    try:
        for sentence in registry.migrate(section(RefreshSettings, "refresh").name):
            print(sentence)
    except HanvecError as error:
        warn(f"{error}\nThe next flow that reaches MLflow will bring its versions up to date.")


# Each is listed under the version of the workspace that it leads to. Releases 0.1 and 0.2 made version 1.
MIGRATIONS: dict[int, list[Callable[[], None]]] = {
    2: [
        params.keep_old_defaults,
        files.store_outputs_once,
        files.gather_status,
        files.adopt_refreshes,
        _migrate_registry,
    ],
}


def migrate(version: int) -> None:
    """Run the migrations that a workspace of `version` has not had."""
    for step in (step for number, steps in MIGRATIONS.items() if number > version for step in steps):
        step()
