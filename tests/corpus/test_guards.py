"""`redact` and `forget`. Every person and number here is made up."""

import json
import re
from collections import Counter
from itertools import chain

import pytest
from dump_site import dump_xml
from hypothesis import given
from hypothesis import strategies as st

from hanvec import HanvecError
from hanvec.corpus.encode import Source, encode
from hanvec.corpus.encoded import EncodedCorpus
from hanvec.io.funnel import Tally
from hanvec.io.shards import map_shards, read_shard_bytes
from hanvec.privacy.forget import ForgetList, read_forget_file
from hanvec.privacy.kinds import KINDS
from hanvec.privacy.origin import folder_is_tainted, is_tainted
from hanvec.privacy.scrub import Scrubber
from hanvec.settings import parse
from hanvec.sources.extract import extract, paragraphs
from hanvec.sources.settings import CorpusSettings, SourceSettings
from hanvec.text.settings import ConvertSettings, TextSettings
from hanvec.text.tokenizer import Tokenizer

PRIVATE = {
    "phone": """13912345678|139 1234 5678|139-1234-5678|139－1234－5678|139.1234.5678|1391 234 5678
        |139****5678|+86 139 1234 5678|(+86)13912345678|008613912345678|8613912345678
        |1 3 9 1 2 3 4 5 6 7 8|139—1234—5678|010-62345678|(010)6234 5678|（0571）8765 4321
        |0755 2345678|021-62345678-801|+86 10 6234 5678|400-123-4567|8001234567""",
    "id": """440101199003071234|11010119900307123X|11010119900307123x|110101 19900307 1234|110101900307123
        |110101-1990-0307-123X|1101 0119 9003 0712 34|110101********1234""",
    "card": """6222021234567890123|6222 0212 3456 7890 123|6222-0212-3456-7890|4111111111111111
        |5105 1051 0510 5100|6222 **** **** 7890|622202 1234567890123|378282246310005""",
    "email": "li.mu+a@example.com|12345678@qq.com|limu @ example.com.cn|limu@example。com|li . mu @ a . org",
    "plate": "京A12345|沪B·8K321|粵B D12345|浙A-1234学|苏e 123ab|川A12345F|鲁 B 12 345",
    "url": """https://example.com/a?b=1&c=2#d|HTTP://EXAMPLE.ORG|www.example.cn/x|example.com/u/42
        |ftp://u:p@192.0.2.1:21/a|https://example.com/用户/主页/""",
    "account": "@li_mu88|wxid_k3j2h1g0f9",
}
# What stands before these tells what they are, and stays.
INTRODUCED = [
    ("account", "微信号：", "limu_1990"),
    ("account", "微信", "limu1990"),
    ("account", "QQ", "123456789"),
    ("account", "帳號為", "LiMu"),
    ("account", "用户名 ", "li.mu"),
    ("account", "ID: ", "a7731"),
    ("phone", "电话：", "6234 5678"),
    ("card", "卡号", "1234567890123456"),
    ("id", "身份证号", "110101999999991234"),
]
ORDINARY = """2023年10月1日|2023-10-01 12:30:45|20231001|1368-1644 276年|第一百三十八条|第138条第2款
    |1,380,013,800|（2019）京01民初1234号|13800000000元|3.14159265358979323|0.13912345678|2019 2020 2021 2022
    |增长13.9%
    |3000 4000 5000 6000|5000000000000000|邮编100084|GB/T 7714-2015|ISBN 978-7-111-54742-6|新iPhone14
    |云ERP系统|ASP.NET|微信App|微信8.0|支付宝2023年|账户50000元|用户12000人|QQ音乐
    |G1234次列车|电话2023-01-05开通|1998-01-05 123|5@3元|股票600519|v1.2.3"""


def cases(text):
    return [case.strip() for case in text.split("|")]


def wide(text):
    return "".join(chr(ord(char) + 0xFEE0) if "!" <= char <= "~" else char for char in text)


def scrubbed(lines, scrubber):
    tally = Tally("extract")
    left = list(filter(None, scrubber.clean_documents([[line] for line in lines], tally)))
    lost = sum(tally.dropped.values(), Counter())
    if scrubber.script.locale == "zh-hans":
        assert len("".join(lines).replace(" ", "")) - lost["characters"] == len(
            "".join(left).replace(" ", "")
        )
    assert len(left) == len(lines) - lost["paragraphs"]
    return left, tally.guards


