"""Which fields of a table or of JSON are read, in every format. Every person is made up."""

import csv
import io
import json
import zipfile
from collections import Counter
from xml.sax.saxutils import escape

import pyarrow
import pytest
from pyarrow import parquet

from hanvec import HanvecError
from hanvec.io.funnel import Tally
from hanvec.io.records import read_records
from hanvec.io.tables import table_lines
from hanvec.privacy.forget import read_forget_file
from hanvec.sources.read.formats import read_pages
from hanvec.sources.settings import SourceSettings

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
QUESTIONS = ["怎样注销账户", "能开发票吗", "运费多少", "退款几天到账"]
ANSWERS = [f'请在设置页面找到第{n}项，\n点击"提交"以后等待处理。' for n in range(4)]
ROWS = [
    [f"（2026）京01民终{n}号", f"2026年3月{n + 1}日 星期一", "售后服务中心", name, QUESTIONS[n], ANSWERS[n]]
    for n, name in enumerate(["陈砚书", "欧阳青岚", "孟星遥", "韩照野"])
]
EXPECTED = [f"{question}\n{answer}" for question, answer in zip(QUESTIONS, ANSWERS, strict=True)]


def workbook(path, sheets):
    def cell(value):
        return (
            f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'
            if isinstance(value, str)
            else f"<c><v>{value}</v></c>"
        )

    names = "".join(f'<sheet name="{name}" r:id="r{n}"/>' for n, name in enumerate(sheets))
    links = "".join(f'<Relationship Id="r{n}" Target="worksheets/{n}.xml"/>' for n in range(len(sheets)))
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("[Content_Types].xml", "")
        link = f'<Relationship Id="a" Type="{OFFICE}/officeDocument" Target="xl/workbook.xml"/>'
        book.writestr("_rels/.rels", f"<Relationships>{link}</Relationships>")
        book.writestr("xl/workbook.xml", f'<workbook xmlns:r="{OFFICE}"><sheets>{names}</sheets></workbook>')
        book.writestr(
            "xl/_rels/workbook.xml.rels",
            f"<Relationships>{links}</Relationships>".replace(
                " Target", f' Type="{OFFICE}/worksheet" Target'
            ),
        )
        for n, rows in enumerate(sheets.values()):
            data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
            book.writestr(f"xl/worksheets/{n}.xml", f"<worksheet><sheetData>{data}</sheetData></worksheet>")
    return path


def save(path, header, rows):
    records = [dict(zip(header, row, strict=True)) for row in rows] if header else []
    table = [header, *rows] if header else rows
    if path.suffix == ".xlsx":
        return workbook(path, {"一": table})
    if path.suffix == ".parquet":
        parquet.write_table(pyarrow.Table.from_pylist(records), path)
    elif path.suffix == ".jsonl":
        path.write_text("\n".join(map(json.dumps, records)))
    else:
        csv.writer(text := io.StringIO(), delimiter="," if path.suffix == ".csv" else "\t").writerows(table)
        path.write_text(text.getvalue(), "utf-8", newline="")
    return path


def pages(path, tally=None, **settings):
    return list(read_pages([path], SourceSettings(source="x", **settings), tally or Tally("")))


def texts(path, tally=None, **settings):
    return [page.text for page in pages(path, tally, **settings)]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".parquet", ".xlsx"])
@pytest.mark.parametrize(
    "header", ["case,day,department,who,ask,answer", "f1,f2,f3,f4,f5,f6", "单子,哪天,归口,经办,咨询,处理"]
)
def test_prose_is_read_and_ids_dates_labels_and_names_are_counted(tmp_path, suffix, header):
    path, tally = save(tmp_path / f"a{suffix}", header.split(","), ROWS), Tally("")
    assert texts(path, tally) == EXPECTED
    assert tally.dropped["fields other than the text"] == {
        "characters": sum(len(cell.replace(" ", "")) for row in ROWS for cell in row[:4])
    }
    assert tally.taken - sum(tally.dropped.values(), Counter()) == tally.given
    assert [list(record.fields.values()) for record in read_records(path)] == ROWS
    assert texts(path, text_field=5) == QUESTIONS


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize(
    "rows",
    [
        ROWS,
        [["问题", answer] for answer in ANSWERS],
        [["好评", "不错"], *(["好评", text] for text in ANSWERS)],
    ],
)
def test_a_first_row_of_data_is_no_header(tmp_path, suffix, rows):
    assert len(texts(save(tmp_path / f"a{suffix}", None, rows))) == len(rows)


def test_a_field_that_appears_late_is_read(tmp_path):
    records = [{"label": "体育", "title": f"第{n}号通知"} for n in range(450)] + [{"详情": ANSWERS[0]}]
    (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert texts(path)[-2:] == ["第449号通知", ANSWERS[0]]
    assert list(filter(None, texts(path, text_field="详情"))) == [ANSWERS[0]]
    with pytest.raises(HanvecError, match="no text field '内容'"):
        texts(path, text_field="内容")


def test_people_are_not_prose_whatever_they_call_themselves(tmp_path):
    rows = [
        ["努力，再努力！", "陈砚书,孟星遥", "今天的晚霞真漂亮"],
        ["夜跑的蜗牛", "韩照野,柳听澜", "地铁又晚点"],
    ]
    assert texts(save(tmp_path / "a.csv", ["用户昵称", "当事人", "微博正文"], rows)) == [
        row[2] for row in rows
    ]


def test_records_with_no_prose_give_their_words(tmp_path):
    path = save(tmp_path / "a.jsonl", ["category", "term"], [["地理名词", "长江"], ["地理名词", "黄河"]])
    assert texts(path) == ["长江", "黄河"]


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet"])
def test_a_records_title_is_in_its_place(tmp_path, suffix):
    path = save(tmp_path / f"a{suffix}", ["Title", "text"], [["青石河", ANSWERS[0]]])
    assert [(page.name, page.title, page.text) for page in pages(path, text_field="text")] == [
        ("青石河", None, ANSWERS[0])
    ]


def test_every_sheet_is_read_and_placed(tmp_path):
    first = [["工单导出"], [], ["编号", "内容"], [1, ANSWERS[0]], [2, ANSWERS[1]]]
    path = workbook(tmp_path / "a.xlsx", {"三月": first, "空": [], "说明": [[ANSWERS[2]]]})
    assert [(page.file.removeprefix(str(path)), page.number, page.text) for page in pages(path)] == [
        ("/三月", 4, ANSWERS[0]),
        ("/三月", 5, ANSWERS[1]),
        ("/说明", 1, ANSWERS[2]),
    ]
    assert list(filter(None, texts(path, text_field="内容"))) == ANSWERS[:2]


def test_a_word_list_may_be_a_workbook_and_a_workbooks_name_may_hold_text(tmp_path):
    path = workbook(tmp_path / "a.xlsx", {"一": [["青石河", 100]], "二": [["北湾\n学院"]]})
    assert list(table_lines(path)) == ["青石河\t100", "北湾 学院"]
    assert texts(save(tmp_path / "a.xls", ["问题", "回答"], [row[4:] for row in ROWS])) == EXPECTED


def test_each_sheet_of_a_forget_list_has_its_own_column_of_names(tmp_path):
    sheets = {"一": [["姓名", "部门"], ["欧阳青岚", "销售"]], "二": [["部门", "姓名"], ["财务", "陈砚书"]]}
    assert read_forget_file(workbook(tmp_path / "a.xlsx", sheets)) == ("欧阳青岚", "陈砚书")
