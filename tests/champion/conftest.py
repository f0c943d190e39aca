"""A workspace with a real SQLite registry, driven in this process. Its models are made up."""

import shutil
from datetime import UTC, datetime
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import ortho_group
from support import TOPICS, many_topics

from hanvec.io import digests
from hanvec.layout import BENCHMARKS, MODELS, SCORED, SCORES
from hanvec.model.folder import Model, write_model
from hanvec.privacy.forget import ForgetList
from hanvec.registry import promotion
from hanvec.registry.client import connect
from hanvec.registry.register import consider
from hanvec.registry.runs import Snapshot, sync
from hanvec.registry.settings import RefreshSettings
from hanvec.registry.versions import Registry
from hanvec.scoring.benchmarks.gather import gather
from hanvec.scoring.benchmarks.sets import write_benchmarks
from hanvec.scoring.score import write_scores
from hanvec.scoring.settings import Benchmarks
from hanvec.settings import parse
from hanvec.text.settings import TextSettings
from hanvec.text.tokenizer import Tokenizer
from hanvec.train.characters import with_characters
from hanvec.workspace.health import health

ALL_TOPICS = TOPICS + many_topics(14, 10)
WORDS = [word for topic in ALL_TOPICS for word in topic]
SNAPSHOT = Snapshot("refresh-20261101", "c0ffee" * 6, "dvc exp apply refresh-20261101")


def made_up(seed, size=16, noise=0.05, words=WORDS, **source):
    """What two trainings are to each other: the same meanings, with other noise, along other axes."""
    meanings, chance = np.random.default_rng(0), np.random.default_rng(seed)
    centres = meanings.normal(size=(len(ALL_TOPICS), size)).repeat(10, axis=0)
    rows = dict(zip(WORDS, centres + 0.3 * meanings.normal(size=centres.shape), strict=True))
    vectors = np.array([rows.get(word, np.ones(size)) for word in words])
    axes = ortho_group.rvs(size, random_state=chance)
    vectors = (vectors + noise * chance.normal(size=vectors.shape)) @ axes
    source = {"tokens": 1000, "paragraphs": 10, "repeat": 1, "settings": "as ever"} | source
    corpus = {"hash": str(seed), "tokens": source["tokens"], "sources": {"main": source}}
    info = {"parameters": {"algorithm": "skipgram"}, "corpus": corpus, "loss": []}
    model = Model(list(words), np.arange(len(words), 0, -1), vectors.astype(np.float32), info)
    model.arrays["context"] = model.vectors[::-1]
    return with_characters(model, 0.1)


class Team:
    made_up, words = staticmethod(made_up), WORDS

    def __init__(self, path):
        self.path, self.forget = path, ForgetList()
        self.collect_benchmarks()

    def collect_benchmarks(self, *more, objective=None):
        sets = gather(parse(Benchmarks, ["pairs.txt", *more]), objective, self.path, self.path / ".work")
        write_benchmarks(sets, BENCHMARKS)

    def train(self, model):
        """Leave `models/best` and its scores as the pipeline would."""
        Tokenizer(TextSettings()).save(Path(".work/text"))
        write_model(model, MODELS / "best", Path(".work/text"))
        write_scores(MODELS / "best", BENCHMARKS, SCORES / "best")
        (SCORES / "best" / SCORED).write_text(digests.of_path(MODELS / "best"))

    def refresh(self, model=None, **settings):
        """`model` is a model, a seed to make one up from, or None for the one that is there."""
        if model is not None:
            self.train(made_up(model) if isinstance(model, int) else model)
        return consider("best", RefreshSettings(**settings), self.forget, SNAPSHOT)

    def promote(self, version=None):
        return promotion.promote("hanvec", self.forget, version)

    def rollback(self):
        return promotion.rollback("hanvec", self.forget)

    def champion(self):
        """The champion's tags and its `version`, as attributes."""
        with connect() as client:
            found = Registry(client, "hanvec", self.path).champion()
        return found and SimpleNamespace(version=str(found.version), **found.tags)

    def status(self):
        return health(RefreshSettings(), datetime.now(UTC))

    def register_by_hand(self, seed):
        """Register a model's run and give it the alias, as a person does in MLflow's pages."""
        self.train(made_up(seed))
        run_id = sync(["best"], "hanvec")["best"]
        with connect() as client:
            if not client.search_registered_models():
                client.create_registered_model("hanvec")
            number = int(client.create_model_version("hanvec", f"runs:/{run_id}/model", run_id).version)
            client.set_registered_model_alias("hanvec", "champion", number)
        return number

    def release_refresh(self, seed):
        """Register and promote a model just as the first release did."""
        number = self.register_by_hand(seed)
        with connect() as client:
            client.set_model_version_tag("hanvec", number, "replaced", number - 1 or "none")

    def version(self, number):
        with connect() as client:
            return client.get_model_version("hanvec", number)

    def collect_garbage(self, number):
        """Delete a version's run, and run `mlflow gc`."""
        from mlflow.cli import gc

        with connect() as client, pytest.MonkeyPatch.context() as patch:
            patch.setenv("MLFLOW_TRACKING_URI", client.tracking_uri)
            client.delete_run(self.version(number).run_id)
            gc(["--backend-store-uri", client.tracking_uri], standalone_mode=False)


@pytest.fixture(name="made_up")
def made_up_fixture():
    return made_up


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    """Making MLflow's tables takes seconds, so it is done once."""
    folder = tmp_path_factory.mktemp("store")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        with connect():
            return folder / "mlflow.db"


@pytest.fixture
def team(empty_store, tmp_path, monkeypatch):
    path = tmp_path / "工作 区"
    (path / "tasks").mkdir(parents=True)
    (path / "dvc.yaml").touch()
    (path / "params.yaml").write_text("corpus: {source: starter}\n")
    shutil.copyfile(empty_store, path / "mlflow.db")
    monkeypatch.chdir(path)
    words = [(word, number) for number, topic in enumerate(TOPICS) for word in topic[:4]]
    pairs = (f"{a} {b} {int(one == other)}\n" for (a, one), (b, other) in combinations(words, 2))
    (path / "pairs.txt").write_text("".join(pairs))
    return Team(path)
