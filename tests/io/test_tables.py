import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hanvec.io.columns import TEXT, WORD
from hanvec.io.tables import parse_list, parse_table

cell = st.text('甲乙,;|"\t\n ', max_size=6).map(lambda text: f"丙{text}丁")


@given(st.lists(cell, min_size=1, max_size=6), st.sampled_from("\t,;|"), st.sampled_from(["", "导出\n\n"]))
def test_what_a_spreadsheet_saves_reads_back(texts, separator, title):
    rows = [[str(number), text] for number, text in enumerate(texts)]
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator, lineterminator="\n").writerows([["ID", "Text"], *rows])
    table = parse_table((title + saved.getvalue()).split("\n"), "a.csv", TEXT)
    assert (table.column(TEXT), len(table.above)) == (1, bool(title))
    assert [row.cells for row in table.rows] == rows


@pytest.mark.parametrize(
    ("line", "cells"),
    [
        ("青石河 100 ns", ["青石河 100 ns"]),
        ("Hello, World\t100", ["Hello, World", "100"]),
        ("的，了、是,", ["的", "了", "是"]),
        ('"Windows 10" 100', ["Windows 10", "100"]),
        ('"甲,""乙""" , 3', ['甲,"乙"', "3"]),
        ('"', ['"']),
        ("#1机组", ["#1机组"]),
        ("#", ["#"]),
        ("#pragma \t 14834", ["#pragma", "14834"]),
        ("#话题#", ["#话题#"]),
        ("#１机组", ["#１机组"]),
        ("#my own terms", None),
        ("C#  # a language", ["C#"]),
        ("# a note", None),
        ("#医学术语", None),
        ("// a note", None),
        ("###", None),
        (",,\u200b", None),
    ],
)
def test_a_line_of_a_list(line, cells):
    assert [row.cells for row in parse_list([line], "a.txt").rows] == ([cells] if cells else [])


@pytest.mark.parametrize("first", ["术语", "术语\tn", "术语,100"])
def test_a_word_that_could_name_a_column_is_a_word(first):
    table = parse_list(["青石河", first, "北湾\t3"], "a.txt")
    assert (table.header, len(list(table.rows))) == (None, 3)


def test_a_list_with_a_title_and_a_header():
    table = parse_list(["我的词表", "", "id;Term;频率", "1;青石河;3", "id;Term;频率", "2,北湾"], "a.txt")
    assert [row.line for row in table.above] == [1]
    assert [(row.line, row.cell(table.column(WORD))) for row in table.rows] == [(4, "青石河"), (6, "北湾")]
