"""What reruns a stage, and what does not."""

import ast
import shutil

import pytest
from ruamel.yaml import YAML
from support import ROOT

from hanvec.io import syntax
from hanvec.settings import parse
from hanvec.workspace import imports
from hanvec.workspace.imports import code_of
from hanvec.workspace.libraries import unused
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
        code = code_of(name, unused(f"{name}/a", parse(Params, values)))
        assert f"tasks/{name}.py" in code
        assert any(dep.startswith(f"data/inputs/{name}") for dep in deps)
        assert not {"hanvec/registry/runs.py", "hanvec/errors.py", "hanvec/progress.py"} & code.keys()
        assert ("hanvec/report/page.html" in code) == (name == "report")
        assert ("hanvec/train/word2vec/skipgram.py" in code) == (name == "train")
        assert ("hanvec/sources/wikitext/inline.py" in code) == (name in ("extract", "extra"))


@pytest.mark.parametrize(
    ("stage", "change", "name"),
    [
        ("extract", {"corpus": {"source": "own.txt"}}, "charset_normalizer"),
        ("segment", {"segment": {"dictionary": "terms.txt"}}, "charset_normalizer"),
        ("convert", {"convert": {"engine": "opencc"}}, "opencc"),
        ("train/m", {"models": {"m": {"algorithm": "cbow", "engine": "gensim"}}}, "gensim"),
        ("train/m", {"models": {"m": {"algorithm": "glove"}}}, "hanvec/train/glove/fit.py"),
    ],
)
def test_a_library_counts_only_where_the_settings_use_it(stage, change, name):
    plain = {"corpus": {"source": "zhwiki"}, "models": {"m": {"algorithm": "cbow"}}}
    kind = stage.partition("/")[0]
    assert name not in code_of(kind, unused(stage, parse(Params, plain)))
    assert name in code_of(kind, unused(stage, parse(Params, plain | change)))


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("from hanvec.neighbours import unit", "hanvec/model/neighbours.py"),
        ("from hanvec import neighbours", "hanvec/model/neighbours.py"),
        ("from hanvec.model import read_model", "hanvec/model/folder.py"),
        ("from hanvec.corpus.page import split_page", "hanvec/sources/wikitext/clean.py"),
        ("import hanvec.corpus.page", "hanvec/sources/wikitext/clean.py"),
        ("from hanvec import Vectors", "hanvec/model/query.py"),
        ("from tasks.layout import MODELS", "hanvec/layout.py"),
        ("from .mine import helper", "tasks/mine/__init__.py"),
    ],
)
def test_a_users_stage_is_followed_through_old_names_and_packages(tmp_path, monkeypatch, line, file):
    shutil.copytree(ROOT / "tasks", tmp_path / "tasks")
    (tmp_path / "tasks/mine").mkdir()
    (tmp_path / "tasks/mine/__init__.py").write_text("helper = 1")
    (tmp_path / "tasks/own.py").write_text(line)
    monkeypatch.setitem(imports.PACKAGES, "tasks", tmp_path / "tasks")
    assert file in code_of("own")
