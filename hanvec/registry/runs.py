"""MLflow as a view of DVC's outputs: one run a model, found by the model's digest and not by a stored id.

A run's tag `workspace` has the `refresh.name` of the workspace that logged it, and only such runs are purged.
If a refresh made the run, `refreshed_for` has that name too, and only such runs are pruned.
"""

import json
import re
import time
from datetime import date
from pathlib import Path
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Dataset, DatasetInput, InputTag, Metric, Param, Run, RunTag
from mlflow.entities.model_registry import ModelVersion
from pandas import json_normalize

from hanvec.errors import HanvecError, warn
from hanvec.io import digests
from hanvec.io.files import read_json
from hanvec.io.markdown import plain
from hanvec.layout import MODELS, REPORTS, SCORED, SCORES, timing_file
from hanvec.registry.client import connect, server_address
from hanvec.registry.experiment import experiment
from hanvec.registry.lock import locked
from hanvec.registry.metrics import main_scores
from hanvec.registry.provenance import Snapshot as Snapshot
from hanvec.registry.provenance import describe_text, source_labels, source_tags
from hanvec.registry.stored import ORIGIN, log_model
from hanvec.registry.versions import ALIAS, Registry
from hanvec.scoring.results.summary import is_readable


def track(entries: list[str], name: str) -> str | None:
    """Log as `sync` does, and return the address of the runs. A fault of MLflow's is only a warning."""
    try:
        sync(entries, name)
        with connect() as client:
            site = server_address(client) or "http://127.0.0.1:5000"  # where `mlflow ui` listens
            return f"{site}/#/experiments/{experiment(client)}/runs?workflowType=machine_learning"
    except HanvecError as error:
        warn(f"{error}\nThe models are safe in DVC. Log them later with `python -m flows sync`.")
        return None


def sync(entries: list[str], name: str, snapshot: Snapshot | None = None) -> dict[str, str]:
    """Log whatever MLflow lacks of these models, and return their runs' ids. A refresh gives `snapshot`."""
    runs = {}
    with locked(name) as registry:
        for entry in entries:
            scored, model = SCORES / entry / SCORED, MODELS / entry
            is_scored = model.is_dir() and scored.exists() and is_readable(scored.parent)
            if is_scored and scored.read_text() == digests.of_path(model):
                runs[entry] = log_run(registry, entry, snapshot)
            else:
                warn(f"{entry} is not trained and scored here, so not logged: run `dvc repro` or `dvc pull`")
    return runs


def log_run(registry: Registry, entry: str, snapshot: Snapshot | None, served: Path | None = None) -> str:
    """Bring the run of a model up to date, and return its id. After a kill, another call finishes it.

    `served` is the model as it is about to be registered, which then becomes the run's `model/`.
    """
    client, digest = registry.client, digests.of_path(MODELS / entry)
    info = read_json(MODELS / entry / "model.json")
    timing = timing_file(digest)  # there is none after `dvc pull`
    measured = read_json(timing) if timing.exists() else {}
    ended = int(1000 * (timing.stat().st_mtime if measured else time.time()))
    run = _find_run(client, entry, digest, unregistered=bool(served))
    if not run:
        identity = {"model": entry, "model_hash": digest, "workspace": registry.name}
        identity |= {"refreshed_for": registry.name} if snapshot else {}
        began = ended - int(1000 * measured.get("training_seconds", 0))
        title = _title(client, entry, digest, info["corpus"], ended, bool(snapshot))
        run = client.create_run(experiment(client), began, identity, title)
    run_id, is_new = run.info.run_id, run.info.status != "FINISHED"
    _log_results(client, run, entry, info["corpus"])
    if is_new:
        measured["vocabulary"] = (MODELS / entry / "vocab.tsv").read_bytes().count(b"\n")
        _log_training(client, run_id, info, measured, ended)
    if is_new or served or (snapshot and "dvc.experiment" not in run.data.tags):
        client.log_batch(run_id, tags=[RunTag(*tag) for tag in source_tags(entry, snapshot).items()])
    if is_new or served:
        log_model(client, run_id, served or MODELS / entry)
        client.set_tag(run_id, "mlflow.note.content", _description(info, registry.name, bool(served)))
        client.set_terminated(run_id, end_time=max(ended, run.info.start_time))
    print(f"MLflow: {entry}: {'logged' if is_new or served else 'up to date'}")
    return run_id


