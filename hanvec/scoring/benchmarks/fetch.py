"""Get a public benchmark's files, and check them against their pins."""

import os
from pathlib import Path

from hanvec.errors import HanvecError, warn
from hanvec.io.files import sha256
from hanvec.scoring.benchmarks.catalog import Entry


def fetch(entry: Entry, file: str, root: Path, store: Path) -> Path:
    """Take the file from `HANVEC_MIRROR`, the store or its URL: the first that has the very bytes."""
    digest = entry.files[file]
    mirror = os.environ.get("HANVEC_MIRROR", "").strip()
    remote = mirror.lower().startswith(("http://", "https://"))
    local = root / Path(mirror.removeprefix("file://")).expanduser() / file
    if mirror and not remote:
        if local.is_file() and sha256(local) == digest:
            return local
        warn(f"HANVEC_MIRROR: {local} {'does not match its checksum' if local.is_file() else 'is missing'}")

    from hanvec.sources.fetch.transfer import download

    dest = store / "benchmarks" / file
    if remote:
        try:
            download(f"{mirror.rstrip('/')}/{file}", dest, f"sha256:{digest}")
        except HanvecError as error:
            warn(f"HANVEC_MIRROR: {error}")
    try:
        download(entry.url(file), dest, f"sha256:{digest}")
    except HanvecError as error:
        raise HanvecError(
            f"cannot get the benchmark {entry.name}: {str(error).rstrip('.')}. Set HANVEC_MIRROR to a folder "
            "or URL that has it, or use the `builtin` benchmarks, which need no network."
        ) from None
    return dest
