import numpy as np
import pytest
from support import TOPICS, encoded, many_topics, run, topic_purity, topical, trained

from hanvec import HanvecError
from hanvec.io.files import sha256
from hanvec.model.folder import read_model
from hanvec.settings import parse
from hanvec.train import checkpoint, softmax
from hanvec.train.settings import ModelSettings

NATIVE = ["skipgram", "cbow", "glove"]
MANY = many_topics()
# Trains each algorithm, saving at every chance. With a third argument it dies after that many saves.
SCRIPT = """
import os, sys
from pathlib import Path
from support import trained
from hanvec.train import checkpoint
corpus, out, *death = sys.argv[1:]
offer, checkpoint.SECONDS = checkpoint.Checkpoint.offer, 0
def dying(self, step, arrays):
    self._due = 0
    offer(self, step, arrays)
    if step == int(death[1]):
        os.kill(os.getpid(), 9)
if death:
    checkpoint.Checkpoint.offer = dying
for algorithm in death[:1] or ["skipgram", "cbow", "glove"]:
    trained(Path(corpus), Path(out) / algorithm, algorithm=algorithm, size=40, epochs=3)
"""


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return encoded(tmp_path_factory.mktemp("small"), topical(1500))


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    return encoded(tmp_path_factory.mktemp("large"), topical(8000, topics=MANY))


@pytest.fixture(scope="module")
def undisturbed(large):
    for name in NATIVE:
        trained(large, large.parent / name, algorithm=name, size=40, epochs=3)
    return {name: sha256(large.parent / name) for name in NATIVE}


@pytest.mark.parametrize(
    "settings",
    [
        *({"algorithm": name} for name in NATIVE),
        {"algorithm": "cbow", "divide_gradient": True, "negative": 7},
        *(
            {"algorithm": name, **more}
            for name in NATIVE[:2]
            for more in ({"engine": "gensim"}, {"loss": "softmax"})
        ),
        {"loss": "hierarchical"},
    ],
    ids=str,
)
def test_every_trainer_learns_the_topics(small, tmp_path, settings):
    sample = {} if settings.get("algorithm") == "glove" else {"sample": 0}
    loss = trained(small, tmp_path / "m", epochs=6, **sample, **settings).info["loss"]
    assert len(loss) == 6
    assert loss[-1] < 1.02 * loss[0]
    assert topic_purity(read_model(tmp_path / "m"), TOPICS) == 1
    assert not list(tmp_path.glob(".work-m/*"))


@pytest.mark.parametrize("algorithm", NATIVE)
def test_the_block_schedule_learns_the_topics(large, tmp_path, algorithm):
    model = trained(large, tmp_path / "m", algorithm=algorithm)
    assert model.info["loss"][-1] < model.info["loss"][0]
    assert topic_purity(model, MANY) > 0.95


@pytest.mark.parametrize("algorithm", NATIVE)
def test_the_same_bytes_on_any_number_of_threads(large, undisturbed, tmp_path, monkeypatch, algorithm):
    for threads in ("1", "2", "5"):
        monkeypatch.setenv("HANVEC_WORKERS", threads)
        trained(large, tmp_path / threads, algorithm=algorithm, size=40, epochs=3)
        assert sha256(tmp_path / threads) == undisturbed[algorithm]
    trained(large, tmp_path / "seed", algorithm=algorithm, size=40, epochs=3, seed=2)
    assert sha256(tmp_path / "seed/vectors.npy") != sha256(tmp_path / "1/vectors.npy")


@pytest.mark.parametrize("algorithm", NATIVE)
def test_a_killed_training_resumes(large, undisturbed, tmp_path, monkeypatch, algorithm):
    run("python", "-c", SCRIPT, large, tmp_path, algorithm, 21, ok=False, PYTHONPATH="tests")
    assert not (tmp_path / algorithm).exists()
    steps, restore = [], checkpoint.Checkpoint.restore
    monkeypatch.setattr(checkpoint.Checkpoint, "restore", lambda *a: steps.append(restore(*a)) or steps[0])
    trained(large, tmp_path / algorithm, algorithm=algorithm, size=40, epochs=3)
    assert steps == [21]
    assert sha256(tmp_path / algorithm) == undisturbed[algorithm]


def test_the_same_bytes_from_a_cold_cache_on_an_older_cpu(large, undisturbed, tmp_path):
    import platform

    older = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""} if platform.machine() == "x86_64" else {}
    run(
        "python",
        "-c",
        SCRIPT,
        large,
        tmp_path,
        PYTHONPATH="tests",
        NUMBA_CACHE_DIR=tmp_path / "cache",
        **older,
    )
    assert {name: sha256(tmp_path / name) for name in NATIVE} == undisturbed


def test_a_damaged_checkpoint_is_not_used(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(checkpoint, "SECONDS", 0)
    saver, state = checkpoint.Checkpoint(tmp_path, "inputs"), np.zeros(10)
    saver.offer(3, [np.arange(10.0)])
    file = saver.folder / "state.bin"
    file.write_bytes(file.read_bytes()[:-8] + bytes(8))
    assert saver.restore([state]) == 0
    assert not state.any()
    assert "damaged" in capsys.readouterr().err


@pytest.mark.parametrize("engine", ["native", "gensim"])
def test_the_end_of_a_long_paragraph_is_trained(tmp_path, engine):
    words = [word for paragraph in topical(900) for word in paragraph]
    corpus = encoded(tmp_path, [[*words, "尾词"]])
    model = trained(corpus, tmp_path / "m", engine=engine, sample=0, epochs=2)
    assert model.arrays["context"][model.words.index("尾词")].any()
    start = trained(corpus, tmp_path / "m", engine=engine, sample=0, epochs=1, learning_rate=1e-12)
    assert np.abs(model.vectors[-1] - start.vectors[-1]).max() > 1e-3


@pytest.mark.parametrize(
    "settings", [*({"algorithm": n} for n in NATIVE), {"engine": "gensim"}, {"loss": "softmax"}], ids=str
)
def test_faults_write_no_model(small, tmp_path, settings):
    with pytest.raises(HanvecError, match=r"diverged.*learning_rate 1e\+06"):
        trained(small, tmp_path / "m", learning_rate=1e6, epochs=2, **settings)
    with pytest.raises(HanvecError, match="train stage has nothing to learn from"):
        trained(encoded(tmp_path, [["甲"], ["乙"]]), tmp_path / "m", **settings)
    assert not (tmp_path / "m").exists()


def test_the_softmax_refuses_a_large_vocabulary(large, tmp_path, monkeypatch):
    monkeypatch.setattr(softmax, "MOST_WORDS", 1000)
    with pytest.raises(HanvecError, match=r"at most 1,000 words.*min_count"):
        trained(large, tmp_path / "m", loss="softmax")


def test_small_corpora_get_more_epochs():
    epochs = [
        ModelSettings(algorithm=a).epochs_for(n) for a in ("cbow", "glove") for n in (300_000_000, 1_000_000)
    ]
    assert epochs == [5, 20, 15, 30]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"windw": 3}, "m.windw: unknown key, did you mean 'window'"),
        ({"size": 0}, "m.size: .*greater than or equal to 1"),
        ({"x_max": 3}, "'x_max' does not apply to algorithm: skipgram"),
        ({"engine": "gensim", "loss": "softmax"}, "gensim has no exact softmax"),
    ],
)
def test_bad_settings(values, message):
    with pytest.raises(HanvecError, match=message):
        parse(ModelSettings, {"algorithm": "skipgram", **values}, "m")
