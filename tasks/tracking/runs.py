"""MLflow as a view of DVC's outputs: one run a model, found by the model's digest and not by a stored id."""

import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from filelock import FileLock
from ruamel.yaml import YAML

from evaluation.results.summary import metrics
from hanvec.errors import warn
from hanvec.io.files import read_json
from tasks.support import digests
from tasks.support.layout import MODELS, REPORTS, SCORED, SCORES, home, timing_file, work
from tasks.tracking.client import connect, experiment
from tasks.tracking.stored import log_model

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run


def sync(names: list[str]) -> dict[str, str]:
    """Log whatever MLflow lacks of the named models. Returns their runs' ids."""
    runs = {}
    # Queued experiments may finish together, and must not both create a run, or the store.
    with FileLock(work() / "track.lock"), connect() as client:
        experiment_id = experiment(client)
        for name in names:
            scored = SCORES / name / SCORED
            digest = digests.of_path(MODELS / name) if (MODELS / name).is_dir() else None
            if digest and scored.exists() and scored.read_text() == digest:
                runs[name] = _sync_model(client, experiment_id, name, digest)
            else:
                warn(
                    f"{name} is not yet trained and scored here, so not logged: run `dvc repro` or `dvc pull`"
                )
    return runs


def _sync_model(client: "MlflowClient", experiment_id: str, name: str, digest: str) -> str:
    """Each part is marked by a tag once it is whole, so that an interrupted call is finished by the next."""
    query = f"tags.model = '{name}' AND tags.model_hash = '{digest}'"
    found = client.search_runs([experiment_id], query, max_results=1)
    tags = {"model": name, "model_hash": digest}
    run = found[0] if found else client.create_run(experiment_id, tags=tags | _origin(), run_name=name)
    run_id = run.info.run_id
    stored = {entry.path for entry in client.list_artifacts(run_id)}
    report = [REPORTS / "index.html", REPORTS / "cards" / f"{name}.md"]
    logged = []
    for part, mark, log in (
        ("parameters", digest, lambda: _log_parameters(client, run, name, digest)),
        ("scores", digests.of_path(SCORES / name), lambda: _log_scores(client, run_id, name)),
        ("model", digest, lambda: log_model(client, run_id, MODELS / name)),
        ("report", digests.of_path(REPORTS, report) if all(map(Path.exists, report)) else None,
         lambda: _log_report(client, run_id, report)),
    ):  # fmt: skip
        lost = part in ("model", "report") and part not in stored
        if mark and (lost or run.data.tags.get(f"hanvec.logged.{part}") != mark):
            log()
            client.set_tag(run_id, f"hanvec.logged.{part}", mark)
            logged.append(part)
    if run.info.status != "FINISHED":
        client.set_terminated(run_id)
    print(f"MLflow: {name}: {'logged ' + ', '.join(logged) if logged else 'up to date'}")
    return run_id


def _origin() -> dict[str, str]:
    """The commit, and the source as `dvc.lock` has it: `params.yaml` may have changed since the run."""
    tags = {}
    with suppress(OSError, KeyError):
        pinned = YAML(typ="safe").load(Path("dvc.lock"))["stages"]["download"]["params"]["params.yaml"]
        # A URL's query and password may be secrets.
        tags = {
            key: str(value).partition("?")[0].rpartition("@")[2] for key, value in pinned.items() if value
        }
    with suppress(OSError, subprocess.CalledProcessError):
        head = subprocess.run(["git", "rev-parse", "HEAD"], cwd=home(), capture_output=True, check=True)
        tags["mlflow.source.git.commit"] = head.stdout.decode().strip()
    return tags


def _log_parameters(client: "MlflowClient", run: "Run", name: str, digest: str) -> None:
    from mlflow.entities import Metric, Param

    info = read_json(MODELS / name / "model.json")
    corpus = info["corpus"]
    values = {**info["parameters"], "corpus_hash": corpus["hash"], "corpus_tokens": corpus["tokens"]}
    values |= _flat(info["text"]) | _flat({"sources": corpus["sources"]})
    now = int(time.time() * 1000)
    measured = {"vocabulary": (MODELS / name / "vocab.tsv").read_bytes().count(b"\n")}
    if timing_file(digest).exists():  # not after `dvc pull`
        measured |= read_json(timing_file(digest))
    history = [Metric("loss", loss, now, epoch) for epoch, loss in enumerate(info["loss"], 1)]
    client.log_batch(
        run.info.run_id,
        [*history, *(Metric(key, value, now, 0) for key, value in measured.items())],
        [Param(key, str(value)) for key, value in values.items()],
    )


def _flat(values: dict[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in values.items():
        inner = _flat(value) if isinstance(value, dict) else None
        flat |= {key: value} if inner is None else {f"{key}.{below}": v for below, v in inner.items()}
    return flat


def _log_scores(client: "MlflowClient", run_id: str, name: str) -> None:
    from mlflow.entities import Metric

    now = int(time.time() * 1000)
    client.log_batch(run_id, [Metric(key, value, now, 0) for key, value in metrics(SCORES / name).items()])


def _log_report(client: "MlflowClient", run_id: str, files: list[Path]) -> None:
    with TemporaryDirectory() as folder:
        for file in files:
            shutil.copyfile(file, Path(folder) / file.name)
        client.log_artifacts(run_id, folder, "report")
