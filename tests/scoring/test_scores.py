import hashlib
import json

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from support import TOPICS, run, saved, topical

from hanvec.model.folder import Model, read_model
from hanvec.scoring.benchmarks.rows import Analogy, Labelled, Pair
from hanvec.scoring.benchmarks.sets import Benchmark
from hanvec.scoring.results.correlation import pearson, spearman
from hanvec.scoring.score import score
from hanvec.scoring.scorers import analogy
from hanvec.scoring.scorers.analogy import solve
from hanvec.scoring.scorers.lookup import Lookup


def random_model(seed, words=60, size=8):
    vectors = np.random.RandomState(seed).randn(words, size).astype(np.float32)
    return Model([f"w{n}" for n in range(words)], np.ones(words, int), vectors)


def keyed(model):
    peer = KeyedVectors(model.vectors.shape[1])
    peer.add_vectors(model.words, model.vectors)
    return peer


@pytest.mark.filterwarnings("ignore:Call to deprecated")
@settings(max_examples=20)
@given(st.integers(0, 2**32 - 1), st.sampled_from([7, 1024]))
def test_analogies_are_answered_as_by_gensim(seed, block):
    model, rng = random_model(seed), np.random.RandomState(seed)
    questions = np.array([rng.choice(60, 3, replace=False) for _ in range(20)])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(analogy, "BLOCK", block)
        found = solve(Lookup(model), questions)
    for answers, method in zip(
        found, (keyed(model).most_similar, keyed(model).most_similar_cosmul), strict=True
    ):
        assert [f"w{n}" for n in answers] == [
            method([f"w{b}", f"w{c}"], [f"w{a}"])[0][0] for a, b, c in questions
        ]


def test_accuracy_equals_gensims(tmp_path):
    model, rng = random_model(0, 12), np.random.RandomState(0)
    rows = [[*(f"w{n}" for n in rng.choice(14, 4, replace=False)), f"s{i // 200}"] for i in range(400)]
    (tmp_path / "q").write_text("".join(f": {row[4]}\n{' '.join(row[:4])}\n" for row in rows))
    scores = score(Lookup(model), Benchmark("q", "analogy", list(map(Analogy._make, rows)))).scores
    assert 0 < scores["accuracy"] == keyed(model).evaluate_word_analogies(tmp_path / "q")[0]
    assert (
        scores["accuracy_all"] == keyed(model).evaluate_word_analogies(tmp_path / "q", dummy4unknown=True)[0]
    )
    assert sum(section["covered"] for section in scores["sections"].values()) == scores["covered"]


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(-50, 50)), min_size=3, max_size=30))
def test_correlations_equal_scipys(pairs):
    x, y = np.array(pairs, float).T
    if np.ptp(x) and np.ptp(y):
        assert spearman(x, y)[0] == pytest.approx(stats.spearmanr(x, y).statistic, abs=1e-12)
        assert pearson(x, y)[0] == pytest.approx(stats.pearsonr(x, y).statistic, abs=1e-12)
    else:
        assert spearman(x, y) is pearson(x, y) is None


def test_the_command_on_a_traditional_set_with_unknown_words(tmp_path):
    saved(tmp_path / "m", ["经济", "市场", "银行", "学校"], [[1, 0], [1, 0.1], [1, 1], [0, 1]])
    (tmp_path / "mine.txt").write_text("經濟 市場 9\n經濟 銀行 5\n經濟 學校 1\n經濟 火星 2\n木星 學校 3\n")
    (tmp_path / "few.txt").write_text("火星 木星 土星 水星\n")
    command = "python", "-m", "evaluation", tmp_path / "m", "--similarity", tmp_path / "mine.txt"
    line = next(
        line for line in run(*command, "--against", tmp_path / "m").stdout.splitlines() if "mine" in line
    )
    assert all(part in line for part in ("spearman 1.000", "60%", "cannot tell"))
    found = json.loads(
        run(*command, "--analogy", tmp_path / "few.txt", "--json", PYTHONIOENCODING="ascii").stdout
    )
    assert found["similarity"]["mine"]["coverage"] == 0.6
    assert [found["analogy"]["few"][key] for key in ("accuracy", "accuracy_all", "coverage")] == [None, 0, 0]
    assert "none.vec does not exist" in run(*command[:3], tmp_path / "none.vec", ok=False).stderr


def test_topics_beside_one_hot(tmp_path):
    words = [word for topic in TOPICS for word in topic]
    model = saved(tmp_path / "m", words, np.eye(6).repeat(10, axis=0))
    rows = [
        ["，".join(text[:3]), str(words.index(text[0]) // 10), "train" if n < 30 else ("dev", "test")[n % 2]]
        for n, text in enumerate(topical(300))
    ]
    scores = score(
        Lookup(read_model(model.folder)), Benchmark("t", "topics", list(map(Labelled._make, rows)))
    ).scores
    assert scores["accuracy"] == scores["coverage"] == 1
    assert 0.5 < scores["one_hot_accuracy"] < 1
    assert 0.5 < scores["tfidf"] == pytest.approx(1 - scores["lead"])


def test_a_sets_digest_is_that_of_its_rows():
    rows = [Pair("电脑", "计算机", 9.5)]
    expected = hashlib.sha256(json.dumps([["电脑", "计算机", 9.5]]).encode()).hexdigest()
    assert Benchmark("s", "similarity", rows).digest() == expected
