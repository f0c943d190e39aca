import json
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, saved

import hanvec
from hanvec import HanvecError
from hanvec.settings import parse
from hanvec.text.settings import TextSettings
from hanvec.text.tokenizer import Tokenizer
from hanvec.text.wordlist import read_dictionary, read_frequencies, read_stopwords


@pytest.fixture
def listed(tmp_path):
    def write(text, name="terms.txt"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.fixture
def using(listed):
    def tokenizer(text, filter=(), **segment):
        path = listed(text)
        settings = {"segment": {"dictionary": path.name, **segment}, "filter": dict(filter)}
        return Tokenizer.from_settings(parse(TextSettings, settings), path.parent)

    return tokenizer


def cut(tokenizer, text):
    return " ".join(tokenizer.tokens(text))


@pytest.mark.parametrize("engine", ["rjieba", "jieba"])
def test_terms_compete_and_frequencies_count(using, engine):
    words = using("外科\n组织学\n人参\n靶向药\n青石河 100\n价格便宜 0\n杭研 0\n", engine=engine)
    assert (
        cut(words, "老师组织学生，很多人参加，关注国外科技") == "老师 组织 学生 很多 人 参加 关注 国外 科技"
    )
    assert cut(words, "组织学是课程，这种靶向药很贵") == "组织学 是 课程 这种 靶向药 很 贵"
    assert cut(words, "青石河边") == "青石河 边"
    assert cut(words, "这家店价格便宜").endswith("价格 便宜")
    assert cut(words, "网易杭研大厦") == "网易 杭 研 大厦"  # guessing would join it again
    assert "价格便宜" not in words.terms
    assert cut(Tokenizer(TextSettings()), "靶向药，价格便宜") == "靶向 药 价格便宜"


def test_terms_with_symbols_latin_or_spaces_stay_whole(using):
    long = "中华人民共和国香港特别行政区维护国家安全法"
    words = using(f"维生素 c\n#1机组\nC++\nmachine learning\n约翰·史密斯\n二〇二四\n{long}\n")
    assert cut(words, "补维生素 C和维生素c") == "补 维生素_c 和 维生素_c"
    assert cut(words, "#1机组用c++做Machine Learning") == "#1机组 用 C++ 做 machine_learning"
    assert cut(words, f"约翰•史密斯在二〇二四读{long}") == f"约翰·史密斯 在 二〇二四 读 {long}"
    assert words.word("維生素C") == "维生素_c"
    assert pickle.loads(pickle.dumps(words)).tokens("维生素 c") == ["维生素_c"]


def test_counts_from_another_corpus_do_not_break_words(using):
    known = [f"{first}{second}" for first in "一二三四五六七八九十两几" for second in "个年天人次月日点路名"]
    counts = "".join(f"{word}\t{1000 + number}\n" for number, word in enumerate(known))
    assert "上新" in using("上新\t9000000\n").tokens("万辆以上新能源")
    assert "上新" not in using(f"{counts}上新\t9000000\n").tokens("万辆以上新能源")


@pytest.mark.parametrize(
    ("layout", "frequency"),
    [
        ("{} 100 ns", 100),
        ("{} ns 100", 100),
        ("{} ns 100 nz 3", 100),
        ("{} place 100", 100),
        ("{} 100 place", 100),
        ("{}\u3000100", 100),
        ("{}\tns\t1,000", 1000),
        ("{};1.200", 1200),
        ("{}\t1 200", 1200),
        ("7,{},100.0", 100),
        ('"{}" 100 n', 100),
        ("{} place", None),
        ("{} a", None),
        ("{}\t0.25", None),
        ("{}  # 0", None),
    ],
)
def test_tags_and_frequencies_in_any_order(listed, layout, frequency):
    path = listed("\n".join(map(layout.format, ["青石河", "云边协同"])))
    assert read_frequencies(path, None) == [("青石河", frequency), ("云边协同", frequency)]


@pytest.mark.parametrize(
    "line",
    [
        "'lv'xi'an 绿西安",
        "lvxian 绿西安 5",
        "lv xi an\t绿西安",
        "绿西安 lǜ xī ān",
        "绿西安 Lü4 Xi1an1",
        "绿西安 lv'xi'an 0",
        "绿西安 lv xi an ns",
        "绿西安\t3\tlv xi an",
        "绿西安(lv|xi|an) 3",
        "绿西安,lvxian",
        "---\nname: mine\nsort: by_weight\n...\n绿西安\tlv xi an\t0",
    ],
)
def test_pinyin_is_no_part_of_the_term(listed, line):
    assert read_frequencies(listed(line), None) == [("绿西安", None)]


def test_what_only_looks_like_a_tag_a_comment_or_a_frequency(listed, capsys):
    terms = ["维生素 c", "维生素 d", "#1机组", "machine learning", "iPhone 15 pro", "卡拉ok", "Model s"]
    assert read_dictionary(listed("\n".join(["# 注释", "青石河 ns", *terms])), None) == ["青石河", *terms]
    assert read_dictionary(listed("甲乙\t0\n丙丁\t1\n戊己\t2\n"), None) == ["甲乙", "丙丁", "戊己"]
    assert read_frequencies(listed("序号,术语,词频\n1,价格便宜,0\n2,iPhone 15,\n"), None) == [
        ("价格便宜", 0),
        ("iPhone 15", None),
    ]
    assert read_dictionary(listed("青石河\t3\n总计\t4\n合计\t7\n"), None) == ["青石河", "总计"]
    assert not capsys.readouterr().err
    assert read_dictionary(listed("# 注释\n"), None) == []
    assert "holds no term" in capsys.readouterr().err
    assert read_dictionary(listed("青石河\n华为 mate\n"), None) == ["青石河", "华为 mate"]
    assert 'line 2: "华为 mate" is read as one term' in capsys.readouterr().err
    assert read_dictionary(listed("青石河\n白沙湖\niPhone 15\n"), None)[2] == "iPhone"
    assert "line 3" in capsys.readouterr().err
    with pytest.raises(HanvecError, match="line 2: a term may have 100 characters"):
        read_dictionary(listed("青石河\n" + "长" * 101), None)


def test_a_saved_table_with_untidy_cells(listed, capsys):
    table = 'term,frequency,note\n青石河,100,"a\nriver"\n# lakes\n白沙湖,20,big\twater\n云边协同，5\n'
    assert read_frequencies(listed(table), None) == [("青石河", 100), ("白沙湖", 20), ("云边协同", 5)]
    assert read_stopwords(listed('word,note\n的,"very\ncommon"\n了,\n'), None) == ["的", "了"]
    assert not capsys.readouterr().err
    assert read_frequencies(listed("术语,词频\n"), None) == []
    assert "holds no term" in capsys.readouterr().err
    assert read_frequencies(listed("术语,词频\n青石河,约100\n"), None) == [("青石河", None)]
    assert 'line 2: "约100" is no number' in capsys.readouterr().err
    assert len(read_dictionary(listed("地名表\n\n青石河,9\n白沙湖,5\n长江,7\n黄河,3\n"), None)) == 5
    assert 'line 1: "地名表" is read as a term' in capsys.readouterr().err


@given(st.text("青石 \t\n,、\"'#()anv01.-e", max_size=40))
def test_any_file_gives_trimmed_terms(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_text(text)
    for term, frequency in read_frequencies(path, "utf-8"):
        assert term == " ".join(term.split()) != ""
        assert frequency is None or frequency >= 0


def test_warnings_of_terms_that_never_match_or_are_stop_words(listed, cli):
    def warnings(text, *more):
        return cli(
            "text", listed(text, "a.txt"), "--dictionary", listed("青石河\nWi-Fi\n白沙湖\n"), *more
        ).err

    stop = listed("的\n青石河\n", "stop.txt")
    assert "also terms of the dictionary: 青石河" in warnings("青石河", "--stopwords", stop)
    assert "2 of the dictionary's 3 terms never match the text, such as 'Wi-Fi'" in warnings("青石河的白沙")
    assert not warnings("青石河的白沙湖有WI-FI")


def test_a_term_in_markup_is_named_by_the_command(listed, cli):
    done = cli(
        "text",
        listed("青石河流入白沙湖，汇入长江。", "a.txt"),
        "--dictionary",
        listed("<b>青石河</b>\n白沙湖\n长江"),
    )
    assert "such as '<b>青石河</b>'" in done.err


SAMPLE = "老师组织学生，青石河边价格便宜"


@pytest.mark.parametrize(
    ("terms", "tokens"),
    [("compete", "老师 组织 学生 青石河 边 价格 便宜"), ("force", "老师 组织学 生 青石河 边 价格便宜")],
)
def test_a_model_cuts_as_it_was_trained(tmp_path, using, terms, tokens):
    words = using("组织学\n青石河 100\n价格便宜 0\n", terms=terms)
    saved(tmp_path / "model", ["组织学"], [[1, 0]], words)
    info = json.loads((tmp_path / "model/model.json").read_text())
    assert info["format"] == 3
    assert cut(words, SAMPLE) == cut(Tokenizer.load(tmp_path / "model", info["text"]), SAMPLE) == tokens


def test_stored_models_keep_their_segmentation():
    # Its dictionary gives no frequency, so a competing term would lose to 青石 and 河边.
    assert hanvec.load(ROOT / "tests/use/format-1").tokens("青石河边") == ["青石河", "边"]
    stored = hanvec.load(ROOT / "tests/text/format-2")
    assert " ".join(stored.tokens(f"{SAMPLE}，2024")) == "老师 组织 学生 青石河 边 价格 便宜 2024"