@pytest.mark.parametrize("width", [str, wide])
def test_each_kind_is_redacted_and_counted(width):
    rows = [(kind, "", case) for kind, text in PRIVATE.items() for case in cases(text)] + INTRODUCED
    for kind, before, private in rows:
        left, guards = scrubbed([f"请记下{before}{width(private)}，谢谢"], Scrubber(tuple(KINDS)))
        assert left == [f"请记下{before.strip()} ，谢谢"], private
        assert set(guards["redact"]) == {kind, "characters"}, private


def test_ordinary_numbers_stay():
    lines = [f"据说{width(case)}，是的" for case in cases(ORDINARY) for width in (str, wide)]
    assert scrubbed(lines, Scrubber(tuple(KINDS))) == (lines, {})


def test_numbers_side_by_side_all_go():
    left, guards = scrubbed(["2023-01-05 13912345678 13712345678/010-62345678止"], Scrubber(("phone",)))
    assert left == ["2023-01-05 / 止"]
    assert guards["redact"]["phone"] == 3


def test_a_list_chooses_kinds_and_adds_patterns():
    source = SourceSettings(source="x", redact=["Bank cards", r"工号：\d+", {"pattern": "^机密"}, "x*"])
    lines = ["工号：12，工號：３４", "机密 13912345678 6222021234567890123", "机密"]
    left, guards = scrubbed(lines, Scrubber.of(source.redact))
    assert left == ["，", "13912345678"]
    assert (guards["redact"]["pattern"], guards["redact"]["card"]) == (4, 1)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"redact": ["phnoe"]}, "redact: 'phnoe' is no kind: did you mean 'phone'"),
        ({"redact": ["(a"]}, "not a regular expression"),
        ({"redact": [7]}, "a list of kinds and patterns"),
        ({"min_documents": 0}, "min_documents: input should be greater"),
        ({"min_documents": True}, "min_documents: input should be a valid integer"),
    ],
)
def test_a_mistyped_guard_is_refused(values, message):
    with pytest.raises(HanvecError, match=message):
        parse(CorpusSettings, values)


@pytest.mark.parametrize(
    "text",
    [
        "欧阳青岚\n陈砚书\nAda Quill\n",
        "# 名单\r\n\r\n 歐陽青嵐 \r\n陳 硯 書\r\nADA　QUILL # why",
        "欧阳青岚、陈砚书，Ada Quill",
        "欧阳青岚 陈砚书\nAda Quill",
        "<b>欧阳青岚</b>&nbsp;\n陈砚书\nAda Quill",
        '离职名单\n\n序号,姓名,性别\n1,欧阳青岚,女\n2,"陈砚书",男\nAda Quill\n',
        "名单,,\n序号,姓名,性别\n1,**欧阳青岚**,女\n2,陈砚书,男\n3,,\nAda Quill,,",
        "Name\n1. 欧阳青岚\n2、陈砚书\n- Ada Quill",
        "1\t欧阳青岚\n2\t陈砚书\n3\tAda Quill",
        "姓名：欧阳青岚/ 陈砚书（已离职）\nAda Quill (HR)",
        '["欧阳青岚", "陈砚书", "Ada Quill"]',
        "欧阳青岚 12 # 被告人\n陈砚书 3 nr\nAda Quill",
        json.dumps(["欧阳青岚", "陈砚书", "Ada Quill"], indent=1),
        '{"id": 1, "Name": "欧阳青岚", "why": "left"}\n{"name": "陈砚书"}\n{"a": {"姓名": ["Ada Quill"]}}',
        '{"note": "leavers", "names": ["欧阳青岚", "陈砚书", "Ada Quill"]}',
        "---\nnames: [欧阳青岚, 陈砚书]\nforget:\n  - Ada Quill\n",
        "| 部门 | 姓名 |\n|---|:-:|\n| 销售、售后 | 欧阳青岚 |\n| 财务 | 陈砚书 |\n| 人事 | Ada Quill |",
        '备注,姓名,性别\n"已离职，\n勿联系",欧阳青岚、陈砚书,女\n# 调岗,孟星遥,男\n调\t岗,Ada Quill,女',
        "序号，姓名，性别\n1，欧阳青岚、陈砚书，女\n2，Ada Quill，女",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_a_list_is_read_as_people_type_it(tmp_path, text, encoding):
    (tmp_path / "list.txt").write_bytes(text.encode(encoding))
    forget = CorpusSettings(forget="list.txt").forget_list(tmp_path)
    assert len(forget.entries) == 3
    assert forget.blank("欧阳青岚和陳硯書，ada quill，不是陈书") == "***和***，***，不是陈书"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"陈砚书": "left"}', "a field `name`"),
        ('# list\n{"name": "陈砚书"}', "line 1: not valid JSON"),
        ("部门,姓名\n销售,售后,陈砚书\n人事,柳听澜", "line 2: 3 cells"),
    ],
)
def test_a_list_whose_names_cannot_be_told_is_refused(tmp_path, text, message):
    (tmp_path / "list.txt").write_text(text, "utf-8")
    with pytest.raises(HanvecError, match=message):
        read_forget_file(tmp_path / "list.txt")


