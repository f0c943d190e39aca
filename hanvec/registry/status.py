"""How the registry stands: the champion, and a version that waits for a person."""

from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from mlflow.entities.model_registry import ModelVersion

from hanvec.layout import home
from hanvec.registry.aligned import unaccepted_space
from hanvec.registry.client import connect
from hanvec.registry.versions import Gone, Registry, created


class Summary(NamedTuple):
    """A version in brief."""

    version: str
    decision: str
    reason: str
    space: str
    since: datetime  # when it became the champion, or else when it was registered


class Standing(NamedTuple):
    champion: Summary | None
    waiting: Summary | None  # the newest version, if it is held or awaits approval
    problem: str | None


def standing(name: str) -> Standing:
    """Return how the registered model `name` stands. This changes nothing, and waits for no lock."""
    with connect() as client:
        registry = Registry(client, name, home())
        champion, problem = registry.champion(), None
        with suppress(Gone):  # the next flow restores it, or says why it cannot
            problem = unaccepted_space(registry, champion) if champion else None
        newest = [_summary(version) for version in registry.versions().values()][-1:]
    waiting = next((one for one in newest if one.decision in ("held", "awaiting approval")), None)
    return Standing(_summary(champion) if champion else None, waiting, problem)


def _summary(version: ModelVersion) -> Summary:
    known = (version.tags.get(key, "unknown") for key in ("decision", "reason", "space"))
    since = datetime.fromisoformat(version.tags.get("champion_since", created(version)))
    return Summary._make([str(version.version), *known, since])
