"""Sentence pairs and retrieval: their scores, counting beside them, and `objective`."""

import json
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import ndcg_score
from support import TOPICS, run, saved

import hanvec
from hanvec import HanvecError
from hanvec.model.folder import Model, read_model
from hanvec.model.query import Vectors
from hanvec.scoring.benchmarks.gather import gather, objective_sets
from hanvec.scoring.benchmarks.reading import read_pairs
from hanvec.scoring.benchmarks.rows import Question
from hanvec.scoring.benchmarks.sets import ROWS, Benchmark, read_benchmarks, write_benchmarks
from hanvec.scoring.results.compare import against_counting, compare
from hanvec.scoring.results.scores import read_results
from hanvec.scoring.results.summary import leaderboard, mean_estimate, mean_score
from hanvec.scoring.score import score, with_counting, write_scores
from hanvec.scoring.scorers.lookup import Lookup
from hanvec.scoring.scorers.retrieval import rank
from hanvec.scoring.scorers.sentences import by_counting


def benchmark(name, kind, rows, **more):
    return Benchmark(name, kind, [ROWS[kind](*row) for row in rows], **more)


WORDS = [word for topic in TOPICS for word in topic]
BY_TOPIC = np.eye(6).repeat(10, axis=0) + np.random.RandomState(0).randn(60, 6) / 20
# Each topic's passage has its first five words, and its questions have one of the others each.
SEARCH = benchmark(
    "search",
    "retrieval",
    [[word, [number], [1.0]] for number, topic in enumerate(TOPICS) for word in topic[5:]],
    passages=["，".join(topic[:5]) for topic in TOPICS],
)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return read_model(saved(tmp_path_factory.mktemp("sentences") / "m", WORDS, BY_TOPIC).folder)


def test_sentences_are_scored_on_the_vectors_that_are_served(model):
    rng = np.random.RandomState(0)
    rows = [["，".join(rng.choice(WORDS, 3)), "，".join(rng.choice(WORDS, 3)), n % 5] for n in range(40)]
    rows.append(["經濟", "火星", 4])
    first, second = (Vectors(model.folder).embed([row[side] for row in rows]) for side in (0, 1))
    lengths = np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
    cosines = (first * second).sum(axis=1) / np.maximum(lengths, 1e-9)
    scored = score(Lookup(model), benchmark("s", "sentences", rows))
    assert scored.estimate.value == pytest.approx(stats.spearmanr(cosines, [r[2] for r in rows]).statistic)
    assert scored.coverage == 40 / 41
    assert against_counting(scored).difference == pytest.approx(scored.estimate.value - scored.counting.value)


@given(st.integers(0, 2**32 - 1), st.integers(2, 30))
def test_ndcg_equals_scikit_learns(seed, passages):
    rng = np.random.RandomState(seed)
    scores, grades = rng.randn(4, passages), rng.randint(0, 3, (4, passages)) * (rng.rand(4, passages) < 0.3)
    grades[:, 0] = 1
    rows = [Question("q", np.flatnonzero(row).tolist(), row[row > 0].tolist()) for row in grades]
    found = rank(scores, benchmark("r", "retrieval", rows, passages=["p"] * passages))
    assert found["ndcg"].mean() == pytest.approx(ndcg_score(grades, scores, k=10))


@given(st.lists(st.tuples(st.text("经济市场aΩω。", max_size=6), st.text("经市银ω", min_size=1)), min_size=1))
def test_tfidf_equals_scikit_learns(pairs):
    rows = TfidfVectorizer(analyzer="char").fit_transform(
        [t.replace("。", "") for pair in pairs for t in pair]
    )
    expected = (rows[::2] @ rows[1::2].T).diagonal()
    found = by_counting(benchmark("s", "sentences", [(*pair, 0) for pair in pairs]))
    assert found == pytest.approx(expected, abs=1e-6)


def test_neither_a_tie_nor_a_question_without_a_vector_wins_by_the_files_order():
    twice = benchmark("r", "retrieval", [["q", [0], [1.0]]] * 2, passages=["a", "b", "c"])
    assert rank(np.array([[1.0, 1, 1], [0, 0, 0]]), twice)["ndcg"].tolist() == [0.5, 0]


def test_vectors_find_what_shares_no_word_and_counting_what_the_model_lacks(model):
    scored = score(Lookup(model), SEARCH)
    assert (scored.estimate.value, scored.counting.value, scored.coverage) == (1, 0, 1)
    assert against_counting(scored).low > 0
    rows = [[f"型號X{n}", [n], [1.0]] for n in range(30)]
    codes = benchmark("codes", "retrieval", rows, passages=[f"电脑型号ｘ{n}" for n in range(30)])
    scored = score(Lookup(model), codes)
    assert (scored.estimate.value, scored.counting.value, scored.coverage) == (0, 1, 0)
    assert against_counting(scored).high < 0


