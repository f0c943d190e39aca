import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hanvec.io.funnel import Tally
from hanvec.text.letters import count_characters, count_in_lines, lines_of, plain
from hanvec.text.settings import TextSettings
from hanvec.text.tokenizer import Tokenizer
from hanvec.text.unwrap import CLOSED, JOINED, Unwrapper

PARAGRAPHS = [
    "小镇坐落在两条河流交汇的地方，过去几年里经济发展得很快。许多年轻人回到家乡开办了自己的小型企业，街道两旁也出现了新的商店。",
    "第二条 游客",
    "到了秋天，从外地赶来的游客越来越多，当地政府只好在河边修建新的停车场，又请来了几位经验丰富的工程师，重新规划道路。",
    "不过，发展也带来了新的问题。河水不像过去那样清澈，夜里的噪声常常影响居民休息，于是有人建议成立一个委员会。",
]


def unwrap(lines, segmented=False):
    return Unwrapper(True, segmented).lines(lines)


def unwrap_text(text, segmented=False):
    return Unwrapper(True, segmented).text(text)


def wrapped(width, indent="", between="\n", end="\n"):
    texts = [indent + text for text in PARAGRAPHS]
    return between.join(end.join(t[at : at + width] for at in range(0, len(t), width)) for t in texts)


def test_look_alikes_become_ordinary_characters_in_text_terms_and_queries(tmp_path):
    radicals = "使\u2f64\u2f45法，\u2ed3江\u2ec4部的\u2f08\u2ea0"
    assert lines_of(f"{radicals}\uf9e4论\U0002f804") == ["使用方法，长江西部的人民理论你"]
    assert lines_of("\u2e80\ufa0e") == ["\u2e80\ufa0e"]  # these two are characters of their own
    (tmp_path / "terms.txt").write_text("\u2ed8\u2f6f河")
    words = Tokenizer.from_settings(TextSettings(segment={"dictionary": "terms.txt"}), tmp_path)
    assert words.dictionary == ("青石河",)
    assert words.tokens(radicals) == ["使用", "方法", "长江", "西部", "的", "人民"]
    assert words.word("汽\u2f9e") == "汽车"


@given(st.text(st.sampled_from("a经 \n\u200b\u2f64") | st.characters(categories=["Z", "Cc"]), max_size=12))
def test_lines_are_cut_and_spaced_as_python_would(text):
    lines = (" ".join(line.split()) for line in plain(text).splitlines())
    assert lines_of(text) == list(filter(None, lines))
    assert count_in_lines(lines_of(text)) == count_characters(plain(text))


@pytest.mark.parametrize("width", [10, 14, 22, 25])
@pytest.mark.parametrize("layout", [{"indent": "　　"}, {"indent": "    "}, {"between": "\n\n"}])
def test_wrapped_paragraphs_are_restored(width, layout):
    text = wrapped(width, **layout)
    closed = [paragraph.replace(" ", "") for paragraph in PARAGRAPHS]
    for mode, paragraphs in (("auto", PARAGRAPHS), (True, closed)):
        tally = Tally("extract")
        assert Unwrapper(mode, tally=tally).text(text).split("\n") == paragraphs
        assert tally.notes[JOINED] == len(lines_of(text)) - len(PARAGRAPHS)
    assert Unwrapper(False).text(text) == text


def test_a_poem_in_a_wrapped_book_stays_and_a_short_record_follows_the_long_ones():
    poem, unwrapper = (
        ["日照香炉生紫烟，", "遥看瀑布挂前川。", "飞流直下三千尺，", "疑是银河落九天。"],
        Unwrapper("auto"),
    )
    assert unwrapper.text("\n".join([wrapped(22), *poem])).split("\n") == PARAGRAPHS + poem
    short = f"{PARAGRAPHS[-1][:22]}\n{PARAGRAPHS[-1][22:30]}"
    assert unwrapper.text(short) == PARAGRAPHS[-1][:30]
    assert Unwrapper("auto").text(short) == short


def test_double_spacing_english_and_line_numbers():
    assert list(unwrap(wrapped(24, "　　", "\n\n", "\n\n").split("\n")))[2] == (9, PARAGRAPHS[2])
    mixed = "名字来自英文的 machine\nlearning，已经是 well-\nknown 的方法，发布于 20\n19 年。"
    joined = "名字来自英文的 machine learning，已经是 well-known 的方法，发布于 2019 年。"
    assert lines_of(unwrap_text(mixed)) == [joined]
    assert unwrap_text("经济 发展 得 很 快 ， 许多\n年轻人 回来", segmented=True).count(" ") == 8


