"""Migrations of a workspace's own files."""

from pathlib import Path

from hanvec.io.files import remove, write_text


def store_outputs_once() -> list[str]:
    """Put `hardlink` first among DVC's link types. Anywhere else, DVC stores each new output twice."""
    config = Path(".dvc/config")
    before = config.read_text("utf-8") if config.exists() else ""
    after = before.replace('"reflink,hardlink,copy"', '"hardlink,reflink,copy"')
    if after == before:
        return []
    write_text(config, after)
    return [
        "Put hardlink first in .dvc/config. `dvc checkout --relink` frees the second copy of old outputs."
    ]


def remove_old_scratch() -> list[str]:
    """Delete the scratch folders and remembered digests that nothing reads any more."""
    for folder in [*Path(".work").glob("version-*"), Path(".work/pyfunc"), Path(".work/digests/code")]:
        remove(folder)
    return []