def test_anyones_vectors_and_their_first_words_are_scored_too(model):
    foreign = Model(WORDS, np.ones(60, int), BY_TOPIC.astype(np.float32))
    assert score(Lookup(foreign), SEARCH).estimate.value == 1
    assert score(Lookup(model, top=30), SEARCH).coverage == 0.5


def test_texts_without_a_word_give_no_score_and_no_fault(model):
    pairs = benchmark("s", "sentences", [["？", "！", n] for n in range(4)])
    assert score(Lookup(model), pairs).counting is None
    search = benchmark("r", "retrieval", [["？", [0], [1.0]]], passages=["！", "。"])
    assert score(Lookup(model), search).counting.value == 0


def test_recall_of_highly_rated_pairs_that_share_no_character(model):
    rows = [
        ["经济", "市场", 9],
        ["爸爸", "父親", 10],
        ["电脑", "北京", 9],  # far apart in the model
        ["中國", "美国", 10],  # these share a character, in the model's script
        ["火星", "地球", 10],
        ["手机", "巴黎", 1],
    ]
    vectors = BY_TOPIC.astype(np.float32)
    vectors[WORDS.index("北京"), 5] = vectors[WORDS.index("电脑"), 2] = -0.5
    scores = score(Lookup(replace(model, vectors=vectors)), benchmark("p", "similarity", rows)).scores
    assert (scores["distant_pairs"], scores["distant_recall"]) == (3, pytest.approx(2 / 3))


def test_the_objective_ranks_the_models_and_alone_decides(tmp_path, model):
    lines = [f"{row.text},{SEARCH.passages[row.passages[0]]}" for row in SEARCH.rows]
    (tmp_path / "faq.csv").write_text("\n".join(["问题,答案", *lines]))
    # Its neighbours are rated as unlike, so that the better model for searching is the worse one here.
    pairs = [f"{WORDS[n]} {WORDS[(n + gap) % 60]} {gap}" for n in range(0, 60, 2) for gap in (1, 15)]
    (tmp_path / "pairs.txt").write_text("\n".join(pairs))
    saved(tmp_path / "noise", WORDS, np.random.RandomState(1).randn(60, 6))
    folders = {"topical": model.folder, "noise": tmp_path / "noise"}
    results = {name: tmp_path / "scores" / name for name in folders}

    def standings(objective):
        sets = [with_counting(one) for one in gather(["pairs.txt", "faq.csv"], objective, tmp_path, tmp_path)]
        write_benchmarks(sets, tmp_path / "sets")
        assert read_benchmarks(tmp_path / "sets") == sets
        for name, folder in folders.items():
            write_scores(folder, tmp_path / "sets", results[name])
        verdicts = [
            (found.verdict, found.decides)
            for found in compare(*map(read_results, results.values()), together=True)
        ]
        return [row[0] for row in leaderboard(results)[1]], verdicts

    assert standings(None) == (["noise", "topical"], [("worse", True), ("better", True)])
    assert standings("faq") == (["topical", "noise"], [("worse", False), ("better", True)])
    assert mean_score(results["topical"]) == 1


def test_an_objective_of_search_ranks_and_compares_by_that_score(model):
    rows = [[f"型號X{n}", [n], [1.0]] for n in range(30)]
    codes = benchmark("codes", "retrieval", rows, passages=[f"电脑型号ｘ{n}" for n in range(30)])
    plain, searched = (
        score(Lookup(model), replace(codes, objective=True, by_search=by)) for by in (False, True)
    )
    assert plain.search == searched.search == searched.estimate
    assert (plain.estimate.value, mean_estimate([searched]).value) == (0, 1)
    assert compare([searched], [plain])[0].difference == 1
    assert [against_counting(searched, by).verdict for by in (False, True)] == ["worse", "cannot tell"]


@pytest.mark.parametrize(
    ("objective", "expected"),
    [
        ([], []),
        ("Public-Sentences", ["STS-B", "cmrc2018"]),
        ("retrieval", ["cmrc2018", "faq"]),
        ([240, "sets/faq.csv"], ["240", "faq"]),
        ("faq.csv，sts-b", ["STS-B", "faq"]),
        ("search", ["cmrc2018.search", "faq.search"]),
        ("cmrc2018, FAQ.search", ["cmrc2018", "faq.search"]),
    ],
)
def test_an_objective_names_sets_groups_kinds_or_files(tmp_path, objective, expected):
    (tmp_path / "sets").mkdir()
    (tmp_path / "sets/faq.csv").write_text("question,answer\n甲,乙\n丙,丁\n")
    assert objective_sets(["public", "public-sentences", "sets/faq.csv"], objective, tmp_path) == expected