@pytest.mark.parametrize(("listed", "written"), [("Jos\u00e9", "Jose\u0301"), ("Jose\u0301", "Jos\u00e9")])
def test_an_accent_matches_however_it_is_stored(listed, written):
    assert ForgetList((listed,)).blank(f"和{written}说") == "和***说"


def test_a_list_that_was_saved_from_a_terminal_loses_its_colours(tmp_path):
    (tmp_path / "list.txt").write_text("\x1b[1;32m陈砚书\x1b[0m\n", "utf-8")
    assert read_forget_file(tmp_path / "list.txt") == ("陈砚书",)


def test_no_message_quotes_the_list(tmp_path):
    (tmp_path / "list.txt").write_text("陈砚书\n岚\n", "utf-8")
    corpus = CorpusSettings(extra={"own": {"source": "x", "forget": "list.txt"}})
    with pytest.raises(HanvecError, match=r"list\.txt, line 2") as caught:
        corpus.forget_list(tmp_path)
    assert "岚" not in str(caught.value) + repr(ForgetList(("青岚",)))


def test_a_vocabulary_is_searched_word_by_word():
    words = ["陈", "砚书", "陈砚书说", "linux", "li", "ada_quill", "陳硯書"]
    assert ForgetList(("陈砚书", "Li", "Ada Quill")).among(words) == [2, 4, 5, 6]


@given(
    st.lists(st.text("陈陳砚书 ·好", min_size=1, max_size=30).map(lambda t: " ".join(t.split())).filter(bool))
)
def test_no_mention_is_left_however_it_is_nested(lines):
    forget = ForgetList(("陈砚", "砚书好"))
    left, _ = scrubbed(lines, Scrubber(forget=forget))
    assert not forget.among(left)


def test_a_name_is_found_in_tagged_text():
    scrubber = Scrubber(forget=ForgetList(("欧阳俊熙",)))
    assert scrubber.clean(["欧阳/nr 俊熙/nr 说/v", "欧阳_NR 俊熙_NR"]) == ["/nr 说/v", "_NR"]


def test_a_name_that_only_conversion_would_make_is_removed():
    scrubber = Scrubber(forget=ForgetList(("鼠标",)), script=ConvertSettings(locale="zh-cn"))
    assert scrubbed(["這個滑鼠很好", "別的"], scrubber)[0] == ["这个 很好", "別的"]


def test_nothing_that_is_stored_holds_a_name_or_a_number(tmp_path):
    (tmp_path / "list.txt").write_text("陈砚书", "utf-8")
    (tmp_path / "陈砚书").mkdir()
    files = [tmp_path / "陈砚书/陳硯書13912345678.jsonl"]
    files[0].write_text(json.dumps({"text": "陈砚书说好。\n陈砚书说好。", "作者": "陈砚书"}))
    source = SourceSettings(source="陈砚书", forget="list.txt", redact=True, text_field="text")
    tally = extract(files, tmp_path / "out", source, root=tmp_path)
    assert tally.guards["forget"] == {"mentions": 2, "characters": 6}
    stored = b"".join(map(read_shard_bytes, (tmp_path / "out").glob("*.zst")))
    stored = (stored + (tmp_path / "out/funnel.json").read_bytes()).decode()
    assert "***/******.jsonl" in stored
    assert not {*"陈陳砚硯书書"} & {*stored}
    assert "examples" not in stored


def test_no_warning_or_error_names_a_forgotten_person(tmp_path, capsys):
    (tmp_path / "list.txt").write_text("陈砚书", "utf-8")
    files = [tmp_path / "a.txt", tmp_path / "陈砚书.png", tmp_path / "陈砚书.json"]
    for file, data in zip(files, ["你好".encode(), b"\x89PNG\0", b'{"text": oops}'], strict=True):
        file.write_bytes(data)
    source = SourceSettings(source="x", forget="list.txt", public=True)
    extract(files[:2], tmp_path / "out", source, root=tmp_path)
    assert "***.png" in capsys.readouterr().err
    assert "陈砚书" not in (tmp_path / "out/funnel.json").read_text("utf-8")
    with pytest.raises(HanvecError, match=r"/\*\*\*\.json, line 1"):
        extract(files, tmp_path / "out", source, root=tmp_path)


