"""A workspace's champion: as the registry has it, or else its copy in `aligned/`."""

from pathlib import Path

from hanvec.errors import HanvecError
from hanvec.io.files import read_json
from hanvec.registry.copies import is_whole
from hanvec.registry.registered import Found, find_registered

ALIAS = "champion"
ALIGNED = Path("aligned")
DEFAULT_NAME = "hanvec"


def find_champion(workspace: Path | None, name: str | None = None) -> Found:
    """The champion of the registered model `name`, by default the workspace's."""
    copied = aligned_version(workspace / ALIGNED) if workspace else None
    try:
        return find_registered(f"models:/{name or _registered_name(workspace)}@{ALIAS}", workspace)
    except HanvecError as error:
        if not workspace or not copied or name not in (None, copied["name"]):
            raise
        warning = f"{error}\nUsing the last known champion, version {copied['version']}, from {ALIGNED}/."
        return Found(workspace / ALIGNED, copied["version"], warning)


def aligned_version(folder: Path) -> dict[str, str] | None:
    """The name, version and run of what `aligned/` holds. The first release kept no champion there."""
    return read_json(folder / "model.json").get("registered") if is_whole(folder) else None


def _registered_name(workspace: Path | None) -> str:
    if not workspace:
        return DEFAULT_NAME
    try:
        from ruamel.yaml import YAML

        refresh = YAML(typ="safe").load(workspace / "params.yaml").get("refresh") or {}
        return str(refresh.get("name") or DEFAULT_NAME)
    except Exception as error:  # a half-made edit of the settings can be wrong in any way
        cause = str(error).partition("\n")[0]
        raise HanvecError(f"refresh.name cannot be read from {workspace / 'params.yaml'}: {cause}") from None
