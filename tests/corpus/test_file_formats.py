import gzip
import html
import io
import quopri
import shutil
import sys
import tarfile
import zipfile
from collections import Counter

import docx
import pypdfium2
import pytest
from docx.oxml import parse_xml
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from hanvec import HanvecError
from hanvec.io import archives
from hanvec.io.funnel import Tally
from hanvec.sources.fetch.local import list_files
from hanvec.sources.read.formats import read_pages
from hanvec.sources.read.markup import html_paragraphs, strip_tags
from hanvec.sources.read.pdf import Line
from hanvec.sources.read.printed import printed_paragraphs, without_running_heads
from hanvec.sources.settings import SourceSettings
from hanvec.text.letters import lines_of

A, B, C = "数学是研究数量的一门学科。", "长江是亚洲最长的河流。", "今天的天气很好。"
SENTENCES = [
    "小镇坐落在两条河流交汇的地方，过去几年里经济发展得很快。",
    "许多年轻人回到家乡开办了自己的小型企业，街道两旁也出现了新的商店。",
    "当地政府请来了几位经验丰富的工程师，重新规划通往车站的道路。",
    "游客可以使用免费的Wi-Fi，也可以在machine learning展馆参观3.5小时。",
    "老人们开始怀念安静的日子，于是有人建议成立一个委员会，专门讨论“怎样保护周围的环境”。",
    "𠮷字很少见，工人可以自行打开文件查看使用方法。",
]
BOOK = ["小镇的变化", *(f"第{n}年，" + "".join((SENTENCES * 3)[n % 6 :][: 1 + n % 7]) for n in range(30))]
W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def pages(path, tally=None, **settings):
    return list(read_pages(list_files(path), SourceSettings(source="x", **settings), tally or Tally("")))


def read(path, tally=None, **settings):
    return [line for page in pages(path, tally, **settings) for line in lines_of(page.text)]


def write(path, data):
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(members):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        for name, content in members.items():
            content, entry = content.encode() if isinstance(content, str) else content, tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return data.getvalue()


def word(paragraphs):
    document = docx.Document()
    for paragraph in paragraphs:
        made = document.add_paragraph(paragraph[:3])
        made.add_run(paragraph[3:]).bold = True
    document.save(data := io.BytesIO())
    return data.getvalue()


def epub(chapters, **more):
    items = "".join(
        f'<item id="c{n}" href="Text/%E7%AB%A0{n}.xhtml" media-type="application/xhtml+xml"/>'
        for n in range(len(chapters))
    )
    spine = "".join(f'<itemref idref="c{n}"/>' for n in reversed(range(len(chapters))))
    page = '<?xml version="1.0" encoding="UTF-8"?><html><head><title/></head><body>%s</body></html>'
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="OEBPS/book.opf"/></container>',
            "OEBPS/book.opf": f'<package xmlns="http://www.idpf.org/2007/opf">{items}{spine}</package>',
            **{f"OEBPS/Text/章{n}.xhtml": page % body for n, body in enumerate(reversed(chapters))},
            **more,
        }
    )


def scan():
    Image.new("L", (60, 80)).save(data := io.BytesIO(), "PDF")
    return data.getvalue()


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    """`BOOK` as Chromium prints it, in several layouts."""
    if not shutil.which("chromium"):
        pytest.skip("needs Chromium")
    from playwright.sync_api import sync_playwright

    styles = {
        "plain": "",
        "justified": "p {text-align: justify; text-indent: 2em; margin: 0; line-height: 2}",
        "columns": "div {columns: 2; font-size: 12px}",
        "vertical": "html {writing-mode: vertical-rl}",
    }
    folder = tmp_path_factory.mktemp("printed")
    body = f"<h1>{BOOK[0]}</h1>" + "".join(f"<p>{paragraph}</p>" for paragraph in BOOK[1:])
    margin = dict.fromkeys(("top", "bottom", "left", "right"), "2cm")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for name, style in styles.items():
            page.set_content(f"<html lang=zh><title>页眉</title><style>{style}</style><div>{body}</div>")
            page.pdf(path=folder / f"{name}.pdf", format="A5", margin=margin, display_header_footer=True)
        # No font has this character. It is printed as an empty box, which the text layer does not name.
        page.set_content(f"<html lang=zh><p>{BOOK[1]}</p><p>\U0010fffd</p>")
        page.pdf(path=folder / "box.pdf")
    first = pypdfium2.PdfDocument(folder / "plain.pdf")[0].get_textpage().get_text_range()
    if BOOK[0] not in first or "𠮷" not in first:
        pytest.skip("needs a Chinese font with rare characters, such as Noto CJK")
    return folder


