import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hanvec.corpus.wikitext.clean import clean
from hanvec.text.convert import convert
from hanvec.text.settings import ConvertSettings

MARKUP = [
    *(
        "{{",
        "}}",
        "{{{",
        "}}}",
        "[[",
        "]]",
        "[",
        "]",
        "<!--",
        "-->",
        "<ref>",
        "</ref>",
        "<ref/>",
        "{|",
        "|}",
        "|-",
    ),
    *(
        "-{",
        "}-",
        "|",
        "||",
        "!",
        "=",
        "==",
        "'''",
        "''",
        "\n",
        "\n\n",
        "*",
        ":",
        ";",
        " ",
        "<nowiki>",
        "</nowiki>",
    ),
    *(
        "File:",
        "thumb",
        "lang",
        "convert",
        "bd",
        "#if:",
        "#switch:",
        "zh-cn:",
        "&amp;",
        "&#0;",
        "&#xD800;",
        "<br>",
    ),
    *(
        "<gallery>",
        "</gallery>",
        "<poem>",
        "</poem>",
        "<math>",
        "http://a.b",
        "甲",
        "1",
        "\x04",
        "\x01",
        "date",
    ),
]
WRAPPERS = [
    *(
        "%s",
        "'''%s'''",
        "[[%s]]",
        "[[目标|%s]]",
        "{{lang|en|%s}}",
        "{{nowrap|%s}}",
        "-{%s}-",
        "<span>%s</span>",
    ),
    *(
        "-{zh-tw:別;zh-cn:%s}-",
        "[http://a.example %s]",
        "%s<ref>注</ref>",
        "<!-- 注 -->%s",
        "{{Infobox|a=b}}%s",
    ),
]
han = st.text(st.characters(min_codepoint=0x4E00, max_codepoint=0x4E80), min_size=1, max_size=8)


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("'''数学'''是[[学科|一门学科]]。", "数学是一门学科。"),
        ("甲{{a|{{b|{{c}}}}}}乙", "甲 乙"),
        ("甲（{{lang-en|first}}）乙", "甲（first）乙"),
        ("甲（{{unknown}}）乙", "甲 乙"),
        ("{{link-en|青石河|Qingshi River}}很长", "青石河很长"),
        ("{{tsl|en|River|青石河|这条河}}很长", "这条河很长"),
        ("长{{convert|5|km|mi}}。", "长5公里。"),
        ("某人（{{bd|1901年|1月2日|1980年|}}）", "某人（1901年1月2日－1980年）"),
        ("-{zh-tw:滑鼠;zh-cn:鼠标}-坏了", "鼠标坏了"),
        ("-{H|zh-tw:滑鼠;zh-cn:鼠标}-正文", "正文"),
        ("-{A|zh-hans:软件;zh-hant:軟體}-好", "软件好"),
        ("甲<ref name=a>注{{cite}}</ref>乙<REF name='a' />丙", "甲乙丙"),
        ("甲<!-- <ref> -->乙", "甲乙"),
        ("<nowiki>[[甲]]{{乙}}</nowiki>", "[[甲]]{{乙}}"),
        ("若a<b且c>d则&lt;真&gt;&nbsp;也", "若a<b且c>d则<真>\xa0也"),
        ("甲[[文件:a.jpg|thumb|200px|图[[说]]]]乙", "甲乙\n图说"),
        ("正文[[分類:河流]][[en:River]]", "正文"),
        ("见[[:Category:河流]]", "见河流"),
        ("== 历史 ==\n* 甲\n## 乙\n;词:义", "历史\n甲\n乙\n词\n义"),
        ('{| class="x"\n|+ 表题\n|-\n! 甲 !! 乙\n|-\n| style="a" | 丙 || 丁\n|}', "表题\n甲   乙\n丙   丁"),
        ("面积<math>x^{2}</math>很大", "面积x²很大"),
        ("{{Which|一些学院|time=2016-5-12}}的课程{{fact|2016年5月}}很多", "一些学院的课程很多"),
        ("__NOTOC__正文", "正文"),
    ],
)
def test_markup(markup, text):
    assert [" ".join(filter(None, line.split(" "))) for line in clean(markup)] == [
        " ".join(filter(None, line.split(" "))) for line in text.split("\n")
    ]


def test_shared_cases(shared):
    cases = [json.loads(line) for line in (shared / "cases/wikitext.jsonl").read_text().splitlines()]
    assert len(cases) == 56
    for case in cases:
        text = convert(ConvertSettings(), "\n".join(clean(case["wikitext"])))
        assert all(keep in text for keep in case["keep"]), (case, text)
        assert not any(drop in text for drop in case["drop"]), (case, text)


@given(st.lists(st.sampled_from(MARKUP), max_size=40).map("".join))
def test_any_markup_gives_clean_paragraphs(markup):
    paragraphs = clean("开头。\n\n" + markup)
    assert paragraphs[0] == "开头。"
    assert all(line == line.strip() and "\n" not in line for line in paragraphs)
    assert "".join(paragraphs).encode()


@given(st.lists(st.tuples(st.sampled_from(WRAPPERS), han), min_size=1, max_size=12))
def test_plain_text_is_never_lost(parts):
    markup = "，".join(wrapper % words for wrapper, words in parts)
    assert clean(markup) == ["，".join(words for _, words in parts)]


@pytest.mark.parametrize("opening", ["{{", "[[", "<ref>", "{|", "-{", "[http://", "<div ", "<nowiki>"])
def test_text_survives_unclosed_markup(opening):
    assert "尾声" in "".join(clean("开头\n" + opening * 50_000 + "\n\n尾声"))


@pytest.mark.parametrize(("opening", "closing"), [("{{nowrap|", "}}"), ("-{", "}-"), ("<span>", "</span>")])
def test_any_depth(opening, closing):
    assert clean(opening * 30_000 + "正文" + closing * 30_000) == ["正文"]