def test_an_objective_must_be_among_the_benchmarks(tmp_path):
    with pytest.raises(HanvecError, match="'STS-B' is not among `benchmarks`: add it there"):
        objective_sets("builtin", "STS-B", tmp_path)
    with pytest.raises(HanvecError, match="did you mean 'builtin-analogy'"):
        objective_sets("builtin", "builtin-analogies", tmp_path)
    with pytest.raises(HanvecError, match="only a retrieval set is scored by `search`"):
        objective_sets("builtin", "search", tmp_path)


def test_the_command(tmp_path, model):
    (tmp_path / "s.csv").write_text(
        "经济和市场,银行,是\n学校和老师,北京,否\n电脑,手机和软件,是\n父亲,美国,否\n"
    )
    (tmp_path / "r.tsv").write_text("銀行\t经济和市场\n考试\t学校和老师\n")
    files = "--sentences", tmp_path / "s.csv", "--retrieval", tmp_path / "r.tsv"
    done = run("python", "-m", "evaluation", model.folder, *files, "--against", model.folder, "--json")
    found = json.loads(done.stdout)
    assert found["sentences"]["s"]["spearman"] > 0.8
    assert (found["retrieval"]["r"]["ndcg"], found["retrieval"]["r"]["bm25"]) == (1, 0)
    assert [one["verdict"] for one in found["against"]] == ["cannot tell"] * 3


def test_the_command_says_which_columns_it_took_and_they_can_be_named(tmp_path, model):
    rows = "".join(
        f"内科,{topic[9]},{other[0]}是什么,{'和'.join(topic[:5])}\n" for topic, other in pairwise(TOPICS)
    )
    (tmp_path / "faq.csv").write_text("department,title,ask,answer\n" + rows)
    command = "python", "-m", "evaluation", model.folder, "--retrieval", tmp_path / "faq.csv"
    assert "questions from column 3 (ask), passages from column 4 (answer)" in run(*command).stderr
    done = run(*command, "--pair-fields", "title,answer", "--json")
    assert (json.loads(done.stdout)["retrieval"]["faq"]["ndcg"], done.stderr) == (1, "")


def test_any_vectors_are_scored_from_python_with_no_workspace(tmp_path, monkeypatch, model):
    monkeypatch.chdir(tmp_path)
    Path("mine.txt").write_text("經濟 市場 9\n经济 学校 1\n電腦 手機 8\n电脑 北京 2\n")
    keyed = hanvec.load(model.folder)
    keyed.save_word2vec_format("mine.vec")
    forms = (
        model.folder,
        "mine.vec",
        keyed,
        Vectors(model.folder),
        KeyedVectors.load_word2vec_format("mine.vec"),
    )
    results = [hanvec.evaluate(form, [Path("mine.txt"), "builtin-analogy"]) for form in forms]
    (spearman,) = {result["similarity"]["mine"]["spearman"] for result in results}
    assert spearman >= 0.6
    assert {result["similarity"]["mine"]["coverage"] for result in results} == {1}
    assert f"spearman {spearman:.3f}" in str(results[0])
    assert json.loads(json.dumps(results[0]))["mean"] == results[0]["mean"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mine.txt", "mine.vec"]


def test_a_model_is_not_scored_on_the_pairs_that_it_was_tuned_on(tmp_path, model):
    (tmp_path / "faq.csv").write_text("question,answer\n经济,市场\n学校,老师\n")
    tuned = Vectors(model.folder)
    digest = read_pairs(tmp_path / "faq.csv").digest()
    tuned.model.info["tuning"] = {"helped": True, "pairs": 2, "pairs_digest": digest}
    with pytest.raises(HanvecError, match="was tuned on the pairs of faq"):
        hanvec.evaluate(tuned, tmp_path / "faq.csv", rows="odd")


def test_the_public_sets_and_their_published_scores_by_counting(shared, tmp_path, monkeypatch, model):
    monkeypatch.setenv("HANVEC_MIRROR", str(shared / "data/benchmarks"))
    pairs, search = gather("public-sentences", None, tmp_path, tmp_path)
    assert (len(pairs.rows), len(search.rows), len(search.passages)) == (1361, 3219, 848)
    assert score(Lookup(model), pairs).counting.value == pytest.approx(0.681, abs=0.01)
    assert np.mean(with_counting(search).counting) == pytest.approx(0.985, abs=0.003)
