"""Imports run one way, and a workspace's own files call only what docs/api.md lists."""

import ast
import graphlib
import re

import pytest
from support import ROOT

# From the bottom up. A folder or file of hanvec imports only from those before it.
LAYERS = [
    *("errors", "settings", "progress", "parallel", "io.files", "layout"),
    *("io", "text", "privacy", "sources", "corpus", "model", "train", "scoring", "exports", "report"),
    *("registry", "server", "workspace", "api", "stages", "operations", "cli", "__main__"),
]
PACKAGES = ("hanvec", "evaluation", "tasks", "flows")
FILES = {
    ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): file
    for package in PACKAGES
    for file in sorted((ROOT / package).rglob("*.py"))
}
COPIED = [name for name in FILES if not name.startswith(("hanvec", "evaluation.speed"))]


def imports(node):
    """Yield each imported name in full, also inside functions, but not those for type checkers alone."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports(child)


NAMES = {module: set(imports(ast.parse(file.read_text()))) for module, file in FILES.items()}
# hanvec/__init__.py only hands names on, when they are first used.
GRAPH = {
    module: {name if name in FILES else name.rpartition(".")[0] for name in names} & FILES.keys() - {"hanvec"}
    for module, names in NAMES.items()
}


def layer(module):
    name = module.removeprefix("hanvec.")
    return LAYERS.index(name if name in LAYERS else name.partition(".")[0])


def test_the_library_imports_only_downwards():
    edges = [(one, other) for one in GRAPH if one.startswith("hanvec.") for other in GRAPH[one]]
    assert ("hanvec.workspace.init", "hanvec.io.files") in edges
    assert [edge for edge in edges if not edge[1].startswith("hanvec.")] == []
    assert [(one, other) for one, other in edges if layer(one) < layer(other)] == []


def test_no_files_and_no_folders_import_each_other():
    graphlib.TopologicalSorter(GRAPH).prepare()
    folders = graphlib.TopologicalSorter()
    for one, others in GRAPH.items():
        for other in others:
            # An import counts for the two folders at which the paths part. A package may use its own parts.
            pairs = zip(FILES[one].parent.parts, FILES[other].parent.parts, strict=False)
            for depth in [depth for depth, (ours, theirs) in enumerate(pairs) if ours != theirs][:1]:
                folders.add(*(FILES[name].parts[: depth + 1] for name in (one, other)))
    folders.prepare()


@pytest.mark.parametrize(
    ("library", "homes"),
    [
        ("prefect", ("flows",)),
        ("mlflow", ("hanvec.registry", "hanvec.workspace.migrations")),
        ("dvc", ("hanvec.workspace",)),
    ],
)
def test_each_large_tool_has_one_home(library, homes):
    users = {module for module, names in NAMES.items() for name in names if name.split(".")[0] == library}
    assert [module for module in users if not module.startswith(homes)] == []


@pytest.mark.parametrize("module", COPIED)
def test_a_workspaces_files_call_only_documented_names(module):
    listed = set(re.findall(r"^\| `(?:hanvec\.)?([\w.]+)", (ROOT / "docs/api.md").read_text(), re.MULTILINE))
    used = {name.removeprefix("hanvec.") for name in NAMES[module] if name.startswith("hanvec.")}
    for node in ast.walk(ast.parse(FILES[module].read_text())):
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) in ("hanvec", "stages", "operations"):
            used.add(ast.unparse(node).removeprefix("hanvec."))
    assert used - {"stages", "operations"} <= listed
