"""Files of sentence pairs and of questions, as users save them."""

import csv
import gzip
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hanvec import HanvecError
from hanvec.scoring.benchmarks import columns
from hanvec.scoring.benchmarks.gather import gather, user_files
from hanvec.scoring.benchmarks.reading import read_benchmark, read_pairs
from hanvec.scoring.benchmarks.sets import Benchmark
from hanvec.scoring.settings import BenchmarkSettings

PAIRS = [
    ("这家酒店的房间很干净", "宾馆的客房十分整洁", 4.5),
    ('他说"明天去北京", 就走了', "今天的天气; 非常不好", 0.0),
    ("电脑开不了机怎么办", "计算机无法启动如何处理", 5.0),
]
PASSAGES = [
    "酒店每天早上六点半供应早餐，住客凭房卡用餐。",
    "商品自签收之日起七天内可以退货, 须保持包装完整。",
]
ASKED = [
    ["早饭是几点开始的", PASSAGES[0]],
    ["不想要了可以退吗", PASSAGES[1]],
    ["吃早餐要带什么东西", PASSAGES[0]],
]
QUESTIONS = [(text, [PASSAGES.index(passage)], [1.0]) for text, passage in ASKED]


def read(path, text=None, **keys):
    if text is not None:
        path.write_text(text, encoding="utf-8")
    return read_benchmark(path, BenchmarkSettings(source=path.name, **keys))


def jsonl(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


@settings(max_examples=120)
@given(
    st.sampled_from(
        [
            ("sentences", PAIRS, ["Sentence 1", "Sentence 2", "Score"]),
            ("sentences", PAIRS, ["句子1", "句子2", "相似度"]),
            ("sentences", PAIRS, ["左边", "右边", "人工判断"]),
            ("sentences", PAIRS, None),
            ("retrieval", ASKED, ["QUESTION", "Context"]),
            ("retrieval", ASKED, ["问题", "答案"]),
            ("retrieval", ASKED, ["用户问法", "标准答复"]),
            ("retrieval", ASKED, None),
        ]
    ),
    st.sampled_from("\t,;|"),
    st.sampled_from(["", "我的测试集\n\n"]),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "gbk", "utf-16"]),
    st.booleans(),
    st.booleans(),
)
def test_tables_load_as_they_were_saved(
    tmp_path_factory, content, separator, title, end, encoding, ids, told
):
    kind, rows, header = content
    lines = [header, *rows] if header else rows
    if ids and header:
        lines = [[number or "id", *line] for number, line in enumerate(lines)]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=end).writerows(lines)
    path = tmp_path_factory.getbasetemp() / "set.csv"
    path.write_bytes((title + text.getvalue()).encode(encoding))
    found = read(path, kind=kind if told else None)
    assert found.kind == kind
    assert (found.rows, found.passages) == ((PAIRS, []) if kind == "sentences" else (QUESTIONS, PASSAGES))


def test_pairs_in_json_and_parquet_and_with_labels(tmp_path, capsys):
    from pyarrow import Table, parquet

    rows = [{"label": str(rating), "text_a": a, "text_b": b} for a, b, rating in PAIRS]
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(jsonl(rows).encode()))
    parquet.write_table(Table.from_pylist(rows), tmp_path / "b.parquet")
    (tmp_path / "c.json").write_text(json.dumps({"version": 1, "data": rows}, indent=1))
    for name in ("a.jsonl.gz", "b.parquet", "c.json"):
        assert read(tmp_path / name) == Benchmark(name[0], "sentences", PAIRS)

    labels = ["Entailment", "neutral", "-", False, "不相似"]
    rows = [{"premise": "甲", "hypothesis": "乙", "label": label} for label in labels]
    assert [row.rating for row in read(tmp_path / "nli.jsonl", jsonl(rows)).rows] == [1, 0.5, 0, 0]
    assert "1 pairs are left out" in capsys.readouterr().err


def test_columns_can_be_named(tmp_path):
    text = "备注,原句,改写,甲,乙\n" + "".join(
        f"很长很长很长的一条备注,早上好,早安,{n},{-n}\n" for n in range(3)
    )
    found = read(tmp_path / "a.csv", text, pair_fields=("原句", "改写"), label_field="乙")
    assert found.rows == [("早上好", "早安", -n) for n in range(3)]
    with pytest.raises(HanvecError, match="has no column '原文': did you mean '原句'"):
        read(tmp_path / "a.csv", kind="sentences", pair_fields=("原文", "改写"))


