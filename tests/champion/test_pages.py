"""What MLflow shows of a run and of a version."""

import json
import shutil
from pathlib import Path

import numpy as np

from hanvec import Vectors
from hanvec.io.files import write_text
from hanvec.registry.artifacts import local_folder
from hanvec.registry.client import connect
from hanvec.registry.metrics import MEANS
from hanvec.registry.runs import sync
from hanvec.scoring.benchmarks import catalog


def run_of(run_id):
    with connect() as client:
        return client.get_run(run_id)


def pin(source, date=None):
    pinned = {"params.yaml": {"corpus.source": source, "corpus.date": date}}
    write_text(Path("dvc.lock"), json.dumps({"stages": {"download": {"params": pinned}}}))


def test_the_champion_s_run_holds_the_champion_and_no_other_model(team):
    team.refresh(1)
    team.train(team.made_up(2))
    run_id = sync(["best"], "hanvec")["best"]  # as `dvc repro` does, before any refresh
    assert "not rotated" in run_of(run_id).data.tags["mlflow.note.content"]
    team.refresh()
    assert sync(["best"], "hanvec")["best"] == team.version(2).run_id == run_id
    (stored,) = local_folder(run_of(run_id).info.artifact_uri).rglob("vectors.npy")
    assert stored.samefile("aligned/vectors.npy")
    assert team.version(2).source.endswith("/artifacts/model")
    assert "registered and served" in run_of(run_id).data.tags["mlflow.note.content"]


def test_a_run_that_lost_its_files_is_not_refilled_under_its_version(team):
    team.refresh(1)
    team.refresh(2)
    stored = Vectors.open("champion").embed(["经济"])
    shutil.rmtree("mlruns")
    assert sync(["best"], "hanvec")["best"] != team.version(2).run_id
    assert np.array_equal(Vectors.open("champion").embed(["经济"]), stored)


def test_a_version_says_what_was_decided_from_which_text_and_how_to_get_back(team):
    team.refresh(1)
    pin("zhwiki", 20261101)
    write_text(Path("reports/cards/best.md"), "## Use\n\nThe champion.\n\n## Scores\n")
    team.refresh(team.made_up(2, public=True))
    version = team.version(2)
    decision, text, restore, link = version.description.split("\n\n")
    assert decision.startswith("Promoted on 20")
    assert decision.endswith("there is no significant loss against version 1.")
    assert text == "Made from 1,000 tokens of zhwiki 20261101."
    assert restore.endswith("`dvc exp apply refresh-20261101`")
    assert link.endswith(f"/runs/{version.run_id}/artifacts/drift/index.html)")
    run = run_of(version.run_id)
    assert run.info.run_name.startswith("best 2026-11-01 ")
    assert run.data.tags["dvc.experiment"] == "refresh-20261101"
    assert run.data.tags["mlflow.source.git.commit"].startswith("c0ffee")
    assert "models:/hanvec/2" in (local_folder(run.info.artifact_uri) / "report/best.md").read_text()


def test_a_run_that_no_refresh_recorded_names_no_commit(team, monkeypatch):
    monkeypatch.setenv("DVC_EXP_NAME", "wider-window")
    team.train(team.made_up(1))
    tags = run_of(sync(["best"], "hanvec")["best"]).data.tags
    assert (tags["dvc.experiment"], tags.get("mlflow.source.git.commit")) == ("wider-window", None)


def test_a_run_has_few_metrics_a_dataset_for_each_source_and_its_tuning(team):
    team.collect_benchmarks("builtin", "builtin-sentences", "builtin-retrieval")
    pin("https://user:hunter2@example.org/news.txt?key=hunter2")
    model = team.made_up(1, public=True)
    model.info["corpus"]["sources"]["laws"] = {"tokens": 20}
    model.info["tuning"] = {"epochs": 4, "pairs": {"digest": "abc123"}}
    team.train(model)
    run = run_of(sync(["best"], "hanvec")["best"])
    assert sorted(run.data.metrics)[:2] == ["1 analogy accuracy", "2 word similarity Spearman"]
    assert {"mean_score", "set.builtin-analogy.accuracy"} < run.data.metrics.keys()
    shipped = {entry.name for group in catalog.NAMES.values() for entry in group}
    besides_sets = {
        *MEANS.values(),
        "search",
        "mean_score",
        "training_loss",
        "training_seconds",
        "vocabulary",
    }
    assert len(run.data.metrics) < len(besides_sets) + len(shipped) <= 30
    assert "accuracy_cosmul" in (local_folder(run.info.artifact_uri) / "scores.json").read_text()
    assert sorted(one.dataset.name for one in run.inputs.dataset_inputs) == ["laws (private)", "news.txt"]
    assert (run.data.params["tuning.epochs"], run.data.params["tuning.pairs.digest"]) == ("4", "abc123")
    assert b"hunter2" not in Path("mlflow.db").read_bytes()


def test_nothing_shows_a_private_source_s_name_or_this_machine_s_paths(team):
    pin("/srv/complaints-of-2026.csv")
    team.refresh(1)
    team.refresh(2)
    assert "main (private)" in team.version(2).description
    files = [file for file in Path("mlruns").rglob("*") if file.is_file() and "code" not in file.parts]
    assert len(files) > 20
    for file in files:
        for hidden in ("complaints-of", str(team.path.parent), str(Path(catalog.__file__).parents[3])):
            assert hidden.encode() not in file.read_bytes(), file
    assert b"complaints-of" not in Path("mlflow.db").read_bytes()
