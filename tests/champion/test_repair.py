"""The registry after an upgrade, a fault in the middle of the gate, and work done behind its back."""

import shutil
import tempfile
from pathlib import Path

import mlflow
import numpy as np
import pytest
from releases import FIRST, SECOND, unpack
from support import run

import hanvec
from hanvec.io.files import read_json, write_json
from hanvec.model.space import mean_cosine
from hanvec.registry import runs
from hanvec.registry.client import connect, tracking_uri
from hanvec.registry.promotion import reconcile
from hanvec.workspace.migrations.registry import migrate

TEXTS = ["經濟", "北京", "中国的银行和市场"]


def served(model="champion"):
    return hanvec.Vectors.open(model).embed(TEXTS)


def predicted_leaving_nothing(tmp_path):
    """Load the champion as a user of MLflow does."""
    temporary = tmp_path / "temporary"
    temporary.mkdir(exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(temporary))
        patch.setenv("MLFLOW_TRACKING_URI", tracking_uri())
        patch.syspath_prepend("")  # restores the path, to which MLflow adds the stored library
        rows = mlflow.pyfunc.load_model("models:/hanvec@champion").predict(TEXTS)
    assert not list(temporary.iterdir())
    return rows


def test_a_registry_of_the_first_release_carries_on(team, tmp_path, capsys):
    team.release_refresh(1)
    team.release_refresh(2)
    stored = served()
    assert (stored == served("best")).all()
    assert (len(migrate("hanvec")), migrate("hanvec")) == (1, [])
    assert team.refresh().outcome == "unchanged"
    assert (predicted_leaving_nothing(tmp_path) == stored).all()
    assert (served("aligned") == stored).all()

    assert team.refresh(3).outcome == "promoted"
    assert team.version(3).tags["space"] == team.version(2).tags["space"]
    assert mean_cosine(predicted_leaving_nothing(tmp_path), stored) > 0.95
    team.rollback()
    assert "rebuilt" not in capsys.readouterr().out
    team.rollback()
    assert "indexes must be rebuilt" in capsys.readouterr().out


def test_a_champion_whose_run_was_collected_is_restored(team, tmp_path, capsys):
    space = team.refresh(1).figures["space"]
    team.refresh(2)
    stored = served()
    team.collect_garbage(2)
    assert (served() == stored).all()
    reconcile("hanvec")
    assert "restored from aligned/, and is now version 3" in capsys.readouterr().err
    assert (predicted_leaving_nothing(tmp_path) == stored).all()
    assert team.refresh().outcome == "unchanged"
    assert team.champion().space == space
    assert team.rollback() == "1"


def test_with_no_copy_of_the_champion_left_the_gate_says_what_to_run(team):
    team.release_refresh(1)
    team.collect_garbage(1)
    migrate("hanvec")
    held = team.refresh(2)
    assert held.outcome == "held"
    assert "Run `python -m flows promote`" in held.reason
    assert team.promote() == "2"
    assert team.refresh(3).outcome == "promoted"


def test_the_space_outlives_the_registry_and_the_version_that_began_it(team, empty_store):
    space = team.refresh(1).figures["space"]
    stored = served()
    team.refresh(2)
    shutil.rmtree("mlruns")
    shutil.copyfile(empty_store, "mlflow.db")
    decision = team.refresh(3)
    assert (decision.version, decision.outcome, decision.figures["space"]) == ("1", "promoted", space)
    assert mean_cosine(served(), stored) > 0.95


def test_aligned_follows_an_alias_that_was_moved_in_mlflow(team):
    team.refresh(1)
    team.refresh(2, promote="manual")
    with connect() as client:
        client.set_registered_model_alias("hanvec", "champion", "2")
    assert (served() == served("models:/hanvec/2")).all()
    reconcile("hanvec")
    assert (served("aligned") == served("models:/hanvec/2")).all()
    assert team.rollback() == "1"


