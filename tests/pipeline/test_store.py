"""MLflow's store: reaching it, and deleting old files from it."""

import errno
import shutil
import sqlite3
import threading
import time
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from support import saved
from workspaces import free_port

from hanvec import HanvecError
from hanvec.registry.client import connect
from hanvec.registry.experiment import experiment
from hanvec.registry.faults import Outage
from hanvec.registry.prune import prune
from hanvec.registry.stored import log_model
from hanvec.registry.versions import Registry


@pytest.fixture(scope="module")
def empty_store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        with connect():
            return folder / "mlflow.db"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, empty_store):
    monkeypatch.chdir(tmp_path)
    shutil.copy(empty_store, tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("status", "is_outage", "cause"),
    [
        (401, False, "refused the login"),
        (403, False, "denied access"),
        (503, True, "503"),
        (501, True, "501"),
    ],
)
def test_only_a_broken_server_is_an_outage(site, monkeypatch, status, is_outage, cause):
    site.faults.refusals = [(status, {})] * 3
    monkeypatch.setenv("MLFLOW_TRACKING_URI", site.url.replace("//", "//user:secret@"))
    with pytest.raises(HanvecError, match=cause) as raised, connect() as client:
        client.search_experiments()
    assert isinstance(raised.value, Outage) == is_outage
    assert "secret" not in str(raised.value)


def test_no_connection_is_an_outage_and_a_missing_driver_is_not(monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{free_port()}")
    with pytest.raises(Outage), connect() as client:
        client.search_experiments()
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"mysql+cymysql://127.0.0.1:{free_port()}/runs")
    with pytest.raises(HanvecError, match="needs the Python package cymysql") as raised, connect() as client:
        client.search_experiments()
    assert not isinstance(raised.value, Outage)


def test_a_slow_server_is_waited_for_as_long_as_the_user_says(monkeypatch):
    class Slow(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            time.sleep(4.5)
            with suppress(ConnectionError):
                self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n{}")

    with ThreadingHTTPServer(("127.0.0.1", 0), Slow) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{server.server_port}")
        with connect() as client:
            assert client.search_experiments() == []
        monkeypatch.setenv("MLFLOW_HTTP_REQUEST_TIMEOUT", "1")
        monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
        with pytest.raises(Outage), connect() as client:
            client.search_experiments()
        server.shutdown()


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left on device"), KeyError("ours")])
def test_our_own_faults_are_not_blamed_on_mlflow(fault):
    with pytest.raises(type(fault)), connect():
        raise fault


def test_a_relative_store_lies_in_the_workspace_also_for_a_sweep(home, monkeypatch):
    (home / "mlflow.db").rename(home / "team.db")
    (home / "copy").mkdir()
    monkeypatch.chdir(home / "copy")
    monkeypatch.setenv("DVC_ROOT", str(home))
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "sqlite:///team.db")
    with connect() as client:
        assert client.create_run(experiment(client)).info.artifact_uri.startswith((home / "mlruns").as_uri())
    assert list((home / "copy").iterdir()) == []


def test_a_shared_database_without_a_server_warns_where_the_files_go(capsys, monkeypatch):
    with connect() as client:
        monkeypatch.setattr(type(client), "tracking_uri", "postgresql://team/runs")
        experiment(client)
    assert "mlflow server" in capsys.readouterr().err


def test_a_copy_of_the_workspace_points_at_its_own_files(home, monkeypatch, tmp_path_factory):
    with connect() as client:
        run_id = client.create_run(experiment(client)).info.run_id
    copy = shutil.copytree(home, tmp_path_factory.mktemp("copy") / "副 本")
    monkeypatch.chdir(copy)
    with connect() as client:
        assert client.get_run(run_id).info.artifact_uri.startswith((copy / "mlruns").as_uri())


def test_a_stored_model_is_links_to_what_serving_reads(home):
    from hanvec.model.folder import read_model, rewrite_model

    model = read_model(saved(home / "plain", ["经济", "市场"], np.eye(2)).folder)
    model.arrays["context"] = model.vectors
    rewrite_model(model, home / "best", "space")
    with connect() as client:
        run_id = client.create_run(experiment(client)).info.run_id
        log_model(client, run_id, home / "best")
    (stored,) = home.glob("mlruns/*/artifacts/model/artifacts/best")
    assert (stored / "vectors.npy").samefile(home / "best/vectors.npy")
    assert not (stored / "context.npy").exists()
    assert read_model(stored).words == model.words


def add_run(client, model, digest, **tags):
    run = client.create_run(experiment(client), tags={"model": model, "model_hash": digest, **tags})
    client.log_param(run.info.run_id, "size", 16)
    client.log_metric(run.info.run_id, "mean_score", 0.5)
    client.log_text(run.info.run_id, digest, "model/digest.txt")
    return run.info.run_id


def test_pruning_spares_all_that_is_protected(home):
    with connect() as client:
        for month in range(1, 10):
            ours = {"refreshed_for": "hanvec"}
            run_id = add_run(client, "best", f"best{month}", **ours)
            identity = {} if month == 7 else {"model_hash": f"best{month}"}  # 7 is registered by hand
            Registry(client, "hanvec", home).register(run_id, identity, None)
            add_run(client, "glove", f"glove{month}", **ours)
            if month == 5:
                Registry(client, "borrowed", home).register(run_id, {}, None)
        add_run(client, "best", "by hand")
        add_run(client, "best", "of another workspace", **{"refreshed_for": "other"})
        client.set_registered_model_alias("hanvec", "champion", 4)
        client.set_model_version_tag("hanvec", 4, "replaced", "2")
        client.set_registered_model_alias("hanvec", "staging", 6)
    gone, _ = prune("hanvec", 2, {"glove1"})
    assert gone == ["1", "3"]
    left = {file.read_text() for file in home.rglob("digest.txt")}
    kept = {f"best{month}" for month in (2, 4, 5, 6, 7, 8, 9)} | {"glove1", "glove8", "glove9"}
    assert left == kept | {"by hand", "of another workspace"}
    with closing(sqlite3.connect(home / "mlflow.db")) as store:
        for table in ("params", "metrics", "runs"):
            assert store.execute(f"SELECT count(*) FROM {table}").fetchone() == (20,)
    assert prune("hanvec", 2, {"glove1"})[0] == []