def test_one_text_gives_the_same_tokens_in_every_format(tmp_path, printed, cli):
    wrapped = ["\n".join(text[at : at + 30] for at in range(0, len(text), 30)) for text in BOOK]
    wrapped = [one if "Wi-Fi" not in whole else whole for one, whole in zip(wrapped, BOOK, strict=True)]
    body = "".join(f"<p>{html.escape(text).replace('经济', '<b>经</b>济')}</p>\n" for text in wrapped)
    files = {
        "a.txt": "\n".join(BOOK),
        "a.md": "# " + "\n\n".join(wrapped).replace("经济", "**经**[济](http://example.com/地址)"),
        "a.html": f"<!DOCTYPE html><title>页眉</title><style>p {{font-family: 宋体}}</style>{body}",
        "a.docx": word(BOOK),
        "a.epub": epub([body]),
        "a.pdf": (printed / "plain.pdf").read_bytes(),
    }
    shown = [cli("text", write(tmp_path / name, data), "--keep", "all") for name, data in files.items()]
    assert "经济 发展" in shown[0].out
    assert [(one.out, one.err) for one in shown] == [(shown[0].out, "")] * len(files)


@pytest.mark.parametrize("layout", ["justified", "columns", "vertical"])
def test_no_word_is_cut_by_a_line_a_column_or_a_page(printed, layout):
    found = pages(printed / f"{layout}.pdf")
    paragraphs = [line for page in found for line in lines_of(page.text)]
    assert "".join(paragraphs).replace(" ", "") == "".join(BOOK).replace(" ", "")
    assert all(paragraph.endswith("。") for paragraph in paragraphs[1:])
    assert len(paragraphs) >= len(BOOK) - 4
    assert (found[0].unit, found[0].number) == ("page", 1) and found[-1].number > 1


def test_a_running_head_goes_but_not_the_repeated_lines_of_a_form():
    def page(number):
        texts = ["年度报告", *(f"第{n}项：合格。" for n in range(5))]
        return [Line(text, number, 50, 150, 800 - 20 * n, 12, 595, False) for n, text in enumerate(texts)]

    sheets = [page(number) for number in range(4)]
    assert without_running_heads(sheets) == [lines[1:] for lines in sheets]


def test_a_footnote_does_not_cut_the_paragraph_that_runs_past_it():
    def lines(text, page, top, size):
        width = 480 // size
        parts = [text[at : at + width] for at in range(0, len(text), width)]
        return [
            Line(part, page, 50, 50 + size * len(part), top - 1.5 * size * n, size, 595, False)
            for n, part in enumerate(parts)
        ]

    body, note = "".join(SENTENCES[:3]) * 2, "①" + SENTENCES[4] + SENTENCES[0]
    sheets = [lines(body[:80], 1, 200, 12) + lines(note, 1, 100, 9), lines(body[80:], 2, 800, 12)]
    sheets[1] += lines(C, 2, 700, 12)
    assert list(printed_paragraphs(sheets)) == [(1, body), (1, note), (2, C)]


def test_a_character_that_a_pdf_does_not_name_is_warned_of(printed, capsys):
    pages(printed / "plain.pdf")
    assert capsys.readouterr().err == ""
    pages(printed / "box.pdf")
    assert "box.pdf: some characters are drawn but not named" in capsys.readouterr().err


def test_a_scan_is_counted_and_named(tmp_path, printed, capsys):
    with pytest.raises(HanvecError, match=r"scan\.pdf is a scanned PDF"):
        read(write(tmp_path / "scan.pdf", scan()))
    mixed = pypdfium2.PdfDocument(printed / "plain.pdf")
    mixed.import_pages(pypdfium2.PdfDocument(scan()))
    mixed.save(tmp_path / "mixed.pdf")
    assert len(read(tmp_path, tally := Tally(""))) == len(BOOK)
    assert tally.dropped["scanned PDFs"] == {"files": 1}
    assert tally.dropped["scanned pages of PDFs"] == {"pages": 1}
    said = capsys.readouterr().err
    assert "scan.pdf: left out, as it is a scanned PDF" in said and "mixed.pdf: some pages are scans" in said


