import bz2
import lzma

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from hanvec import HanvecError
from hanvec.io.text import decode, detect, read_lines

CHINESE = "这家酒店位于市中心，交通十分方便。每晚价格包含早餐，房间干净，服务也很周到。"


def read(tmp_path, data, encoding=None):
    (tmp_path / "a.txt").write_bytes(data)
    return "\n".join(read_lines(tmp_path / "a.txt", encoding))


@pytest.mark.parametrize(
    ("text", "encoding", "said"),
    [
        (CHINESE, "gbk", "gb18030"),
        ("青石河 100", "gbk", "gb18030"),
        ("臺灣位於東亞，面積約三萬六千平方公里，人口集中在西部的平原。", "big5", "cp950"),
        (CHINESE, "utf-16", "utf-16"),
        (CHINESE, "utf-32", "utf-32"),
    ],
)
def test_a_detected_encoding_is_right_and_said(tmp_path, capsys, text, encoding, said):
    assert read(tmp_path, text.encode(encoding)) == text
    assert f"a.txt: not UTF-8, and read as {said}." in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (f"{CHINESE}\n1 2", "utf-16-le"),
        (f"{CHINESE}\n1 2", "utf-16-be"),
        ("今日は天気がいいので、公園へ散歩に行きました。", "shift-jis"),
        ("Müller geht über die Straße, und der Bäcker grüßt.", "latin-1"),
        ("Le café était fermé, déjà très tard à Noël.", "latin-1"),
    ],
)
def test_a_rare_encoding_is_refused_until_it_is_named(tmp_path, text, encoding):
    with pytest.raises(HanvecError, match=r"a\.txt(, from line 1 on| is not a text file. If).*`encoding`"):
        read(tmp_path, text.encode(encoding))
    assert read(tmp_path, text.encode(encoding), encoding) == text


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16", "utf-32"])
@pytest.mark.parametrize("part", ["上a{}\n", "上a{} ", "{}", "第一1{}\n"])
def test_a_long_file_is_told_from_a_sample_that_cuts_no_character(tmp_path, encoding, part):
    text = part.format(CHINESE) * 1000 + "完"
    assert read(tmp_path, text.encode(encoding)) == text


def test_the_sample_is_gathered_from_short_pieces():
    data = (CHINESE * 50).encode()
    assert "".join(decode((data[at : at + 7] for at in range(0, len(data), 7)), None)) == CHINESE * 50


@given(st.text("长江的了😀é★℃𠮷 1a,[]{|=\n", min_size=1).filter(lambda text: not text.isascii()))
def test_utf8_is_never_taken_for_anything_else(text):
    assert detect(text.encode()) == "utf-8"


def test_nothing_is_said_of_utf8_or_of_a_named_encoding(tmp_path, capsys):
    assert read(tmp_path, CHINESE.encode("utf-8-sig")) == CHINESE
    assert read(tmp_path, "你好".encode("big5"), "big5") == "你好"
    assert not capsys.readouterr().err
    with pytest.raises(HanvecError, match="unknown encoding 'hex'"):
        read(tmp_path, CHINESE.encode(), "hex")


@pytest.mark.parametrize("named", [None, "gbk"])
@pytest.mark.parametrize("after", ["", "1", "12", "120元", "元"])
def test_the_euro_sign_of_windows_gbk(tmp_path, named, after):
    data = f"{CHINESE}\n早餐5".encode("gbk") + b"\x80" + after.encode("gbk")
    assert read(tmp_path, data, named) == f"{CHINESE}\n早餐5€{after}"


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
def test_one_bad_byte_is_refused_and_placed_once_the_encoding_is_known(tmp_path, encoding):
    line = f"{CHINESE}\n".encode(encoding)
    with pytest.raises(HanvecError, match=r"from line 1 on: .*damaged.*`encoding`"):
        read(tmp_path, 2 * line + b"\xff" + line)
    with pytest.raises(HanvecError, match=f"line 3: not valid {encoding}"):
        read(tmp_path, 2 * line + b"\xff" + line, encoding)
    with pytest.raises(HanvecError, match=f"line 2001: not valid {encoding}"):
        read(tmp_path, 2000 * line + b"\xff" + line)


@given(st.text("甲乙𠀀€a1\r\n"), st.sampled_from(["utf-8", "gb18030", "utf-16"]), st.integers(2, 9))
def test_text_is_decoded_across_any_cuts(text, encoding, size):
    data = text.encode(encoding)
    pieces = (data[at : at + size] for at in range(0, len(data), size))
    assert "".join(decode(pieces, None, encoding)) == text.replace("\r\n", "\n").replace("\r", "\n")


@pytest.mark.parametrize("library", [bz2, lzma])
def test_a_damaged_later_stream_is_an_error_where_the_standard_reader_stops_in_silence(tmp_path, library):
    data = library.compress(b"first\n") + b"X" + library.compress(b"second\n")[1:]
    with pytest.raises(HanvecError, match="damaged"):
        read(tmp_path, data)
    with library.open(tmp_path / "a.txt") as file:
        assert file.read() == b"first\n"


@pytest.mark.parametrize("start", [b"", b"BZ", zstandard.compress(b"a")[:2], bz2.compress(b"a" * 99)[5:]])
def test_a_compressed_name_may_hold_plain_text_but_not_a_stump(tmp_path, start):
    path = tmp_path / "a.txt.bz2"
    path.write_bytes(CHINESE.encode("utf-16"))
    assert list(read_lines(path)) == [CHINESE]
    path.write_bytes(start)
    with pytest.raises(HanvecError, match="damaged or incomplete"):
        list(read_lines(path))
