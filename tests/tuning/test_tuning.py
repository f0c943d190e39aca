"""`hanvec tune`, and the key `tune`."""

import json
import random
import re
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from faq import WORDS, faq, ndcg, write_table
from scipy import sparse
from scipy.special import log_softmax
from support import TOPICS, prose, run, saved
from workspaces import TOY, Workspace

from hanvec import Vectors
from hanvec.io.files import sha256
from hanvec.model.folder import own_space, read_model, rewrite_model
from hanvec.model.pooling import with_pooling
from hanvec.model.space import rotated
from hanvec.scoring.benchmarks.rows import Pair, Question
from hanvec.scoring.benchmarks.sets import Benchmark
from hanvec.train.tuning import batches
from hanvec.train.tuning.rows import Rows
from hanvec.workspace.holdout import split

ROWS = faq(700)
LEARNT, UNSEEN = ROWS[:500], ROWS[500:]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder = tmp_path_factory.mktemp("base")
    saved(folder / "mean", WORDS, np.random.default_rng(0).normal(size=(len(WORDS), 48)))
    model = with_pooling(read_model(folder / "mean"))
    rewrite_model(model, folder / "m", own_space(model))
    return folder / "m"


@pytest.fixture
def tune(base, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_table(tmp_path / "faq.csv", LEARNT)
    return lambda *options, model=base, out="tuned", ok=True: cli("tune", model, out, *options, ok=ok)


def scores(shown):
    return {name: float(value) for value, name in re.findall(r"(-?\d\.\d{3})  ([\w -]+)", shown)}


def test_pairs_teach_unseen_questions_and_words_keep_their_vectors(tune, base):
    shown = scores(tune("--pairs", "faq.csv").out)
    before, after = Vectors.open(base), Vectors.open("tuned")
    assert ndcg(before, before, UNSEEN) < 0.1 < 0.6 < ndcg(after, after, UNSEEN)
    assert shown["BM25"] < 0.1 and shown["vectors before"] < 0.1 < 0.5 < shown["vectors after"]
    assert after.similar("经济") == before.similar("经济")
    assert after.space != before.space
    assert after.model.info["search"]["weight"] < 1
    assert after.search([answer for _, answer in UNSEEN], UNSEEN[0][0], 10)[0].cosine > 0.3


def test_what_is_tuned_survives_a_rotation_and_both_copies(tune, cli):
    from model2vec import StaticModel

    write_table(Path("faq.csv"), [(f"{question}XQ7", answer) for question, answer in LEARNT])
    tune("--pairs", "faq.csv")
    tuned = Vectors.open("tuned")
    assert "xq7" in tuned.model.tuned
    rotation = np.linalg.qr(np.random.default_rng(1).normal(size=(48, 48)))[0].astype(np.float32)
    turned = Vectors.of(rotated(tuned.model, rotation), tuned.tokenizer)
    assert ndcg(turned, turned, UNSEEN) > 0.85 * ndcg(tuned, tuned, UNSEEN)

    texts = [f"{question}XQ7" for question, _ in UNSEEN[:20]]
    cli("export", "tuned", "small", "--format", "hanvec", "--dtype", "int8", "--limit", 5)
    cli("export", "tuned", "static", "--format", "model2vec", "--limit", 5)
    assert np.load("small/tuned_fixed.npy").dtype == np.int8
    for rows in (
        Vectors.open("small").embed(texts, True),
        StaticModel.from_pretrained("static").encode(texts),
    ):
        assert (rows * tuned.embed(texts, True)).sum(axis=1).min() > 0.999


def test_documents_alone_teach_which_words_go_together_and_pairs_can_follow(tune, base):
    Path("docs.txt").write_text("".join(f"{q}{a}".replace("，", "、") + "谢谢。\n" for q, a in LEARNT))
    assert "held-back clauses" in tune("--docs", "docs.txt", out="first").out
    first = Vectors.open("first")
    before = Vectors.open(base)
    assert ndcg(first, first, UNSEEN) > ndcg(before, before, UNSEEN) + 0.4
    swapped = [
        (question, "，".join(WORDS[WORDS.index(w) + 29] for w in question[:-1].split("，")))
        for question, _ in ROWS
    ]
    write_table(Path("faq.csv"), swapped[:500])
    tune("--pairs", "faq.csv", model="first")
    second = Vectors.open("tuned")
    assert second.model.tuned[: len(first.model.tuned)] == first.model.tuned
    assert ndcg(second, second, swapped[500:]) > ndcg(first, first, swapped[500:]) + 0.2


@pytest.mark.parametrize("are_true", [True, False])
def test_ratings_are_learnt_and_noise_leaves_the_model_as_it_was(tune, base, are_true):
    rng = random.Random(0)
    pairs = [(rng.randrange(6), rng.randrange(6)) for _ in range(600)]
    texts = [["，".join(rng.sample(TOPICS[topic], 2)) + "怎么样" for topic in pair] for pair in pairs]
    ratings = [(one % 2 == other % 2) if are_true else rng.random() < 0.5 for one, other in pairs]
    rows = [(*pair, int(rating)) for pair, rating in zip(texts, ratings, strict=True)]
    write_table(Path("rated.csv"), rows, ("sentence1", "sentence2", "label"))
    shown = tune("--pairs", "rated.csv").out
    assert "TF-IDF" in scores(shown)
    assert ("did not help" not in shown) == are_true == (scores(shown)["vectors after"] > 0.6)
    before, after = Vectors.open(base), Vectors.open("tuned")
    is_same = (after.embed(texts[0]) == before.embed(texts[0])).all()
    assert is_same == (after.space == before.space) == (not are_true)


def test_the_guards_cover_documents_pairs_and_added_tokens(tune):
    private = [(f"{q}欧阳俊熙 13800138000", f"{a}Zorblat 13900139000") for q, a in LEARNT]
    private += [(f"{question}Mulvaney", "只有这一个答案，Mulvaney。") for question, _ in UNSEEN[:9]]
    write_table(Path("faq.csv"), private)
    Path("docs").mkdir()
    Path("docs/one.txt").write_text("".join(f"第{n}段，Quigley，歐陽俊熙，银行。\n" for n in range(9)))
    Path("docs/two.txt").write_text(prose(20))
    Path("forget.txt").write_text("欧阳俊熙\n")
    shown = tune("--pairs", "faq.csv", "--docs", "docs", "--forget", "forget.txt").out
    assert "redacted" in shown and "forget list" in shown
    stored = Path("tuned/tuned.tsv").read_text() + Path("tuned/model.json").read_text()
    assert "zorblat" in stored
    assert not re.search("欧阳|俊熙|1380013|1390013|mulvaney|quigley|faq|one.txt", stored)
    assert json.loads(Path("tuned/model.json").read_text())["corpus"]["tuning"]["forgotten"]


def test_nothing_that_is_judged_is_learnt():
    given = Benchmark(
        "faq",
        "retrieval",
        [Question(q, [n], [1]) for n, (q, _) in enumerate(ROWS)],
        passages=[a for _, a in ROWS],
    )
    retyped = [Question(q.replace("，", ", ").replace("经济", "經濟"), [0], [1]) for q, _ in UNSEEN[:100]]
    sets = [
        Benchmark("asked", "retrieval", retyped, passages=["别的"]),
        Benchmark("rated", "sentences", [Pair(answer, question, 5) for question, answer in UNSEEN[100:]]),
    ]
    docs = {f"问：{question}答：{answer}": n for n, (question, answer) in enumerate(ROWS[:600], 1)}
    parts = split(docs, given, sets)
    held = [row.text for row in parts.held.rows]
    assert sorted(held + [question for question, _ in parts.lessons.pairs]) == sorted(q for q, _ in LEARNT)
    assert (parts.pairs_left_out, parts.passages_left_out) == (len(UNSEEN), 100 + len(held))
    read = "\n".join(parts.lessons.passages)
    assert not any(text in read for text in [*held, *(text for row in UNSEEN for text in row)])


def test_bad_input_is_refused_and_nothing_is_replaced(tune, base):
    write_table(Path("few.csv"), LEARNT[:5])
    Path("titles.txt").write_text("\n".join(WORDS))
    Path("mine").mkdir()
    Path("mine/notes.txt").write_text("mine")
    for options, out, message in (
        ([], "t", "--docs PATH, --pairs FILE"),
        (["--pairs", "few.csv"], "t", "needs 10 different"),
        (["--pairs", "faq.csv", "--pair-fields", "问题,回复"], "t", "回复"),
        (["--docs", "titles.txt"], "t", "three clauses"),
        (["--docs", "absent"], "t", "no such file"),
        (["--pairs", "faq.csv"], "mine", "holds other files"),
        (["--pairs", "faq.csv"], base, "inside a model's folder"),
    ):
        assert message in tune(*options, out=out, ok=False).err
    assert not Path("t").exists()


def test_a_vectors_file_and_a_mean_pooled_model_are_tuned_too(tune, base, cli):
    cli("export", base, "theirs.vec")
    for model in ("theirs.vec", base.with_name("mean")):
        tune("--pairs", "faq.csv", model=model)  # the second replaces the first
        assert ndcg(*[Vectors.open("tuned")] * 2, UNSEEN) > 0.6


@pytest.mark.parametrize("is_rated", [False, True])
def test_a_step_goes_down_the_true_gradient(is_rated):
    rng = np.random.default_rng(0)
    start, weights = rng.normal(size=(5, 6)).astype(np.float32), rng.uniform(1, 2, 5).astype(np.float32)
    bags, ratings = sparse.csr_array(rng.integers(1, 4, (8, 5)), dtype=np.float32), rng.normal(size=4)
    rows = Rows(["甲", "甲乙", "乙丙", "ct", "丁"], start, weights)

    def loss(table, log_weights):
        sums = bags @ (rows.spelling @ table * np.exp(log_weights))
        first, second = np.split(sums / np.linalg.norm(sums, axis=1, keepdims=True), 2)
        if is_rated:
            return -np.corrcoef((first * second).sum(axis=1), ratings)[0, 1]
        return -sum(log_softmax(batches.SCALE * first @ second.T, axis).trace() for axis in (0, 1))

    before = [array.astype(float) for array in rows.state()]
    gradient = (
        partial(batches.correlation, ratings=ratings)
        if is_rated
        else partial(batches.contrastive, related=np.eye(4))
    )
    rows.step(bags, gradient, 0.1, 0.1)
    for old, new in zip(before, rows.state(), strict=True):
        slopes = np.zeros_like(old)
        for place in np.ndindex(old.shape):
            low = loss(*before)
            old[place] += 1e-6
            slopes[place] = loss(*before) - low
            old[place] -= 1e-6
        np.testing.assert_allclose(
            old - new, 0.1 * slopes / np.linalg.norm(slopes, axis=1)[:, None], atol=1e-3
        )


@pytest.mark.slow
def test_the_same_bytes_on_any_number_of_threads(base, tmp_path):
    write_table(tmp_path / "faq.csv", ROWS)
    (tmp_path / "docs.txt").write_text(prose(3000))
    for n in (1, 3):
        threads = {"HANVEC_WORKERS": n, "OPENBLAS_NUM_THREADS": n, "PYTHONHASHSEED": n}
        run("hanvec", "tune", base, n, "--pairs", "faq.csv", "--docs", "docs.txt", cwd=tmp_path, **threads)
    assert sha256(tmp_path / "1") == sha256(tmp_path / "3")


@pytest.mark.slow
def test_refreshes_with_new_pairs_train_no_words_and_stay_in_the_space(tmp_path):
    toy = {"algorithm": "skipgram", "sample": 0, **TOY, "size": 48, "tune": {"pairs": "faq.csv"}}
    space = Workspace(tmp_path / "w", {"best": toy}, benchmarks=["exam.csv"], objective="search")
    write_table(space / "exam.csv", UNSEEN)
    for month, count in enumerate((400, 450, 500)):
        write_table(space / "faq.csv", LEARNT[:count] + UNSEEN[:7])
        if month == 2:
            (space / "corpus.txt").write_text(prose(1300, seed=1))
        shown = space.flows("refresh").output
        assert "left out: 7 pairs" in shown
        assert ("words are not trained again" in shown) == (month == 1)
        shutil.copytree(space / "aligned", tmp_path / str(month))
    first, _, last = (Vectors.open(tmp_path / str(month)) for month in range(3))
    assert last.model.info["registered"]["version"] != first.model.info["registered"]["version"]
    assert last.space == first.space
    assert ndcg(last, first, UNSEEN) > 0.9 * ndcg(first, first, UNSEEN) > 0.5
    (kept,) = (space / ".work/train/best").glob("untuned-*")
    assert (kept / "vectors.npy").samefile(space / "models/best/vectors.npy")
    logged = dict(space.query("SELECT key, value FROM params WHERE key LIKE '%tun%'"))
    assert last.model.info["tuning"]["pairs_digest"] in {*logged.values()}
    assert "faq" not in str(logged)
