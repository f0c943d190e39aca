import bz2
import gzip
import json
import lzma
import re
from collections import Counter

import numpy as np
import pytest
import zstandard
from dump_site import dump_xml, multistream
from hypothesis import given
from hypothesis import strategies as st

from hanvec import HanvecError
from hanvec.io.funnel import Tally
from hanvec.io.jsonlines import json_values
from hanvec.io.text import LIMIT
from hanvec.sources.deduplicate import Seen
from hanvec.sources.extract import extract, paragraphs
from hanvec.sources.fetch.local import list_files
from hanvec.sources.read.formats import read_pages
from hanvec.sources.settings import SourceSettings

TEXT = [
    "数学是研究数量、结构以及空间的一门学科。",
    "长江是亚洲最长的河流，流经十一个省。",
    "今天的天气很好。",
]
A, B, C = TEXT
FILES = {
    "plain.txt": f"{A}\n\n  {B}\u3000\n{C}",
    "lines.jsonl": "".join(json.dumps({"id": 1, "title": "题", "text": text}) + "\n\n" for text in TEXT),
    "unnamed.jsonl": "".join(
        json.dumps({"url": "http://a", "说明": text}, ensure_ascii=False) + "\n" for text in TEXT
    ),
    "nested.json": json.dumps({"data": [{"doc": {"Body": [A, B]}}, {"doc": {"Body": C}}]}, indent=1),
    "array.json": json.dumps([{"content": text} for text in TEXT], indent=2),
    "json_without_suffix": json.dumps({"text": f"{A}\n{B}"}) + "\n" + json.dumps({"text": C}),
    "comma.csv": f'id,text\n1,{A}\n2,"{B}\n{C}"\n',
    "semicolon.CSV": f"2026年导出\n\nID;TEXT\n1;{A}\n;\n2;{B}\n3;{C}\n",
    "hinted.csv": f"sep=;\n编号;正文;备注\n1;{A};\n2;{B};好\n3;{C};\n",
    "headless.tsv": f"1\t{A}\n2\t{B}\n3\t{C}\n",
    "one_column.csv": f"text\n{A}\n{B}\n{C}\n",
    "excel.txt": f"id\tContent\n1\t{A}\n2\t{B}\n3\t{C}\n",
    "wiki_00": f'<doc id="1" url="u" title="数学">\n数学\n\n{A}\n{B}\n</doc>\n'
    f'<doc id="2" title="天">\n天\n{C}\n</doc>\n',
    "wiki_01": json.dumps({"id": "1", "url": "?curid=1", "title": "题", "text": f"题\n{A}\n-{{{B}}}-\n{C}"}),
    "sogou.dat": "".join(f"<doc>\n<url>a&b</url>\n<content>{text}</content>\n</doc>\n" for text in TEXT),
    "trec": f'<DOC id="1">\n<TEXT>\n<P>\n{A}\n</P><P>{B}</P>\n{C}</TEXT></DOC>',
    "by_id.json": json.dumps({str(n): {"text": text} for n, text in enumerate(TEXT)}),
    "tags.csv": f'id,review\n1,"<p style=""宋体"">{A}</p>{B}<br>{C}"',
    "dump.xml": dump_xml({"数学": f"'''{A}'''\n\n{B}", "天": C}).decode(),
}


def read(path, tally=None, **settings):
    found = paragraphs(
        list_files(path), SourceSettings(source="x", public=True, **settings), tally or Tally("extract")
    )
    return [paragraph for batch in found for paragraph in batch]


def write(path, data):
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("gbk", "\r")]
)
def test_every_format_as_it_was_saved(tmp_path, name, encoding, end):
    tally = Tally("extract")
    assert read(write(tmp_path / name, FILES[name].replace("\n", end).encode(encoding)), tally) == TEXT
    assert tally.taken - sum(tally.dropped.values(), Counter()) == tally.given


