"""Every way to name a model, and what the served model takes as input."""

import json
import shutil
import socket
from pathlib import Path

import mlflow
import numpy as np
import pandas as pd
import pytest
from support import run
from workspaces import Workspace

import hanvec
from hanvec.errors import HanvecError
from hanvec.layout import MODELS
from hanvec.model import folder
from hanvec.registry.copies import keep_models
from hanvec.registry.locate import default_model, find_model, find_start, space_note


def vector(model):
    return hanvec.load(model)["經濟"].tolist()


def test_the_champion_and_addresses_name_a_model(team, cli, monkeypatch):
    with pytest.raises(HanvecError, match="has no models:/hanvec@champion"):
        hanvec.load("champion")
    team.refresh(1, name="law")
    first = vector("best")
    team.refresh(2, name="law", promote="manual")
    Path("params.yaml").write_text("refresh: {name: law}\n")
    assert vector("champion") == vector("models:/law@champion") == vector(Path("models:/law/1")) == first
    assert vector("models:/law/latest") == vector("models:/law/2") != first
    assert find_start("champion", team.path) == find_model("champion")
    for address, message in (("models:/law/9", "has no version 9"), ("models:law", "is not of the form")):
        assert message in cli("similar", address, "经济", ok=False).err

    monkeypatch.chdir("tasks")
    assert cli("similar", "champion", "經濟").out.startswith("经济\n")
    code = "import hanvec, sys; hanvec.load('champion'); assert 'mlflow' not in sys.modules"
    run("python", "-c", code, cwd=Path.cwd())
    shutil.copytree(team.path / "models/best", team.path / "models/champion")
    assert vector("champion") == vector("best") != first


def test_the_champion_is_the_default_and_other_spaces_are_pointed_out(team):
    team.train(team.made_up(1))
    assert (default_model(team.path), space_note("any", team.path)) == ("best", None)
    space = team.refresh().figures["space"]
    team.refresh(2)
    assert (default_model(team.path), space_note(space, team.path)) == ("champion", None)
    assert "not in the champion's space" in space_note(hanvec.Vectors.open("best").space, team.path)


def test_the_champion_loads_after_a_move_and_in_an_outage(team, monkeypatch, capsys):
    team.refresh(1)
    first = vector("best")
    monkeypatch.chdir(shutil.copytree(team.path, team.path.with_name("copy")))
    assert find_model("champion").is_relative_to(Path.cwd())
    assert not capsys.readouterr().err
    Path("params.yaml").write_text("refresh: {name: half")
    assert vector("champion") == first
    monkeypatch.chdir(team.path)
    with socket.socket() as dead:  # ours, and not listening
        dead.bind(("127.0.0.1", 0))
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{dead.getsockname()[1]}")
        assert vector("champion") == vector("models:/hanvec@champion") == first
        assert "Using the last known champion, version 1" in capsys.readouterr().err
        with pytest.raises(HanvecError, match="is unreachable"):
            hanvec.load("models:/hanvec/1")


def test_the_champion_is_followed_in_a_registry_apart_from_the_runs(team, monkeypatch):
    team.refresh(1)
    team.refresh(2)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "sqlite:///mlflow.db")
    monkeypatch.setenv("MLFLOW_REGISTRY_URI", f"sqlite:///{shutil.copyfile('mlflow.db', 'registry.db')}")
    team.rollback()
    assert vector("champion") == vector("models:/hanvec/1")


def test_a_promotion_in_the_middle_of_a_load_mixes_nothing(team, monkeypatch):
    team.refresh(1)
    team.refresh(team.made_up(2, words=team.words[::-1]), promote="manual")
    read_counts = folder._read_counts

    def promoting_first(path):
        monkeypatch.setattr(folder, "_read_counts", read_counts)
        team.promote()
        return read_counts(path)

    monkeypatch.setattr(folder, "_read_counts", promoting_first)
    assert vector("aligned") == vector("models:/hanvec/2")


def test_the_last_good_model_loads_while_dvc_has_taken_it_away(team, capsys):
    team.train(team.made_up(1))
    first = vector("best")
    keep_models(MODELS, ["best"])
    assert Path(".work/last-good/best/vectors.npy").samefile("models/best/vectors.npy")
    Path("models/best/chars.npy").unlink()
    assert vector("best") == first
    shutil.rmtree("models")
    keep_models(MODELS, ["best"])
    assert vector("best") == vector("models/best") == vector(team.path / "models/best") == first
    assert "Using the last good model" in capsys.readouterr().err

    team.train(team.made_up(2))
    second = vector("best")
    keep_models(MODELS, ["best"])
    shutil.rmtree("models")
    assert vector("best") == second != first
    keep_models(MODELS, ["other"])
    with pytest.raises(HanvecError, match="no model has been trained"):
        hanvec.load("best")


@pytest.mark.slow
def test_a_model_loads_after_its_retraining_has_failed(tmp_path, monkeypatch):
    space = Workspace(tmp_path / "space")
    monkeypatch.chdir(space.path)
    space.repro("train@skipgram")
    trained = vector("skipgram")
    space.set({"models.skipgram.learning_rate": 1000000})
    assert "diverged" in space.run("dvc", "repro", "train@skipgram", ok=False).output
    assert not (space / "models/skipgram").exists()
    assert vector("skipgram") == trained


def test_anyone_s_vectors_file_is_a_model(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    Path("theirs.vec").write_text("3 2\n经济 1 0\n市场 1 1\niPhone 0 1\n")
    Path("繁體.txt").write_text("經濟 1 0\n市場 1 1\n國家 0 1\n")
    assert vector("theirs.vec") == vector("繁體.txt") == [1, 0]
    assert hanvec.load("theirs.vec").embed(["經濟和市場", "iPhone"]).tolist() == [[1, 0.5], [0, 1]]
    assert hanvec.load("繁體.txt").embed(["經濟，市場"]).tolist() == [[1, 0.5]]
    assert cli("similar", "theirs.vec", "經濟", "-n", 1).out == "经济\n  0.707  市场\n"
    assert json.loads(cli("embed", "theirs.vec", "市场", "--json").out)["vector"] == [1, 1]
    cli("export", "theirs.vec", "theirs.bin", "--limit", 2)
    assert hanvec.load("theirs.bin").index_to_key == ["经济", "市场"]
    assert "is also the input" in cli("export", "theirs.vec", "theirs.vec", ok=False).err
    assert "absent.vec does not exist" in cli("similar", "absent.vec", "经济", ok=False).err


def test_the_served_model_takes_the_text_column(team, monkeypatch):
    team.refresh(1)
    monkeypatch.syspath_prepend("")  # restores the path, to which MLflow adds the stored library
    model = mlflow.pyfunc.load_model(team.version(1).source)
    texts = ["經濟", "中国的银行"]
    expected = hanvec.load("best").embed(texts)
    records = [{"id": "7", "Text": text} for text in texts]
    for given in (
        *(texts, np.array(texts), pd.Series(texts), [[text] for text in texts]),
        *(records, pd.DataFrame(records), pd.DataFrame({"anything": texts}), {"id": [7, 8], "文本": texts}),
    ):
        assert np.array_equal(model.predict(given), expected)
    assert np.array_equal(model.predict(texts[0]), model.predict(records[0]))
    assert model.predict([]).shape == (0, 16)
    assert not model.predict(pd.DataFrame({"text": [None]})).any()
    with pytest.raises(mlflow.MlflowException, match="Name the one to embed 'text'"):
        model.predict({"id": "7", "标题": "經濟"})
