"""Exports for other people's tools: model2vec, serving copies and reviewed synonyms."""

import base64
import csv
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import TOPICS, encoded, saved, topical, trained, write_tokens

from hanvec import HanvecError, Vectors
from hanvec.exports.opposites import spelt_as_opposites
from hanvec.exports.synonyms import NUMERAL
from hanvec.model.compact import compact, expand
from hanvec.model.neighbours import unit
from hanvec.text.settings import TextSettings
from hanvec.text.tokenizer import Tokenizer

SENTENCES = [
    "经济，市场，银行",
    "經濟，市場，銀行",
    "学校 2024 随着，电脑",
    "學校 ２０２４ 隨著，電腦",
    "乾隆，北京",
]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    corpus = encoded(folder, topical(1500, topics=[*TOPICS, ["随着", "乾隆"]]))
    trained(corpus, folder / "mean", sample=0, epochs=4, pooling="mean")
    trained(corpus, folder / "weighted", sample=0, epochs=4, characters=0.9, pooling="weighted")
    return folder


@pytest.mark.parametrize("name", ["mean", "weighted"])
def test_model2vec_embeds_as_we_do_in_either_script(models, cli, tmp_path, name):
    from model2vec import StaticModel

    cli("export", models / name, tmp_path / "static", "--format", "model2vec")
    theirs = StaticModel.from_pretrained(tmp_path / "static").encode(SENTENCES)
    ours = Vectors(models / name).embed(SENTENCES, normalize=True)
    assert (unit(theirs) * ours).sum(axis=1).min() > 0.999
    normalizer, _ = json.loads((tmp_path / "static/tokenizer.json").read_text())["normalizer"]["normalizers"]
    assert len(base64.b64decode(normalizer["precompiled_charsmap"])) < 2e6


def test_a_latin_word_does_not_drown_its_sentence_in_model2vec(models, cli, tmp_path):
    from model2vec import StaticModel

    cli("export", models / "weighted", tmp_path / "static", "--format", "model2vec")
    static = StaticModel.from_pretrained(tmp_path / "static")
    (letters,) = static.tokenize(["Wolfsburg"])
    (row,), (weight,), _ = Vectors(models / "weighted").sentence_rows(["wolfsburg"])
    assert 0.3 < np.linalg.norm(static.embedding[letters].sum(axis=0)) / np.linalg.norm(row * weight) < 1.2


@settings(max_examples=40)
@given(st.integers(0, 2**32 - 1), st.integers(0, 5), st.sampled_from([1e-20, 1, 1e20]))
def test_int8_is_within_half_a_step_of_each_rows_largest(seed, rows, scale):
    matrix = np.float32(np.random.RandomState(seed).randn(rows, 7) * scale * (np.arange(rows) % 3)[:, None])
    (restored,) = expand(compact("vectors", matrix, "int8")).values()
    assert restored.dtype == np.float32
    assert (np.abs(restored - matrix) <= np.abs(matrix).max(axis=1, keepdims=True) / 253).all()


@pytest.mark.parametrize("dtype", ["float32", "float16", "int8"])
@pytest.mark.parametrize("name", ["mean", "weighted"])
def test_a_serving_copy_answers_alike_in_the_same_space(models, cli, tmp_path, name, dtype):
    for limit in (10, 1000):  # the second replaces the first
        cli(
            "export",
            models / name,
            tmp_path / "copy",
            "--format",
            "hanvec",
            "--dtype",
            dtype,
            "--limit",
            limit,
        )
        assert len(Vectors(tmp_path / "copy").index) == min(limit, 62)
    whole, copy = Vectors(models / name), Vectors(tmp_path / "copy")
    assert np.load(tmp_path / "copy/vectors.npy").dtype == dtype
    assert not (tmp_path / "copy/context.npy").exists()
    assert (copy.space, copy.model.info["format"]) == (whole.space, 3)
    assert (whole.embed(SENTENCES, True) * copy.embed(SENTENCES, True)).sum(axis=1).min() > 0.99