def test_big5_and_a_named_encoding(tmp_path):
    text = "臺灣位於東亞，面積約三萬六千平方公里，人口集中在西部的平原。"
    assert read(write(tmp_path / "a.txt", text.encode("big5"))) == [text]
    assert read(write(tmp_path / "a.txt", "你好".encode("big5")), encoding="big5") == ["你好"]
    with pytest.raises(HanvecError, match=r"a\.txt, line 2: not valid utf-8"):
        read(write(tmp_path / "a.txt", "好\n".encode() + "你好".encode("gbk")), encoding="utf-8")


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zstandard.compress])
def test_compressed_streams_are_all_read_and_a_cut_is_an_error(tmp_path, pack):
    data = pack(f"{A}\n".encode()) + pack(f"{B}\n{C}".encode())
    assert read(write(tmp_path / "a.txt.z", data)) == TEXT
    with pytest.raises(HanvecError, match=r"a\.txt\.z is .*incomplete"):
        read(write(tmp_path / "a.txt.z", data[:-9]))


def test_a_dump_keeps_only_articles(tmp_path):
    xml = dump_xml({"甲": A, "乙": "#重定向 [[甲]]", "Talk:甲": B, "丙": "{{空}}", "丁": f"{A}\n\n{C}"})
    xml = xml.replace("Talk:甲</title>\n    <ns>0".encode(), "Talk:甲</title><ns>1".encode())
    tally = Tally("extract")
    assert read(write(tmp_path / "a.xml.bz2", multistream(xml)), tally) == [A, C]
    assert [tally.dropped[why]["pages"] for why in ("redirects", "not an article", "no text")] == [1, 1, 1]
    assert tally.dropped["repeated paragraphs"] == {"paragraphs": 1, "characters": len(A)}
    assert read(tmp_path / "a.xml.bz2", deduplicate=False) == [A, A, C]
    assert read(tmp_path / "a.xml.bz2", max_articles=1) == [A]


