import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support import TOPICS, encoded, run, topical, trained

import hanvec
from hanvec import HanvecError, Vectors
from hanvec.io.files import sha256
from hanvec.model import sentences
from hanvec.model.algebra import inverse_root, product, sums
from hanvec.model.folder import Model, own_space
from hanvec.model.neighbours import unit
from hanvec.model.pooling import fixed_rows, learnt_rows, with_pooling
from hanvec.model.space import OtherSpace, check_alike, rotated
from hanvec.model.unseen import split_phrase
from hanvec.text.settings import TextSettings
from hanvec.text.tokenizer import Tokenizer

# Each was written by the first release of its format, and is never to be changed.
FORMAT_1, FORMAT_2, FORMAT_3 = (Path(__file__).parent / f"format-{name}" for name in (1, "2-pooling", 3))
WORDS = ["的", "第", "条", *(word for topic in TOPICS for word in topic), "经济学", "中国银行"]
TEXTS = st.lists(
    st.sampled_from(
        [*WORDS, "經濟", "青石河", "1062", "GDP", "ＧＤＰ", "，", " ", "\n", "\0", "😀", "\ud800", "-", "(+)"]
    ),
    max_size=12,
).map("".join)


def model_of(words=WORDS, seed=0, size=64):
    rng = np.random.default_rng(seed)
    chars = sorted(set("".join(words)))
    rows = (rng.normal(size=(len(words) + len(chars), size)) + 1).astype(np.float32)
    counts = 10**6 // np.arange(1, len(words) + 1) ** 2
    return Model(words, counts, rows[: len(words)], {}, {"chars": rows[len(words) :]}, chars)


def opened(model, keep="han", **lists):
    return Vectors.of(model, Tokenizer(TextSettings(filter={"keep": keep}), **lists))


def cosine(vectors, first, second):
    return np.dot(*vectors.embed([first, second], normalize=True))


MEAN, WEIGHTED = opened(model_of()), opened(with_pooling(model_of()))


@given(st.integers(1, 40), st.integers(1, 300), st.integers(-30, 30))
def test_a_product_is_the_same_in_any_order(rows, inner, scale):
    rng = np.random.default_rng(inner)
    left, right = rng.normal(size=(rows, inner)) * 2.0**scale, rng.normal(size=(inner, 7))
    found, order = product(left, right), rng.permutation(inner)
    assert found.tolist() == product(left[:, order], right[order]).tolist()
    assert found[-1].tolist() == product(left[-1:], right)[0].tolist()
    np.testing.assert_allclose(found, left @ right, atol=2.0**scale * 1e-3)


def test_the_inverse_root_whitens():
    axes = np.linalg.qr(np.random.default_rng(0).normal(size=(50, 50)))[0]
    matrix = axes * np.geomspace(1, 1e-3, 50) @ axes.T
    root = inverse_root(matrix)
    np.testing.assert_allclose(root @ matrix @ root, np.eye(50), atol=2e-3)


@given(st.lists(st.sampled_from([0, 1, 2, 3, 200, 1100]), max_size=8))
def test_sums_of_runs(lengths):
    rng = np.random.default_rng(0)
    table, rows, weights = (
        rng.normal(size=(9, 3)),
        rng.integers(9, size=sum(lengths)),
        rng.random(sum(lengths)),
    )
    runs = np.split(table[rows] * weights[:, None], np.cumsum(lengths, dtype=int))[:-1]
    expected = np.reshape([one.sum(axis=0) for one in runs], (-1, 3))
    np.testing.assert_allclose(sums(table, rows, weights, np.array(lengths, int)), expected, atol=1e-9)


def first_releases_vector(word):
    if MEAN.spelling(word) in MEAN.index:
        return MEAN.find(word)
    rows = [MEAN.model.char_rows[char] for char in word if char in MEAN.model.char_rows]
    return MEAN.model.arrays["chars"][rows].mean(axis=0) if 2 * len(rows) >= len(word) else None


@given(st.lists(TEXTS, max_size=6))
def test_the_mean_is_the_first_releases(texts):
    for text, row in zip(texts, MEAN.embed(texts), strict=True):
        tokens = [text] if MEAN.spelling(text) in MEAN.index else MEAN.tokens(text)
        found = [vector.astype(float) for vector in map(first_releases_vector, tokens) if vector is not None]
        assert row.tolist() == np.float32(sum(found, np.zeros(64)) / max(len(found), 1)).tolist()