def test_spaces_of_ocr_are_closed():
    tally = Tally("extract")
    assert Unwrapper("auto", tally=tally).text(" ".join(PARAGRAPHS[0])) == PARAGRAPHS[0]
    assert tally.notes[CLOSED] == len(PARAGRAPHS[0]) - 1
    ragged = "小 镇坐 落在两 条河 流交 汇的地 方，过 去几 年里经 济发 展得很 快，许 多年"
    assert Unwrapper("auto").text(ragged) == ragged.replace(" ", "")
    words = "小镇 坐落 在 两条 河流 交汇 的 地方 ， 过去 几年 里 经济 发展 得 很快"
    assert Unwrapper("auto").text(words) == words
    assert unwrap_text(" ".join(f"2023年{PARAGRAPHS[0]}")) == f"2023年{PARAGRAPHS[0]}"
    assert unwrap_text("小镇 坐 落在 New York 的 河边") == "小镇坐落在 New York 的河边"


@pytest.mark.parametrize(
    "lines",
    [
        PARAGRAPHS * 3,
        ["白日依山尽，黄河入海流。", "欲穷千里目，更上一层楼。"] * 5,
        ["一心一意", "三心二意", "五湖四海"] * 5,
        [f"第{number}条 本条例适用于境内的一切单位和个人" for number in "一二三四五"],
    ],
)
def test_text_that_is_not_wrapped_is_left_alone(lines):
    assert list(Unwrapper("auto").lines(lines)) == list(enumerate(lines, 1))
    assert [number for number, _ in unwrap(lines)] == list(range(1, len(lines) + 1))


@given(st.lists(st.text("经济发展，。 　a1-（\f", max_size=30), max_size=12), st.booleans())
def test_unwrapping_changes_only_white_space(lines, segmented):
    found = list(unwrap(lines, segmented))
    assert "".join("".join(text.split()) for _, text in found) == "".join("".join(lines).split())
    assert all(lines[number - 1].strip().startswith(text[0]) for number, text in found)


def test_a_long_document_is_joined_across_its_blocks():
    assert len(list(unwrap(["经济发展得很快许多年轻人"] * 1200))) == 1


@pytest.mark.parametrize(
    ("tagged", "words"),
    [
        ("[北湾/ns  学院/n]nt  高兴/a 地{de5}/ui 1/2/m ，/w", "北湾 学院 高兴 地 1/2 ，"),
        ("春天_NT 来到_VV max_len_NN 。_PU", "春天 来到 max_len 。"),
        ("[/w 北/B-LOC ]/w //w", "[ 北 ] /"),
        ("时速 80 km/h 的 max_len", "时速 80 km/h 的 max_len"),
        ("TCP/IP", "TCP/IP"),
    ],
)
def test_tags_of_segmented_text_go_and_are_counted(tagged, words):
    tally = Tally("segment")
    assert Tokenizer(TextSettings()).step("segment", segmented=True)([tagged], tally) == [words]
    lost = tally.dropped.get("part-of-speech tags", {"characters": 0})["characters"]
    assert tally.taken["characters"] - lost == tally.given["characters"] == count_characters(words)


@pytest.mark.parametrize(
    "name",
    [
        *("term-cuts-words", "pinyin-dictionary", "dictionary-tag-first", "frequency-zero"),
        *("radicals", "compatibility", "wrapped", "spaced-characters", "tagged"),
    ],
)
def test_reported_cases(shared, tmp_path, monkeypatch, cli, name):
    cases = map(json.loads, (shared / "cases/files.jsonl").read_text().splitlines())
    case = next(case for case in cases if case["id"] == name)
    monkeypatch.chdir(tmp_path)
    for file, text in {case["filename"]: case["content"], **case.get("files", {})}.items():
        (tmp_path / file).write_text(text)
    out = cli("text", case["filename"], *case["args"]).out
    assert [text for text in case["keep"] if text not in out] == []
    assert [text for text in case["drop"] if text in out] == []
    if "--unwrap" in case["args"]:
        assert cli("text", case["filename"]).out == out
