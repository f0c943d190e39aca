import bz2
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hanvec import HanvecError
from hanvec.io import compression

PARTS = [random.Random(size).randbytes(size) for size in (300, 120_000, 0, 200, 500)]
STREAMS = [bz2.compress(part, 1) for part in PARTS]


@pytest.fixture(params=["small", "1", "2"])
def read(request, tmp_path, monkeypatch):
    """Read as a small file is read, and as a large one is on one thread and on two."""
    if request.param != "small":
        monkeypatch.setattr(compression, "LARGE", 0)
        monkeypatch.setenv("HANVEC_WORKERS", request.param)

    def content(data):
        (tmp_path / "a.bz2").write_bytes(data)
        return b"".join(compression.read_bytes(tmp_path / "a.bz2"))

    return content


@pytest.mark.parametrize("padding", [b"", b"\n", b"\r\n", b"\0" * 9])
def test_joined_streams_are_all_read(read, padding):
    assert read(b"".join(stream + padding for stream in STREAMS)) == b"".join(PARTS)
    assert read(STREAMS[2] + STREAMS[0] + STREAMS[2] + padding) == PARTS[0]
    assert read(STREAMS[2] + padding) == b""


def test_a_cut_inside_a_stream_is_an_error(read):
    data = STREAMS[0] + STREAMS[4]
    for end in (*range(len(STREAMS[0]) + 1, len(STREAMS[0]) + 16), *range(-14, 0)):
        with pytest.raises(HanvecError, match=r"a\.bz2 is .*incomplete"):
            read(data[:end])


@pytest.mark.parametrize("after", [0, 1])
def test_no_damage_to_a_streams_start_or_end_gives_less_text(read, after):
    for place in (*range(14), 100, *range(-10, -1)):
        damaged = bytearray(STREAMS[3])
        damaged[place] ^= 255
        with pytest.raises(HanvecError, match=r"a\.bz2 is .*(damaged|incomplete)"):
            read(STREAMS[0] + damaged + STREAMS[4] * after)


@pytest.mark.parametrize("place", [5, 99_900 + 800])
def test_a_damaged_block_of_a_longer_stream_is_an_error(read, place):
    with pytest.raises(HanvecError, match="damaged"):
        read(STREAMS[0] + STREAMS[1][:place] + bytes(3) + STREAMS[1][place + 3 :] + STREAMS[4])


@given(st.lists(st.binary(max_size=200), min_size=1, max_size=4), st.integers(10, 90))
def test_streams_are_read_across_any_cuts(parts, size):
    data = b"".join(map(bz2.compress, parts))
    pieces = (data[at : at + size] for at in range(0, len(data), size))
    assert b"".join(compression.unpack(pieces, "a.bz2")) == b"".join(parts)
