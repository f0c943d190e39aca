"""A year of refreshes under `python -m flows serve`, with all that goes wrong in one.

`tests/pipeline/test_year.py` lives through it on toy text. On real text, with a table of the months:

    PYTHONPATH=.:tests python tests/year.py FOLDER NEWS.txt.bz2 cmrc2018_dev.json
"""

import bz2
import json
import shutil
import sys
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import psutil
from filelock import FileLock
from workspaces import (
    Workspace,
    background,
    events,
    family,
    fill,
    free_port,
    have_ended,
    running,
    small_disk,
    start_run,
    state_of,
    wait_for,
)

from hanvec import Vectors
from hanvec.io.files import disk_used
from hanvec.model.space import mean_cosine, shared_rows

INCIDENTS = {4: "text_missing", 5: "kill", 6: "rollback", 7: "outage", 9: "move", 10: "full_disk"}
# Loads the champion as a user's service would, and now and then through MLflow, which takes far longer.
WATCHER = """
import itertools, os, sys, time, filelock, hanvec, mlflow
load, folder = hanvec.load, sys.argv[1]
for turn in itertools.count():
    with filelock.FileLock(folder + "/loading.lock"):
        try:
            assert load("champion").embed(["经济"]).any()
            print("loaded", flush=True)
            if turn % 30 == 0 and not os.path.exists(folder + "/moving"):
                mlflow.set_tracking_uri(f"sqlite:///{os.getcwd()}/mlflow.db")
                mlflow.set_registry_uri(f"sqlite:///{os.getcwd()}/mlflow.db")
                modules = dict(sys.modules)
                assert mlflow.pyfunc.load_model("models:/hanvec@champion").predict(["经济"]).any()
                sys.modules.update(modules)
                print("loaded by MLflow", flush=True)
        except Exception as error:
            print("FAILED", repr(error), flush=True)
    time.sleep(2)
"""


@dataclass
class Month:
    number: int
    outcomes: list
    champion: str
    space: str
    cosine: float
    retrieval: float
    disk: int


class Year:
    """`text(month)` gives that month's corpus, and `retrieval(first, now)` scores two champions together."""

    def __init__(self, folder, space, text, retrieval):
        self.folder, self.space, self.text, self.retrieval = folder, space, text, retrieval
        self.port = free_port()
        self.api = f"http://127.0.0.1:{self.port}/api"
        self.months, self.outcomes, self.stored = [], [], []
        self.services, self.watching = ExitStack(), ExitStack()
        # The runs are asked for by hand, since a test cannot wait for their days.
        space.set({"refresh.cron": "0 3 29 2 *"})

    def live(self):
        with self.watching, self.services:
            self.start_service()
            for number in range(1, 13):
                (self.space / "corpus.txt").write_text(self.text(number))
                self.outcomes = []
                getattr(self, INCIDENTS.get(number, "refresh"))()
                if number == 1:
                    self.start_watching()
                self.months.append(self.measure(number))
                print(self.months[-1], flush=True)
            self.events = [event["event"] for event in events(self.api)]
            self.crashes = events(self.api, "prefect.flow-run.Crashed")
            self.status = self.space.flows("status").stdout
        self.loads = self.watcher.log.read_text().splitlines()
        self.left_behind = [path.name for path in (self.folder / "temp").iterdir()]
        return self

    def start_service(self, **env):
        command = "python", "-m", "flows", "serve", "--port", self.port
        env |= {
            "PREFECT_RUNNER_POLL_FREQUENCY": 3,
            "PREFECT_UI_ENABLED": "false",
            "SHELL": "/usr/sbin/nologin",
        }
        service = background(*command, cwd=self.space.path, logs=self.folder, **env)
        self.service = self.services.enter_context(service)
        wait_for(lambda: "Serving" in self.service.log.read_text() or self.service.poll() is not None)
        assert self.service.poll() is None, self.service.log.read_text()

    def start_watching(self):
        shutil.copytree(self.space / "aligned", self.folder / "first")
        (self.folder / "temp").mkdir()
        command = "python", "-c", WATCHER, self.folder
        watcher = background(*command, cwd=self.space.path, logs=self.folder, TMPDIR=self.folder / "temp")
        self.watcher = self.watching.enter_context(watcher)

    def last_refresh(self):
        with suppress(OSError, ValueError, KeyError):
            return json.loads((self.space / ".work/status.json").read_text())["last_refresh"]
        return {}

    def await_outcome(self, before):
        wait_for(lambda: self.last_refresh() not in (before, {}), 3600)
        self.outcomes.append(self.last_refresh()["outcome"])

    def refresh(self):
        before, run = self.last_refresh(), start_run(self.api, "refresh")
        self.await_outcome(before)
        wait_for(lambda: time.sleep(1) or state_of(self.api, run) != "RUNNING")

    def start_training(self):
        """Returns the run's id and its trainer."""
        run = start_run(self.api, "refresh")
        return run, wait_for(lambda: running(self.service, "tasks.train"), 3600)[-1]

    def text_missing(self):
        (self.space / "corpus.txt").write_text(self.text(0))
        self.refresh()

    def kill(self):
        run, _ = self.start_training()
        processes = family(self.service)
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        wait_for(lambda: have_ended(processes))
        self.services.close()
        assert "crashed" in self.space.flows("status", ok=False).stdout
        self.start_service()
        assert state_of(self.api, run) == "CRASHED"
        wait_for(lambda: self.last_refresh()["outcome"] == "crashed")
        self.outcomes.append(self.last_refresh()["outcome"])
        self.await_outcome(self.last_refresh())

    def rollback(self):
        self.refresh()
        self.space.flows("rollback")
        self.refresh()

    def outage(self):
        down = {"MLFLOW_TRACKING_URI": f"http://127.0.0.1:{free_port()}"}
        self.services.close()
        self.start_service(**down)
        self.refresh()
        self.space.flows("status", ok=False)
        wait_for(lambda: events(self.api, "hanvec.mlflow.outage"))
        self.services.close()
        self.start_service()
        self.refresh()

    def move(self):
        self.services.close()
        # MLflow's own paths are absolute, and are mended when the service starts.
        (self.folder / "moving").touch()
        with FileLock(self.folder / "loading.lock"):
            self.space.path = self.space.path.rename(self.space.path.with_name("moved"))
        self.start_service()
        (self.folder / "moving").unlink()
        self.refresh()

    def full_disk(self):
        ballast, before = self.space.path.with_name("ballast"), self.last_refresh()
        _, trainer = self.start_training()
        trainer.suspend()
        fill(ballast)
        wait_for(lambda: events(self.api, "hanvec.disk.full"))
        fill(ballast)  # whatever filled the disk also takes the room that the service has just made
        trainer.resume()
        self.await_outcome(before)
        ballast.unlink()
        self.refresh()

    def measure(self, number):
        first, now = Vectors.open(self.folder / "first"), Vectors.open(self.space / "aligned")
        rows, others = shared_rows(first.model.words, now.model.words)
        cosine = mean_cosine(first.model.vectors[rows[:10_000]], now.model.vectors[others[:10_000]])
        version, score = now.model.info["registered"]["version"], self.retrieval(first, now)
        self.stored.append(len(list(self.space.path.glob("mlruns/*/artifacts/model"))))
        disk = disk_used(self.space.path)
        return Month(number, self.outcomes, version, now.model.space, cosine, score, disk)


