"""A dump that is cut into pieces gives just what it gives when it is read from start to end."""

import bz2
import random

import pytest
from dump_site import dump_xml
from hypothesis import given, settings
from hypothesis import strategies as st

from hanvec import HanvecError
from hanvec.io import shards
from hanvec.io.funnel import Tally
from hanvec.io.shards import list_shards, map_shards, read_places, read_shard
from hanvec.sources import batches, pieces
from hanvec.sources import resume as marks
from hanvec.sources.extract import extract, paragraphs
from hanvec.sources.settings import SourceSettings
from hanvec.text.settings import TextSettings
from hanvec.text.tokenizer import Tokenizer

SETTINGS = SourceSettings(source="zhwiki")


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setenv("HANVEC_WORKERS", "1")
    monkeypatch.setattr(pieces, "SMALLEST", 1200)
    monkeypatch.setattr(pieces, "_READ", 97)
    monkeypatch.setattr(batches, "BATCH", 300)


def export(count, seed=0, length=40):
    rng, articles = random.Random(seed), {}
    for number in range(count):
        text = "".join(chr(rng.randrange(0x4E00, 0x9000)) for _ in range(rng.randrange(length)))
        articles[f"条目{number}"] = rng.choice([f"{text}\n\n这一段到处都有。", text, "#重定向 [[甲]]", "123"])
    return dump_xml(articles)


def streams(xml, size):
    """Streams that end anywhere, even inside a tag or a character."""
    return b"".join(bz2.compress(xml[at : at + size]) for at in range(0, len(xml), size))


def placed(batch, places):
    pages = places.pages_of_paragraphs().tolist()
    return [(places.name(p), places.documents[p], text) for p, text in zip(pages, batch, strict=True)]


def stored(folder):
    return [row for shard in list_shards(folder) for row in placed(read_shard(shard), read_places(shard))]


def assert_same_as_in_order(files, out):
    tally = Tally("extract")
    expected = [row for batch in paragraphs(files, SETTINGS, tally) for row in placed(batch, batch.places)]
    assert extract(files, out, SETTINGS) == tally
    assert stored(out) == expected


@settings(max_examples=20)
@given(seed=st.integers(0, 999), size=st.integers(200, 900), plain=st.booleans())
def test_pieces_may_start_anywhere(tmp_path_factory, seed, size, plain):
    folder = tmp_path_factory.mktemp("dump")
    files = [folder / "a.xml", folder / "b.xml"]
    for number, file in enumerate(files):
        xml = export(36, seed + number)
        file.write_bytes(xml if plain else streams(xml, size))
    cut = pieces.cut_dump(files)
    assert len(cut) > len(files)
    assert sum(len(list(piece.read(Tally("extract")))) for piece in cut) > 20  # no piece has a fault
    assert_same_as_in_order(files, folder / "out")


def test_one_stream_is_cut_at_its_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "SMALLEST", 150_000)
    monkeypatch.setattr(pieces, "COMPILED", 0)
    monkeypatch.setattr(pieces, "_READ", 1 << 14)
    (tmp_path / "a.xml.bz2").write_bytes(bz2.compress(export(170, length=7000), 1))
    cut = pieces.cut_dump([tmp_path / "a.xml.bz2"])
    assert any(piece.start % 8 for piece in cut)
    assert all(list(piece.read(Tally("extract"))) for piece in cut)
    assert_same_as_in_order([tmp_path / "a.xml.bz2"], tmp_path / "out")


def test_a_page_longer_than_a_piece_is_still_read(tmp_path):
    (tmp_path / "a.xml").write_bytes(export(6, length=4000))
    assert_same_as_in_order([tmp_path / "a.xml"], tmp_path / "out")


