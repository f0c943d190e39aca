"""The versions of a registered model: finding them, tagging them, and reaching their files.

`docs/formats.md` describes the tags.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from hanvec.errors import HanvecError
from hanvec.io.markdown import plain
from hanvec.model.folder import read_model
from hanvec.registry.artifacts import download, is_reachable, local_folder
from hanvec.registry.client import server_address

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities.model_registry import ModelVersion

ALIAS = "champion"

LONGEST_TAG = 5000
# On the registered model: the last of `workspace/migrations/registry.py`'s steps that its versions have had.
FORMAT_TAG, FORMAT = "hanvec.format", 3


class Gone(HanvecError):
    """The registry knows the version, but its files are deleted or out of reach."""


@dataclass(frozen=True)
class Registry:
    """One registered model. Downloads are kept in `workspace`, or with none in the user's cache."""

    client: "MlflowClient"
    name: str
    workspace: Path | None

    def aliases(self) -> dict[str, str] | None:
        """Return the number of each alias's version, or None if the name is not registered."""
        if not self.client.search_registered_models(f"name = '{self.name}'"):
            return None
        aliases = self.client.get_registered_model(self.name).aliases
        return {alias: str(number) for alias, number in aliases.items()}

    def versions(self) -> dict[str, "ModelVersion"]:
        """Return every version by its number, the oldest first."""
        found = self.client.search_model_versions(f"name = '{self.name}'", order_by=["version_number"])
        return {str(version.version): version for version in found}

    def version(self, number: str | None = None) -> "ModelVersion":
        """Return the version with that number, by default the newest."""
        found = self.versions()
        if not found:
            raise HanvecError(f"there is no model '{self.name}' yet: `python -m flows refresh` registers one")
        if number and number not in found:
            raise HanvecError(f"'{self.name}' has no version {number}, only {', '.join(found)}")
        return found[number or [*found][-1]]

    def champion(self, alias: str = ALIAS) -> "ModelVersion | None":
        """Return the version that has the alias, if any does."""
        number = (self.aliases() or {}).get(alias)
        return self.client.get_model_version(self.name, number) if number else None

    def register(self, run_id: str, tags: dict[str, str], description: str | None) -> "ModelVersion":
        """Make the run's `model/` a version. Under a `runs:/` address, every load would leave a copy."""
        if self.aliases() is None:
            about = f"Chinese words or sentences in, vectors out. Load `models:/{self.name}@{ALIAS}`."
            self.client.create_registered_model(self.name, {FORMAT_TAG: str(FORMAT)}, about)
        source = f"{self.client.get_run(run_id).info.artifact_uri}/model"
        return self.client.create_model_version(self.name, source, run_id, tags, description=description)

    def tag(self, version: "ModelVersion", tags: dict[str, str]) -> None:
        """Set tags, within MLflow's limits on the characters of a key and the length of a value."""
        for key, value in tags.items():
            if version.tags.get(key) != value:
                valid = re.sub(r"[^\w.-]+", "_", key)
                self.client.set_model_version_tag(version.name, version.version, valid, value[:LONGEST_TAG])
                version.tags[key] = value

    def decide(self, version: "ModelVersion", decision: str, reason: str) -> None:
        """Record a decision in the version's tags, and as the first paragraph of its description."""
        self.tag(version, {"reason": reason, "decision": decision})
        rest = re.sub(r"^[A-Z][a-z ]+ on [\d-]{10}: .*\n*", "", version.description or "")
        first = f"{decision.capitalize()} on {now()[:10]}: {plain(reason[:1000])}."
        self.client.update_model_version(self.name, version.version, f"{first}\n\n{rest}")

    def source(self, version: "ModelVersion") -> str:
        """Return the address of a version's files. MLflow's pages register them by way of `runs:/`."""
        from mlflow import MlflowException

        source = self.client.get_model_version_download_uri(self.name, version.version)
        if not source.startswith("runs:/"):
            return source
        _, run_id, path = source.split("/", 2)
        try:
            return f"{self.client.get_run(run_id).info.artifact_uri}/{path}"
        except MlflowException as error:
            if error.error_code != "RESOURCE_DOES_NOT_EXIST":
                raise
            raise Gone(f"the run of version {version.version} of '{self.name}' has been deleted") from None

    def folder(self, version: "ModelVersion") -> Path:
        """Return a version's model folder: in place if it is on this machine, or else a download of it."""
        files, source = f"the files of version {version.version} of '{self.name}'", self.source(version)
        if not is_reachable(source, bool(server_address(self.client))):
            raise Gone(
                f"{files} lie on the machine that registered it. There, `python -m flows sync` hands the "
                "champion's to the server that MLFLOW_TRACKING_URI names"
            )
        if version.tags.get("files") != "deleted":
            stored = local_folder(source) or download(source, self.client.tracking_uri, self.workspace)
            for file in stored.glob("artifacts/*/model.json"):
                return file.parent
        raise Gone(f"{files} have been deleted")

    def has_files(self, version: "ModelVersion") -> bool:
        with suppress(Gone):
            return bool(self.folder(version))
        return False

    def space(self, version: "ModelVersion") -> str:
        """Return the id of a version's space. One that was registered by hand has no tag for it."""
        return version.tags.get("space") or read_model(self.folder(version)).space


def is_promoted(version: "ModelVersion") -> bool:
    """Return whether hanvec made this version the champion, and has not replaced it since."""
    return "champion_since" in version.tags and "champion_until" not in version.tags


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def created(version: "ModelVersion") -> str:
    """Return when a version was registered, in the form of `now`."""
    return datetime.fromtimestamp(version.creation_timestamp / 1000, UTC).isoformat(timespec="seconds")