@pytest.mark.parametrize("fault", ["half", "boundary", "second stream"])
def test_a_cut_or_damaged_dump_leaves_no_output(tmp_path, fault):
    data = multistream(dump_xml({str(n): A * n for n in range(1, 50)}))
    _, second, third = (found.start() for found in re.finditer(b"BZh91AY|BZh9\x17", data))
    broken = {"half": data[: len(data) // 2], "boundary": data[:third]}.get(fault)
    path = write(tmp_path / "a.xml.bz2", broken or data[: second + 1] + b"X" * 8 + data[second + 9 :])
    with pytest.raises(HanvecError, match=r"a\.xml\.bz2 is (incomplete|damaged)"):
        extract([path], tmp_path / "out", SourceSettings(source="x", public=True))
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        (
            "a.jsonl",
            f'{{"text": "{A}"}}\n{{"text": oops}}\n{{"text": "{B}"}}',
            r"a\.jsonl, line 2: not valid JSON",
        ),
        ("a.jsonl", f'{{"text": "{A}"}}\n{{"text": "长', r"line 2: .*incomplete"),
        ("a.json", f'[{{"text": "{A}"}},', "incomplete"),
        ("a.jsonl", f'{{"text": "{A}"}}\n{{"text": "{B}",}}\n', r"line 2: .*\(remove the comma before \}\)"),
        ("a.jsonl", f'{{"text": ["{A}", ]}}', r"line 1: .*\(remove the comma before \]\)"),
        ("a.jsonl", f"{{'text': '{A}'}}", "needs double quotes"),
        ("a.jsonl", f'{{"text": "{A}" "a": 1}}', r"\(expecting ',' delimiter\)"),
        ("a.scel", b"\x40\x15\0\0DCS\x01" + bytes(50), "Sogou dictionary.*Export it as text"),
        ("a.parquet", b"PAR1\x15" + bytes(50), "cannot be opened as Parquet"),
        ("a.xls", b"\xd0\xcf\x11\xe0" + bytes(50), "cannot be opened as a workbook"),
        ("a.jsonl", '{"a":' * 100_000, "nested too deeply"),
        ("a.csv", f"text,id\n{A},1\n{B},x,2\n{C},3\n", r"a\.csv, line 3: 3 cells"),
        ("a.csv", f'id,text\n1,{A}\n2,"{B}\n', "line 3: a quote is never closed"),
        ("a.xml", "<mediawiki>\n<page></title></page></mediawiki>", r"a\.xml, line 2: the dump is damaged"),
        ("a.xml", '<?xml version="1.0"?><p>你好</p>', "not a MediaWiki export"),
        ("a.doc", b"\xd0\xcf\x11\xe0" + bytes(50), "not a text file"),
        ("a.dat", f"<doc>\n<content>{A}</content>\n", "incomplete"),
        ("a.dat", f"<doc>\n<content>{A}\n<doc>\n</doc>", "line 3: the <doc> blocks are damaged"),
        ("wiki_00", f'<doc id="1" title="a">\n{A}', "incomplete"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_bad_files_are_named(tmp_path, name, data, message):
    with pytest.raises(HanvecError, match=message):
        read(write(tmp_path / name, data))


def test_the_text_field_can_be_named(tmp_path):
    path = write(tmp_path / "a.csv", f"Question,Answer\n{A},{B}\n")
    assert read(path, text_field="answer") == [B]
    path = write(tmp_path / "a.tsv", f"{A}\t{B}\n{C}\t{A}\n")
    assert read(path, text_field="2") == [B, A]
    with pytest.raises(HanvecError, match="did you mean 'text'"):
        read(write(tmp_path / "a.jsonl", FILES["lines.jsonl"]), text_field="txt")


def test_every_nested_field_of_prose_is_read_unless_some_are_named(tmp_path, capsys):
    passage = {"id": "第1段", "context": A + B, "qas": [{"question": C, "answers": [{"text": "河流"}]}]}
    path = write(tmp_path / "a.json", json.dumps({"version": "1", "data": [{"paragraphs": [passage]}]}))
    assert read(path) == [A + B, C, "河流"]
    assert read(path, text_field=["question", "data.paragraphs.context"]) == [A + B, C]
    assert not capsys.readouterr().err


def test_a_text_field_is_never_ignored_in_silence(tmp_path, capsys):
    assert read(write(tmp_path / "a.txt", f"体育\t{A}\n财经\t{B}\n"), text_field=2) == [A, B]
    assert read(write(tmp_path / "a.txt", f"{A}\n{B}\n"), text_field=2) == [A, B]
    assert "a.txt: read as plain text" in capsys.readouterr().err


@pytest.mark.parametrize("rows", [2, 300])
@pytest.mark.parametrize("form", ["%s\t%s", "%s,%s", "| %s | %s |"])
def test_prose_below_a_table_is_kept(tmp_path, form, rows):
    table = [form % ("项目", "内容"), *(form % ("甲", f"第{n}项") for n in range(rows))]
    assert read(write(tmp_path / "a.txt", "\n".join([*table, "", A, f"{B},x,y"])))[-2:] == [A, f"{B},x,y"]


def test_bad_bytes_can_be_replaced_and_counted(tmp_path, capsys):
    for name in "ab":
        write(tmp_path / f"{name}.txt", (f"{A}\n" * 2000 + B).encode("gbk") + b"\xff" + name.encode())
    with pytest.raises(HanvecError, match=r"a\.txt, line 2001: not valid gb18030.*errors: replace"):
        read(tmp_path)
    capsys.readouterr()
    assert read(tmp_path, tally := Tally(""), errors="replace") == [A, f"{B}\ufffda", f"{B}\ufffdb"]
    assert tally.notes["bad bytes replaced"] == 2
    guessed, replaced = capsys.readouterr().err.splitlines()
    assert "b.txt: not UTF-8, and read as gb18030" in guessed
    assert "b.txt: bytes that are not valid were replaced" in replaced


@pytest.mark.parametrize(
    ("name", "places"),
    [
        ("plain.txt", [("line", 1, False), ("line", 3, False), ("line", 4, False)]),
        ("lines.jsonl", [("line", 1, True), ("line", 3, True), ("line", 5, True)]),
        ("array.json", [("record", 1, True), ("record", 2, True), ("record", 3, True)]),
        ("semicolon.CSV", [("row", 4, True), ("row", 6, True), ("row", 7, True)]),
        ("sogou.dat", [("line", 1, True), ("line", 5, True), ("line", 9, True)]),
        ("wiki_00", [("line", 1, True), ("line", 7, True)]),
        ("dump.xml", [("article", 0, True)] * 2),
    ],
)
def test_each_page_knows_its_place(tmp_path, name, places):
    pages = list(
        read_pages([write(tmp_path / name, FILES[name])], SourceSettings(source="x", public=True), Tally(""))
    )
    assert [(page.unit, page.number, page.is_document) for page in pages] == places
    assert {page.file for page in pages} == {str(tmp_path / name)}


def test_a_folder_counts_the_files_that_it_leaves_out(tmp_path, capsys):
    (tmp_path / "b").mkdir()
    for name, data in {
        "a.txt": A,
        "b/c.txt": B,
        "d.png": b"\x89PNG\0",
        ".DS_Store": b"\0",
        "e.md": C,
    }.items():
        write(tmp_path / name, data)
    tally = Tally("extract")
    assert read(tmp_path, tally) == TEXT
    assert (tally.taken["files"], tally.given["files"]) == (5, 3)
    assert "d.png" in capsys.readouterr().err


def test_an_escape_in_a_file_name_is_shown_as_text(tmp_path, capsys):
    write(tmp_path / "a.txt", A)
    write(tmp_path / "\x1b[2J.png", b"\x89PNG")
    assert read(tmp_path) == [A]
    assert r"\x1b[2J.png: left out" in capsys.readouterr().err


def test_the_size_limit(tmp_path):
    text = "数" * 2_700_000
    assert read(write(tmp_path / "a.txt", text)) == [text]
    assert read(write(tmp_path / "a.xml", dump_xml({"a": text}))) == [text]
    assert read(write(tmp_path / "a.jsonl", json.dumps({"text": text}))) == [text]
    for name, data in {"a.txt": "x" * (LIMIT + 1), "a.xml": dump_xml({"a": "x" * (LIMIT + 1)})}.items():
        with pytest.raises(HanvecError, match="limit of 16 MB"):
            read(write(tmp_path / name, data))


def test_invisible_marks_split_no_word(tmp_path):
    assert read(write(tmp_path / "a.jsonl", '{"text": "数\\u200b学\\ud800\\u0000好"}')) == ["数学好"]


def test_the_real_dump_leaves_no_markup(shared):
    text = "\n".join(read(shared / "data/dumps/zhwiki-head.xml.bz2"))
    assert len(text) > 100_000
    assert not re.search(r"\{\{|\}\}|\[\[|\]\]|-\{|\}-|</?ref|'''|&[a-z]+;|style=", text)


values = st.recursive(st.text() | st.none() | st.booleans(), lambda inner: st.lists(inner), max_leaves=5)


@given(
    st.lists(st.dictionaries(st.text(), values, max_size=3), max_size=5),
    st.integers(1, 9),
    st.booleans(),
)
def test_json_is_read_across_any_cuts(records, size, array):
    text = json.dumps(records, indent=1) if array else "\n".join(map(json.dumps, records))
    found = list(json_values((text[at : at + size] for at in range(0, len(text), size)), "f"))
    assert [record for _, record in found] == records
    assert array or [line for line, _ in found] == list(range(1, len(records) + 1))


@given(st.lists(st.lists(st.integers(0, 40), max_size=20), max_size=12))
def test_seen_admits_each_key_once(batches):
    seen = Seen()
    admitted = [keys[place] for keys in batches for place in seen.admit(np.array(keys, np.uint64))]
    assert admitted == list(dict.fromkeys(key for keys in batches for key in keys))