def ndcg(first, now, passages, questions, gold):
    """nDCG@10 of questions embedded by `now` against passages embedded by `first`. Each has one answer."""
    documents = first.embed(passages)
    documents /= np.maximum(np.linalg.norm(documents, axis=1, keepdims=True), 1e-9)
    scores = now.embed(questions) @ documents.T
    ranks = (scores >= scores[np.arange(len(gold)), gold][:, None]).sum(axis=1)
    return float(np.where(ranks <= 10, 1 / np.log2(ranks + 1), 0).mean())


def on_real_text(folder, news, cmrc):
    """From about 1M tokens to 3M, with `best` as it is shipped, but for its epochs."""
    with bz2.open(news, "rt", encoding="utf-8") as file:
        lines = list(islice(file, 10_500))
    paragraphs = [one for article in json.loads(cmrc.read_text())["data"] for one in article["paragraphs"]]
    asked = [(qa["question"], place) for place, one in enumerate(paragraphs) for qa in one["qas"]]
    test = [one["context"] for one in paragraphs], *map(list, zip(*asked, strict=True))
    folder.mkdir(parents=True)
    with small_disk(folder / "disk", "2g") as disk:
        space = Workspace(disk / "space")
        shutil.copyfile(Path(__file__).parent.parent / "params.yaml", space / "params.yaml")
        space.set({"corpus.source": "corpus.txt", "models.best.epochs": 5})
        space.set({"refresh.models": [], "refresh.keep_versions": 3})

        def text(month):
            return "".join(lines[: 3500 + 7000 * (month - 1) // 11 if month else 1750])

        year = Year(folder, space, text, lambda first, now: ndcg(first, now, *test)).live()
    print("| month | incident | outcomes | champion | cosine with version 1 | nDCG@10 | kept | disk, MB |")
    for month in year.months:
        share = month.retrieval / year.months[0].retrieval
        print(
            f"| {month.number} | {INCIDENTS.get(month.number, '')} | {', '.join(month.outcomes)} "
            f"| {month.champion} | {month.cosine:.3f} | {month.retrieval:.3f} | {share:.0%} "
            f"| {month.disk / 1e6:.0f} |"
        )
    print(year.status, year.events, {line: year.loads.count(line) for line in year.loads}, sep="\n")
    print("left behind:", year.left_behind)


if __name__ == "__main__":
    on_real_text(*(Path(argument).resolve() for argument in sys.argv[1:]))