def test_a_private_sources_names_and_text_reach_no_funnel_or_message(tmp_path, capsys):
    (tmp_path / "acme").mkdir()
    files = [tmp_path / "acme" / name for name in ("call, 1.txt", "photo.png", "rows.jsonl")]
    texts = "客户来电\n客户来电\n订单 9912345", "\x89PNG\0", '{"内情": oops}'
    for file, text in zip(files, texts, strict=True):
        file.write_bytes(text.encode().removeprefix(b"\xc2"))
    source = SourceSettings(source=str(tmp_path / "acme"))
    extract(files[:2], tmp_path / "out", source, "tickets")
    map_shards("filter", Tokenizer(TextSettings()).step("filter"), tmp_path / "out", tmp_path / "tokens")
    with pytest.raises(HanvecError, match="file 3 of 3, line 1") as caught:
        extract(files, tmp_path / "other", source, "tickets")
    for shown in (tmp_path / "tokens/funnel.json").read_text(), capsys.readouterr().err, str(caught.value):
        assert "corpus.extra.tickets.public" in shown
        assert not re.search(f"acme|photo|call|rows|客户|9912345|内情|{re.escape(str(tmp_path))}", shown)
    extract(files[:2], tmp_path / "out", SourceSettings(source=source.source, public=True))
    assert "客户来电" in (tmp_path / "out/funnel.json").read_text()


def test_guards_are_on_and_inherited_unless_a_source_says_otherwise():
    def guards(**corpus):
        sources = CorpusSettings(**corpus).sources()
        return [(source.public, source.redact, source.min_documents) for source in sources.values()]

    assert guards() == [(True, False, None)]
    assert guards(source="zhwiki", extra={"a": {"source": "a"}}) == [(True, False, None), (False, True, None)]
    extra = {"a": {}, "b": {"public": True}, "c": {"redact": False, "min_documents": None}}
    extra = {name: {"source": name, **keys} for name, keys in extra.items()}
    assert guards(source="https://example.com/a", redact=["id"], min_documents=3, extra=extra) == [
        (False, ["id"], 3),
        (False, ["id"], 3),
        (True, False, None),
        (False, False, None),
    ]


def test_a_sources_digest_follows_its_settings_and_not_its_month():
    digest = CorpusSettings(source="zhwiki").digest
    assert CorpusSettings(source="zhwiki", date="20261101", extra={"a": {"source": "a"}}).digest == digest
    assert CorpusSettings(source="zhwiki", max_articles=9).digest != digest


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("a.txt", "{}\n{}\n"),
        ("a.txt", "{}\r\n\r\n  {}\r\n"),
        ("a.txt", "{}<BR/>{}"),
        ("a.md", "{}\n{}\n"),
        ("a.html", "<p>{}<br>{}</p>"),
        ("a.html", "<p>{}\n{}</p>"),
        ("a.csv", 'text\n"{}\n{}"\n'),
        ("a.jsonl", '{{"text": "{}<br>{}"}}'),
        ("a.srt", "1\n00:00:01,000 --> 00:00:02,000\n{}\n{}\n"),
        ("a.srt", "1\n00:00:01,000 --> 00:00:02,000\n{}\n\n2\n00:00:02,000 --> 00:00:03,000\n{}\n"),
    ],
)
@pytest.mark.parametrize("batch", [1, 1000])
def test_both_guards_match_across_a_break_at_any_place(tmp_path, monkeypatch, name, layout, batch):
    monkeypatch.setenv("HANVEC_WORKERS", "1")
    monkeypatch.setattr("hanvec.sources.batches.BATCH", batch)
    source, forget = SourceSettings(source="x", redact=["all", r"EMP[A-Z]\d\d"]), ForgetList(("黄渊楷",))
    latin = ("limu@example.com", "http://a.cn/li", "wxid_limu", "EMPA12")
    for private in ("黄渊楷", "13800138000", "11010119900307123X", "京A12345", *latin):
        for at in range(1, len(private)):
            text = layout.format(f"请马上联系{private[:at]}", f"{private[at:]}来处理这件事")
            (tmp_path / name).write_text(text, "utf-8")
            batches = paragraphs([tmp_path / name], source, Tally("extract"), forget=forget)
            assert re.sub(r"\s|<.*>", "", "".join(chain(*batches))) == "请马上联系来处理这件事", text


