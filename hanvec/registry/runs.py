"""MLflow as a view of DVC's outputs: one run a model, found by the model's digest and not by a stored id."""

import json
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from filelock import FileLock

from hanvec.errors import warn
from hanvec.io import digests
from hanvec.layout import MODELS, REPORTS, SCORED, SCORES, work
from hanvec.registry.client import connect, experiment
from hanvec.registry.origin import Origin
from hanvec.registry.stored import log_model
from hanvec.registry.versions import FILES
from hanvec.scoring.results.summary import headlines, metrics

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run

# On a run that a refresh made: the registered name that it was for. Only these runs are ever pruned.
REFRESHED_FOR = "refreshed_for"


def sync(names: list[str], refreshed_for: str | None = None) -> dict[str, str]:
    """Log whatever MLflow lacks of the named models. Returns their runs' ids."""
    with sole_client() as client:
        return log_models(client, names, refreshed_for)


@contextmanager
def sole_client() -> Iterator["MlflowClient"]:
    """Queued experiments may finish together, and must not both create a run, or the store."""
    with FileLock(work() / "track.lock"), connect() as client:
        yield client


def log_models(client: "MlflowClient", names: list[str], refreshed_for: str | None = None) -> dict[str, str]:
    runs, experiment_id = {}, experiment(client)
    for name in names:
        scored = SCORES / name / SCORED
        digest = digests.of_path(MODELS / name) if (MODELS / name).is_dir() else None
        if digest and scored.exists() and scored.read_text() == digest:
            origin = Origin(name, digest)
            runs[name] = _fill(client, _run(client, experiment_id, origin, refreshed_for), origin)
        else:
            warn(f"{name} is not yet trained and scored here, so not logged: run `dvc repro` or `dvc pull`")
    return runs


def _run(client: "MlflowClient", experiment_id: str, origin: Origin, refreshed_for: str | None) -> "Run":
    """The model's run, which is made if there is none."""
    of_entry = f"tags.model = '{origin.name}'"
    if found := client.search_runs([experiment_id], f"{of_entry} AND tags.model_hash = '{origin.digest}'"):
        return found[0]
    tags = {"model": origin.name, "model_hash": origin.digest, **origin.tags()}
    if refreshed_for:
        tags[REFRESHED_FOR] = refreshed_for
    # An entry's name says enough until it is trained month after month, or on a second text.
    on_other_text = f"{of_entry} AND params.corpus_hash != '{origin.corpus['hash']}'"
    is_dated = refreshed_for or client.search_runs([experiment_id], on_other_text, max_results=1)
    name = origin.dated_name() if is_dated else origin.name
    return client.create_run(experiment_id, origin.start_ms, tags, name)


def _fill(client: "MlflowClient", run: "Run", origin: Origin) -> str:
    """Each part is marked by a tag once it is whole, so that an interrupted call is finished by the next."""
    run_id, name = run.info.run_id, origin.name
    report = [REPORTS / "index.html", REPORTS / "cards" / f"{name}.md"]
    parts = {
        "parameters": (origin.digest, lambda: _log_parameters(client, run_id, origin)),
        "scores": (digests.of_path(SCORES / name), lambda: _log_scores(client, run_id, origin)),
        "model": (origin.digest, lambda: _log_model(client, run_id, name)),
    }
    if all(map(Path.exists, report)):
        parts["report"] = (digests.of_path(REPORTS, report), lambda: _log_report(client, run_id, report))
    lost = {"model", "report"} - {entry.path for entry in client.list_artifacts(run_id)}
    logged = []
    for part, (mark, log) in parts.items():
        if part in lost or run.data.tags.get(f"hanvec.logged.{part}") != mark:
            log()
            client.set_tag(run_id, f"hanvec.logged.{part}", mark)
            logged.append(part)
    if FILES in run.data.tags:
        client.delete_tag(run_id, FILES)
    if run.info.status != "FINISHED":
        client.set_terminated(run_id, end_time=max(origin.end_ms, run.info.start_time))
    print(f"MLflow: {name}: {'logged ' + ', '.join(logged) if logged else 'up to date'}")
    return run_id


def _log_parameters(client: "MlflowClient", run_id: str, origin: Origin) -> None:
    from mlflow.entities import Metric, Param

    info, corpus = origin.info, origin.corpus
    values = {**info["parameters"], "corpus_hash": corpus["hash"], "corpus_tokens": corpus["tokens"]}
    values |= _flat(info["text"]) | _flat({"sources": corpus["sources"]})
    measured = {"vocabulary": origin.words, **origin.timing}
    history = [Metric("loss", loss, origin.end_ms, epoch) for epoch, loss in enumerate(info["loss"], 1)]
    client.log_batch(
        run_id,
        [*history, *(Metric(key, value, origin.end_ms, 0) for key, value in measured.items())],
        [Param(key, str(value)) for key, value in values.items()],
    )
    client.log_inputs(run_id, [origin.dataset()])


def _flat(values: dict[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in values.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{below}": inner for below, inner in _flat(value).items()}
        else:
            flat[key] = value
    return flat


def _log_scores(client: "MlflowClient", run_id: str, origin: Origin) -> None:
    from mlflow.entities import Metric

    # MLflow lists metrics by name, and a benchmark's name may start with a digit.
    scores = {f"0 {name}": value for name, value in headlines(SCORES / origin.name).items()}
    scores |= metrics(SCORES / origin.name)
    now = int(time.time() * 1000)
    client.log_batch(run_id, [Metric(key, value, now, 0) for key, value in scores.items()])


def _log_model(client: "MlflowClient", run_id: str, name: str) -> None:
    log_model(client, run_id, MODELS / name)
    # This tag fills the column "Models", and takes no second copy as a logged model of MLflow 3 would.
    entry = {"run_id": run_id, "artifact_path": "model", "flavors": {"python_function": {}}}
    entry["utc_time_created"] = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime())
    client.set_tag(run_id, "mlflow.log-model.history", json.dumps([entry]))


def _log_report(client: "MlflowClient", run_id: str, files: list[Path]) -> None:
    with TemporaryDirectory() as folder:
        for file in files:
            shutil.copyfile(file, Path(folder) / file.name)
        client.log_artifacts(run_id, folder, "report")