@pytest.mark.parametrize("choice", ["promote", "rollback"])
def test_a_version_of_another_space_that_was_registered_by_hand_waits_for_a_person(team, capsys, choice):
    space = team.refresh(1).figures["space"]
    stored = served()
    team.register_by_hand(2)
    (problem,) = team.status()[1]
    assert "in another space" in reconcile("hanvec") == problem
    assert (served() == stored).all()
    assert "in another space" in capsys.readouterr().err
    held = team.refresh(3)
    assert (held.outcome, held.figures["space"]) == ("held", space)
    assert (served("aligned") == stored).all()
    if choice == "promote":
        team.promote("2")
        assert "indexes must be rebuilt" in capsys.readouterr().out
        assert (served("aligned") == served("models:/hanvec/2")).all()
        assert reconcile("hanvec") is None
    assert team.rollback() == "1"
    assert reconcile("hanvec") is None
    assert (served("aligned") == stored).all()


def test_a_gate_that_is_cut_short_anywhere_is_finished_by_the_next(team, monkeypatch):
    team.refresh(1)
    stored = served()
    team.train(team.made_up(2))

    def dying_after(call):
        def dying(*arguments, **options):
            call(*arguments, **options)
            raise KeyboardInterrupt

        return dying

    for owner, name in (
        (runs, "log_model"),
        (mlflow.MlflowClient, "create_model_version"),
        (mlflow.MlflowClient, "set_model_version_tag"),
        (mlflow.MlflowClient, "set_registered_model_alias"),
    ):
        with monkeypatch.context() as patch:
            patch.setattr(owner, name, dying_after(getattr(owner, name)))
            with pytest.raises(KeyboardInterrupt):
                team.refresh()
        assert mean_cosine(served(), stored) > 0.95
    assert team.refresh().version == "2"
    assert np.array_equal(served(Path("aligned")), served("models:/hanvec/latest"))
    assert team.rollback() == "1"


IMPORTS = {
    FIRST: """
from evaluation.benchmarks import collect
from evaluation.score import evaluate
from evaluation.settings import Benchmarks
from tasks import digests, registry, schema, tracking
from tasks.layout import *
""",
    SECOND: """
from evaluation.benchmarks.gather import collect
from evaluation.score import evaluate
from evaluation.settings import Benchmarks
from tasks.support import digests, schema
from tasks.support.layout import *
from tasks.tracking import registry, runs as tracking
""",
}
RELEASED_REFRESH = """
from hanvec.settings import parse

collect(parse(Benchmarks, ["pairs.txt"]), BENCHMARKS, home(), work())
for month in Path("months").iterdir():
    month.rename(MODELS / month.name)
for name in ("first", "second", "third"):
    evaluate(MODELS / name, BENCHMARKS, SCORES / name)
    (SCORES / name / SCORED).write_text(digests.of_path(MODELS / name))
    registry.consider(name, tracking.sync([name])[name], schema.RefreshSettings())
registry.rollback("hanvec")
"""
RELEASED_TEXT = {
    "convert": {"engine": "zhconv", "locale": "zh-hans"},
    "segment": {"engine": "rjieba", "hmm": True, "dictionary": None},
    "filter": {"keep": "han", "stopwords": None},
}


@pytest.mark.slow
@pytest.mark.parametrize("release", [FIRST, SECOND])
def test_a_registry_that_a_release_itself_made_carries_on(team, tmp_path, release):
    Path("months").mkdir()
    for seed, name in enumerate(("first", "second", "third"), 1):
        team.train(team.made_up(seed))
        info = read_json(Path("models/best/model.json")) | {"format": 1, "text": RELEASED_TEXT}
        write_json(Path("models/best/model.json"), {key: info[key] for key in info if key != "space"})
        Path("models/best").rename(f"months/{name}")
    shutil.rmtree("tasks")
    script = IMPORTS[release] + RELEASED_REFRESH
    run("python", "-c", script, cwd=team.path, PYTHONPATH=unpack(release, tmp_path / "release"))
    Path("tasks").mkdir()
    team.collect_benchmarks()
    stored = served("second" if release == FIRST else "aligned")
    migrate("hanvec")
    assert reconcile("hanvec") is None
    assert (served("aligned") == stored).all()
    np.testing.assert_allclose(predicted_leaving_nothing(tmp_path), stored, atol=1e-6)
    assert ["champion_until" in team.version(number).tags for number in (1, 2, 3)] == [True, False, True]
    assert "was rolled back" in team.refresh(3).reason
    assert team.refresh(4).outcome == "promoted"
    assert mean_cosine(predicted_leaving_nothing(tmp_path), stored) > 0.95
    assert (team.rollback(), team.rollback()) == ("2", "1")