@pytest.mark.parametrize("fault", ["cut", "no footer", "changed byte"])
def test_a_damaged_dump_is_still_an_error(tmp_path, fault):
    xml = export(40)
    data = streams(xml, 500)
    broken = {
        "cut": data[:-300],
        "no footer": streams(xml.removesuffix(b"</mediawiki>\n"), 500),
        "changed byte": data[:4000] + bytes([data[4000] ^ 255]) + data[4001:],
    }
    (tmp_path / "a.xml.bz2").write_bytes(broken[fault])
    with pytest.raises(HanvecError, match=r"a\.xml\.bz2.* (incomplete|damaged)"):
        extract([tmp_path / "a.xml.bz2"], tmp_path / "out", SETTINGS)
    assert not (tmp_path / "out").exists()


def test_a_late_fault_leaves_nothing_of_the_pieces_before_it(tmp_path, monkeypatch):
    (tmp_path / "a.xml").write_bytes(export(60))
    clean = marks._clean_piece
    monkeypatch.setattr(marks, "_clean_piece", lambda cleaner, piece: piece.stop and clean(cleaner, piece))
    assert_same_as_in_order([tmp_path / "a.xml"], tmp_path / "out")


def test_tabs_in_a_title_or_a_page_survive_the_file_of_a_piece(tmp_path):
    pages = {f"条\t目{n}": f"第{n}段有\t制表符。\n\n第{n}段还有&#9;另一种。" for n in range(60)}
    (tmp_path / "a.xml").write_bytes(dump_xml(pages))
    assert len(pieces.cut_dump([tmp_path / "a.xml"])) > 1
    assert_same_as_in_order([tmp_path / "a.xml"], tmp_path / "out")
    assert [text for _, _, text in stored(tmp_path / "out")[:2]] == ["第0段有 制表符。", "第0段还有 另一种。"]


def test_an_interrupted_extraction_does_only_what_is_left(tmp_path, monkeypatch):
    files, work = [tmp_path / "a.xml"], tmp_path / "work"
    files[0].write_bytes(export(60))
    whole, count = extract(files, tmp_path / "whole", SETTINGS), len(pieces.cut_dump(files))
    clean, done = marks._clean_piece, []

    def until_killed(cleaner, piece):
        done.append(piece)
        if len(done) == 5:
            raise KeyboardInterrupt
        return clean(cleaner, piece)

    def interrupt():
        done.clear()
        with pytest.raises(KeyboardInterrupt):
            extract(files, tmp_path / "out", SETTINGS, work=work)

    monkeypatch.setattr(marks, "_clean_piece", until_killed)
    interrupt()
    damaged = next(work.glob("*.zst"))
    damaged.write_bytes(damaged.read_bytes()[:-5])
    assert extract(files, tmp_path / "out", SETTINGS, work=work) == whole
    assert len(done) - 5 == count - 3
    assert stored(tmp_path / "out") == stored(tmp_path / "whole")
    assert not list(work.glob("*.zst"))

    interrupt()  # pieces that were cleaned without a guard must not serve a run with one
    extract(files, tmp_path / "out", SourceSettings(source="zhwiki", redact=["到处.有"]), work=work)
    assert len(done) - 5 == count


def test_places_follow_their_paragraphs_through_shards_and_slices(tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "SLICE", 50)
    monkeypatch.setattr(shards, "SHARE", 1)
    monkeypatch.setattr(shards, "LARGEST", 1000)
    lines = ["2024" if number % 3 else f"经济{'很好' * number}" for number in range(90)]
    (tmp_path / "a.txt").write_text("\n".join(lines), "utf-8")
    source = SourceSettings(source="a.txt", deduplicate=False)
    extract([tmp_path / "a.txt"], tmp_path / "0", source, root=tmp_path)
    for number, stage in enumerate(["convert", "segment", "filter"]):
        step = Tokenizer(TextSettings()).step(stage)
        map_shards(stage, step, tmp_path / str(number), tmp_path / str(number + 1))
    assert 3 < len(list_shards(tmp_path / "3")) < 7
    found = [(place, document, text.replace(" ", "")) for place, document, text in stored(tmp_path / "3")]
    assert found == [(f"a.txt, line {n + 1}", n + 1, lines[n]) for n in range(0, 90, 3)]
