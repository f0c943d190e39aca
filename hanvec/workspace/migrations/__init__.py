"""Bring what an earlier release stored in a workspace up to today's form. `hanvec init --upgrade` runs this.

A migration runs in the workspace, may be run twice, and returns a sentence for each thing that it did.
"""

from collections.abc import Callable

from hanvec.errors import HanvecError, warn
from hanvec.registry.settings import RefreshSettings
from hanvec.workspace.migrations import files, operations, params, registry
from hanvec.workspace.params import section


def _migrate_registry() -> list[str]:
    try:
        return registry.migrate(section(RefreshSettings, "refresh").name)
    except HanvecError as error:
        warn(f"{error}\nThe next flow that reaches MLflow will bring its versions up to date.")
        return []


# Each is listed under the version of the workspace that it leads to. Releases 0.1 and 0.2 made version 1.
MIGRATIONS: dict[int, list[Callable[[], list[str]]]] = {
    2: [
        params.keep_old_defaults,
        files.store_outputs_once,
        files.remove_old_scratch,
        operations.merge_status,
        operations.adopt_refreshes,
        _migrate_registry,
    ],
}


def migrate(version: int) -> None:
    """Run the migrations that a workspace of `version` has not had, and print what they did."""
    for step in (step for number, steps in MIGRATIONS.items() if number > version for step in steps):
        for sentence in step():
            print(sentence)
