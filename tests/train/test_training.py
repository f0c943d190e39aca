import sys
import time
from pathlib import Path
from subprocess import PIPE, Popen

import numpy as np
import pytest
from support import TOPICS, encoded, many_topics, run, topic_purity, topical, trained

from hanvec import HanvecError
from hanvec.io.files import sha256
from hanvec.model.folder import read_model
from hanvec.settings import parse
from hanvec.train import checkpoint, gensim_engine, softmax
from hanvec.train.glove import cooccurrence
from hanvec.train.settings import ModelSettings

NATIVE = ["skipgram", "cbow", "glove"]
REPEATABLE = {**{name: {"algorithm": name} for name in NATIVE}, "best": {"characters": 0.9, "sample": 0.0005}}
# Of vectors.npy. An upgrade that changes one changes users' models too, which the changelog must say.
RELEASED = {
    "skipgram": "3f18ab497a9350ec30f3e628060139f33ef0532fce17ac6052db8bd60e082c61",
    "cbow": "8212e83c5b7dd2a990e9846bcab0ebeac0dea74e1c1885eadc9128c43b96b0b0",
    "glove": "fc6cd3d36d8cb005fec94641ae5681c9085395a871b564d2d4b7021f62ebfab4",
    "best": "fe93ea76a7d08cf8e0a5bb7f8e38a310cd9deb231150100fc53622b0d981bfa4",
}
MANY = many_topics()
# Trains each algorithm, saving at every chance. With a third argument it dies after that many saves.
SCRIPT = f"""
import os, sys
from pathlib import Path
from support import trained
from hanvec.train import checkpoint
corpus, out, *death = sys.argv[1:]
offer, checkpoint.SECONDS = checkpoint.Checkpoint.offer, 0
def dying(self, step, arrays):
    offer(self, step, arrays)
    if step == int(death[1]):
        os.kill(os.getpid(), 9)
if death:
    checkpoint.Checkpoint.offer = dying
for name, settings in {REPEATABLE}.items():
    if not death or name == death[0]:
        trained(Path(corpus), Path(out) / name, size=40, epochs=3, **settings)
"""


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return encoded(tmp_path_factory.mktemp("small"), topical(1500))


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    return encoded(tmp_path_factory.mktemp("large"), topical(8000, topics=MANY))


@pytest.fixture(scope="module")
def undisturbed(large):
    for name, settings in REPEATABLE.items():
        trained(large, large.parent / name, size=40, epochs=3, **settings)
    return {name: sha256(large.parent / name) for name in REPEATABLE}


def test_the_same_vectors_as_released(large, undisturbed):
    assert {name: sha256(large.parent / name / "vectors.npy") for name in undisturbed} == RELEASED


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
def test_a_large_vocabulary_learns_the_topics(large, tmp_path, algorithm):
    model = trained(large, tmp_path / "m", algorithm=algorithm)
    assert model.info["loss"][-1] < model.info["loss"][0]
    assert topic_purity(model, MANY) > 0.95


@pytest.mark.parametrize("name", REPEATABLE)
def test_the_same_bytes_on_any_number_of_threads(large, undisturbed, tmp_path, monkeypatch, name):
    for threads in ("1", "2", "5"):
        monkeypatch.setenv("HANVEC_WORKERS", threads)
        trained(large, tmp_path / threads, size=40, epochs=3, **REPEATABLE[name])
        assert sha256(tmp_path / threads) == undisturbed[name]
    trained(large, tmp_path / "seed", size=40, epochs=3, seed=2, **REPEATABLE[name])
    assert sha256(tmp_path / "seed/vectors.npy") != sha256(tmp_path / "1/vectors.npy")


@pytest.mark.parametrize("algorithm", NATIVE)
def test_a_killed_training_resumes(large, undisturbed, tmp_path, monkeypatch, algorithm):
    run("python", "-c", SCRIPT, large, tmp_path, algorithm, 21, ok=False, PYTHONPATH="tests")
    assert not (tmp_path / algorithm).exists()
    monkeypatch.setenv("HANVEC_WORKERS", "3")  # not as many as before
    steps, restore = [], checkpoint.Checkpoint.restore
    monkeypatch.setattr(checkpoint.Checkpoint, "restore", lambda *a: steps.append(restore(*a)) or steps[0])
    monkeypatch.setattr(cooccurrence, "count", lambda *_: pytest.fail("GloVe counted the corpus again"))
    trained(large, tmp_path / algorithm, algorithm=algorithm, size=40, epochs=3)
    assert steps == [21]
    assert sha256(tmp_path / algorithm) == undisturbed[algorithm]