@pytest.mark.parametrize(
    "layout",
    ["{}", "<html><p>{}", '{{"text": "{}"}}', dump_xml({"题": "{}"}).decode()],
    ids=["text", "html", "json", "wiki"],
)
def test_a_joined_line_break_is_a_space_except_inside_what_is_redacted(tmp_path, layout):
    text = "如果你还有别的问题就请写信给li\nmu@example.com，我们请研究machine\nlearning的同事来回答你。"
    (tmp_path / "a.txt").write_text(layout.format(text), "utf-8")

    def read(**more):
        source = SourceSettings(source="x", unwrap=True, **more)
        return "".join(chain(*paragraphs([tmp_path / "a.txt"], source, Tally("extract"))))

    assert read() == "如果你还有别的问题就请写信给，我们请研究machine learning的同事来回答你。"
    assert "li mu@example.com" in read(public=True)


@pytest.mark.parametrize("batch", [1, 1000])
@pytest.mark.parametrize(
    "address", ["li\nm<br>u@example.com", "l\ni<br>m\nu@ex\nample.com", "li@ex<br>am\nple.com"]
)
def test_an_address_that_is_cut_in_several_ways_goes_whole(tmp_path, monkeypatch, address, batch):
    monkeypatch.setenv("HANVEC_WORKERS", "1")
    monkeypatch.setattr("hanvec.sources.batches.BATCH", batch)
    (tmp_path / "a.html").write_text(f"<p>请马上联系{address}来处理这件事", "utf-8")
    batches = paragraphs([tmp_path / "a.html"], SourceSettings(source="x"), Tally("extract"))
    assert "".join(chain(*batches)) == "请马上联系来处理这件事"


def test_a_match_joins_no_two_records_and_takes_no_prose_from_the_next_line():
    scrubber = Scrubber.of(
        ["all", {"pattern": "地址：.*"}, {"pattern": r"工号\d{6}"}], ForgetList(("黄渊楷",))
    )
    assert scrubber.clean(["炎黄渊", "楷书138", "00138000"]) == ["炎黄渊", "楷书138", "00138000"]
    assert scrubber.clean(["找@limu88\n明天见", "地址：长安街\n谢谢", "工号123\n456好", ""]) == [
        "找\n明天见",
        "谢谢",
        "好",
        "",
    ]


def test_taint_is_judged_by_the_list_that_the_text_was_made_under(tmp_path):
    def listed(names):
        (tmp_path / "list.txt").write_text(names, "utf-8")
        return CorpusSettings(extra={"own": {"source": "x", "forget": "list.txt"}}).forget_list(tmp_path)

    (tmp_path / "a.txt").write_text("欧阳俊熙和陈砚书来了", "utf-8")
    source = SourceSettings(source="a.txt", public=True)
    extract([tmp_path / "a.txt"], tmp_path / "before", source)
    extract([tmp_path / "a.txt"], tmp_path / "after", source, forget=listed("欧阳俊熙\n陈砚书"))
    encode({"main": Source(tmp_path / "after")}, tmp_path / "encoded", Tokenizer(TextSettings()))
    record = EncodedCorpus(tmp_path / "encoded").about(1)
    for names, tainted in (("陈砚书\n欧阳俊熙", False), ("陈砚书", False), ("陈砚书\n柳听澜", True)):
        assert (
            is_tainted(record, listed(names))
            == folder_is_tainted(tmp_path / "after", listed(names))
            == tainted
        )
    forget = listed("陈砚书")
    assert folder_is_tainted(tmp_path / "before", forget)
    assert folder_is_tainted(tmp_path / "no record", forget)
    assert not folder_is_tainted(tmp_path / "before", ForgetList())
    assert is_tainted({**record, "tuning": {}}, forget)
    assert is_tainted({**record, "start": {"sources": {"main": {"tokens": 9}}}}, forget)
    stored = "".join(file.read_text("utf-8") for file in tmp_path.rglob("*.json"))
    assert not re.search("欧阳|俊熙|砚书", stored)


def test_the_text_command_redacts_unless_told_not_to(tmp_path, cli):
    (tmp_path / "a.txt").write_text("请打13912345678", "utf-8")
    assert cli("text", tmp_path / "a.txt", "--until", "extract").out == "请打\n"
    assert cli("text", tmp_path / "a.txt", "--until", "extract", "--no-redact").out == "请打13912345678\n"


def test_the_text_command_applies_both(tmp_path, cli):
    (tmp_path / "a.txt").write_text("陳硯書的電話是139 1234 5678，工号A12。", "utf-8")
    (tmp_path / "list.txt").write_text("陈砚书", "utf-8")
    guards = "--redact", "--redact-also", r"A\d+", "--forget", tmp_path / "list.txt"
    done = cli("text", tmp_path / "a.txt", *guards, "--until", "convert", "--funnel")
    assert done.out == "的电话是 ，工号 。\n"
    assert "redacted phone numbers: 11 characters, 1 matches" in done.err