@given(st.lists(TEXTS, max_size=6))
def test_weighted_pooling_follows_its_formula_in_any_batch(texts):
    together = WEIGHTED.embedded(texts)
    for text, row, count in zip(texts, together.vectors, together.tokens, strict=True):
        assert row.tolist() == opened(WEIGHTED.model).embed([text])[0].tolist()
        words, counts = np.unique(WEIGHTED.sentence_tokens(text), return_counts=True)
        rows, weights, _ = WEIGHTED.sentence_rows(words.tolist())
        weights = weights * counts
        assert count == counts.sum()
        np.testing.assert_allclose(row, weights @ rows / (weights.sum() or 1), atol=1e-5)


def test_numbers_and_latin_words_count_alike_in_every_model():
    assert cosine(MEAN, "第1062条", "第577条") == pytest.approx(1)
    assert cosine(WEIGHTED, "第1062条", "第577条") < 0.5
    assert cosine(WEIGHTED, "經濟 GDP gdp，１０６２", "经济ｇｄｐ Gdp 1062") == pytest.approx(1)
    other = opened(with_pooling(model_of(seed=1)))
    assert other.embed(["GDP 1062"]).tolist() == WEIGHTED.embed(["GDP 1062"]).tolist()


def test_common_words_count_for_less_and_stop_words_for_nothing():
    assert cosine(WEIGHTED, "的内存", "内存") > 0.95 > cosine(MEAN, "的内存", "内存")
    stopping = opened(WEIGHTED.model, stopwords=("The", "我们"))
    assert stopping.sentence_tokens("我们的 THE End，😀") == ["的", "end"]


def test_counts_of_tokens_and_of_known_ones():
    texts = ["经济 GDP，市场", "hello world", "。", ""]
    found = WEIGHTED.embedded(texts, normalize=True)
    assert (found.tokens.tolist(), found.known.tolist()) == ([3, 2, 0, 0], [2, 0, 0, 0])
    assert np.linalg.norm(found.vectors, axis=1) == pytest.approx([1, 1, 0, 0])
    assert MEAN.embedded(texts).tokens.tolist() == [2, 0, 0, 0]


def test_an_unseen_phrase_uses_its_known_words():
    assert split_phrase(WEIGHTED.model, WEIGHTED.index, "经济学生5G网") == ["经济", "学生", "5G", "网"]
    np.testing.assert_allclose(WEIGHTED.find("經濟學生"), (MEAN.find("经济") + MEAN.find("学生")) / 2, 1e-5)
    chars = MEAN.model.arrays["chars"][[MEAN.model.char_rows[char] for char in "经济学生"]]
    assert MEAN.find("经济学生").tolist() == chars.mean(axis=0).tolist()
    assert WEIGHTED.find("经济魑魅魍魉") is None


@given(st.lists(st.text("经济学魑A5", min_size=1, max_size=5), min_size=2, max_size=30, unique=True))
@example(
    ["经学", "学经", "经学学经", "学经经学", "经济", "经济经济", "学", "学学", "学学学", "经A", "经5", "经魑"]
)
def test_two_words_never_get_one_vector(words):
    for model in (MEAN.model, WEIGHTED.model):
        vectors = opened(replace(model, info=model.info | {"unseen": "ordered"}))
        found = unit(np.reshape([one for one in map(vectors.find, words) if one is not None], (-1, 64)))
        assert (np.triu(found @ found.T, 1) < 1 - 1e-6).all()


@pytest.mark.parametrize("folder", [FORMAT_1, FORMAT_2])
@pytest.mark.parametrize(
    ("word", "reason"),
    [
        ("河流A", "filter.keep: han drops Latin words"),
        ("5河", "filter.keep: han drops numbers"),
        ("河魑", "no vector for its part '魑'"),
    ],
)
def test_a_word_with_an_unknown_part_is_unknown_and_says_why(folder, word, reason, cli):
    assert word not in hanvec.load(folder)
    assert not Vectors(folder).sentence_rows([word]).known[0]
    assert reason in cli("similar", folder, word, ok=False).err


