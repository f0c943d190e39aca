"""The real pipeline at toy size. These tests share one workspace, and each leaves it up to date."""

import json

import pytest
from support import prose, run
from workspaces import TOY, Workspace, free_port

from hanvec.io.files import sha256

MODELS = {
    "skipgram": {"algorithm": "skipgram", "sample": 0, "window": 5, "characters": 0.5, **TOY},
    "glove": {"algorithm": "glove", **TOY},
}
# Where a model is served, hanvec is not installed.
SERVE = """
import json, os, sys, mlflow
sys.path = [path for path in sys.path if not os.path.exists(path + "/hanvec/__init__.py")]
run = mlflow.search_runs(search_all_experiments=True, filter_string="tags.model = 'glove'").run_id[0]
model = mlflow.pyfunc.load_model(f"runs:/{run}/model")
vectors = model.predict(["經濟", "经济", "经济市场", "。"])
print(json.dumps([vectors.tolist(), sys.modules["hanvec"].__file__]))
"""


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    made = Workspace(
        tmp_path_factory.mktemp("dvc") / "我的 词向量", MODELS, benchmarks=["builtin", "pairs.txt"]
    )
    made.env = {"GIT_CONFIG_GLOBAL": "/dev/null"}
    made.first = made.run("dvc", "repro").output
    return made


def test_one_run_gives_models_scores_and_a_report(space):
    assert "reports/index.html" in space.first
    assert "http://127.0.0.1:5000/#/experiments/1/runs?workflowType=machine_learning" in space.first
    assert "warning" not in space.first.lower()
    assert json.loads((space / "metrics/skipgram.json").read_text())["similarity"]["pairs"]["spearman"] > 0.5
    assert "similarity.pairs.spearman" in space.run("dvc", "metrics", "show").stdout
    assert "metrics/loss/glove.csv" in space.run("dvc", "plots", "show", "--json").stdout
    assert space.run("hanvec", "similar", "skipgram", "經濟").stdout.startswith("经济\n")


def test_mlflow_has_a_whole_run_for_each_model(space):
    assert space.runs() == ["glove", "skipgram"]
    params, metrics, tags = (
        dict(space.query(f"SELECT key, value FROM {table} JOIN runs USING (run_uuid) WHERE name = 'glove'"))
        for table in ("params", "metrics", "tags")
    )
    assert [params[key] for key in ("size", "window", "min_count", "convert.engine")] == [
        "16",
        "5",
        "5",
        "zhconv",
    ]
    assert {
        "set.builtin-analogy.accuracy",
        "set.own-similarity.spearman",
        "training_seconds",
        "training_loss",
    } < metrics.keys()
    assert "mlflow.source.git.commit" not in tags  # the params.yaml of HEAD describes another corpus
    stored = [sha256(file) for file in (space / "mlruns").rglob("vectors.npy")]
    assert sorted(stored) == sorted(sha256(space / "models" / name / "vectors.npy") for name in MODELS)


def test_a_run_introduces_itself(space):
    def of_glove(columns, table):
        return space.query(f"SELECT {columns} FROM {table} JOIN runs USING (run_uuid) WHERE name = 'glove'")

    metrics, tags = dict(of_glove("key, value", "metrics")), dict(of_glove("key, value", "tags"))
    assert sorted(metrics)[:3] == ["1 analogy accuracy", "2 word similarity Spearman", "mean_score"]
    assert metrics["mean_score"] == pytest.approx(
        json.loads((space / "metrics/glove.json").read_text())["mean"], abs=1e-4
    )
    ((duration,),) = space.query("SELECT end_time - start_time FROM runs WHERE name = 'glove'")
    assert duration == int(metrics["training_seconds"] * 1000)
    assert "tokens of main (private)" in tags["mlflow.note.content"].replace("\\", "")
    assert tags["mlflow.source.name"] == "dvc repro train@glove"
    assert json.loads(tags["mlflow.log-model.history"])[0]["artifact_path"] == "model"
    assert space.query("SELECT name FROM datasets") == [("main (private)",)]


