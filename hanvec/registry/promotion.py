"""Moving the `champion` alias, and keeping `aligned/` in step with it."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from hanvec.errors import HanvecError, warn
from hanvec.io import digests
from hanvec.layout import MODELS
from hanvec.model.folder import read_model
from hanvec.registry import versions as tags
from hanvec.registry.champion import ALIAS, ALIGNED, aligned_version
from hanvec.registry.client import connect
from hanvec.registry.copies import is_whole, link_model
from hanvec.registry.gate import forgotten
from hanvec.registry.registered import Gone
from hanvec.registry.versions import champion_of, existing, folder_of, locked, set_tags, space_of
from hanvec.report.drift.measure import write_aligned

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities.model_registry import ModelVersion


@dataclass(frozen=True)
class Champion:
    version: str
    space: str
    since: datetime


def champion(name: str) -> Champion | None:
    """The version that is being served, if there is one."""
    with connect() as client:
        version = champion_of(client, name)
        if not version:
            return None
        since = datetime.fromtimestamp(version.creation_timestamp / 1000, UTC)
        if tags.CROWNED in version.tags:
            since = datetime.fromisoformat(version.tags[tags.CROWNED])
        return Champion(str(version.version), space_of(client, version) or "unknown", since)


def promote(name: str, version: str | None = None) -> str:
    """Make `version`, by default the newest, the champion, whatever the gate said."""
    with locked() as client:
        new, old = existing(client, name, version), champion_of(client, name)
        if old and str(old.version) == str(new.version):
            write_champion(client, old)
        else:
            crown(client, new, old)
            set_tags(client, new, {tags.DECISION: "promoted by a person"})
            _say_if_space_changed(client, new, old)
    return str(new.version)


def rollback(name: str) -> str:
    """Give the alias back to the version that the champion replaced."""
    with locked() as client:
        rejected = _champion(client, name)
        previous = _predecessor(client, rejected)
        try:
            _move_alias(client, previous, {})
        except Gone as error:
            raise Gone(f"{error}. Name another version with `python -m flows promote VERSION`.") from None
        set_tags(client, rejected, {tags.DECISION: tags.ROLLED_BACK})
        write_champion(client, previous)
        _say_if_space_changed(client, previous, rejected)
    folder = MODELS / rejected.tags.get(tags.MODEL, "")
    if is_whole(folder) and digests.of_path(folder) == rejected.tags.get(tags.MODEL_HASH):
        print(
            f"{folder} is still the rejected model, version {rejected.version}. "
            f"For the one that is served, give `{ALIAS}` as the model, or use {ALIGNED}/."
        )
    return str(previous.version)


def align(name: str, out: Path, version: str | None = None, to: str | None = None) -> tuple[str, str]:
    """Write `version` (the champion) rotated into the space of `to` (the version that it replaced)."""
    only_champion = out.resolve() == ALIGNED.resolve()
    if out.exists() and not only_champion:
        raise HanvecError(f"{out} exists already: name a new folder")
    with locked() as client:
        new = existing(client, name, version) if version else _champion(client, name)
        if only_champion:
            if to or str(new.version) != str(_champion(client, name).version):
                raise HanvecError(f"{ALIGNED}/ always holds the champion as it is served: name a new folder")
            write_champion(client, new)
            return str(new.version), str(new.version)
        old = existing(client, name, to) if to else _predecessor(client, new)
        write_aligned(read_model(folder_of(client, new)), read_model(folder_of(client, old)), out)
    return str(new.version), str(old.version)


def crown(client: "MlflowClient", new: "ModelVersion", old: "ModelVersion | None") -> None:
    """Make `new` the champion in place of `old`."""
    _move_alias(client, new, {tags.REPLACED: str(old.version) if old else "none"})
    write_champion(client, new)


def write_champion(client: "MlflowClient", version: "ModelVersion") -> None:
    """Bring `aligned/` up to date. Its arrays are links to the version's own."""
    if not is_aligned(version):
        notes = {"space": space_of(client, version), "registered": _identity(version)}
        link_model(folder_of(client, version), ALIGNED, notes)


def is_aligned(version: "ModelVersion") -> bool:
    """Whether `aligned/` holds this version."""
    return aligned_version(ALIGNED) == _identity(version)


def _identity(version: "ModelVersion") -> dict[str, str]:
    # The run tells this version from one of the same number in another registry.
    return {"name": version.name, "version": str(version.version), "run": str(version.run_id)}


def _move_alias(client: "MlflowClient", version: "ModelVersion", more_tags: dict[str, str]) -> None:
    model = read_model(folder_of(client, version))  # one that does not load must not become the champion
    if private := forgotten(model.words):
        warn(f"{len(private):,} of the words of version {version.version} are on a `forget` list")
    client.set_registered_model_alias(version.name, ALIAS, version.version)
    set_tags(client, version, more_tags | {tags.CROWNED: datetime.now(UTC).isoformat(timespec="seconds")})


def _champion(client: "MlflowClient", name: str) -> "ModelVersion":
    existing(client, name, None)
    if version := champion_of(client, name):
        return version
    raise HanvecError(f"'{name}' has no champion yet")


def _predecessor(client: "MlflowClient", version: "ModelVersion") -> "ModelVersion":
    """The version that `version` replaced, or was held against."""
    previous = version.tags.get(tags.REPLACED, version.tags.get(tags.COMPARED_WITH, "none"))
    if previous == "none":
        raise HanvecError(f"version {version.version} of '{version.name}' had no champion before it")
    return existing(client, version.name, previous)


def _say_if_space_changed(client: "MlflowClient", new: "ModelVersion", old: "ModelVersion | None") -> None:
    if old and (space := space_of(client, new)) != space_of(client, old):
        print(
            f"Version {new.version} is in a new space, {space}. Its vectors cannot be compared with those "
            f"of version {old.version}, so indexes must be rebuilt."
        )