def test_an_old_model_refuses_the_words_that_only_their_order_tells_apart():
    old = model_of(["蜜糖", "蜂王"])
    for word, twin in (("蜜蜂", "蜂蜜"), ("蜂蜜", "蜜蜂")):
        with pytest.raises(hanvec.UnknownWord, match=f"cannot tell it from '{twin}'"):
            opened(old).vector(word)
    assert opened(old).find("王糖") is not None
    new = opened(replace(old, info={"unseen": "ordered"}))
    assert unit(new.vector("蜜蜂")) @ unit(new.vector("蜂蜜")) < 0.995


def test_a_word_that_the_segmenter_cuts_is_still_itself():
    vectors = opened(model_of([*WORDS, "经济市场银行企业投资"]))
    assert vectors.embed(["經濟市場銀行企業投資"])[0].tolist() == vectors.model.vectors[-1].tolist()


def test_turning_the_words_turns_their_learnt_rows_alike():
    model = WEIGHTED.model
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(64, 64)))[0].astype(np.float32)
    turned = with_pooling(replace(model, vectors=model.vectors @ turn))
    expected = learnt_rows(model, model.vectors) @ turn
    np.testing.assert_allclose(learnt_rows(turned, turned.vectors), expected, atol=2e-3)


def test_a_full_table_and_many_threads_change_nothing(monkeypatch):
    texts = [f"{word} {number}" for number, word in enumerate(WORDS)]
    expected = WEIGHTED.embed(texts)
    monkeypatch.setattr(sentences, "REMEMBERED", 64 * 8)
    monkeypatch.setattr(sentences, "BATCH", 3)
    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(opened(WEIGHTED.model).embed, [texts] * 8):
            assert found.tolist() == expected.tolist()


@pytest.mark.parametrize("vectors", [[[1, 1], [1, 1]], [[0, 0], [0, 0]], [[1], [-1]]])
def test_degenerate_vectors_still_pool(vectors):
    model = with_pooling(Model(["经济", "市场"], np.zeros(2, int), np.float32(vectors)))
    assert opened(model).embed(["经济的市场"]).shape == (1, len(vectors[0]))


def test_pooling_leaves_the_words_alone_and_starts_another_space(tmp_path):
    corpus = encoded(tmp_path, topical(300))
    for name in ("mean", "weighted"):
        trained(corpus, tmp_path / name, characters=0.5, epochs=20, pooling=name)
    assert sha256(tmp_path / "mean/vectors.npy") == sha256(tmp_path / "weighted/vectors.npy")
    mean, weighted = (json.loads((tmp_path / n / "model.json").read_text()) for n in ("mean", "weighted"))
    assert (mean["format"], weighted["format"]) == (3, 3)
    assert mean["space"] != weighted["space"]
    halves = ["，".join(words) for words in (TOPICS[0][:5], TOPICS[0][5:], TOPICS[3])]
    first, same, other = hanvec.load(tmp_path / "weighted").embed(halves, normalize=True)
    assert first @ same > first @ other


def test_format_2_gives_what_it_always_gave():
    assert (fixed_rows(["1062"], 8)[0] > 0).tolist() == [1, 1, 1, 0, 0, 1, 0, 1]
    found = Vectors(FORMAT_2).embed(["青石河的經濟，經濟 GDP", "河河"])
    np.testing.assert_allclose(
        found,
        [[-0.56747, 0.58647, -0.52596, -0.74526, -0.62336], [-1.04487, 1.23609, -0.04026, -0.71101, 0.44367]],
        atol=1e-5,
    )


def test_format_3_gives_what_it_always_gave():
    vectors = Vectors(FORMAT_3)
    text = "青石河的經濟 -5度，HBsAg(+) 维生素C"
    assert vectors.sentence_tokens(text) == ["青石河", "经济", "-5", "度", "hbsag", "(+)", "维生素c"]
    np.testing.assert_allclose(
        vectors.embed([text, "经河"]),
        [[0.19056, 0.14809, 0.64514, -0.22273, -0.55741], [0.54652, 0.83216, 0.04185, -1.17111, 0.02932]],
        atol=1e-5,
    )
    assert vectors.space == own_space(vectors.model)


@pytest.mark.parametrize(
    "pair",
    [
        ("-5度", "5度"),
        ("气温－５℃", "气温5℃"),
        ("HBsAg(+)", "HBsAg(-)"),
        ("HBsAg（＋）", "HBsAg"),
        ("白细胞↑", "白细胞↓"),
        ("年龄≥60", "年龄≤60"),
        ("做CT检查", "做MRI检查"),
        ("A股", "H股"),
    ],
)
def test_texts_that_differ_in_a_sign_or_a_letter_differ_or_are_warned_of(pair, capsys):
    assert cosine(opened(WEIGHTED.model, "chinese"), *pair) < 0.95
    assert not capsys.readouterr().err
    for stored in (FORMAT_1, FORMAT_2):
        first, second = Vectors(stored).embed(pair)
        assert first.tolist() != second.tolist() or "leave out a part" in capsys.readouterr().err