def test_graded_passages_and_passages_that_answer_nothing(tmp_path, capsys):
    text = "query,passage,relevance\n甲,一,1\n甲,二,2\n甲,三,0\n,四,\n乙,一,0\n"
    found = read(tmp_path / "a.csv", text)
    assert (found.rows, found.passages) == ([("甲", [1, 0], [2, 1])], list("一二三四"))
    assert "1 questions are left out" in capsys.readouterr().err
    found = read(tmp_path / "b.jsonl", jsonl([{"query": "甲", "pos": ["一", "二"], "neg": ["三"]}]))
    assert (found.rows, found.passages) == ([("甲", [0, 1], [1, 1])], list("一二三"))
    assert found.half("even").passages == found.passages


def test_squads_layout(tmp_path, capsys):
    asked = [{"question": "这是什么"}, {"question": "无解", "is_impossible": True}, {"question": ""}]
    data = {"version": 2, "data": [{"paragraphs": [{"context": text, "qas": asked} for text in PASSAGES]}]}
    found = read(tmp_path / "dev.json", json.dumps(data, indent=1))
    assert (found.rows, found.passages) == ([("这是什么", [n], [1]) for n in range(2)], PASSAGES)
    assert capsys.readouterr().err.count("2 questions are left out") == 2


@pytest.mark.parametrize(
    "qrels",
    ["query-id\tcorpus-id\tscore\n0\td0\t1\n1\td1\t1\n2\td0\t1\n2\td9\t1\n", "0 0 d0 1\n1 0 d1 1\n2 0 d0 1"],
)
def test_beirs_layout(tmp_path, qrels):
    folder = tmp_path / "faq"
    (folder / "qrels").mkdir(parents=True)
    passages = [{"_id": f"d{n}", "title": "标题" * n, "text": text} for n, text in enumerate(PASSAGES)]
    (folder / "corpus.jsonl").write_text(jsonl(passages))
    (folder / "queries.jsonl").write_text(jsonl({"_id": n, "text": row[0]} for n, row in enumerate(ASKED)))
    (folder / "qrels/test.tsv").write_text(qrels)
    (folder / "qrels/dev.tsv").write_text("qid\tpid\tscore\n1\td0\t2\n")
    expected = Benchmark("faq", "retrieval", QUESTIONS, passages=[PASSAGES[0], f"标题\n{PASSAGES[1]}"])
    assert read(folder) == expected
    assert read(folder / "qrels/dev.tsv").rows == [(ASKED[1][0], [0], [2])]
    assert user_files(["faq/qrels/dev.tsv"], tmp_path) == [folder]
    (folder / "queries.jsonl").unlink()
    with pytest.raises(HanvecError, match=r"has no queries\."):
        read(folder)