def versions_of(client: MlflowClient, run: Run) -> list[ModelVersion]:
    """Return the versions, under any name, whose files lie in a run."""
    return list(client.search_model_versions(f"run_id = '{run.info.run_id}'"))


def _find_run(client: MlflowClient, entry: str, digest: str, unregistered: bool) -> Run | None:
    """Return the model's run. One that lost its files is left alone, since a version may point there."""
    query = f"tags.model = '{entry}' AND tags.model_hash = '{digest}'"
    for run in client.search_runs([experiment(client)], query):
        files = {file.path for file in client.list_artifacts(run.info.run_id)}
        if (run.info.status != "FINISHED" or "model" in files) and not (
            unregistered and versions_of(client, run)
        ):
            return run
    return None


def _title(
    client: MlflowClient, entry: str, digest: str, corpus: dict[str, Any], ended: int, is_refresh: bool
) -> str:
    """Name a run by its entry, and with the dump's or the training's date once it has several texts."""
    on_other_text = f"tags.model = '{entry}' AND params.corpus_hash != '{corpus['hash']}'"
    if not is_refresh and not client.search_runs([experiment(client)], on_other_text, max_results=1):
        return entry
    dump = re.fullmatch(r"zhwiki (\d{8})", source_labels(corpus)["main"])
    day = date.fromisoformat(dump[1]) if dump else date.fromtimestamp(ended / 1000)
    return f"{entry} {day} {digest[:6]}"


def _description(info: dict[str, Any], name: str, is_version: bool) -> str:
    made = f"made by {info['parameters']['algorithm']} from {describe_text(info['corpus'])}"
    model = (
        "as it is registered and served"
        if is_version
        else "as trained, not rotated into the champion's space"
    )
    return (
        f"Chinese word vectors, {plain(made)}. `model/` is the model {model}. "
        f"The champion is `models:/{name}@{ALIAS}`.\n\n"
        "The numbered metrics are means over the benchmarks of one kind, and `mean_score` ranks models. "
        "Higher is better. `report/index.html` explains them, and `scores.json` has every figure."
    )


def _log_training(
    client: MlflowClient, run_id: str, info: dict[str, Any], measured: dict[str, float], ended: int
) -> None:
    """Log the settings, the loss, the `measured` figures, and a dataset for each source."""
    corpus = info["corpus"]
    values = {**info["parameters"], "corpus_hash": corpus["hash"], "corpus_tokens": corpus["tokens"]}
    values |= {**info["text"], "sources": corpus["sources"], "tuning": info.get("tuning", {})}
    (flat,) = json_normalize(values).to_dict("records")
    history = [Metric("training_loss", loss, ended, epoch) for epoch, loss in enumerate(info["loss"], 1)]
    history += [Metric(key, value, ended, 0) for key, value in measured.items()]
    client.log_batch(run_id, history, [Param(key, str(value)) for key, value in flat.items()])
    datasets = []
    for name, label in source_labels(corpus).items():
        source = corpus["sources"][name]
        profile, place = json.dumps({"num_elements": source["tokens"]}), json.dumps({"uri": label})
        dataset = Dataset(label, corpus["hash"][:8], "local", place, profile=profile)
        datasets.append(
            DatasetInput(dataset, [InputTag("mlflow.data.context", f"{source['tokens']:,} tokens")])
        )
    client.log_inputs(run_id, datasets)


def _log_results(client: MlflowClient, run: Run, entry: str, corpus: dict[str, Any]) -> None:
    """Log the scores and the report, unless the run has these very ones."""
    run_id = run.info.run_id
    # A report with no record of its origin is an earlier release's, and may quote private text.
    shown = read_json(REPORTS / ORIGIN) if (REPORTS / ORIGIN).exists() else []
    report = [
        file for file in (REPORTS / "index.html", REPORTS / f"cards/{entry}.md") if shown and file.exists()
    ]
    digest = digests.of_value([digests.of_path(SCORES / entry), digests.of_path(REPORTS, report)])
    if run.data.tags.get("hanvec.logged.results") == digest:
        return
    client.log_text(run_id, json.dumps([corpus, *shown]), ORIGIN)
    client.log_artifact(run_id, str(SCORES / entry / "scores.json"))
    for file in report:
        client.log_artifact(run_id, str(file), "report")
    now = int(time.time() * 1000)
    client.log_batch(
        run_id, [Metric(key, value, now, 0) for key, value in main_scores(SCORES / entry).items()]
    )
    client.set_tag(run_id, "hanvec.logged.results", digest)
