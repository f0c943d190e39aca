"""The lock on MLflow's registry, so that no rollback falls inside the gate and no model is logged twice."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock

from hanvec.errors import HanvecError
from hanvec.layout import home, work
from hanvec.registry.addresses import find_champion
from hanvec.registry.client import connect, store_file
from hanvec.registry.versions import Registry


@contextmanager
def locked(name: str) -> Iterator[Registry]:
    """Yield the workspace's registered model `name`, for this process alone to change."""
    with FileLock(work() / "registry.lock"), connect() as client:
        yield Registry(client, name, home())
    if store_file():
        with suppress(HanvecError):  # ask now, so that the next load need not import MLflow
            find_champion(home(), name)