def test_a_missing_reader_names_its_extra(tmp_path, monkeypatch):
    write(tmp_path / "a.pdf", scan())
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(HanvecError, match=r"a\.pdf .*pip install 'hanvec\[documents\]'"):
        read(tmp_path / "a.pdf")


def test_word_tables_changes_and_pinyin(tmp_path):
    document = docx.Document()
    document.add_table(1, 2).cell(0, 0).merge(document.tables[0].cell(0, 1)).text = A
    document.sections[0].header.paragraphs[0].text = "页眉"
    runs = (
        "<w:r><w:t>长江是</w:t></w:r><w:del><w:r><w:delText>欧洲</w:delText></w:r></w:del>"
        "<w:ins><w:r><w:t>亚洲</w:t></w:r></w:ins><w:r><w:ruby><w:rt><w:r><w:t>zuì</w:t></w:r></w:rt>"
        "<w:rubyBase><w:r><w:t>最</w:t></w:r></w:rubyBase></w:ruby></w:r>"
        f"<w:r><w:t>长的河流。</w:t><w:br/><w:t>{C}</w:t></w:r>"
    )
    document.element.body.append(
        parse_xml(f"<w:sdt {W}><w:sdtContent><w:p>{runs}</w:p></w:sdtContent></w:sdt>")
    )
    document.save(tmp_path / "no suffix")
    assert read(tmp_path / "no suffix") == [A, B, C]


STRICT = 'xmlns:w="http://purl.oclc.org/ooxml/wordprocessingml/main"'


def package(body, parts=None, namespace=W, main="word/document.xml"):
    """A Word file whose `parts` are linked from its body: by id, a type, a name and content or None."""
    parts = parts or {}
    link = '<Relationship Id="%s" Type="http://example.com/%s" Target="%s"/>'
    links = "".join(link % (id, kind, name) for id, (kind, name, _) in parts.items())
    return zipped(
        {
            "[Content_Types].xml": "",
            "_rels/.rels": f"<Relationships>{link % ('a', 'officeDocument', main)}</Relationships>",
            main: f'<w:document {namespace} xmlns:r="r"><w:body>{body}</w:body></w:document>',
            f"word/_rels/{main[5:]}.rels": f"<Relationships>{links}</Relationships>",
            **{
                name[1:] if name[0] == "/" else f"word/{name}": data
                for _, name, data in parts.values()
                if data
            },
        }
    )


def paragraph(text, properties="", style=""):
    run = f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/><w:rPr><w:vanish/></w:rPr></w:pPr>{run}</w:p>'


def test_words_hidden_text_is_counted_and_not_read(tmp_path):
    styles = (
        f'<w:styles {W}><w:style w:styleId="a"><w:rPr><w:vanish/></w:rPr></w:style>'
        '<w:style w:styleId="b"><w:basedOn w:val="a"/></w:style></w:styles>'
    )
    body = paragraph(A) + paragraph("一", "<w:vanish/>") + paragraph("二", '<w:rStyle w:val="a"/>')
    body += paragraph("三", style="b") + paragraph(B, '<w:vanish w:val="0"/>', style="a")
    data = package(body, {"1": ("styles", "styles.xml", styles)})
    assert read(write(tmp_path / "a.docx", data), tally := Tally("")) == [A, B]
    assert tally.dropped == {"hidden text": {"characters": 3}}


def test_a_part_of_a_word_file_that_cannot_be_read_is_counted(tmp_path, capsys):
    body = paragraph(A) + '<w:altChunk r:id="1"/><w:altChunk r:id="2"/>'
    data = package(body, {"1": ("aFChunk", "a.rtf", r"{\rtf1 a}"), "2": ("aFChunk", "gone.html", None)})
    assert read(write(tmp_path / "a.docx", data), tally := Tally("")) == [A]
    assert tally.dropped == {"parts of Word files that cannot be read": {"pages": 2}}
    assert "a.docx: a part is missing or is RTF" in capsys.readouterr().err


