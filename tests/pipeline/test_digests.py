"""What reruns a stage, and what does not."""

import ast
import re
import shutil
import sys
from importlib.metadata import packages_distributions

import pytest
from ruamel.yaml import YAML
from support import ROOT, prose
from workspaces import TOY, Workspace

from hanvec.io import digests, syntax
from hanvec.settings import parse
from hanvec.workspace import code, schema
from hanvec.workspace.schema import Params

STAGE = '''
"""A stage."""
from pydantic import Field

class Settings:
    size: int = Field(200, description="How many.")

def main(path):
    """Do it."""
    if not path:  # no file
        raise HanvecError(f"{path} is missing")
    warn("slow")
    print(f"made {extract(path, 'gbk').summary()} in {seconds} s")
    print("a row", file=out)
'''


@pytest.mark.parametrize(
    ("before", "after", "reruns"),
    [
        ("# no file", "# nothing", False),
        ("Do it.", "Do it well.", False),
        ("A stage.", "The stage.", False),
        ("How many.", "The size.", False),
        ("{path} is missing", "no {path!r} in {folder}", False),
        ('"slow"', '"very slow"', False),
        ("made {", "wrote {", False),
        ("if not path:", "if not (\n        path\n    ):", False),
        ("200", "300", True),
        ("200", "200.0", True),
        ("size: int", "size: float", True),
        ("not path", "path", True),
        ("HanvecError", "NotText", True),
        ("'gbk'", "'big5'", True),
        ("a row", "b row", True),
    ],
)
def test_only_an_edit_that_can_change_an_output_changes_the_digest(before, after, reruns):
    assert before in STAGE
    digests = {syntax.digest(ast.parse(text)) for text in (STAGE, STAGE.replace(before, after))}
    assert len(digests) == 1 + reruns


def test_a_stage_depends_on_the_code_that_it_runs_and_no_more():
    stages = YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"]
    values = {"corpus": {"extra": {"a": {"source": "a"}}}, "models": {"a": {"algorithm": "skipgram"}}}
    for name in stages.keys() - {"check", "track"}:
        deps = stages[name].get("do", stages[name])["deps"]
        folders, _ = code.declared(f"{name}/a", parse(Params, values))
        assert all((digests.LIBRARY / folder).exists() for folder in folders)
        assert any(dep.startswith(f"data/inputs/{name}") for dep in deps)
        assert not {"registry", "errors.py", "progress.py"} & {*folders}
        assert ("report" in folders) == (name == "report")
        assert ("train" in folders) == (name == "train")
        assert ("sources" in folders) == (name in ("download", "extract", "extra"))


@pytest.mark.parametrize(
    ("stage", "change", "name"),
    [
        ("extract", {"corpus": {"source": "own.txt"}}, "lxml"),
        ("segment", {"segment": {"dictionary": "terms.txt"}}, "charset-normalizer"),
        ("convert", {"convert": {"engine": "opencc"}}, "opencc"),
        ("train/m", {"models": {"m": {"algorithm": "cbow", "engine": "gensim"}}}, "gensim"),
    ],
)
def test_a_library_counts_only_where_the_settings_use_it(stage, change, name):
    plain = {"corpus": {"source": "zhwiki"}, "models": {"m": {"algorithm": "cbow"}}}
    assert name not in code.declared(stage, parse(Params, plain))[1]
    assert name in code.declared(stage, parse(Params, plain | change))[1]


@pytest.mark.parametrize(("stage", "library"), [("convert", "zhconv"), ("evaluate", "scikit-learn")])
def test_upgrading_a_library_reruns_the_stage(monkeypatch, stage, library):
    settings = parse(Params, {"models": {"m": {"algorithm": "cbow"}}})
    before, installed = code.digest(stage, settings), digests._version
    assert installed(library)
    monkeypatch.setattr(digests, "_version", lambda name: "99" if name == library else installed(name))
    assert code.digest(stage, settings) != before


