"""Places, `hanvec where` and `min_documents`. Every person here is made up."""

import json
from collections import Counter

import numpy as np
import pytest
from dump_site import dump_xml, multistream
from hypothesis import given, settings
from hypothesis import strategies as st
from support import trained

from hanvec import HanvecError
from hanvec.corpus.encode import Source, encode
from hanvec.corpus.encoded import EncodedCorpus
from hanvec.corpus.where import passages, where
from hanvec.io.shards import SEGMENTED, map_shards
from hanvec.privacy.describe import describe_guards
from hanvec.privacy.forget import ForgetList
from hanvec.sources import batches
from hanvec.sources.extract import extract
from hanvec.sources.fetch.local import list_files
from hanvec.sources.settings import SourceSettings
from hanvec.text.settings import TextSettings
from hanvec.text.tokenizer import Tokenizer


@pytest.fixture(autouse=True)
def small(monkeypatch):
    """Documents then span batches and shards."""
    monkeypatch.setenv("HANVEC_WORKERS", "1")
    monkeypatch.setattr(batches, "BATCH", 25)


def build(root, files, sources, tokenizer=None, forget=None):
    """Write the files, and run the text stages into `root/data` as a workspace does."""
    for name, content in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    tokenizer, data = tokenizer or Tokenizer(TextSettings()), root / "data"
    for name, values in sources.items():
        source, tokens = SourceSettings(**values), data / "tokens" / name
        extract(list_files(root / source.source), data / "1", source, name, root=root)
        for stage, before, after in (("convert", "1", "2"), ("segment", "2", "3"), ("filter", "3", tokens)):
            map_shards(stage, tokenizer.step(stage, source.segmented), data / before, data / after)
        (data / "3").rename(data / SEGMENTED if name == "main" else tokens / SEGMENTED)
    folders = {name: Source(data / "tokens" / name, 1 + (name == "own")) for name in sources}
    encode(folders, data / "encoded", tokenizer, forget)
    return EncodedCorpus(data / "encoded")


FILES = {
    "docs/a.txt": "2024\n\n长江很长。\n123\n黄河向东，长江也向东。长江！",
    "docs/b.csv": 'id,text\n1,"黄\n河\n"\n2,"黄河很黄\n長江有 3 条支流"\n',
    "docs/c.jsonl": '{"text": "你好"}\n\n{"text": "长江很长。"}\n{"text": "坐 iPad 看长江"}',
    "wiki.xml.bz2": multistream(
        dump_xml({"黄河": "黄河是一条河。", "中国的河": "有黄河。\n\n还有[[长江]]。"})
    ),
}
SOURCES = {"main": {"source": "wiki.xml.bz2", "public": True}, "own": {"source": "docs"}}


def test_where_gives_the_place_in_each_kind_of_file(tmp_path, cli, monkeypatch):
    build(tmp_path, FILES, SOURCES)
    monkeypatch.chdir(tmp_path / "docs")
    found = json.loads(cli("where", "長江", "--json").out)
    assert (found["word"], found["count"], found["documents"]) == ("长江", 6, 4)
    assert [(s["source"], s["count"], s["documents"]) for s in found["sources"]] == [
        ("main", 1, 1),
        ("own", 5, 3),
    ]
    assert [(p["place"], p["text"]) for source in found["sources"] for p in source["passages"]] == [
        ("wiki.xml.bz2, 中国的河", "还有【长江】。"),
        ("docs/a.txt, line 3", "【长江】很长。"),
        ("docs/a.txt, line 5", "黄河向东，【长江】也向东。长江！"),
        ("docs/b.csv, row 3", "【长江】有3条支流"),
        ("docs/c.jsonl, line 4", "坐iPad看【长江】"),
    ]
    shown = cli("where", "长江", "-n", "3").out
    assert "own: 5 times in 3 documents\n  docs/a.txt, line 3\n    【长江】很长。\n  docs/b.csv" in shown
    assert "none of the sources" in cli("where", "珠江").out
    assert where("黄河向东", tmp_path / "data")[1][1].count == 1
    assert [passage.source for passage in passages("长江", tmp_path / "data")] == [
        "main"
    ]  # never a private one
    monkeypatch.chdir(tmp_path.parent)
    assert "not inside a hanvec workspace" in cli("where", "长江", ok=False).err


def test_passages_are_in_proportion_and_of_the_very_token_or_phrase(tmp_path):
    lines = ["经济，发展。", "乾 坤", "干 活", "他说经济发展要靠维生素C", "流入长江"]
    files = {"a.txt": "\n".join([*lines, "长江很长"]), "b.txt": "\n".join(f"{n}号长江" for n in range(40))}
    files["c.jsonl"] = json.dumps(
        {"title": "黄河传", "text": "黄河发源于青藏高原，流经九个省区，最后注入渤海。"}
    )
    sources = {"main": "a.txt", "b": str(tmp_path / "b.txt"), "c": "c.jsonl"}
    words = Tokenizer(TextSettings(convert={"engine": "none"}))
    build(tmp_path, files, {name: {"source": path, "public": True} for name, path in sources.items()}, words)
    Tokenizer(TextSettings()).save(tmp_path / "data/encoded/text")  # 乾 alone is now converted

    def quoted(word, limit=5):
        return [(passage.place, passage.marked) for passage in passages(word, tmp_path / "data", limit)]

    assert Counter(place.split(",")[0] for place, _ in quoted("长江", 21)) == {"b.txt": 20, "a.txt": 1}
    assert quoted("經濟發展") == [("a.txt, line 4", "他说【经济发展】要靠维生素C")]
    assert quoted("维生素c") == [("a.txt, line 4", "他说经济发展要靠【维生素C】")]
    assert quoted("乾") == [("a.txt, line 2", "【乾】坤")]
    assert quoted("渤海")[0][0] == "c.jsonl, line 1, 黄河传"
    assert quoted(" ") == []