MHT = (
    'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="b"\n\n--b\nContent-Type: text/html\n'
    "Content-Transfer-Encoding: quoted-printable\n\n%s\n--b--\n"
)
FILES = {
    "macros.docm": package("".join(map(paragraph, (A, B, C))), {"1": ("image", "../NULL", None)}),
    "strict.docx": package(
        paragraph(A) + paragraph(B),
        {"1": ("footnotes", "footnotes.xml", f"<w:footnotes {STRICT}>{paragraph(C)}</w:footnotes>")},
        STRICT,
        "word/document2.xml",
    ),
    "chunks.docx": package(
        "".join(f'<w:altChunk r:id="{id}"/>' for id in "123"),
        {
            "1": ("aFChunk", "/a.dat", f"<p>{A}</p>"),
            "2": ("aFChunk", "b.mht", MHT % quopri.encodestring(f"<p>{B}</p>".encode()).decode()),
            "3": ("aFChunk", "c.docx", package(paragraph(C))),
        },
    ),
    "a.mht": MHT % quopri.encodestring(f"<p>{A}<p>{B}<p>{C}".encode("gbk")).decode(),
    "readings.vtt": f"WEBVTT\n\n00:01.000 --> 00:02.000\n<c.red>{A[:3]}</c><00:01.500>{A[3:]}&nbsp;\n"
    f"<ruby>长<rt.a>cháng</ruby>{B[1:]}\n\n00:03.000 --> 00:04.000\n&lrm;&#20170;{C[1:]}\n",
    "entities.srt": f"1\n00:00:01,000 --> 00:00:02,000\n{A}&nbsp;\n<ruby>长<rt>cháng</rt></ruby>{B[1:]}\n{C}",
    "a.html": "<title>题</title><nav><a>首页</a></nav>"
    "<article>数学是研究\n  数<i>量</i>的一门学科&#12290;<!-- 注 -->"
    f"<script>'<p>脚本'</script><div hidden>隐藏</div><table><td><ruby>长<rt>cháng</rt></ruby>{B[1:]}<td>{C}",
    "deep.html": "<div><font>" * 2000 + f"{A}<br>{B}</body></html><p>{C}",
    "page.txt": f"<!DOCTYPE html><pre>{A}\n{B}</pre><pre><code>代码</code></pre>{C}",
    "a.md": f"---\ntitle: 题\n---\n| {A} |\n|---|\n\n```\n代码\n```\n![图](a.png)\n\n    {B}\n{C}\n",
    "a.srt": "".join(
        f"{n}\n00:00:0{n},000 --> 00:00:0{n},500\n<i>{t}</i>\n\n" for n, t in enumerate((A, B, C))
    ),
    "a.vtt": f"WEBVTT\n\nNOTE 注释\n\n00:01.000 --> 00:02.000\n<v 张三>{A}\n{B}\n\nNOTE 注释\n\n"
    f"第二句\n00:03.000 --> 00:04.000 align:start\n{C}\n",
    "a.ass": "[Script Info]\nScriptType: v4.00+\n[V4+ Styles]\n[Events]\n"
    f"Dialogue: 0,0:00:01.00,0:00:03.00,Default,张三,0,0,0,,{A}\\N{{\\fn黑体}}{B}\n"
    "Comment: 0,0:00:01.00,0:00:03.00,Default,,0,0,0,,注释\n"
    f"Dialogue: 0,0:00:04.00,0:00:05.00,Default,,0,0,0,,{C}\n",
    "a.epub": epub([f"<p>{A}</p><p>{B}</p>", f"<h1>{C}</h1>"]),
    "a.zip": zipped({"b/c.csv": f"text\n{C}", "a.docx": word([A, B]), "__MACOSX/._a": "\0", ".git/a": "无"}),
    "a.tgz": gzip.compress(
        tarred({"a.txt.gz": gzip.compress(A.encode()), "b.zip": zipped({"b": f"{B}\n{C}"})})
    ),
    "a.zip.gz": gzip.compress(zipped({"a.txt": f"{A}\n{B}\n{C}"})),
}


@pytest.mark.parametrize("name", FILES)
def test_only_the_prose_is_read_and_the_rest_is_counted(tmp_path, name):
    tally = Tally("")
    assert read(write(tmp_path / name, FILES[name]), tally) == [A, B, C]
    assert tally.taken - sum(tally.dropped.values(), Counter()) == tally.given


