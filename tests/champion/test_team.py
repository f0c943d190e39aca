"""A real `mlflow server` that holds its own artifacts, and a colleague who has nothing but its address."""

import re
import shutil
from pathlib import Path

import httpx
import mlflow
import numpy as np
import pytest
from workspaces import mlflow_server

from hanvec import HanvecError, Vectors
from hanvec.io.files import write_text
from hanvec.privacy.forget import ForgetList
from hanvec.registry.client import connect
from hanvec.registry.promotion import reconcile
from hanvec.registry.prune import prune
from hanvec.registry.purge import delete_tainted, find_tainted

pytestmark = pytest.mark.slow


def vector(model):
    return Vectors.open(model).embed(["經濟"]).tolist()


def become_a_colleague(team, monkeypatch):
    """Take the workspace away, so that nothing can be read from it by chance."""
    monkeypatch.chdir(team.path.parent)
    monkeypatch.setenv("XDG_CACHE_HOME", str(team.path.parent / "cache"))
    shutil.rmtree(team.path)


def test_a_colleague_reaches_the_champion_its_report_and_its_drift(team, tmp_path, monkeypatch):
    write_text(Path("reports/index.html"), "<h1>词向量</h1>")
    write_text(Path("reports/origin.json"), "[{}]")
    with mlflow_server(tmp_path / "server") as address:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", address)
        decisions = [team.refresh(seed) for seed in range(1, 6)]
        assert [decision.outcome for decision in decisions] == ["promoted"] * 5
        assert len(list(Path(".work/versions").iterdir())) == 3
        assert (Vectors.open("champion").folder / "vectors.npy").samefile("aligned/vectors.npy")
        assert team.rollback() == "4"
        gone, _ = prune("hanvec", 1, set())
        assert gone
        assert len(list(tmp_path.glob("server/**/vectors.npy"))) == 5 - len(gone)
        champion = vector("aligned")

        become_a_colleague(team, monkeypatch)
        assert vector("champion") == vector("models:/hanvec/4") == champion != vector("models:/hanvec/latest")
        assert len(list((tmp_path / "cache/hanvec/versions").iterdir())) == 2
        monkeypatch.syspath_prepend("")  # restores the path, to which MLflow adds the stored library
        (tmp_path / "loaded").mkdir()
        loaded = mlflow.pyfunc.load_model("models:/hanvec@champion", dst_path=tmp_path / "loaded")
        assert np.array_equal(loaded.predict(["經濟"]), champion)

        link, run_id, page = re.search(
            r"\((#/.*/runs/(\w+)/artifacts/(.*))\)", team.version(4).description
        ).groups()
        assert decisions[3].drift == f"{address}/{link}"
        for path, text in ((page, "version 3"), ("report/index.html", "词向量")):
            answer = httpx.get(f"{address}/get-artifact", params={"run_uuid": run_id, "path": path})
            assert text in answer.raise_for_status().content.decode()


def test_a_server_that_is_put_in_front_of_the_store_takes_over_the_champion(
    team, tmp_path, monkeypatch, capsys
):
    space = team.refresh(1).figures["space"]
    champion = vector("champion")
    store = shutil.move("mlflow.db", tmp_path)
    with mlflow_server(tmp_path / "server", "--backend-store-uri", f"sqlite:///{store}") as address:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", address)
        away = Path("mlruns").rename("away")
        with pytest.raises(HanvecError, match="lie on the machine that registered it"):
            vector("models:/hanvec/1")
        away.rename("mlruns")
        assert reconcile("hanvec") is None
        assert "new runs go to 'hanvec-shared'" in capsys.readouterr().err
        assert (team.champion().version, vector("champion")) == ("2", champion)

        team.forget = ForgetList(("龚岚鹤",))
        assert team.refresh(team.made_up(2, forgotten=team.forget.digest)).figures["space"] == space
        delete_tainted("hanvec", team.forget)
        assert not find_tainted("hanvec", team.forget).copies
        assert len([*tmp_path.glob("server/**/vocab.tsv"), *Path("mlruns").rglob("vocab.tsv")]) == 1
        champion = vector("champion")
        become_a_colleague(team, monkeypatch)
        assert vector("champion") == champion


def test_a_server_that_refuses_its_name_or_keeps_no_files_says_what_to_change(team, tmp_path, monkeypatch):
    options = "--no-serve-artifacts", "--allowed-hosts", "127.0.0.1:*"
    with mlflow_server(tmp_path / "server", *options) as address:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", address.replace("127.0.0.1", "localhost"))
        with pytest.raises(HanvecError, match="--allowed-hosts"), connect() as client:
            client.search_experiments()
        monkeypatch.setenv("MLFLOW_TRACKING_URI", address)
        with pytest.raises(HanvecError, match="--serve-artifacts"):
            team.refresh(1)
