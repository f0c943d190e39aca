import warnings
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import prose, run

from hanvec import HanvecError
from hanvec.io.funnel import Tally
from hanvec.settings import parse
from hanvec.text.convert import convert
from hanvec.text.settings import ConvertSettings, TextSettings
from hanvec.text.tokenizer import Tokenizer

ENGINES = ["rjieba", "jieba"]
mixed = st.text("数学經濟乾隆頭髮後來軟體的是青石河〇𠀀，。 aZ5-Ａ·é", max_size=40)


def tokenizer(root=None, **settings):
    return Tokenizer.from_settings(parse(TextSettings, settings), root)


@pytest.mark.parametrize("engine", ["zhconv", "opencc"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("他看著乾清宮，效果顯著，隨著土著遷徙", "他看着乾清宫，效果显著，随着土著迁徙"),
        ("著名作家的著作意味著什麼", "著名作家的著作意味着什么"),
        ("魯迅著《吶喊》，接著著手翻譯名著", "鲁迅著《呐喊》，接着着手翻译名著"),
    ],
)
def test_the_particle(engine, before, after):
    assert convert(ConvertSettings(engine=engine), before) == after


def test_locales():
    assert convert(ConvertSettings(), "軟體和滑鼠") == "软体和滑鼠"
    assert convert(ConvertSettings(locale="zh-cn"), "軟體和滑鼠") == "软件和鼠标"
    assert convert(ConvertSettings(engine="none"), "軟體") == "軟體"


@given(mixed, st.sampled_from(["zh-hans", "zh-cn"]))
def test_conversion_equals_zhconvs(text, locale):
    with warnings.catch_warnings(action="ignore"):
        import zhconv
    assert convert(ConvertSettings(locale=locale), text) == zhconv.convert(text, locale)


@pytest.mark.parametrize(
    ("keep", "tokens"),
    [("basic", "穿 写"), ("han", "〇 𠀀 穿 写"), ("words", "〇 𠀀 穿 t恤 写 c语言 python")],
)
def test_what_each_filter_keeps(keep, tokens):
    tally = Tally("filter")
    step = tokenizer(filter={"keep": keep}).step("filter")
    assert step(["〇 𠀀 穿 T恤 写 C语言 Ｐython 2024 ， привет", "。"], tally) == [tokens, ""]
    assert tally.dropped["no token left"] == {"paragraphs": 1}


@given(
    st.lists(mixed.map(str.split).filter(bool).map(" ".join), min_size=1),
    st.sampled_from(["chinese", "han", "words"]),
)
def test_every_character_is_accounted_for(paragraphs, keep):
    words = Tokenizer(parse(TextSettings, {"filter": {"keep": keep}}), ("青石河", "Z5"), ("的",))
    cut = words.step("segment")(paragraphs, Tally("segment"))
    assert [line.replace(" ", "") for line in cut] == [
        p.replace(" ", "").replace("Ａ", "A") for p in paragraphs
    ]
    tally = Tally("filter")
    kept = " ".join(words.step("filter")(cut, tally)).split()
    lost = sum(tally.dropped.values(), Counter())
    assert tally.taken["tokens"] - lost["tokens"] == tally.given["tokens"] == len(kept)
    assert tally.taken["characters"] - lost["characters"] == len("".join(kept))


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("entry", "encoding"),
    [
        ("青石河 100", "utf-8-sig"),
        ("青石河 100 ns", "gbk"),
        ("青石河\t100", "utf-16"),
        ("青石河,100", "utf-8"),
    ],
)
def test_a_user_dictionary(tmp_path, engine, entry, encoding):
    lines = [entry, "龍騰閣 5", "Wi-Fi", "5G手机", *(f"测试词{chr(0x4E00 + n)} 10" for n in range(46))]
    (tmp_path / "d.txt").write_bytes("\r\n".join(lines).encode(encoding))
    words = tokenizer(tmp_path, segment={"engine": engine, "dictionary": "d.txt"})
    assert words.tokens("青石河边的龙腾阁有wi-fi和5G手機") == [
        "青石河",
        "边",
        "的",
        "龙腾阁",
        "有",
        "Wi-Fi",
        "和",
        "5G手机",
    ]


def test_stop_words_and_missing_lists(tmp_path):
    (tmp_path / "s.txt").write_text("的\n\n這個\n")
    assert tokenizer(tmp_path, filter={"stopwords": "s.txt"}).tokens("这个城市的历史") == ["城市", "历史"]
    with pytest.raises(HanvecError, match=r"segment\.dictionary: there is no file"):
        tokenizer(tmp_path, segment={"dictionary": "none.txt"})


@pytest.mark.parametrize("engine", ENGINES)
def test_long_clauses_and_runs_are_kept(engine):
    words = tokenizer(segment={"engine": engine})
    clause = "中华人民共和国是位于东亚的社会主义国家之一"
    assert "".join(words.tokens(clause)) == clause
    assert "".join(words.tokens("龘" * 20_000)) == "龘" * 20_000


def test_the_command_shows_each_stage(tmp_path, cli):
    path = tmp_path / "a.txt"
    path.write_text("數學是一門學科, OK。\n")
    shown = [cli("text", path, "--until", stage).out for stage in ("extract", "convert", "segment")]
    assert shown == ["數學是一門學科, OK。\n", "数学是一门学科, OK。\n", "数学 是 一门 学科 , OK 。\n"]
    assert cli("text", path).out == "数学 是 一门 学科 ok\n"
    assert cli("text", path, "--keep", "han").out == "数学 是 一门 学科\n"
    path.write_text("数 学是 一门\n")
    assert cli("text", path, "--segmented").out == "数 学是 一门\n"


def test_an_emptied_corpus_names_the_stage(tmp_path, cli):
    path = tmp_path / "a.txt"
    for text, stage in (("", "extract"), ("Only English here.", "filter")):
        path.write_text(text)
        assert f"the {stage} stage left no text" in cli("text", path, ok=False).err
    path.write_text("Mostly English words here 数学")
    assert "filter.keep" in cli("text", path).err


def test_spawn_and_one_worker_give_the_same_text(tmp_path):
    (tmp_path / "a.txt").write_text(prose(600))
    (tmp_path / "jieba.cache").mkdir()  # cannot be written as a file
    code = (
        "import multiprocessing, hanvec.cli, hanvec.sources.batches as e; e.BATCH = 5000;"
        "multiprocessing.set_start_method('spawn'); hanvec.cli.main()"
    )
    spawned = run("python", "-c", code, "text", tmp_path / "a.txt", HANVEC_WORKERS=2)
    alone = run("hanvec", "text", tmp_path / "a.txt", "--segment", "jieba", HANVEC_WORKERS=1, TMPDIR=tmp_path)
    assert spawned.stdout == alone.stdout == prose(600).replace("，", " ").replace("。", "")