def test_the_format_setting_overrules_the_suffix(tmp_path):
    assert read(write(tmp_path / "a.dat", f"# {A}"), format="markdown") == [A]
    assert read(write(tmp_path / "a.csv", f"id,text\n1,{A}"), format="text") == ["id,text", f"1,{A}"]


def test_members_are_placed_by_names_in_gbk_and_stay_below_their_archive(tmp_path):
    data = zipped({"XXXX/a.txt": f"\n{A}", "/../b.txt": B}).replace(b"XXXX", "判决".encode("gbk"))
    places = [(page.file, page.number) for page in pages(write(tmp_path / "a.zip", data))]
    assert places == [(str(tmp_path / "a.zip/b.txt"), 1), (str(tmp_path / "a.zip/判决/a.txt"), 2)]


def test_documents_that_cannot_be_opened_do_not_stop_a_folder(tmp_path, capsys):
    locked = {"META-INF/encryption.xml": '<e><CipherReference URI="OEBPS/Text/章0.xhtml"/></e>'}
    broken = {"a.docx": word([A])[:999], "b.pdf": scan()[:99], "c.epub": epub([A], **locked), "d.srt": "无"}
    broken |= {"deep.html": "<b>" * 6000, "open.ass": FILES["a.ass"] + "{" * 200}
    for name, data in {**broken, "e.txt": A, "f.pptx": zipped({"[Content_Types].xml": ""})}.items():
        write(tmp_path / name, data)
    assert read(tmp_path, tally := Tally("")) == [A]
    assert tally.dropped == {"files that cannot be opened": {"files": 6}, "not text": {"files": 1}}
    said = capsys.readouterr().err
    assert all(name in said for name in [*broken, "f.pptx"])


@pytest.mark.parametrize(
    "harm",
    [
        lambda members: zipped(members)[:-30],
        lambda members: zipped(members)[:40] + b"XX" + zipped(members)[42:],
        lambda members: tarred(members)[:1024],
        lambda members: tarred(members)[:520],
        lambda members: tarred(members)[:1030] + b"XX" + tarred(members)[1032:],
        lambda members: gzip.compress(tarred(members))[:-4],
    ],
)
def test_a_cut_or_damaged_archive_is_never_a_shorter_one(tmp_path, harm):
    with pytest.raises(HanvecError, match=r"damaged|incomplete"):
        read(write(tmp_path / "a", harm({"a.txt": A, "b.txt": B})))


def test_the_limits_of_an_archive(tmp_path, monkeypatch):
    nested = A
    for _ in range(archives.DEEPEST + 1):
        nested = zipped({"a": nested})
    assert not read(write(tmp_path / "a.zip", nested), tally := Tally(""))
    assert tally.dropped == {"archives nested too deeply": {"files": 1}}
    monkeypatch.setattr(archives, "FREE", 10**5)
    lines = b"a\n" * 10**6
    for bomb in (
        zipped({"a": lines}),
        zipped({"a.gz": gzip.compress(lines)}),
        gzip.compress(tarred({"a": lines})),
    ):
        with pytest.raises(HanvecError, match="limit of 200 times its size"):
            read(write(tmp_path / "a.zip", bomb))
    monkeypatch.setattr(archives, "MOST_MEMBERS", 1)
    with pytest.raises(HanvecError, match="limit of 1 files"):
        read(write(tmp_path / "a.zip", zipped({"a": A, "b": B})))


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ("手&#26426;&amp;nbsp;&hellip;&lt;br&gt;好", "手机\xa0…\n好"),
        ("<P class='宋体'>物<o:p></o:p>流<img src=a.png></p>", "\n物流\n"),
        ("前<style>p {宋体}</style><!-- 注 -->后", "前后"),
        ("a<b 且 c>d，List<String>，<红楼梦>，R&D，?a=1&copy=2", None),
    ],
)
def test_tags_and_entities_in_a_field(field, text):
    assert strip_tags(field) == (text or field)


@given(
    st.lists(
        st.sampled_from(["<p>", "</p>", "<b>", "</b>", "<br/>", "<td>", "</div>", "<pre>", "\n", *"甲乙"])
    )
)
def test_no_soup_of_tags_loses_a_character(parts):
    text = "".join(part for part in parts if part in "甲乙")
    assert "".join(html_paragraphs("".join(parts), None)) == text
    assert "".join(strip_tags("".join(parts)).split()) == text
