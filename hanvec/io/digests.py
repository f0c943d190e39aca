"""Digests of values, files and code. A workspace remembers them, so that nothing unchanged is read twice."""

import ast
import hashlib
import json
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

from hanvec.io import syntax
from hanvec.io.files import read_json, sha256, write_json
from hanvec.layout import home, work

# A file written this recently could change again without its timestamps moving.
SETTLE_NS = 2 * 10**9
LIBRARY = Path(__file__).parents[1]


def of_value(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def of_path(path: Path, files: Iterable[Path] | None = None) -> str:
    """Digest a file's bytes, or of the names and bytes of a folder's `files` (by default all)."""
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


def of_code(folders: Iterable[str | Path], libraries: Iterable[str] = ()) -> str:
    """Digest the code and data files in `folders`, and the versions of `libraries`.

    A folder, or a single file, is named from hanvec's own: `train`, `io/shards.py`. A library is named as pip
    knows it. Comments, docstrings and messages do not count.
    """
    paths = [LIBRARY / folder for folder in folders]
    files = [file for path in paths for file in (path, *sorted(path.rglob("*"))) if _is_source(file)]
    sources = [_of_source(file, file.read_bytes()) for file in files]
    return of_value([sources, [_version(name) for name in libraries]])


def _is_source(file: Path) -> bool:
    return file.is_file() and file.parent.name != "__pycache__" and not file.name.startswith(".")


@cache
def _of_source(file: Path, content: bytes) -> str:
    """Digest a file of code or data. Most are asked for once by each stage."""
    raw = hashlib.sha256(content).hexdigest()
    if file.suffix != ".py":
        return raw
    # Parsing the whole library takes seconds.
    memo = home() / ".work/digests/code" / of_value([raw, sha256(Path(syntax.__file__))])
    with suppress(OSError, ValueError):
        return str(read_json(memo))
    digest = syntax.digest(ast.parse(content, file))
    if (home() / ".work").is_dir():
        write_json(memo, digest)
    return digest


@cache
def _version(library: str) -> str | None:
    return next((found.version for found in distributions(name=library)), None)
