"""The code that a stage runs, found from its imports, so that editing the report retrains nothing."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import evaluation
import hanvec
import tasks
from hanvec.io.files import sha256

PACKAGES = {package.__name__: Path(package.__path__[0]) for package in (hanvec, evaluation, tasks)}
# Libraries whose tables or algorithms decide what a stage writes. Upgrading any other reruns nothing.
DECISIVE = {"charset_normalizer", "gensim", "jieba", "opencc", "rjieba", "zhconv"}


def code_of(stage: str) -> dict[str, str]:
    """The digest of each file that `tasks/STAGE.py` can reach, and the version of each decisive library."""
    code, seen, pending = {}, set(), [f"tasks.{stage}"]
    while pending:
        module = pending.pop()
        if module in seen:
            continue
        seen.add(module)
        package = module.partition(".")[0]
        if package in DECISIVE:
            with suppress(PackageNotFoundError):
                code[package] = _version(package)
        elif source := _source(module):
            pending += _imported(source)
            for file in (source, *_data_files(source.parent)):
                code[file.relative_to(PACKAGES[package].parent).as_posix()] = _digest(file)
    return dict(sorted(code.items()))


_version, _digest = cache(version), cache(sha256)


def _source(module: str) -> Path | None:
    """A module's file. A package's `__init__` is left out: ours only re-export, for other callers."""
    package, _, rest = module.partition(".")
    if package not in PACKAGES or not rest:
        return None
    file = PACKAGES[package] / f"{rest.replace('.', '/')}.py"
    return file if file.is_file() else None


@cache
def _imported(source: Path) -> list[str]:
    return list(_imports(ast.parse(source.read_bytes(), source)))


def _imports(parent: ast.AST) -> Iterator[str]:
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif not isinstance(node, ast.expr):
            yield from _imports(node)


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