@pytest.mark.slow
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
    assert {name: sha256(tmp_path / name) for name in REPEATABLE} == undisturbed


def test_only_a_dead_runs_checkpoint_is_deleted(tmp_path):
    program = "import sys, pathlib; from hanvec.train.checkpoint import Checkpoint as C; "
    program += "c = C(pathlib.Path(sys.argv[1]), 'other'); print(c.folder, flush=True); sys.stdin.read()"
    with Popen([sys.executable, "-c", program, tmp_path], stdin=PIPE, stdout=PIPE, text=True) as other:
        theirs = Path(other.stdout.readline().strip())
        checkpoint.Checkpoint(tmp_path, "ours").clear()
        assert theirs.is_dir()
        other.kill()
    checkpoint.Checkpoint(tmp_path, "ours").clear()
    assert not list(tmp_path.iterdir())


def test_a_large_model_is_saved_every_five_minutes(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "_BYTES_A_SECOND", 0.01)
    saver, began = checkpoint.Checkpoint(tmp_path, "inputs"), time.monotonic()
    for step, seconds in ((1, 290), (2, 310), (3, 600)):
        monkeypatch.setattr(time, "monotonic", lambda now=began + seconds: now)
        saver.offer(step, [np.zeros(10)])
    assert saver.restore([np.zeros(10)]) == 2


def test_gensim_learns_in_several_rounds_under_a_chinese_path(small, tmp_path, monkeypatch):
    monkeypatch.setattr(gensim_engine, "ROUND", 4000)
    model = trained(small, tmp_path / "词 向量", engine="gensim", epochs=6, sample=0)
    assert topic_purity(model, TOPICS) == 1


def test_a_damaged_checkpoint_is_not_used(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(checkpoint, "SECONDS", 0)
    saver, state = checkpoint.Checkpoint(tmp_path, "inputs"), np.zeros(10)
    saver.offer(3, [np.arange(10.0)])
    file = saver.folder / "state.npz"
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


@pytest.mark.parametrize("algorithm", NATIVE[:2])
@pytest.mark.parametrize(
    "settings", [{}, {"window": 50}, {"window": 200}, {"negative": 23}, {"learning_rate": 0.05}], ids=str
)
def test_a_word_that_is_repeated_for_pages_spoils_nothing(tmp_path, algorithm, settings):
    corpus = encoded(tmp_path, [*topical(700), ["哈"] * 1500, *topical(700, 1), ["是", "否"] * 500])
    model = trained(corpus, tmp_path / "m", algorithm=algorithm, epochs=6, sample=0, **settings)
    assert topic_purity(model, TOPICS) > 0.95


def test_the_softmax_refuses_a_large_vocabulary(large, tmp_path, monkeypatch):
    monkeypatch.setattr(softmax, "MOST_WORDS", 1000)
    with pytest.raises(HanvecError, match=r"at most 1,000 words.*min_count"):
        trained(large, tmp_path / "m", loss="softmax")


def test_small_corpora_get_more_epochs():
    epochs = [
        ModelSettings(algorithm=a).epochs_for(n) for a in ("cbow", "glove") for n in (300_000_000, 1_000_000)
    ]
    assert epochs == [5, 20, 15, 30]


def test_the_epochs_of_best_fall_on_large_corpora():
    best = ModelSettings(algorithm="skipgram", characters=0.9)
    assert [best.epochs_for(n * 10**6) for n in (2, 6, 18, 30, 100, 289, 5000)] == [30, 25, 15, 15, 8, 5, 5]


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


@pytest.mark.parametrize(
    ("key", "given", "recorded"),
    [
        ("init_from", "/home/wang/models/start", "start"),
        ("init_from", "../wang/start/", "start"),
        ("init_from", "models:/hanvec/3", "models:/hanvec/3"),
        ("encoder", "~/wang/encoder", "encoder"),
        ("encoder", "BAAI/bge-small-zh-v1.5", "BAAI/bge-small-zh-v1.5"),
    ],
)
def test_a_model_records_no_folder_of_this_machine(key, given, recorded):
    settings = ModelSettings(algorithm="skipgram", encoder_weight=1, **{key: given})
    assert settings.parameters(1)[key] == recorded