@pytest.mark.parametrize(
    ("name", "kind", "text", "message"),
    [
        ("a.csv", "sentences", "s1,s2,score\n甲,乙,1\n甲,乙,高\n", "line 3: '高' is neither a number"),
        ("a.csv", "sentences", "s1,s2,score\n甲,乙,1\n甲,,2\n", "line 3: expected two sentences"),
        ("a.csv", "sentences", "s1,s2,score\n甲,乙,1\n甲,乙,丙,2\n丙,丁,0\n", "line 3: 4 cells"),
        ("a.csv", "sentences", "s1,s2,score\n甲,乙,1\n丙,丁,1\n", "two different ratings"),
        ("a.csv", "sentences", "甲,乙\n丙,丁\n", "no column of ratings"),
        ("a.csv", "sentences", "s2,score\n甲,1\n乙,2\n", "no column of first sentences"),
        ("a.csv", "retrieval", "question,passage\n甲,乙\n丙,\n", "line 3: expected a question and its"),
        ("a.csv", "retrieval", "question,passage\n甲,乙\n", "at least two passages"),
        ("a.csv", "retrieval", "\n", "is empty"),
        ("a.txt", "retrieval", "甲\n乙\n", "no column of questions"),
        ("a.json", "retrieval", '{"data": [{"paragraphs": 3}]}', "'paragraphs' is a list of objects"),
        ("a.json", "retrieval", '{"data": [{"paragraphs": [', "line 1: not valid JSON"),
        ("a.jsonl", "sentences", '{"s1": "甲", "s2": "乙", "score": 1}\n"b"\n', "line 2: expected two"),
        ("a.parquet", "sentences", "甲", "cannot be opened as Parquet"),
        ("a.csv", "sentences", "甲,乙,1\n" * 11, "past the limit"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, monkeypatch, name, kind, text, message):
    monkeypatch.setattr(columns, "MAX_ROWS", 10)
    with pytest.raises(HanvecError, match=message):
        read(tmp_path / name, text, kind=kind)


def test_word_sets_and_labelled_texts_are_not_taken_for_these_kinds(tmp_path):
    assert (
        read(tmp_path / "a.txt", "小心谨慎 谨慎小心 3.7333333333333334\n繁琐 烦琐 4.0\n").kind == "similarity"
    )
    rows = "".join(
        f"这是第{n}个常见的问题,这是对第{n}个问题的很长的回答,{'甲乙'[n % 2]}\n" for n in range(20)
    )
    assert read(tmp_path / "b.csv", "question,answer,category\n" + rows).kind == "topics"


def test_pairs_for_tuning_are_never_taken_for_topics_or_words(tmp_path):
    (tmp_path / "a.csv").write_text("question,answer,category\n甲,一,丙\n乙,二,丁\n")
    (tmp_path / "b.csv").write_text("你好,您好,1\n再见,你好,0\n")
    assert [read_pairs(tmp_path / name).kind for name in ("a.csv", "b.csv")] == ["retrieval", "sentences"]
    assert read_pairs(tmp_path / "a.csv", "answer，question").passages == ["甲", "乙"]
    (tmp_path / "d.csv").write_text("问题,答案,标签,点击数\n甲,一,内科,30\n乙,二,外科,0\n")
    for fields in (None, "问题,答案"):
        assert read_pairs(tmp_path / "d.csv", fields).rows == [("甲", [0], [1]), ("乙", [1], [1])]
    rows = [{"word1": "电脑", "word2": "计算机", "score": 9}, {"word1": "学校", "word2": "苹果", "score": 1}]
    assert read(tmp_path / "c.jsonl", jsonl(rows)).kind == "similarity"


def test_messages_quote_and_name_only_a_public_set(tmp_path, capsys):
    file = tmp_path / "zhang-san.csv"
    file.write_text("客户 13800138000\n\n原句,s2,score\n甲,乙,1\n丙,丁,2\n甲,丁,0\n")
    entry = {"source": file.name, "kind": "sentences"}
    names = [
        one.alias
        for one in gather(["builtin-analogy", entry, entry | {"label_field": "3"}], None, tmp_path, tmp_path)
    ]
    assert names == ["builtin-analogy", "own-sentences", "own-sentences-2"]
    file.write_text(file.read_text() + "甲,丙,ID11010519491231002X\n")
    with pytest.raises(HanvecError, match=r"^entry 2 of `benchmarks`, line 7: .*`public: true`") as error:
        user_files(["builtin", entry], tmp_path)
    said = capsys.readouterr().err + str(error.value)
    assert "first sentences from column 1" in said
    assert not any(text in said for text in ("zhang", str(tmp_path), "客户", "1380", "原句", "1949"))
    with pytest.raises(HanvecError, match="no benchmark file for entry 1 of `benchmarks`, and no set"):
        user_files(["li-si.csv"], tmp_path)
    with pytest.raises(HanvecError, match=r"zhang-san.csv, line 7: 'ID1101"):
        user_files([entry | {"public": True}], tmp_path)


def test_the_builtin_sets(tmp_path):
    pairs, search = gather(["builtin-sentences", "builtin-retrieval"], None, tmp_path, tmp_path)
    assert (len(pairs.rows), len(search.rows), len(search.passages)) == (120, 120, 40)
    assert pairs.origin == search.origin == "model-labelled"


def test_the_usual_chinese_sets_read_as_they_are(shared):
    for name, size in {"ATEC": 20_000, "BQ": 10_000, "LCQMC": 12_500, "PAWSX": 2000}.items():
        found = read(shared / f"data/sentences/{name}.test.tsv.xz")
        assert (found.name, found.kind, len(found.rows)) == (f"{name}.test", "sentences", size)