def test_text_prints_each_paragraphs_place(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a\x1b.txt").write_text("2024\n\n長江，\n長江，\n123\n黄河", "utf-8")
    assert cli("text", "a\x1b.txt", "--places").out == "a?.txt, line 3\t长江\na?.txt, line 6\t黄河\n"


@pytest.mark.parametrize(
    ("source", "document", "count"),
    [("d", None, 2), ("d", "line", 3), ("d/a.txt", None, 2), ("d/a.txt", "file", 1)],
)
def test_what_a_document_is(tmp_path, source, document, count):
    build(
        tmp_path,
        {"d/a.txt": "长江一\n长江，二", "d/b.txt": "长江"},
        {"main": {"source": source, "document": document}},
    )
    assert where("长江", tmp_path / "data")[1][0].documents == count


documents = st.lists(
    st.lists(st.text("甲乙丙丁戊己庚", min_size=1, max_size=6), min_size=1, max_size=3),
    min_size=1,
    max_size=5,
)


@settings(max_examples=15)
@given(public=documents, own=documents, other=documents, min_count=st.integers(1, 3))
def test_min_documents_counts_what_its_definition_says(tmp_path_factory, public, own, other, min_count):
    texts = {"main": [*public, ["一二" * 3]], "own": own, "other": other}
    least = {"main": None, "own": 2, "other": 3}
    files = {
        f"{name}/{number}.txt": "\n".join(map(" ".join, document))
        for name, text in texts.items()
        for number, document in enumerate(text)
    }
    plain = {"segmented": True, "deduplicate": False, "document": "file", "redact": False}
    sources = {name: {"source": name, "min_documents": least[name], **plain} for name in texts}
    corpus = build(tmp_path_factory.mktemp("c"), files, sources)

    counts = {name: Counter("".join(map("".join, text))) for name, text in texts.items()}
    expected, seen, about = Counter(), Counter(), corpus.about(min_count)["sources"]
    for name, text in texts.items():
        spread = Counter(word for document in text for word in {*"".join(document)})
        counted = Counter(
            {
                w: n
                for w, n in counts[name].items()
                if spread[w] >= (least[name] or 0) or counts["main"][w] >= min_count
            }
        )
        expected += counted
        seen += counted + counted if name == "own" else counted
        if least[name]:
            lost = counts[name] - counted
            figures = {
                "least": least[name],
                "documents": len(text),
                "tokens": lost.total(),
                "words": len(lost),
            }
            assert about[name]["guards"] == {"min_documents": figures}
    vocabulary = corpus.vocabulary(min_count)
    assert dict(zip(vocabulary.words, vocabulary.counts, strict=True)) == {
        w: n for w, n in expected.items() if n >= min_count
    }
    assert list(vocabulary.counts) == sorted(vocabulary.counts, reverse=True)
    rows = vocabulary.rows[corpus.ids]
    assert (
        np.bincount(rows[rows >= 0]).tolist()
        == vocabulary.seen.tolist()
        == [seen[w] for w in vocabulary.words]
    )


def test_no_file_of_a_model_holds_a_name_from_a_word_list(tmp_path):
    names = ["陈砚书", "欧阳青岚", "孟星遥"]
    lines = [f"{name}，{name}，氪锆阀，经济，第{n}号" for n, name in enumerate(names)]
    settings = TextSettings(segment={"dictionary": "d"}, filter={"stopwords": "s"})
    tokenizer = Tokenizer(
        settings, (*names, "氪锆阀", "韩照野"), ("的", "柳听澜"), (("陈砚书", 9), ("氪锆阀", 9))
    )
    sources = {"main": {"source": "a.txt", "min_documents": 3, "redact": False}}
    corpus = build(tmp_path, {"a.txt": "\n".join(lines)}, sources, tokenizer, ForgetList(("柳听澜",)))
    assert corpus.info["unlisted_terms"] == 4
    model = trained(corpus.folder, tmp_path / "model", sample=0)
    assert "氪锆阀" in model.words
    stored = b"".join(f.read_bytes() for top in (model.folder, corpus.folder) for f in top.rglob("*.*"))
    assert [name for name in [*names, "韩照野", "柳听澜"] if name.encode() in stored] == []
    assert describe_guards(model.info["corpus"]["sources"]["main"]["guards"]) == [
        "min_documents removed 6 tokens of 3 words that were in fewer than 3 of the source's 3 documents."
    ]


def test_too_few_documents_are_explained(tmp_path, capsys):
    with pytest.raises(HanvecError, match="no word passes min_documents"):
        build(tmp_path, {"d/a.txt": "长江", "d/b.txt": "黄河"}, {"main": {"source": "d", "min_documents": 3}})
    assert "has only 2 in all" in capsys.readouterr().err
