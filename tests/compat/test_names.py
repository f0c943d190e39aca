"""A program written against a release keeps working: its modules, functions, classes and arguments exist."""

import ast
import inspect
import pickle
from importlib import import_module

import pytest
from releases import FIRST, unpack
from support import run

import hanvec
from hanvec.moved import MOVED

PACKAGES = ("hanvec", "evaluation", "tasks", "flows")
INNER = ("hanvec.train.", "hanvec.corpus.wikitext.")
PROMISED = ("hanvec.train.run", "hanvec.train.settings", "hanvec.corpus.wikitext.clean")


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The syntax tree of each module that the release promised, by name."""
    root = unpack(FIRST, tmp_path_factory.mktemp("release"))
    trees = {}
    for file in (file for package in PACKAGES for file in (root / package).rglob("*.py")):
        name = ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
        if name in PROMISED or not name.startswith(INNER):
            trees[name] = ast.parse(file.read_bytes())
    return trees


def faults(old, owner, path):
    """How the public definitions in the body of `old` differ from those of `owner` today."""
    for node in old.body:
        if not isinstance(node, ast.FunctionDef | ast.ClassDef):
            continue
        if node.name.startswith("_") and node.name != "__init__":
            continue
        where = f"{path}.{node.name}"
        if not hasattr(owner, node.name):
            yield f"{where} is gone"
        elif inspect.ismodule(new := getattr(owner, node.name)):
            yield f"{where} is hidden by a module"
        elif isinstance(node, ast.ClassDef):
            yield from faults(node, new, where)
        elif callable(new) and not takes_the_same(node, getattr(new, "fn", new)):
            yield f"{where} takes other arguments"


def takes_the_same(old, new):
    """The old arguments keep their names and order, and nothing more is required."""
    names = [argument.arg for argument in old.args.args if argument.arg not in ("self", "cls")]
    keywords = {argument.arg for argument in old.args.kwonlyargs}
    may_be_required = {*names[: len(names) - len(old.args.defaults)], *keywords}
    today = [p for p in inspect.signature(new).parameters.values() if p.name not in ("self", "cls")]
    named = [p for p in today if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    required = {p.name for p in named if p.default is p.empty}
    kept = [p.name for p in named[: len(names)]] == names and keywords <= {p.name for p in named}
    return kept and required <= may_be_required


def test_every_function_and_class_is_still_there_with_its_arguments(released):
    assert len(released) > 100
    assert [f for name, tree in released.items() for f in faults(tree, import_module(name), name)] == []


def test_every_name_that_a_released_workspace_imports_is_still_there(released):
    imports = [
        (node.module, alias.name)
        for name, tree in released.items()
        if not name.startswith("hanvec")
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and node.module in released
        for alias in node.names
    ]
    assert ("hanvec.corpus.funnel", "MAIN") in imports
    assert [pair for pair in imports if not hasattr(__import__(pair[0], fromlist=[pair[1]]), pair[1])] == []


def test_every_row_of_the_table_leads_to_the_same_object():
    for old, new in MOVED.items():
        (old_module, _, old_name), (new_module, _, new_name) = old.partition(":"), new.partition(":")
        before, after = import_module(old_module), import_module(new_module)
        if old_name:
            assert getattr(before, old_name) is getattr(after, new_name)
        else:
            assert before.__name__ == old_module


def test_old_names_work_in_every_form_of_import_and_load_nothing_early():
    program = """
import sys, hanvec.files, evaluation.space
assert "numpy" not in sys.modules and "hanvec.io.files" not in sys.modules
from hanvec import formats
from hanvec.commands.query import similar
from hanvec.tables import *
from hanvec.io.tables import column_key
assert fold is column_key and read_table and formats.read_vectors and hanvec.files.sha256
assert not hasattr(formats, "nonsense")
"""
    run("python", "-c", program)


def test_a_released_pickle_opens():
    error = pickle.loads(b"chanvec.vectors\nUnknownWord\n(Vword\n(ltR.")
    assert isinstance(error, hanvec.UnknownWord)
    assert error.word == "word"
