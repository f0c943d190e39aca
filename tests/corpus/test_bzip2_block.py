"""The compiled decoder against libbz2."""

import bz2
import random

from hypothesis import given
from hypothesis import strategies as st

from hanvec.io import bzip2
from hanvec.io.bzip2_block import decode_block


def blocks(data, level=9):
    spans = bzip2._spans(iter([bz2.compress(data, level)]), bzip2.FIRST_MARK)
    return [span for span in spans if span.bits(0, bzip2.MARK_BITS) == bzip2.BLOCK]


def decoded(data, level=9):
    return b"".join(decode_block(span.data, span.start, span.stop) for span in blocks(data, level))


@given(st.lists(st.tuples(st.binary(min_size=1, max_size=40), st.integers(1, 600)), min_size=1, max_size=6))
def test_runs_and_repeats_come_back(parts):
    data = b"".join(part * times for part, times in parts)
    assert decoded(data) == data


def test_blocks_with_long_codes_and_many_segments_come_back():
    rng = random.Random(0)
    data = bytes(rng.choices(range(256), [0.93**byte for byte in range(256)], k=250_000))
    assert decoded(data, 1) == data


@given(st.data())
def test_a_damaged_block_is_refused_or_still_right(choices):
    data = "".join(map(chr, range(0x4E00, 0x5200, 3))).encode() * 3
    (span,) = blocks(data)
    damaged = bytearray(span.data)
    for place in choices.draw(st.lists(st.integers(6, len(damaged) - 1), min_size=1, max_size=3)):
        damaged[place] = choices.draw(st.integers(0, 255))
    stop = choices.draw(st.just(span.stop) | st.integers(80, span.stop))
    assert decode_block(bytes(damaged[: -(-stop // 8)]), span.start, stop) in (None, data)


def test_a_block_that_expands_too_far_is_left_to_libbz2():
    data = bytes(3_000_000)
    (span,) = blocks(data)
    assert decode_block(span.data, span.start, span.stop) is None
    assert [block for _, block in bzip2.decompress_from(iter([bz2.compress(data)[4:]]), 32, True)] == [data]