def test_a_models_bytes_are_stored_once(space):
    assert (space / "models/glove/vectors.npy").stat().st_nlink >= 3  # also DVC's cache and MLflow
    assert not list((space / "mlruns").rglob("context.npy"))


def test_the_logged_model_serves_without_hanvec(space):
    (traditional, simplified, sentence, unknown), library = space.python(SERVE)
    assert traditional == simplified != sentence
    assert unknown == [0] * 16
    assert "/code/hanvec/" in library


def test_only_what_changed_runs_again(space):
    assert space.repro() == ["check", "track"]
    space.set({"models.glove.window": 3})
    assert space.repro() == ["check", "train@glove", "evaluate@glove", "report", "track"]
    with (space / "tasks/report.py").open("a") as file:
        file.write("done = True\n")
    assert space.repro() == ["check", "report", "track"]
    assert space.runs() == ["glove", "glove", "skipgram"]


@pytest.mark.slow
def test_an_experiment_adds_one_run(space):
    before = space.runs()
    identity = {f"GIT_{role}_{key}": "a" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
    space.run("dvc", "exp", "run", "-S", "models.skipgram.window=10", **identity)
    assert space.runs() == sorted([*before, "skipgram"])


def test_an_absent_mlflow_server_fails_nothing(space):
    done = space.run("dvc", "repro", "-s", "track", MLFLOW_TRACKING_URI=f"http://127.0.0.1:{free_port()}")
    assert "python -m flows sync" in done.stderr


@pytest.mark.slow
def test_push_clone_pull_and_sync(space, tmp_path):
    space.run("dvc", "remote", "add", "-d", "store", tmp_path / "remote")
    space.run("dvc", "push")
    space.run("git", "add", "--all")
    space.run("git", "add", "--force", "pairs.txt")
    space.run("git", "-c", "user.name=a", "-c", "user.email=a@localhost", "commit", "-m", "Train")
    run("git", "clone", space.path, tmp_path / "clone")
    clone = Workspace.__new__(Workspace)
    clone.path, clone.env = tmp_path / "clone", {}
    assert not (clone / "corpus.txt").exists()  # a private source does not travel by git
    (clone / "corpus.txt").write_bytes((space / "corpus.txt").read_bytes())
    clone.run("dvc", "pull")
    assert clone.digests() == space.digests()
    clone.flows("sync")
    assert clone.repro() == ["check", "track"]
    assert clone.runs() == ["glove", "skipgram"]
    hashes = "SELECT value FROM tags WHERE key = 'model_hash'"
    assert set(clone.query(hashes)) < set(space.query(hashes))


def test_an_extra_source_and_a_dictionary(tmp_path):
    own = Workspace(tmp_path / "own", **{"segment.dictionary": "terms.txt"})
    own.set({"corpus.extra": {"manuals": {"source": "manuals", "repeat": 3}}})
    (own / "terms.txt").write_text("青石河\n白沙湖\n")
    (own / "manuals").mkdir()
    (own / "manuals/a.txt").write_text("青石河的市場\n" + prose(20, seed=1))
    own.repro("report")
    assert "青石河\t1\n" in (own / "models/skipgram/vocab.tsv").read_text()
    assert all(part in (own / "reports/index.html").read_text() for part in ("Source: manuals", "白沙湖"))
    (own / "manuals/b.txt").write_text("白沙湖的银行\n")
    assert own.repro("encode") == ["check", "extra@manuals", "encode"]
    (own / "terms.txt").write_text("青石河\n")
    assert own.repro("filter") == ["check", "segment", "filter"]
    (own / "corpus.txt").write_text("English only.\n")
    assert "the filter stage left no text" in own.run("dvc", "repro", ok=False).stderr