def test_what_a_stored_model_leaves_out_is_named(cli):
    texts = ["经济，的。", "经济 CT", "河魑 -5", "经济涨5%"]
    assert Vectors(FORMAT_1).embedded(texts).left_out == [[], ["CT"], ["-5", "魑", "5"], ["涨", "5%"]]
    assert Vectors(FORMAT_2).embedded(texts).left_out == [[], [], ["-5"], []]
    said = cli("embed", FORMAT_1, *texts).err
    assert "3 of 4 texts leave out a part, such as 'CT': filter.keep: han drops Latin words" in said
    assert "such as '-5': the model is of a format that drops signs" in cli("embed", FORMAT_2, *texts).err


def test_tuning_moves_sentences_alone_and_survives_a_rotation():
    tuned = Vectors(FORMAT_3).model
    plain = replace(tuned, tuned=[], arrays={name: tuned.arrays[name] for name in ("chars", "pooling")})
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(5, 5)))[0].astype(np.float32)
    assert opened(tuned).find("经济").tolist() == opened(plain).find("经济").tolist()
    for rotation in (np.eye(5, dtype=np.float32), turn):
        after, before = (opened(rotated(one, rotation)).sentence_rows(tuned.tuned) for one in (tuned, plain))
        added = tuned.arrays["tuned"] @ rotation + tuned.arrays["tuned_fixed"]
        np.testing.assert_allclose(after.rows - before.rows, added, atol=1e-5)
        np.testing.assert_allclose(after.weights / before.weights, tuned.arrays["tuned_weights"], 1e-6)
        assert (after.known.tolist(), before.known.tolist()) == ([True, True], [True, False])
    with pytest.raises(OtherSpace, match="only one of the two is tuned"):
        check_alike(tuned, plain)


@pytest.mark.parametrize(
    ("name", "array", "message"),
    [
        ("tuned", np.zeros((3, 5), "f4"), "tuned.npy has 3 rows, but tuned.tsv has 2"),
        (
            "tuned_weights",
            np.zeros((2, 5), "f4"),
            "tuned_weights.npy does not hold float32 rows of the right size",
        ),
        (
            "pooling",
            np.zeros((5, 5), "f4"),
            "pooling.npy has 5 rows, but a centre with a whitening matrix has 6",
        ),
        ("chars", np.zeros((2, 5)), "chars.npy does not hold float32"),
        ("vectors", np.float32(1), "vectors.npy does not hold float32 rows of the right size"),
    ],
)
def test_arrays_that_do_not_fit_are_named(tmp_path, name, array, message):
    np.save(shutil.copytree(FORMAT_3, tmp_path / "m") / f"{name}.npy", array)
    with pytest.raises(HanvecError, match=message):
        Vectors(tmp_path / "m")


def test_damaged_pooling_is_named(tmp_path):
    folder = shutil.copytree(FORMAT_2, tmp_path / "m")
    np.save(folder / "pooling.npy", np.load(folder / "pooling.npy") * np.nan)
    with pytest.raises(HanvecError, match="damaged"):
        Vectors(folder).embed(["经济"])


def test_embedding_needs_little():
    code = (
        f"import hanvec, sys; hanvec.Vectors.open({str(FORMAT_2)!r}).embed(['經濟 1']); print(*sys.modules)"
    )
    assert not {"scipy", "gensim", "numba", "torch"} & set(run("python", "-c", code).stdout.split())


def test_the_command_normalizes_and_warns(cli):
    done = cli("embed", FORMAT_2, "經濟 GDP", "OK", "。", "--normalize", "--json")
    first = json.loads(done.out.splitlines()[0])
    assert first["tokens"] == ["经济", "gdp"]
    np.testing.assert_allclose(first["vector"], unit(Vectors(FORMAT_2).embed(["经济 gdp"]))[0], atol=1e-6)
    assert "1 of 3 texts hold no word that the model knows, and got a vector of zeros" in done.err
    assert "1 of 3 texts hold no word that the model knows, and match only" in done.err
