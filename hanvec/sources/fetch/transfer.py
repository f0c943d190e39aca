"""Download one file: resume what an earlier try left, and give it its name only once it is verified."""

import hashlib
import shutil
from pathlib import Path

import httpx
from filelock import FileLock

from hanvec.errors import HanvecError, warn
from hanvec.io.compression import as_file
from hanvec.io.files import write_text
from hanvec.progress import progress
from hanvec.sources.fetch.urls import shown
from hanvec.sources.fetch.web import TryAgain, get, length


class WrongBytes(HanvecError):
    """What the server sends is not the file that was published."""


def download(url: str, dest: Path, checksum: str | None = None, size: int | None = None) -> None:
    """Make `dest` a copy of `url`. `checksum` is such as "sha256:HEX"; a `dest` that matches it is kept.

    An unfinished transfer stays beside `dest`, in the files that `leftovers` names, for the next call.
    """
    partial, version, lock = leftovers(dest)
    dest.parent.mkdir(parents=True, exist_ok=True)
    # Queued experiments share one store, and two writers would interleave their bytes.
    with FileLock(lock):
        if checksum and dest.is_file() and _matches(dest, checksum):
            return
        for _ in range(2):
            get(
                url,
                lambda response: _append(response, url, dest, checksum, size),
                start=lambda: bytes_in(partial) if version.exists() else 0,
            )
            version.unlink(missing_ok=True)
            if not checksum or _matches(partial, checksum):
                partial.replace(dest)
                return
            partial.unlink()
            warn(f"{shown(url)} does not match its checksum, so that copy was deleted")
    raise WrongBytes(
        f"{shown(url)} is damaged: downloaded twice, it does not match its published checksum {checksum}. "
        "Nothing of it was kept. Try again later, or from a mirror."
    )


def fingerprint(url: str) -> str:
    """Return a value that changes when the file at `url` does: what its headers say, or else its digest."""

    def identify(response: httpx.Response) -> str:
        if "ETag" in response.headers or "Last-Modified" in response.headers:
            return _version(response)
        return hashlib.file_digest(as_file(response.iter_raw()), "sha256").hexdigest()

    return get(url, identify)  # not HEAD, for which an address that is signed for GET does not hold


def _matches(path: Path, checksum: str) -> bool:
    algorithm, _, digest = checksum.lower().partition(":")
    with path.open("rb") as file:
        found = hashlib.file_digest(file, lambda: hashlib.new(algorithm, usedforsecurity=False))
    return found.hexdigest() == digest


def leftovers(dest: Path) -> tuple[Path, Path, Path]:
    """Return the files of an unfinished transfer: the bytes so far, their version, and a lock."""
    return Path(f"{dest}.part"), Path(f"{dest}.part.version"), Path(f"{dest}.lock")


def bytes_in(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def require_space(folder: Path, needed: int, what: str) -> None:
    free = shutil.disk_usage(folder).free
    if needed > free:
        raise HanvecError(
            f"not enough disk space: {what} needs {needed / 1e6:,.0f} MB more, and {folder} has "
            f"{free / 1e6:,.0f} MB free. Free some space and run again."
        )


def _append(response: httpx.Response, url: str, dest: Path, checksum: str | None, size: int | None) -> None:
    """Add an answer's bytes to those that earlier tries left."""
    partial, version, _ = leftovers(dest)
    total = size if length(response) is None else length(response)
    if size is not None and total != size:
        raise WrongBytes(
            f"{shown(url)} is damaged or incomplete: the server has {total:,} bytes, "
            f"and {size:,} were published. Try again later, or from a mirror."
        )
    # Without a checksum, only the headers can tell that the two halves are of the same file.
    current = checksum or _version(response)
    if response.status_code == 200:  # the first request, or a server that ignores Range
        partial.write_bytes(b"")
        write_text(version, current)
    have = bytes_in(partial)
    if response.status_code == 416 and checksum and have == total:
        return
    is_aligned = response.headers.get("Content-Range", "bytes 0-").startswith(f"bytes {have}-")
    if version.read_text("utf-8") != current or not is_aligned:
        version.unlink()
        raise TryAgain("the part already here cannot be continued")
    # A file with no published checksum may be a private one, whose name stays out of logs.
    label = dest.name if checksum else "the download"
    require_space(dest.parent, (total or 0) - have, label)
    with partial.open("ab") as file, progress(label, total, "B", done=have) as advance:
        for chunk in response.iter_raw():
            advance(file.write(chunk))
            if total is not None and file.tell() > total:
                version.unlink()
                raise TryAgain(f"the server sent more than the file's {total:,} bytes")
    if bytes_in(partial) < (total or 0):
        raise TryAgain(f"the transfer ended after {bytes_in(partial):,} of {total:,} bytes")


def _version(response: httpx.Response) -> str:
    return repr((response.headers.get("ETag"), response.headers.get("Last-Modified"), length(response)))
