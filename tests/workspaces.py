"""A toy workspace, and real servers on loopback, for the tests of the pipeline."""

import json
import os
import re
import shutil
import socket
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager, suppress
from itertools import combinations

import httpx
import psutil
import pytest
from ruamel.yaml import YAML
from support import TOPICS, environment, prose, run

from hanvec.io.files import sha256
from hanvec.workspace.init import init
from hanvec.workspace.watcher import end_tree

# A developer's own Prefect profile may be a login to Prefect Cloud.
os.environ["PREFECT_PROFILES_PATH"] = os.path.join(os.devnull, "profiles.toml")  # noqa: PTH118

TOY = {"size": 16, "epochs": 4}
OUTPUTS = ("data/extracted", "data/tokens", "data/encoded", "models", "data/scores", "reports")


class Workspace:
    """Made by `hanvec init`, with a toy corpus and a benchmark that it can answer."""

    def __init__(self, path, models=None, **sections):
        self.path, self.env = path, {}
        init(path)
        (path / "corpus.txt").write_text(prose(1200))
        words = [(word, number) for number, topic in enumerate(TOPICS) for word in topic[:4]]
        pairs = (f"{a} {b} {int(one == other)}\n" for (a, one), (b, other) in combinations(words, 2))
        (path / "pairs.txt").write_text("".join(pairs))
        models = models or {"skipgram": {"algorithm": "skipgram", "sample": 0, **TOY}}
        self.set({"corpus.source": "corpus.txt", "benchmarks": ["pairs.txt"], "models": models, **sections})

    def __truediv__(self, name):
        return self.path / name

    def set(self, changes):
        yaml = YAML()
        params = yaml.load(self / "params.yaml")
        for key, value in changes.items():
            *parents, last = key.split(".")
            group = params
            for parent in parents:
                group = group[parent]
            group[last] = value
        yaml.dump(params, self / "params.yaml")

    def run(self, *command, ok=True, **env):
        return run(*command, cwd=self.path, ok=ok, **self.env | env)

    def flows(self, *arguments, **options):
        return self.run("python", "-m", "flows", *arguments, **options)

    def repro(self, *arguments, **options):
        """The stages that ran."""
        return re.findall(r"Running stage '(.*)'", self.run("dvc", "repro", *arguments, **options).stdout)

    def python(self, code, **env):
        """The JSON value that `code` prints last."""
        return json.loads(self.run("python", "-c", code, **env).stdout.splitlines()[-1])

    def query(self, sql):
        with closing(sqlite3.connect(self / "mlflow.db")) as store:
            return store.execute(sql).fetchall()

    def runs(self):
        return sorted(name for (name,) in self.query("SELECT name FROM runs"))

    def digests(self, outputs=OUTPUTS):
        return {name: sha256(self / name) for name in outputs}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.HTTPError):
            if found := condition():
                return found
        time.sleep(0.2)
    raise TimeoutError


@contextmanager
def background(*command, cwd, logs=None, **env):
    """A process that is ended, with all that it started, on leaving. Its output is in `process.log`."""
    log = (logs or cwd.parent) / f"{free_port()}.log"
    with log.open("w") as file:
        process = subprocess.Popen(
            list(map(str, command)), cwd=cwd, env=environment(**env), stdout=file, stderr=file
        )
    process.log = log
    try:
        yield process
    finally:
        if process.poll() is None:
            end_tree(process.pid)
        process.wait()


@contextmanager
def prefect_server(folder):
    folder.mkdir(exist_ok=True)
    api = f"http://127.0.0.1:{(port := free_port())}/api"
    quiet = {
        "PREFECT_HOME": folder,
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "PREFECT_UI_ENABLED": "false",
    }
    with background("prefect", "server", "start", "--host", "127.0.0.1", "--port", port, cwd=folder, **quiet):
        wait_for(lambda: httpx.get(f"{api}/health").is_success)
        yield api


@contextmanager
def mlflow_server(folder, *options, port=None, logs=None):
    folder.mkdir(exist_ok=True)
    url = f"http://127.0.0.1:{(port := port or free_port())}"
    command = "mlflow", "server", "--host", "127.0.0.1", "--port", port, "--workers", 1, *options
    with background(*command, cwd=folder, logs=logs, MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false"):
        wait_for(lambda: httpx.get(f"{url}/health").is_success)
        yield url


def in_state(api, state):
    return listed(api, "flow_runs", flow_runs={"state": {"type": {"any_": [state]}}})


def ask(method, url, **options):
    """Prefect answers 503 while its database is busy."""
    return wait_for(lambda: httpx.request(method, url, timeout=30, **options).raise_for_status(), 60).json()


def events(api, prefix="hanvec."):
    """Oldest first."""
    query = {"filter": {"event": {"prefix": [prefix]}, "order": "ASC"}}
    return ask("POST", f"{api}/events/filter", json=query)["events"]


def start_run(api, name):
    """Ask the service for a run of a deployment. Returns the run's id."""
    deployment = ask("GET", f"{api}/deployments/name/{name}/{name}")
    return ask("POST", f"{api}/deployments/{deployment['id']}/create_flow_run", json={})["id"]


def state_of(api, run_id):
    return ask("GET", f"{api}/flow_runs/{run_id}")["state"]["type"]


def family(process):
    return [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]


def running(process, module):
    """The descendants of `process` that are `python -m module`."""
    found = []
    for one in family(process):
        with suppress(psutil.NoSuchProcess):
            if module in one.cmdline():
                found.append(one)
    return found


def have_ended(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                return False
    return True


@contextmanager
def small_disk(folder, size):
    folder.mkdir(exist_ok=True)
    mount = ["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", folder]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a small file system")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(ballast, room=0):
    """Grow the file until its disk has only `room` bytes free."""
    with suppress(OSError), ballast.open("ab", buffering=0) as file:
        while (free := shutil.disk_usage(ballast.parent).free - room) > 0:
            file.write(bytes(min(free, 1 << 24)))


def listed(api, kind, **body):
    return httpx.post(f"{api}/{kind}/filter", json=body, timeout=30).raise_for_status().json()
