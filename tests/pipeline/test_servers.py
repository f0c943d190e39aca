"""Schedules, a team's servers and a cluster: all real, on loopback."""

import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import psutil
import pytest
from dump_site import dump_xml
from support import ROOT, prose
from workspaces import (
    Workspace,
    background,
    free_port,
    in_state,
    listed,
    mlflow_server,
    prefect_server,
    wait_for,
)

pytestmark = pytest.mark.slow
LOAD = "import mlflow; print(mlflow.pyfunc.load_model('models:/hanvec@champion').predict(['經濟']).tolist())"


@pytest.fixture
def inbox():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.messages.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.messages = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_schedule_fires_and_people_are_told(tmp_path, site, inbox):
    space = Workspace(tmp_path / "space", **{"corpus.source": "zhwiki", "refresh.cron": "* * * * *"})
    site.publish("20261001", dump_xml({"甲": prose(1200)}))
    api = f"http://127.0.0.1:{(port := free_port())}/api"
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/operations.md").read_text(), re.DOTALL)
    with mlflow_server(tmp_path / "mlflow") as tracking:
        space.env = {"MLFLOW_TRACKING_URI": tracking, "HANVEC_DUMPS_URL": site.url}
        with background("python", "-m", "flows", "serve", "--port", port, cwd=space.path, **space.env):
            assert wait_for(lambda: len(listed(api, "deployments")) == 3)
            for origin, is_allowed in ((api.removesuffix("/api"), True), ("http://other.example", False)):
                answer = httpx.get(f"{api}/health", headers={"Origin": origin})
                assert ("access-control-allow-origin" in answer.headers) == is_allowed
            hook = f"http://127.0.0.1:{inbox.server_port}"
            space.run("python", "-c", blocks[0], PREFECT_API_URL=api, WEBHOOK_URL=hook)
            wait_for(lambda: any("version 1: promoted" in message for message in inbox.messages))
            site.publish("20261101", b"<mediawiki><page>")
            wait_for(lambda: any("incomplete" in message for message in inbox.messages))
        space.path = tmp_path / "mlflow"  # nowhere near the workspace
        assert any(space.python(LOAD)[0])
    assert not (tmp_path / "space/mlflow.db").exists()


def test_cancelling_leaves_no_process(tmp_path):
    space = Workspace(tmp_path / "space", {"m": {"algorithm": "skipgram", "size": 4000, "epochs": 9999}})
    with (
        prefect_server(tmp_path / "prefect") as api,
        background("python", "-m", "flows", "serve", cwd=space.path, PREFECT_API_URL=api) as serving,
    ):

        def stages():
            family = (
                p.as_dict(["cmdline"])["cmdline"] or [] for p in psutil.Process(serving.pid).children(True)
            )
            return [line for line in family if "tasks.train" in line]

        wait_for(lambda: len(listed(api, "deployments")) == 3)
        for _ in range(2):
            space.run("prefect", "deployment", "run", "run/run", PREFECT_API_URL=api)
        wait_for(stages)
        family = psutil.Process(serving.pid).children(recursive=True)
        busy = [p for p in family if re.search(r"dvc|tasks\.train", " ".join(p.cmdline()))]
        (running,) = in_state(api, "RUNNING")
        httpx.post(f"{api}/flow_runs/{running['id']}/set_state", json={"state": {"type": "CANCELLING"}})
        wait_for(lambda: in_state(api, "CANCELLED"))
        assert len(busy) >= 2
        assert all(p.status() == "zombie" for p in psutil.wait_procs(busy, 20)[1])


def test_a_work_pool_runs_the_flows(tmp_path):
    space = Workspace(tmp_path / "space")
    with prefect_server(tmp_path / "prefect") as api:
        space.env = {"PREFECT_API_URL": api, "PREFECT_HOME": tmp_path / "home"}
        space.run("prefect", "work-pool", "create", "hanvec", "--type", "process")
        space.run("prefect", "--no-prompt", "deploy", "--all")
        deployments = {found["name"]: found for found in listed(api, "deployments")}
        assert deployments["refresh"]["schedules"][0]["schedule"]["cron"] == "0 3 * * *"
        space.run("prefect", "deployment", "run", "run/run")
        space.run("prefect", "worker", "start", "--pool", "hanvec", "--run-once")
        assert wait_for(lambda: in_state(api, "COMPLETED"), 60)
    assert space.runs() == ["skipgram"]


def test_a_flow_needs_no_server(tmp_path):
    space = Workspace(tmp_path / "space")
    space.flows("run")
    assert space.runs() == ["skipgram"]


def test_a_cluster_gives_the_same_bytes_though_a_worker_is_killed(tmp_path):
    from distributed import Client, LocalCluster

    local, remote = (Workspace(tmp_path / name) for name in ("local", "remote"))
    for space in (local, remote):
        (space / "corpus.txt").write_text(prose(250_000))
    local.repro("encode")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        victim = psutil.Process(next(iter(cluster.workers.values())).pid)
        with background(
            "dvc", "repro", "encode", cwd=remote.path, HANVEC_DASK=cluster.scheduler_address
        ) as job:
            wait_for(lambda: "tasks.segment" in job.log.read_text() and all(client.processing().values()))
            victim.kill()
            assert job.wait() == 0, job.log.read_text()
    outputs = ("data/extracted", "data/segmented", "data/tokens", "data/encoded")
    assert remote.digests(outputs) == local.digests(outputs)
