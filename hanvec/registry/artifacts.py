"""Reading a run's artifacts: in place if they are on this machine, and else downloaded once."""

import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from platformdirs import user_cache_path

from hanvec.io.files import remove, staged

DOWNLOADS = Path(".work/versions")
KEPT_DOWNLOADS = 3
ABANDONED_AFTER = 24 * 3600  # seconds


def local_folder(uri: str) -> Path | None:
    """Return the folder that an artifact address names, if it is a plain path."""
    if uri.startswith("file:"):
        return Path(url2pathname(urlsplit(uri).path))
    return Path(uri) if Path(uri).is_absolute() else None


def is_reachable(uri: str, through_server: bool) -> bool:
    """Return False for files of another machine, and for a server's own if we have only its database."""
    folder = local_folder(uri)
    if through_server:
        return not folder or folder.exists()
    return not uri.startswith("mlflow-artifacts:")


def download(source: str, store: str, workspace: Path | None) -> Path:
    """Return a copy of the MLflow model at `source`. A version's files never change, so it stays fresh."""
    from mlflow.artifacts import download_artifacts, list_artifacts

    cache = workspace / DOWNLOADS if workspace else user_cache_path("hanvec") / "versions"
    copy = cache / hashlib.sha256(source.encode()).hexdigest()[:16]
    if not copy.is_dir() and list_artifacts(f"{source}/artifacts", tracking_uri=store):
        with staged(copy) as draft:
            download_artifacts(f"{source}/artifacts", dst_path=str(draft), tracking_uri=store)
    with suppress(FileNotFoundError):  # it was deleted, or another process is at the same work
        os.utime(copy)
        copies = sorted(cache.glob("[!.]*"), key=os.path.getmtime)
        drafts = [path for path in cache.glob(".*") if time.time() - path.stat().st_mtime > ABANDONED_AFTER]
        for path in copies[:-KEPT_DOWNLOADS] + drafts:
            remove(path)
    return copy
