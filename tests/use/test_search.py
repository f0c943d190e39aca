import json
import re
import time
from collections import Counter

import numpy as np
import pytest
from serving import serving
from support import TOPICS, saved

import hanvec
from hanvec.model import search
from hanvec.server.search_index import Documents
from hanvec.text.letters import HAN, fold

PASSAGES = [
    "学生在大学学习数学。",
    "银行的资金和投资。",
    "见第1062条：父亲和母亲。",
    "见第577条：父亲和母亲。",
]


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = np.repeat(np.eye(len(TOPICS)), [len(topic) for topic in TOPICS], axis=0)
    saved(tmp_path / "m", [word for topic in TOPICS for word in topic], rows)
    return hanvec.Vectors.open("m")


@pytest.mark.parametrize(
    ("query", "best"), [("金融", 1), ("學校的老師", 0), ("第577条", 3), ("母亲 １０６２", 2)]
)
def test_meaning_and_exact_words_both_find_a_passage(model, query, best):
    hits = model.search(PASSAGES, query, n=2)
    assert (len(hits), hits[0].text, hits[0].place) == (2, PASSAGES[best], f"text {best + 1}")
    assert hits[0].score > hits[1].score


def test_a_folder_gives_places_and_a_hopeless_query_nothing(model, cli, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/a.txt").write_text("\n\n".join(PASSAGES[:2]))
    (tmp_path / "docs/b.jsonl").write_text(json.dumps({"text": "电脑的\x9b屏幕"}))
    money, phones, nothing = map(
        json.loads, cli("search", "m", "docs", "金融", "手機", "qqq", "--json").out.splitlines()
    )
    assert money["hits"][0]["place"].endswith("a.txt, line 3")
    assert "b.jsonl" in phones["hits"][0]["place"]
    assert nothing == {"query": "qqq", "hits": []}
    assert hanvec.load("m").search(tmp_path / "docs", "金融", 1)[0].text == PASSAGES[1]
    assert "\x9b" not in cli("search", "m", "docs", "手机").out


def test_too_little_and_too_much(model, cli, tmp_path, monkeypatch):
    (tmp_path / "empty.txt").write_text("\n")
    assert "no text" in cli("search", "m", "empty.txt", "金融", ok=False).err
    assert model.search(["。"], "金融")[0].score == 0
    monkeypatch.setattr(search, "MOST_PASSAGES", 3)
    (tmp_path / "long.txt").write_text("\n".join(PASSAGES))
    assert "over 3 paragraphs" in cli("search", "m", "long.txt", "金融", ok=False).err


def test_a_part_of_a_longer_word_is_found_by_its_bigrams(model):
    hits = model.search(["他在中国工商银行上班。", "他在家里休息。"], "工商")
    assert [(hit.place, hit.bm25 > 0) for hit in hits] == [("text 1", True), ("text 2", False)]


def test_a_stray_keyword_counts_for_no_more_than_the_weight(model):
    hits = model.search([*PASSAGES[:2] * 200, "父亲的qqq"], "金融 qqq", n=401)
    assert hits[0].text == PASSAGES[1]
    (stray,) = (hit for hit in hits if hit.bm25)
    assert stray.score == pytest.approx(stray.cosine + 0.5)


@pytest.mark.parametrize("seed", range(5))
def test_bm25_is_the_formula_over_words_and_bigrams(model, seed, monkeypatch):
    monkeypatch.setattr(search, "_BATCH", 7)
    rng = np.random.default_rng(seed)
    pieces = ["学生", "大学", "银行", "的", "。", "CT ", "５７７ ", "𠮷", "\n"]
    texts = ["".join(rng.choice(pieces, rng.integers(12))) for _ in range(30)]
    counts = []
    for line in model.tokenizer.cut(texts):
        words = [fold(word) for word in line.split() if word != "。"]
        bigrams = re.findall(f"(?=([{HAN}])([{HAN}]))", line.replace(" ", ""))
        counts.append(Counter([*words, *bigrams]))
    passages, queries = counts[:20], counts[20:]
    mean = np.mean([passage.total() for passage in passages])

    def weight(term, passage):
        holders = sum(term in other for other in passages)
        saturation = search.K1 * (1 - search.B + search.B * passage.total() / mean)
        return np.log1p((20 - holders + 0.5) / (holders + 0.5)) * passage[term] / (passage[term] + saturation)

    expected = [
        [sum(weight(term, one) for term in query.elements()) for one in passages] for query in queries
    ]
    found = search.Bm25.of(model.tokenizer, texts[:20]).scores(texts[20:])
    np.testing.assert_allclose(found, expected, rtol=1e-5)


def test_a_row_is_found_by_any_field_whole_and_unredacted(model, tmp_path):
    rows = [
        "编号,问题,答案",
        "1,怎样向银行贷款？,请拨打电话13800138000办理。",
        "2,大学什么时候开学？,学生在九月回到学校。",
    ]
    (tmp_path / "faq.csv").write_text("\n".join(rows))
    for query in ("贷款", "13800138000"):
        (hit,) = model.search("faq.csv", query, 1)
        assert hit.text == "怎样向银行贷款？\n请拨打电话13800138000办理。"
        assert hit.bm25 > 0


def test_the_index_is_built_once_for_a_model_and_its_documents(model, tmp_path, monkeypatch, capsys):
    def opened(vectors):
        hits = Documents(tmp_path / "docs.txt").index(vectors).search("金融 577")
        return hits, "Indexing" in capsys.readouterr().out

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("HOME", str(tmp_path / "cache"))
    (tmp_path / "docs.txt").write_text("\n".join(PASSAGES))
    hits, is_built = opened(model)
    assert is_built and hits[0].place.startswith("docs.txt, line ")
    assert opened(model) == (hits, False)
    (file,) = (tmp_path / "cache").rglob("*.npz")
    file.write_bytes(file.read_bytes()[:999])
    assert opened(model) == (hits, True)
    (tmp_path / "docs.txt").write_text("\n".join(reversed(PASSAGES)))
    assert opened(model)[1]
    saved(tmp_path / "other", model.model.words, model.model.vectors[::-1])
    assert opened(hanvec.Vectors.open("other"))[1]
    assert list(file.parent.iterdir()) == [file]


def test_the_servers_search_follows_a_new_model_with_no_failed_request(model, tmp_path):
    (tmp_path / "docs.txt").write_text("\n".join(PASSAGES))
    with serving("m", "--docs", "docs.txt", XDG_CACHE_HOME=tmp_path / "cache") as client:

        def ask():
            return client.get("/v1/search", params={"q": "金融", "n": 1}).raise_for_status().json()

        first = answer = ask()
        assert [(hit["place"], hit["text"]) for hit in first["hits"]] == [("docs.txt, line 2", PASSAGES[1])]
        assert client.get("/v1/search", params={"q": "金融", "n": 0}).status_code == 400
        # 金融 now lies among the words of school.
        rows = np.array(model.model.vectors)
        rows[model.index["金融"]] = rows[model.index["大学"]]
        saved(tmp_path / "m", model.model.words, rows)
        deadline = time.monotonic() + 60
        while answer["version"] == first["version"] and time.monotonic() < deadline:
            assert answer == first
            answer = ask()
        assert answer["hits"][0]["text"] == PASSAGES[0]
