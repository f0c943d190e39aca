import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import prose

from hanvec import HanvecError
from hanvec.scoring.benchmarks import catalog
from hanvec.scoring.benchmarks.gather import gather
from hanvec.scoring.benchmarks.reading import read_benchmark
from hanvec.scoring.settings import BenchmarkSettings

PAIRS = [("电脑", "计算机", 9.5), ("学校", "老师", 6.0), ("北京", "苹果", 0.25)]
QUESTIONS = [("中国", "北京", "法国", "巴黎"), ("父亲", "母亲", "儿子", "女儿")]
ROWS = {"morphological": 10177, "semantic": 7636, "ca_translated": 953, "240": 240, "297": 297, "COS960": 960}


def read(folder, text, encoding="utf-8", named=None):
    (folder / "set.txt").write_bytes(text.encode(encoding))
    return read_benchmark(folder / "set.txt", BenchmarkSettings(source="set.txt", encoding=named))


@settings(max_examples=150)
@given(
    st.sampled_from([(PAIRS, "Word 1|Word 2|Score"), (PAIRS, "词1|词2|相似度"), (QUESTIONS, "A|B|C|D")]),
    st.sampled_from(["\t", ",", ";", " ", "，", "  "]),
    st.sampled_from(["", "我的测试集\n\n", "# notes\n"]),
    st.booleans(),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "gbk", "utf-16"]),
)
def test_sets_load_as_they_were_saved(tmp_path_factory, content, separator, title, headed, end, encoding):
    rows, header = content
    lines = [header.replace(" ", "" if " " in separator else " ").split("|")] * headed + rows
    text = title + end.join(separator.join(map(str, line)) for line in lines)
    # These few words in GBK are valid Big5 too, which is what the setting is for.
    named = "gbk" if (encoding, separator) == ("gbk", "，") else None
    found = read(tmp_path_factory.getbasetemp(), text, encoding, named)
    assert [row[: len(rows[0])] for row in found.rows] == rows
    assert found.kind == ("similarity" if rows is PAIRS else "analogy")


def test_a_header_gives_the_order_of_the_columns(tmp_path):
    assert read(tmp_path, "d,c,b,a\n巴黎,法国,北京,中国\n").rows == [(*QUESTIONS[0], "all")]
    with pytest.raises(HanvecError, match="holds no questions"):
        read(tmp_path, "a,b,c,d\n")


@pytest.mark.parametrize(
    ("line", "third"),
    [("甲 乙 a=1 丁", "a=1"), ("甲 乙 a,b 丁", "a,b"), ("甲, 乙 丙 丁", "丙"), ("甲：乙=丙：丁", "丙")],
)
def test_a_sign_parts_words_only_where_spaces_do_not(tmp_path, line, third):
    assert read(tmp_path, f": s\n{line}\n").rows == [("甲", "乙", third, "丁", "s")]


def test_sections_and_decimal_commas(tmp_path):
    assert read(tmp_path, ": 首都\n中国 北京 法国 巴黎\n").rows[0][4] == "首都"
    assert read(tmp_path, "电脑;计算机;9,5\n学校;老师;6\n北京;苹果;0,25\n").rows == PAIRS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("电脑 计算机 9\n学校 老师 6\n北京 苹果 高\n", "line 3: '高' is neither a number"),
        (": s\n甲 乙 丙\n", "line 2"),
        ("\n", "empty"),
    ],
)
def test_a_bad_row_is_named(tmp_path, text, message):
    with pytest.raises(HanvecError, match=message):
        read(tmp_path, text)


def test_a_labelled_file_is_split_whatever_its_order(tmp_path):
    lines = [f"{'甲乙'[n % 2]},{text}" for n, text in enumerate(prose(40).splitlines())]
    one, other = (read(tmp_path, "\n".join(["Label,Text", *order])) for order in (lines, lines[::-1]))
    assert one.kind == "topics"
    assert sorted(one.rows) == sorted(other.rows)
    assert [sum(row[2] == split for row in one.rows) for split in ("train", "dev", "test")] == [24, 8, 8]


def test_a_label_is_one_however_it_is_typed(tmp_path):
    labels = ["travel", "sport", "TRAVEL", "ｓｐｏｒｔ", "travel.", "Sport "]
    lines = [f"{labels[n % 6]},{text}" for n, text in enumerate(prose(30).splitlines())]
    assert {row.label for row in read(tmp_path, "\n".join(["label,text", *lines])).rows} == {
        "travel",
        "sport",
    }


def test_the_builtin_sets(tmp_path):
    analogy, similarity = gather("builtin", None, tmp_path, tmp_path)
    assert len(analogy.rows) >= 500
    assert len(similarity.rows) >= 200
    assert analogy.origin == similarity.origin == "model-labelled"


def test_the_public_sets_by_url_or_from_a_mirror(shared, site, tmp_path, monkeypatch):
    folder = shared / "data/benchmarks"
    monkeypatch.setattr(catalog, "SITE", site.url)
    for entry in catalog.NAMES["public"]:
        site.files |= {
            entry.url(file).removeprefix(site.url): (folder / file).read_bytes() for file in entry.files
        }
    sets = gather("public", None, tmp_path, tmp_path / "a")
    assert {one.name: len(one.rows) for one in sets} == ROWS | {"sib200": 1004}
    site.files = {"/mirror/240.txt": (folder / "240.txt").read_bytes(), "/mirror/297.txt": b"wrong"}
    monkeypatch.setenv("HANVEC_MIRROR", str(folder))
    assert gather("public", None, tmp_path, tmp_path / "b") == sets
    monkeypatch.setenv("HANVEC_MIRROR", site.url + "/mirror")
    assert gather("240", None, tmp_path, tmp_path / "c") == sets[3:4]
    with pytest.raises(HanvecError, match="cannot get the benchmark 297"):
        gather("297", None, tmp_path, tmp_path / "c")
