"""The cleaner on markup of every kind, sound or not."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from hanvec.io.funnel import Tally
from hanvec.sources.paragraphs import split_page
from hanvec.sources.read.page import Page
from hanvec.sources.wikitext.arithmetic import evaluate
from hanvec.sources.wikitext.clean import clean
from hanvec.sources.wikitext.gaps import close_gaps
from hanvec.sources.wikitext.inline import NOTES, SIGNS, TEMPLATES
from hanvec.sources.wikitext.names import name_key
from hanvec.sources.wikitext.sentinels import LINE_ENDS, SENTINELS
from hanvec.text.convert import convert
from hanvec.text.hints import without_hints
from hanvec.text.settings import ConvertSettings

_PIECES = """{{ }} {{{ }}} [[ ]] [ ] <!-- --> <ref> </ref> <ref/> {| |} |- -{ }- | || ! = == ''' '' * : ;
    <nowiki> </nowiki> File: thumb lang convert bd date coord age efn NoteTA 地区用词 #if: #switch: #expr:
    zh-cn: zh-tw: H| A| &amp; &#0; &#5; &#16;hints: &#xD800; &#xFDD0; &#x2028; <br> <gallery> </gallery>
    <poem> </poem> <math> </math> http://a.b 甲 雲 著 1 。 ， （ ） {{未知}} -{雲}- ==参见==
    -{H|zh-cn:乙;zh-tw:甲}-"""
MARKUP = [*_PIECES.split(), *SENTINELS, "\n", "\n\n", " ", "<ref group=a>"]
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
any_markup = st.lists(st.sampled_from(MARKUP), max_size=40).map("".join)


def cleaned(markup):
    return "\n".join(" ".join(filter(None, line.split(" "))) for line in clean(markup, "青石河"))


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
        ("若a<b且c>d则&lt;真&gt;&nbsp;也", "若a<b且c>d则<真> 也"),
        ("甲[[文件:a.jpg|thumb|200px|图[[说]]]]乙", "甲乙\n图说"),
        ("正文[[分類:河流]][[en:River]]", "正文"),
        ("见[[:Category:河流]]", "见河流"),
        ("== 历史 ==\n* 甲\n## 乙\n;词:义", "历史\n甲\n乙\n词\n义"),
        ('{| class="x"\n|+ 表题\n|-\n! 甲 !! 乙\n|-\n| style="a" | 丙 || 丁\n|}', "表题\n甲 乙\n丙 丁"),
        ("面积<math>x^{2}</math>很大", "面积x²很大"),
        ("{{Which|一些学院|time=2016-5-12}}的课程{{fact|2016年5月}}很多", "一些学院的课程很多"),
        ("__NOTOC__正文", "正文"),
        ("{|\n| 甲\n| ALIGN=right\n| colspan=2 乙{{flagicon}}丙\n|}", "甲 乙 丙"),
        ("甲（乙，<ref/>，丙、<ref/>）（，<ref/>丁）", "甲（乙，丙）（丁）"),
        ("-{甲}-{乙", "甲{乙"),
        ("甲\r——&#x2028;乙", "甲\n乙"),
        ("[[File:a|Thumb|一[[:en:x|1]]]][[ image :b|二|FRAME|9PX]][[File:c|三]]", "一1\n二"),
    ],
)
def test_markup(markup, text):
    assert cleaned(markup) == text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("從{{站|青石}}沿{{lnl|某地鐵|2}}到{{stl|某地鐵|白沙}}。", "從青石沿2号线到白沙。"),
        ("{{KOR}}、{{NPL}}、{{GER}}、{{CHN-1949}}、{{URS}}、{{MAC}}", "韩国、尼泊尔、德国、中国、苏联、澳门"),
        ("{{flag|Germany}}對{{fb|NED}}，{{flagicon|JPN}}{{flag|日本}}觀戰。", "德国對荷兰，日本觀戰。"),
        ("{{kor|k=한국}}{{fra}}", "한국"),
        ("{{地區用詞|cn=hk|hk=tw|tw=矽}}是元素。", "矽是元素。"),
        ("{{地区用词|cn=tw|tw=cn}}甲。", "甲。"),
        ("{{〈}}渡口{{〉}}和{{《|河|》}}", "《渡口》和《河》"),
        ("某{{BD|1901年|3月2日}}是人。", "某（1901年3月2日－）是人。"),
        ("{{来源請求|山很高}}，{{SUBST:PAGENAME}}很長。", "山很高，青石河很長。"),
        ("享年{{age|1901|6|2|1977|5|9}}歲，生於{{date|1901-06-02}}。", "享年75歲，生於1901年6月2日。"),
        ("共{{formatnum:{{#expr:1200*3}}}}人，{{#ifexpr:2>1|很多|很少}}。", "共3600人，很多。"),
        (
            "位於{{coord|31|12|N|121|30|E}}。{{coord|31.2|121.5|display=title}}",
            "位於北纬31°12′ 东经121°30′。",
        ),
        ("高{{convert|6|ft|2|in|m}}，長{{convert|3|-|5|km|1}}。", "高6英尺2英寸，長3至5公里。"),
        (
            r"角<math>\alpha_1</math>小於<math>\frac{\pi}{2}</math>，水是<chem>H2O</chem>。",
            "角α1小於π/2，水是H2O。",
        ),
        ("能量為\n:<math>E=mc^2</math>。\n其中''c''是光速。", "能量為\n其中c是光速。"),
        (r"矩陣<math>\begin{matrix}1\end{matrix}</math>可逆。", "矩陣 可逆。"),
        ("約10<sup>8</sup>個，佔3km<sup>2</sup>。", "約10^8個，佔3km2。"),
        ("{{multiple image|image1=石橋遠景.jpg|caption1=雨後的石橋|width=200}}", "雨後的石橋"),
    ],
)
def test_inline_templates_and_formulas(markup, text):
    assert cleaned(markup) == text


def test_every_name_in_the_tables_can_be_found():
    assert [name for name in (*TEMPLATES, *NOTES, *SIGNS) if name_key(name) != name] == []


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("山很高。山上有{{某物}}和樹。河很長。", "山很高。河很長。"),
        ("{{某山|x}}是一座山。河很長。", "河很長。"),
        ("{{wikidata|label}}盛產茶葉。河很長。", "河很長。"),
        ("[[{{某山}}]]和《{{某書}}》有關。見[[{{某山}}|此山]]。", "見此山。"),
        ("他今年{{age|1901|3|2}}歲。密度為{{#expr:{{wikidata|P1}}/2}}。他姓周。", "他姓周。"),
        ("能量{{math|E = mc}}很大。他姓周。", "他姓周。"),
        ("他（{{某名}}，1901年生）是人。", "他（1901年生）是人。"),
        ("{|\n| 甲 || 人口為{{wikidata|P1}} || {{某圖示}}乙\n|}", "甲 乙"),
        ("山很高。歷任鄉長如下：\n{{某名單}}\n\n== 河 ==\n河很長。", "山很高。\n河\n河很長。"),
        ("山很高。'''氣溫見下表:'''<ref>志</ref>\n\n{{某表|a=1}}\n{{某圖}}\n河很長。", "山很高。\n河很長。"),
        ("名單如下：\n{{某名單}}", ""),
        ("名單如下：\n{{某分欄}}\n* 甲", "名單如下：\n甲"),
        ("名單如下：\n{{某表頭}}\n|-\n| 甲\n|}", "名單如下：\n甲"),
        ("他說：\n{{某圖示}}山很高。", "他說：\n山很高。"),
        # These stand outside the sentence, or take no word from it.
        ("{{某提示}}山很高。{{某導航}}", "山很高。"),
        ("{{某框\n|a=b\n}}\n* 甲\n{{某圖示}}* 乙", "甲\n乙"),
        ("山很高{{sfn|王|2001}}{{某標記|time=2020-01-01}}，河很長{{r|a}}。", "山很高，河很長。"),
    ],
)
def test_a_sentence_with_a_hole_is_dropped_and_no_other(markup, text):
    assert cleaned(markup) == text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("* 北京{{fact}}上海\n* 東山<ref>志</ref> 西湖", "北京 上海\n東山 西湖"),
        ("{|\n| {{flagicon|JPN}}甲{{flagicon|KOR}}乙 || 丙<ref/>\n| 丁\n|}", "甲 乙 丙 丁"),
        ("John<ref/>Smith到過[[東山]]<ref/>[[西湖]]。", "John Smith到過東山 西湖。"),
        ("古橋<ref>志</ref>在次年重修<ref/> 。", "古橋在次年重修。"),
    ],
)
def test_what_is_dropped_neither_fuses_nor_splits_words(markup, text):
    assert cleaned(markup) == text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (
            "橋{{NoteTag|經費由米商分攤。}}已重修<ref group=註>工期很長，頗費周折。</ref>。",
            "橋已重修。\n工期很長，頗費周折。\n經費由米商分攤。",
        ),
        (
            "橋{{#tag:ref|又說三年，未可知。|group=註}}<ref group=參>王某：《橋考》，第3頁。</ref>。",
            "橋。\n又說三年，未可知。",
        ),
        ("橋{{efn|name=a}}。\n==註釋==\n{{notelist|refs={{efn|name=a|一說在次年。}}}}", "橋。\n一說在次年。"),
        ("{{Side box|text=側邊的話。}}正文。", "側邊的話。\n正文。"),
        (
            "{{某框|題=甲|文=這是一個不知名的框裡面的很長的一段話，應該保留。}}\n正文。",
            "正文。\n這是一個不知名的框裡面的很長的一段話，應該保留。",
        ),
        ("正文。\n== 參見 ==\n* [[甲]]\n=== 書籍 ===\n乙。\n== 歷史 ==\n後文。", "正文。\n歷史\n後文。"),
        ("正文。\n==外部-{zh-cn:链接;zh-tw:連結}-{{anchor|a}}==\n網站如下。", "正文。"),
        (
            "正文。\n==參考資料與註釋==\n# 王某：《縣志》，中華書局，2001年。\n# 此處依舊志。",
            "正文。\n此處依舊志。",
        ),
        ("==來源==\n維生素來自水果。\n==參考系==\n* 慣性系", "維生素來自水果。\n參考系\n慣性系"),
        (":''參見：[[甲]]、[[乙]]''\n:本條目介紹的是河。關於山，請見[[山]]。\n:詳見[[丙]]\n正文。", "正文。"),
        (
            "正文。\n{{s-start}}\n|-\n| 前任：[[甲]] || 知縣\n| 繼任：\n[[乙]]\n{{s-end}}\n後文。",
            "正文。\n後文。",
        ),
        ("正文。\n\n{{start box}}\n{{s-bef|甲}}\n! 知縣\n|-\n| 乙\n{{end box}}", "正文。"),
        ("{{某表頭}}\n| 甲\n{{某行}}\n| 乙\n{{某行}}\n|}\n{{s-start}}\n| 丙\n{{end}}", "甲\n乙"),
        ("{|\n{{某行}}\n|-\n| 甲\n{{某行}}\n後文\n|}", "甲\n後文"),
        ("參見[[丁]]的說法，他錯了。\n* [https://a.example 官方網站]", "參見丁的說法，他錯了。"),
    ],
)
def test_notes_and_boxes_stay_and_pointers_go(markup, text):
    assert cleaned(markup) == text


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        *(("100*2/3 round 1", "66.7"), ("2.5 round 0", "3"), ("1234 round -2", "1200"), ("-2^2", "4")),
        *(
            ("2^3^2", "64"),
            ("-7 mod 3", "-1"),
            ("floor(7/2)+1e3", "1003"),
            ("1<2 and not 0", "1"),
            ("-0", "0"),
        ),
        *((faulty, None) for faulty in ("", "1/0", "(1", "1 2", "1,000", "9^9^9^9", "nan", "(" * 500 + "1")),
    ],
)
def test_arithmetic_follows_mediawiki(expression, value):
    assert evaluate(expression) == value


def combined(operands):
    forms = st.sampled_from(["{}+{}", "{}-{}", "{}*{}", "({}+{})", "({}-{})"])
    return st.builds(str.format, forms, operands, operands)


@given(st.recursive(st.integers(0, 9).map(str), combined, max_leaves=10))
def test_arithmetic_agrees_with_python(expression):
    assert evaluate(expression) == str(eval(expression))


@given(any_markup)
@example("甲&#x2028;-{}-")
def test_no_mark_is_left_and_every_character_is_counted(markup):
    page, tally = Page(markup, "标题"), Tally("extract")
    hinted = split_page(page, tally, hints=True)
    plain = split_page(page, Tally("extract"))
    assert list(map(without_hints, hinted)) == plain
    assert all(line and line == " ".join(line.split()) for line in plain)
    converted = convert(ConvertSettings(locale="zh-cn"), "\n".join(hinted))
    assert len(converted.splitlines()) == len(plain)
    assert set(converted).isdisjoint(SENTINELS + "\x10")
    dropped = sum(amounts["characters"] for amounts in tally.dropped.values())
    assert tally.taken["characters"] - dropped == len("".join(plain).replace(" ", ""))


@given(st.text(st.characters(exclude_characters=SENTINELS + LINE_ENDS) | st.sampled_from("\0\ud800")))
def test_a_compiled_pass_changes_no_other_character(text):
    assert close_gaps(text) == text


@given(any_markup)
def test_any_markup_gives_clean_paragraphs(markup):
    paragraphs = clean("开头。\n\n" + markup)
    assert paragraphs[0] == "开头。"
    assert all(line == line.strip() and "\n" not in line for line in paragraphs)
    assert "".join(paragraphs).encode()


@given(st.lists(st.tuples(st.sampled_from(WRAPPERS), han), min_size=1, max_size=12))
def test_plain_text_is_never_lost(parts):
    markup = "，".join(wrapper % words for wrapper, words in parts)
    assert clean(markup) == ["，".join(words for _, words in parts)]


@pytest.mark.parametrize(
    "opening", ["{{", "{{cite|", "[[", "<ref>", "<ref group=a>", "{|", "-{", "[http://", "<div ", "<nowiki>"]
)
def test_text_survives_unclosed_markup(opening):
    assert "尾声" in "".join(clean("开头\n" + opening * 20_000 + "\n\n尾声"))


@pytest.mark.parametrize(("opening", "closing"), [("{{nowrap|", "}}"), ("-{", "}-"), ("<span>", "</span>")])
def test_any_depth(opening, closing):
    assert clean(opening * 10_000 + "正文" + closing * 10_000) == ["正文"]
