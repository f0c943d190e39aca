"""`aligned/`: the workspace's copy of the champion, as a plain model folder."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from hanvec.io.files import read_json
from hanvec.registry.copies import is_whole, link_model
from hanvec.registry.versions import ALIAS, Registry, is_promoted

if TYPE_CHECKING:
    from mlflow.entities.model_registry import ModelVersion

ALIGNED = Path("aligned")


def aligned_info(workspace: Path | None, name: str | None = None) -> dict[str, Any]:
    """Return the `model.json` of `aligned/`, or nothing unless it holds a champion (of `name`, if given)."""
    if not workspace or not is_whole(workspace / ALIGNED):
        return {}
    info = read_json(workspace / ALIGNED / "model.json")
    return info if "registered" in info and name in (None, info["registered"]["name"]) else {}


def is_aligned(registry: Registry, version: "ModelVersion") -> bool:
    """Return whether `aligned/` holds this version."""
    return aligned_info(registry.workspace).get("registered") == _identity(version)


def write_aligned(registry: Registry, version: "ModelVersion") -> None:
    """Put the champion in `aligned/`, and say so if that changes its space."""
    if is_aligned(registry, version):
        return
    assert registry.workspace
    before, space = aligned_info(registry.workspace), registry.space(version)
    notes = {"space": space, "registered": _identity(version)}
    link_model(registry.folder(version), registry.workspace / ALIGNED, notes)
    if before and before["space"] != space:
        print(
            f"Version {version.version} is in a new space, {space}. Its vectors cannot be compared with "
            f"those of version {before['registered']['version']}, so indexes must be rebuilt."
        )


def unaccepted_space(registry: Registry, champion: "ModelVersion") -> str | None:
    """Say what is wrong if the alias was moved by hand to a version outside the space of `aligned/`."""
    served = aligned_info(registry.workspace, registry.name)
    if not served or is_promoted(champion) or registry.space(champion) == served["space"]:
        return None
    return (
        f"the alias `{ALIAS}` was moved by hand to version {champion.version}, which is in another space, so "
        f"{ALIGNED}/ keeps version {served['registered']['version']}. Run `python -m flows rollback`, or "
        f"else `python -m flows promote {champion.version}` and rebuild every index"
    )


def _identity(version: "ModelVersion") -> dict[str, str]:
    # The run tells this version from one of the same number in another registry.
    return {"name": version.name, "version": str(version.version), "run": str(version.run_id)}
