"""The code that a stage runs, found from its imports, so that editing the report retrains nothing."""

import ast
import hashlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import hanvec
import tasks
from hanvec.io import syntax
from hanvec.io.files import read_json, sha256, write_json
from hanvec.layout import work
from hanvec.workspace.libraries import DECISIVE

PACKAGES = {package.__name__: Path(package.__path__[0]) for package in (hanvec, tasks)}
# These only show progress and messages.
NEVER_DECISIVE = ("hanvec.errors", "hanvec.progress")
_OUR_RULES = Path(syntax.__file__).read_bytes()


def code_of(stage: str, unused: Collection[str] = ()) -> dict[str, str]:
    """Digest each file that `tasks/STAGE.py` can reach, and give the version of each decisive library.

    `unused` names the modules, packages and libraries that the stage's settings rule out.
    """
    code, seen, pending = {}, set(), [f"tasks.{stage}"]
    while pending:
        module = pending.pop()
        if module in seen or not {*NEVER_DECISIVE, *unused}.isdisjoint(_lineage(module)):
            continue
        seen.add(module)
        top = module.partition(".")[0]
        if top in DECISIVE:
            with suppress(PackageNotFoundError):
                code[top] = _version(DECISIVE[top])
        elif source := _source(module):
            pending += _imported(source)
            # Importing a module runs its packages too. The four at the top only serve other callers.
            pending += _lineage(module)[1:]
            for file in (source, *_data_files(source.parent)):
                code[file.relative_to(PACKAGES[top].parent).as_posix()] = _digest(file)
    return dict(sorted(code.items()))


_version = cache(version)


def _lineage(module: str) -> list[str]:
    """`a`, `a.b` and `a.b.c`, for `a.b.c`."""
    parts = module.split(".")
    return [".".join(parts[: depth + 1]) for depth in range(len(parts))]


def _source(module: str) -> Path | None:
    top, *rest = module.split(".")
    if top not in PACKAGES:
        return None
    path = PACKAGES[top].joinpath(*rest)
    return next((file for file in (path / "__init__.py", path.with_suffix(".py")) if file.is_file()), None)


@cache
def _digest(file: Path) -> str:
    return str(_reading(file)["digest"]) if file.suffix == ".py" else sha256(file)


@cache
def _imported(source: Path) -> list[str]:
    return [home for module, name in _reading(source)["imports"] for home in _homes(module, name)]


@cache
def _reading(source: Path) -> Any:
    """Find a file's digest and imports. They are remembered, since parsing all our code takes seconds."""
    root = next(folder for folder in PACKAGES.values() if source.is_relative_to(folder))
    package = ".".join(source.parent.relative_to(root.parent).parts)
    text = source.read_bytes()
    key = hashlib.sha256(_OUR_RULES + package.encode() + text).hexdigest()
    memo = work() / "digests" / "code" / f"{key[:32]}.json"
    with suppress(OSError, ValueError):
        return read_json(memo)
    tree = ast.parse(text, source)
    reading = {"digest": syntax.digest(tree), "imports": list(imports(tree, package))}
    write_json(memo, reading)
    return reading


def _homes(module: str, name: str | None) -> Iterator[str]:
    yield f"{module}.{name}" if name and _source(f"{module}.{name}") else module


@cache
def _data_files(folder: Path) -> list[Path]:
    """Tables and templates beside a module, or in folders below it that are not packages."""
    files = []
    for path in folder.iterdir():
        if path.name.startswith((".", "_")) or path.name.endswith((".py", ".new", "~")):
            continue
        if path.is_file():
            files.append(path)
        elif not (path / "__init__.py").exists():
            files += _data_files(path)
    return files


def imports(parent: ast.AST, package: str) -> Iterator[tuple[str, str | None]]:
    """Yield each imported module, with the name taken from it, if any. Imports inside functions count."""
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.Import):
            yield from ((alias.name, None) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            above = [package.rsplit(".", node.level - 1)[0]] if node.level else []
            module = ".".join(filter(None, [*above, node.module]))
            yield from ((module, alias.name) for alias in node.names)
        elif not isinstance(node, ast.expr) and not syntax._is_remark(node):
            yield from imports(node, package)