@pytest.mark.parametrize(
    ("file", "line", "reruns"),
    [
        ("convert.py", "x = 1", True),
        ("convert.py", "# a comment", False),
        ("report.py", "x = 1", False),
        ("mine/__init__.py", "helper = 1", True),
        ("table.tsv", "甲", True),
    ],
)
def test_a_users_edit_reruns_the_stages_that_it_can_change(tmp_path, monkeypatch, file, line, reruns):
    shutil.copytree(ROOT / "tasks", tmp_path / "tasks")
    monkeypatch.chdir(tmp_path)
    settings = parse(Params, {"models": {"m": {"algorithm": "cbow"}}})
    before = code.digest("convert", settings)
    (tmp_path / "tasks" / file).parent.mkdir(exist_ok=True)
    with (tmp_path / "tasks" / file).open("a") as opened:
        opened.write(line + "\n")
    assert (code.digest("convert", settings) != before) == reruns


# These read settings, whose values are in the digest, or only find files and show messages.
OF_NO_EFFECT = re.compile(
    r"(__init__|errors|layout|parallel|progress|(.*/)?settings|.*/__init__|workspace/(params|watcher|current|schema)"
    r"|registry/.*|sources/fetch/proxies)\.py"
)
# No version of these changes an output: they move bytes, or do arithmetic in an order that we set.
NEUTRAL = {
    *("filelock", "httpx", "indexed-bzip2", "joblib", "llvmlite", "numba", "numpy", "psutil", "pydantic"),
    *("rich", "ruamel.yaml", "socksio", "threadpoolctl", "tqdm", "xxhash", "zstandard"),
}


def test_what_each_stage_really_loads_lies_within_what_it_declares(tmp_path, monkeypatch):
    models = {"m": {"algorithm": "skipgram", "characters": 0.5, **TOY}}
    sets = ["builtin", "builtin-sentences", "builtin-retrieval", "pairs.txt"]
    space = Workspace(tmp_path / "space", models, benchmarks=sets)
    (space / "more.html").write_text(f"<p>{prose(20)}</p>")
    (space / "terms.txt").write_text("青石河\n")
    space.set({"corpus.extra": {"a": {"source": "more.html"}}, "segment.dictionary": "terms.txt"})
    monkeypatch.chdir(space.path)
    distributions = packages_distributions()
    named = {"extra": "extra/a", "train": "train/m", "evaluate": "evaluate/m"}
    undeclared = set()
    for stage in (named.get(kind, kind) for kind in code.FOLDERS):
        arguments = f"tasks.{stage}".split("/")
        log = space.run("python", "-m", *arguments, PYTHONPROFILEIMPORTTIME=1).stderr
        loaded = set(re.findall(r"^import time:.*\| +(\S+)$", log, re.MULTILINE))
        folders, libraries = code.declared(stage, schema.load())
        files = [path for name in loaded if name.startswith("hanvec.") for path in [source_of(name)] if path]
        assert digests.LIBRARY / "stages.py" in files
        for file in files:
            name = file.relative_to(digests.LIBRARY).as_posix()
            if not {name, name.partition("/")[0]} & {*folders} and not OF_NO_EFFECT.fullmatch(name):
                undeclared.add((stage, name))
            imported = set(re.findall(r"^ *(?:from|import) (\w+)", file.read_text(), re.MULTILINE))
            for package in imported & loaded - sys.stdlib_module_names - {"hanvec"}:
                names = {one.lower().replace("_", "-") for one in distributions.get(package, [package])}
                if not names & {*libraries, *NEUTRAL}:
                    undeclared.add((stage, package))
    assert not undeclared, "\n".join(map(str, sorted(undeclared)))


def source_of(module):
    path = digests.LIBRARY.parent.joinpath(*module.split("."))
    return next((file for file in (path / "__init__.py", path.with_suffix(".py")) if file.exists()), None)
