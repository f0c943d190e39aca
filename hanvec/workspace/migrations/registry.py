"""Bring the versions that earlier releases registered in MLflow up to today's form.

A registry may be a team's, and out of reach on the day of the upgrade. So it carries a number of its own, and
every flow calls `migrate` too.
"""

import sqlite3
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from hanvec.model.folder import own_space, read_model
from hanvec.registry.artifacts import is_reachable
from hanvec.registry.client import has_store, server_address, store_file
from hanvec.registry.lock import locked
from hanvec.registry.versions import ALIAS, FORMAT_TAG, Gone, Registry, created

if TYPE_CHECKING:
    from mlflow.entities.model_registry import ModelVersion

OLD_IMPORT = "\nfrom hanvec.vectors import Vectors\n"
EITHER_IMPORT = """
try:
    from hanvec.vectors import Vectors
except ImportError:
    from hanvec import Vectors
"""


def migrate(name: str) -> list[str]:
    """Run the steps that the registered model `name` has not had, and say what was done."""
    if not has_store():
        return []
    with locked(name) as registry:
        if registry.aliases() is None:
            return []
        done = int(registry.client.get_registered_model(name).tags.get(FORMAT_TAG, 0))
        # A version with neither tag was registered by hand, and is left as it is.
        ours = [one for one in registry.versions().values() if one.tags.keys() & {"decision", "replaced"}]
        for number, step in enumerate(STEPS[done:], done + 1):
            for version in ours:
                step(registry, version)
            registry.client.set_registered_model_tag(name, FORMAT_TAG, number)
    return [f"Updated the tags of {len(ours)} versions of '{name}' in MLflow."] if STEPS[done:] else []


def _identify(registry: Registry, version: "ModelVersion") -> None:
    """Step 1: record a version's model and space. Release 0.1 knew it only by its run."""
    with suppress(Gone):
        source, file = registry.source(version), store_file()
        if file and source != version.source:
            # MLflow leaves a copy of a `runs:/` source at each load, and has no call to change a source.
            update = (
                "UPDATE model_versions SET source = ?1, storage_location = ?1 "
                "WHERE name = ?2 AND version = ?3"
            )
            with closing(sqlite3.connect(file, timeout=60)) as database, database:
                database.execute(update, (source, version.name, int(version.version)))
        if "model_hash" not in version.tags:
            of_run = registry.client.get_run(str(version.run_id)).data.tags
            registry.tag(version, {key: of_run.get(key, "") for key in ("model", "model_hash")})
        if "space" not in version.tags:
            model = read_model(registry.folder(version))
            registry.tag(version, {"space_as_trained": own_space(model), "space": model.space})


def _date_champions(registry: Registry, version: "ModelVersion") -> None:
    """Step 2: give each past champion an end. Release 0.2 knew them by the tag `replaced`."""
    if "replaced" in version.tags:
        registry.tag(version, {"champion_since": version.tags.get("champion_since", created(version))})
        if str(version.version) != (registry.aliases() or {}).get(ALIAS):
            registry.tag(version, {"champion_until": "unknown"})


def _import_from_either_library(registry: Registry, version: "ModelVersion") -> None:
    """Step 3: let MLflow load a version of release 0.1 in a program that has imported today's hanvec."""
    from mlflow.artifacts import list_artifacts, load_text

    with suppress(Gone):
        source = registry.source(version)
        if is_reachable(source, bool(server_address(registry.client))) and list_artifacts(source):
            code = load_text(f"{source}/pyfunc.py")
            if OLD_IMPORT in code:
                code = code.replace(OLD_IMPORT, EITHER_IMPORT)
                registry.client.log_text(str(version.run_id), code, "model/pyfunc.py")


STEPS = (_identify, _date_champions, _import_from_either_library)
