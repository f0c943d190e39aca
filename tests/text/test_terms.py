import json
import random
import re

import pytest
from support import TOPICS

from hanvec.text.terms.grammar import cannot_be_term

WORDS = [word for topic in TOPICS for word in topic]


def test_terms_are_found_and_serve_as_a_dictionary(tmp_path, cli):
    rng = random.Random(0)
    lines = ["".join(rng.choices(WORDS, k=8)) + "。" for _ in range(3000)]
    for term in ("硅碳负极", "5G手機"):
        lines += planted(rng, term, 60)
    corpus, dictionary = tmp_path / "a.txt", tmp_path / "terms.txt"
    corpus.write_text("\n".join(lines))
    found = {term["word"]: term for term in json.loads(cli("terms", corpus, "--json").out)[:3]}
    assert found["硅碳负极"]["count"] > 55
    assert "硅碳负极" in found["硅碳负极"]["sample"]
    assert "碳负极" not in found

    dictionary.write_text(cli("terms", corpus).out)
    assert cli("text", corpus, "--dictionary", dictionary).out.split().count("硅碳负极") == 60
    assert "硅碳负极" not in cli("terms", corpus, "--dictionary", dictionary, "--json").out.split('"')


def test_mixed_terms_are_proposed_whole(tmp_path, cli):
    rng, terms = random.Random(0), {"2型糖尿病", "1型糖尿病", "α受体", "β-内酰胺酶", "维生素C", "13价疫苗"}
    lines = ["".join(rng.choices(WORDS, k=8)) for _ in range(1500)]
    lines += (line for term in sorted(terms) for line in planted(rng, term, 60))
    (tmp_path / "a.txt").write_text("\n".join(lines))
    found = [term["word"] for term in json.loads(cli("terms", tmp_path / "a.txt", "--json").out)]
    assert terms <= set(found[:8])
    assert "型糖尿病" not in found


def test_a_forgotten_word_is_found_again(tmp_path, cli):
    rng = random.Random(0)
    (tmp_path / "a.txt").write_text("\n".join("".join(rng.choices(WORDS, k=8)) for _ in range(500)))
    (tmp_path / "without.txt").write_text("贸易\n")
    assert cli("terms", tmp_path / "a.txt", "--without", tmp_path / "without.txt").out.startswith("贸易 ")


def planted(rng, term, times):
    return ["".join([*rng.choices(WORDS, k=2), term, *rng.choices(WORDS, k=2)]) for _ in range(times)]


def test_compounds_are_proposed_and_numerals_are_not(tmp_path, cli):
    rng = random.Random(0)
    lines = ["".join(rng.choices(WORDS, k=8)) for _ in range(1500)]
    for term in ("个人信息处理者", "违法所得", "第一百零八条", "第三款", "五十万元", "二十七日"):
        lines += planted(rng, term, 60)
    (tmp_path / "a.txt").write_text("\n".join(lines))
    found = [term["word"] for term in json.loads(cli("terms", tmp_path / "a.txt", "--json").out)]
    assert set(found[:2]) == {"个人信息处理者", "违法所得"}
    assert [word for word in found if set(word) & set("第十百万")] == []


@pytest.mark.parametrize("run", ["零 容忍", "一带 一路", "五险 一 金", "三维 打印", "5G 手机"])
def test_a_numeral_inside_a_word_does_not_drop_it(run):
    assert not cannot_be_term(run.split())


def test_a_name_that_fills_few_documents_is_not_proposed_or_quoted(tmp_path, cli, monkeypatch):
    monkeypatch.setattr("hanvec.sources.batches.BATCH", 2000)  # so that documents span batches
    monkeypatch.setenv("HANVEC_WORKERS", "1")
    rng = random.Random(0)
    for number in range(6):
        lines = planted(rng, "硅碳负极", 10) + planted(rng, "郗珞珈", 30 * (number < 2))
        lines += ["".join(rng.choices(WORDS, k=8)) for _ in range(150)]
        rng.shuffle(lines)
        (tmp_path / f"{number}.txt").write_text("\n".join(lines))
    found = {term["word"]: term["documents"] for term in json.loads(cli("terms", tmp_path, "--json").out)}
    assert (found["硅碳负极"], found["郗珞珈"]) == (6, 2)
    guarded = cli("terms", tmp_path, "--min-documents", 3).out
    assert re.match(r"硅碳负极 \d+\n", guarded)
    assert "郗" not in guarded
    assert "in 7 documents or more" in cli("terms", tmp_path, "--min-documents", 7).err
