import json

import numpy as np
import pytest
from support import TOPICS, saved

import hanvec
from hanvec.model import search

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