def test_an_export_destroys_nothing_and_says_what_it_writes(models, cli, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for folder in (tmp_path, models / "weighted"):
        assert (
            "holds other files" in cli("export", models / "mean", folder, "--format", "hanvec", ok=False).err
        )
    assert (tmp_path / "notes.txt").exists()
    assert "no .onnx format" in cli("export", models / "mean", tmp_path / "v.onnx").err
    assert not cli("export", models / "mean", tmp_path / "v.vec").err
    assert (
        "--dtype goes with" in cli("export", models / "mean", tmp_path / "v", "--dtype", "int8", ok=False).err
    )
    cli("export", models / "mean", tmp_path / "copy", "--format", "hanvec", "--dtype", "int8")
    np.save(tmp_path / "copy/vectors.scales.npy", np.ones(3, np.float32))
    with pytest.raises(HanvecError, match="damaged"):
        Vectors(tmp_path / "copy")


def test_numerals_and_spelt_opposites():
    assert all(
        map(NUMERAL.search, ["第六十条", "2024年", "百分之五", "六十余万", "三年", "两个月", "十五日", "五"])
    )
    assert not any(map(NUMERAL.search, ["一般", "万一", "十分", "次第", "千万", "统一"]))
    assert all(
        spelt_as_opposites(*pair.split())
        for pair in ["原告 被告", "合法 非法", "成年人 未成年人", "有效 无效"]
    )
    assert not any(spelt_as_opposites(*pair.split()) for pair in ["赔偿 补偿", "电脑 计算机", "撤销 撤回"])


def test_decisions_carry_over_to_next_months_model(cli, tmp_path, monkeypatch):
    def model(name, *pairs):
        """Each pair lies together, and 孤 is near the first without being anyone's nearest."""
        axes = np.eye(len(pairs) + 1)
        rows = [row for axis in axes[1:] for row in (axis, axis + 0.1 * axes[0])]
        saved(tmp_path / name, [*" ".join(pairs).split(), "孤"], [*rows, axes[1] - 0.5 * axes[0]])

    def export(name, ok=True):
        return cli("export", name, "rules.txt", "--decisions", "decided.csv", "-n", 1, ok=ok)

    def rows():
        return list(csv.reader((tmp_path / "decided.csv").read_text("utf-8-sig").splitlines()))

    monkeypatch.chdir(tmp_path)
    encoded(tmp_path / "data", [["租方", "和", "房东", "用", "电脑"]] * 3 + [["计算机"]])
    model("may", "电脑 计算机", "原告 被告", "第六十条 第六十一条", "房东 租方", "赔偿 补偿")
    assert "4 pairs wait" in export("may").out
    assert (tmp_path / "rules.txt").read_text() == ""
    assert [(word, other, note[:10]) for word, other, _, _, note in rows()[1:]] == [
        ("电脑", "计算机", ""),
        ("补偿", "赔偿", ""),
        ("原告", "被告", "opposites?"),
        ("房东", "租方", "opposites?"),
    ]
    reviewed = "法务审核\n\nWord;Synonym;Decision;谁\n計算機;電腦;YES;法务部\n原告;被告;否\n补偿;赔偿\n"
    (tmp_path / "decided.csv").write_text(reviewed, "utf-16")
    model("june", "原告 被告", "手机 电话", "赔偿 补偿")
    assert "2 pairs wait for yes or no (1 are new)" in export("june").out
    assert (tmp_path / "rules.txt").read_text() == "电脑 => 电脑, 计算机\n计算机 => 计算机, 电脑\n"
    assert rows()[:3] == [
        ["法务审核"],
        ["Word", "Synonym", "Decision", "谁"],
        ["計算機", "電腦", "YES", "法务部"],
    ]
    assert rows()[-1][:3] == ["手机", "电话", ""]
    for row, message in (
        ("甲,乙,maybe", "line 7: the decision is 'maybe'"),
        ("电脑,计算机,no", "the other way"),
    ):
        text = (tmp_path / "decided.csv").read_text().partition("手机")[0] + f"手机,电话\n{row}\n"
        (tmp_path / "decided.csv").write_text(text)
        assert message in export("june", ok=False).err
        assert (tmp_path / "decided.csv").read_text() == text


def test_the_stored_int8_copy_opens():
    copy, whole = (Vectors(Path(__file__).parent / name) for name in ("format-2-int8", "format-1"))
    assert (copy.model.info["format"], copy.model.words, copy.space) == (2, whole.model.words, whole.space)
    np.testing.assert_allclose(copy.model.vectors, whole.model.vectors, atol=0.01 * whole.model.vectors.max())


def test_only_accepted_rules_are_written_and_as_documents_spell_them(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tokenizer = Tokenizer(TextSettings(), ("维生素 C",))
    words = [*tokenizer.words(["维生素 C"]), "抗坏血酸", "b超", "超声", "=a,b", "逗号"]
    saved(tmp_path / "m", words, np.repeat(np.eye(3), 2, axis=0), tokenizer)
    write_tokens(tmp_path / "data/segmented", [["做", "B超", "，", "B", "超", "，", "b超"]])
    Path("rules.txt").write_text("mine")
    assert "--decisions" in cli("export", "m", "rules.txt", "--format", "synonyms", ok=False).err
    assert "as a .csv file" in cli("export", "m", "rules.txt", "--decisions", "d.xlsx", ok=False).err
    assert Path("rules.txt").read_text() == "mine"
    cli("export", "m", "rules.txt", "--decisions", "d.csv", "-n", 1)
    Path("d.csv").write_text(Path("d.csv").read_text().replace(",,1.000", ",yes,1.000"))
    assert "3 accepted pairs" in cli("export", "m", "rules.txt", "--decisions", "d.csv", "-n", 1).out
    rules = Path("rules.txt").read_text().splitlines()
    assert {"维生素 C => 维生素 C, 抗坏血酸", "超声 => 超声, B超", r"逗号 => 逗号, \=a\,B"} < set(rules)
    assert len(rules) == 6


def test_the_model_may_be_left_out_for_a_new_file_in_a_workspace(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tasks").mkdir()
    (tmp_path / "dvc.yaml").touch()
    saved(tmp_path / "models/best", ["甲", "乙"], np.eye(2))
    assert "2 words of best" in cli("export", "v.txt").out
    champion = saved(tmp_path / "aligned", ["丙"], np.ones((1, 2)))
    info = json.loads(Path("aligned/model.json").read_text())
    registered = {"name": "hanvec", "version": "1", "run": "0"}
    Path("aligned/model.json").write_text(json.dumps(info | {"registered": registered}))
    assert f"1 words of champion (space {champion.space})" in cli("export", "c.txt").out
    assert "not in the champion's space" in cli("export", "best", "b.txt").err
    for alone in ("v.txt", "best"):
        assert "give MODEL and OUT" in cli("export", alone, ok=False).err


def test_model2vec_keeps_the_signs_that_carry_meaning(models, cli, tmp_path):
    from model2vec import StaticModel

    texts = ["北京-5", "北京5", "银行（+）", "银行(-)", "价格↑", "价格≥60"]
    cli("export", models / "weighted", tmp_path / "static", "--format", "model2vec")
    static = StaticModel.from_pretrained(tmp_path / "static")
    np.testing.assert_allclose(*static.encode(["北京3-5", "北京3，5"]), atol=1e-6)
    assert (static.encode(texts) * Vectors(models / "weighted").embed(texts, True)).sum(axis=1).min() > 0.999
