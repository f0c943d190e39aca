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


def test_every_distance_of_the_move_to_front_comes_back():
    data = random.Random(0).randbytes(30_000)
    assert decoded(data) == data


@given(st.lists(st.tuples(st.sampled_from([bzip2.BLOCK, bzip2.END]), st.integers(0, 70))), st.integers(0, 30))
def test_marks_are_found_at_every_bit(planted, searched):
    bits = "".join("1" * gap + f"{mark:048b}" for mark, gap in planted) + "1" * 8
    bits += "1" * (-len(bits) % 8)
    data = int(bits, 2).to_bytes(len(bits) // 8)
    for marks in ([bzip2.BLOCK], [bzip2.BLOCK, bzip2.END]):
        patterns = tuple(f"{mark:048b}" for mark in marks)
        expected = [at for at in range(8 * searched, len(bits)) if bits.startswith(patterns, at)]
        assert sorted(bzip2._marks(data, searched, marks)) == expected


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
