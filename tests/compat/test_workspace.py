"""A workspace that an earlier release took to a champion, as its owner installs this one and upgrades."""

import json

import numpy as np
import pytest
from releases import FIRST, SECOND, unpack
from ruamel.yaml import YAML
from support import TOPICS, prose, run
from workspaces import TOY, Workspace

from hanvec import Vectors
from hanvec.io.files import sha256

PARAMS = {
    "corpus": {"source": "corpus.txt", "date": None, "max_articles": None},
    "convert": {},
    "segment": {},
    "filter": {},
    "benchmarks": "builtin",
    "models": {"best": {"algorithm": "skipgram", "sample": 0, "characters": 0.5, **TOY}},
}
PREDICT = """
import json, mlflow
print(json.dumps(mlflow.pyfunc.load_model("models:/hanvec/1").predict(["經濟", "经济和市场"]).tolist()))
"""
EDIT = "\n\ndef my_own_rule():\n    return 'kept'\n"


@pytest.fixture(
    scope="module",
    params=[(FIRST, "tasks/gate.py"), (SECOND, "tasks/tracking/gate.py")],
    ids=lambda one: one[0],
)
def space(request, tmp_path_factory):
    made = Workspace.__new__(Workspace)
    commit, made.edited = request.param
    release = unpack(commit, tmp_path_factory.mktemp("release"))
    made.path, made.env = tmp_path_factory.mktemp("old") / "space", {}
    run("python", "-m", "hanvec", "init", made.path, cwd=release, PYTHONPATH=release)
    (made / "params.yaml").write_text(json.dumps(PARAMS))
    (made / "corpus.txt").write_text(prose(1200))
    with (made / made.edited).open("a") as file:
        file.write(EDIT)
    made.flows("refresh", PYTHONPATH=release)
    made.served = made.python(PREDICT, PYTHONPATH=release)
    made.vectors = sha256(made / "models/best/vectors.npy")
    made.history = history(made)
    return made


def history(space):
    return {row for table in ("params", "metrics") for row in space.query(f"SELECT * FROM {table}")}


def test_before_the_upgrade_its_models_open_and_its_pipeline_names_the_step(space):
    for model in ("best", "champion"):
        assert space.run("hanvec", "similar", model, "經濟").stdout.startswith("经济\n")
    assert "init --upgrade" in space.run("hanvec", "init", ".").stdout
    for module in ("tasks.check", "flows", "evaluation"):
        (line,) = space.run("python", "-m", module, ok=False).output.splitlines()
        assert "hanvec init --upgrade" in line


def test_the_upgrade_keeps_its_edits_settings_runs_and_champion(space):
    said = space.run("hanvec", "init", "--upgrade", ".").output
    assert "warning" not in said
    assert not (space / space.edited).exists()
    assert {path.name for path in (space / "evaluation").iterdir()} == {"__init__.py", "__main__.py"}
    assert (space / "edited-before-upgrade" / space.edited).read_text().endswith(EDIT)
    assert all(part in said for part in (space.edited, "pooling: mean", "keep_versions: null"))
    assert YAML(typ="safe").load(space / "params.yaml") == PARAMS | {
        "filter": {"keep": "han"},
        "models": {"best": PARAMS["models"]["best"] | {"pooling": "mean"}},
        "refresh": {"keep_versions": None, "models": None},
    }
    assert "hardlink,reflink" in (space / ".dvc/config").read_text()
    assert space.history <= history(space)
    assert space.python(PREDICT) == space.served
    assert "Wrote" not in space.run("hanvec", "init", "--upgrade", ".").output
    assert sha256(space / "models/best/vectors.npy") == space.vectors


def test_its_next_champion_stays_in_its_space(space, monkeypatch):
    monkeypatch.chdir(space.path)
    words = [word for topic in TOPICS for word in topic]
    first = Vectors.open("champion")
    before = first.embed(words, normalize=True)
    (space / "corpus.txt").write_text(prose(1200) + prose(100, seed=1))
    space.flows("refresh")
    second = Vectors.open("champion")
    assert space.query("SELECT version FROM registered_model_aliases WHERE alias = 'champion'") == [(2,)]
    assert second.space == first.space
    assert np.mean(np.sum(before * second.embed(words, normalize=True), axis=1)) > 0.9
    assert space.history <= history(space)
    assert space.python(PREDICT) == space.served
