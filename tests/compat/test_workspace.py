"""A workspace that the first release made and trained, as its owner installs this one and then upgrades."""

import json

import pytest
from releases import FIRST, unpack
from support import prose, run
from workspaces import TOY, Workspace

from hanvec.io.files import sha256

PARAMS = {
    "corpus": {"source": "corpus.txt", "date": None, "max_articles": None},
    "convert": {},
    "segment": {},
    "filter": {},
    "benchmarks": "builtin",
    "models": {"best": {"algorithm": "skipgram", "sample": 0, "characters": 0.5, **TOY}},
}
# A user's own script, in the release's names. It logs, registers, and asks the champion.
REGISTER = """
import json, mlflow
from tasks import registry, schema
from tasks.tracking import sync
decision = registry.consider("best", sync(["best"])["best"], schema.load().refresh)
vectors = mlflow.pyfunc.load_model("models:/hanvec@champion").predict(["經濟", "经济和市场"])
print(json.dumps([decision.version, decision.outcome, vectors.tolist()]))
"""
EDIT = "\n\ndef my_own_rule():\n    return 'kept'\n"


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    release = unpack(FIRST, tmp_path_factory.mktemp("release"))
    made = Workspace.__new__(Workspace)
    made.path, made.env = tmp_path_factory.mktemp("old") / "space", {}
    run("python", "-m", "hanvec", "init", made.path, cwd=release, PYTHONPATH=release)
    (made / "params.yaml").write_text(json.dumps(PARAMS))
    (made / "corpus.txt").write_text(prose(1200))
    with (made / "tasks/gate.py").open("a") as file:
        file.write(EDIT)
    made.repro(PYTHONPATH=release)
    made.first = made.python(REGISTER, PYTHONPATH=release)
    made.vectors = sha256(made / "models/best/vectors.npy")
    made.history = history(made)
    return made


def history(space):
    return {row for table in ("params", "metrics") for row in space.query(f"SELECT * FROM {table}")}


def test_it_runs_against_the_new_library_as_it_is(space):
    assert space.first[:2] == ["1", "promoted"]
    assert space.run("hanvec", "similar", "best", "經濟").stdout.startswith("经济\n")
    assert "init --upgrade" in space.run("hanvec", "init", ".").stdout
    assert not (space / "tasks/support").exists()
    assert "train@best" in space.repro()
    assert sha256(space / "models/best/vectors.npy") == space.vectors
    assert space.python(REGISTER)[2] == space.first[2]


def test_it_runs_after_an_upgrade_which_keeps_its_edits_runs_and_champion(space):
    assert "warning" not in space.run("hanvec", "init", "--upgrade", ".").output
    assert not (space / "tasks/gate.py").exists()
    assert not (space / "evaluation/builtin").exists()
    assert (space / "hanvec/registry/gate.py").read_text().endswith(EDIT)
    assert json.loads((space / "params.yaml").read_text()) == PARAMS
    space.repro()
    assert sha256(space / "models/best/vectors.npy") == space.vectors
    assert space.history <= history(space)
    program = "from tasks.gate import my_own_rule\n" + REGISTER
    assert space.python(program)[2] == space.first[2]
    assert space.run("hanvec", "similar", "champion", "經濟").stdout.startswith("经济\n")
