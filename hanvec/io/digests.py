"""Digests of large files, remembered so that an unchanged corpus or model is not read on every run."""

import hashlib
import json
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from hanvec.io.files import read_json, sha256, write_json
from hanvec.layout import work

# A file written this recently could change again without its timestamps moving.
SETTLE_NS = 2 * 10**9


def of_value(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def of_path(path: Path, files: Iterable[Path] | None = None) -> str:
    """The digest of a file's bytes, or of the names and bytes of a folder's `files` (by default all)."""
    if files is None:
        files = sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]
    memo = work() / "digests" / f"{of_value(str(path.absolute()))}.json"
    known = {}
    with suppress(OSError, ValueError):
        known = read_json(memo)
    digests, settled = [], {}
    for file in files:
        name, stat = ascii(file.relative_to(path).as_posix()), file.stat()
        # A file's name may be a person's, which must not be stored.
        key = of_value([name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino])
        digests.append((name, known.get(key) or sha256(file)))
        if time.time_ns() - stat.st_ctime_ns > SETTLE_NS:
            settled[key] = digests[-1][1]
    if settled != known:
        write_json(memo, settled)
    return of_value(digests)
