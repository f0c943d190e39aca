"""A dump that is cut into pieces gives just what it gives when it is read from start to end."""

import bz2
import random
from contextlib import nullcontext

import pytest
from dump_site import dump_xml
from hypothesis import given, settings
from hypothesis import strategies as st

from hanvec import HanvecError
from hanvec.io import compression, shards
from hanvec.io.funnel import Tally
from hanvec.io.shards import list_shards, map_shards, read_places, read_shard
from hanvec.sources import batches, resume
from hanvec.sources import extract as stage
from hanvec.sources.extract import extract, paragraphs
from hanvec.sources.read import mediawiki
from hanvec.sources.settings import SourceSettings
from hanvec.text.settings import TextSettings
from hanvec.text.tokenizer import Tokenizer

SETTINGS = SourceSettings(source="zhwiki")


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setenv("HANVEC_WORKERS", "1")
    monkeypatch.setattr(stage, "PIECE", 1200)
    monkeypatch.setattr(compression, "CHUNK", 397)
    monkeypatch.setattr(compression, "LARGE", 0)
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


def pieces(path):
    return list(mediawiki.split_export(compression.read_bytes(path), path, stage.PIECE))


def placed(batch, places):
    pages = places.pages_of_paragraphs().tolist()
    return [(places.name(p), places.documents[p], text) for p, text in zip(pages, batch, strict=True)]


def stored(folder):
    return [row for shard in list_shards(folder) for row in placed(read_shard(shard), read_places(shard))]


def assert_same_as_in_order(files, out):
    tally, in_order = Tally("extract"), SourceSettings(source="zhwiki", max_articles=10**9)
    expected = [row for batch in paragraphs(files, in_order, tally) for row in placed(batch, batch.places)]
    counted = extract(files, out, SETTINGS)
    assert (counted.taken, counted.given, counted.dropped) == (tally.taken, tally.given, tally.dropped)
    assert stored(out) == expected


@settings(max_examples=20)
@given(seed=st.integers(0, 999), size=st.integers(200, 900), plain=st.booleans())
def test_pieces_may_start_anywhere(tmp_path_factory, seed, size, plain):
    folder = tmp_path_factory.mktemp("dump")
    files = [folder / "a.xml", folder / "b.xml"]
    for number, file in enumerate(files):
        xml = export(36, seed + number)
        file.write_bytes(xml if plain else streams(xml, size))
    assert all(len(pieces(file)) > 2 and mediawiki.is_plain_export(file) for file in files)
    assert_same_as_in_order(files, folder / "out")


PARTS = ["&lt;", "&gt;", "&amp;", "&quot;", "lt;", "amp;", ">", '"', "\n", "甲", "𠮷", "a", "#重定向 [["]
RARE = ["&#10;", "&apos;", "\r\n", "\ufeff", "<![CDATA[<b>]]>", "<!-- 注 -->"]


@given(
    st.lists(st.tuples(*[st.lists(st.sampled_from(PARTS)).map("".join)] * 2, st.integers(0, 3))), st.data()
)
def test_scanning_the_bytes_gives_what_the_parser_gives(pages, data):
    rare = data.draw(st.sampled_from(["", *RARE]))
    xml = "".join(
        f"\n <page><title>{title}</title> <ns>{4 * (kind == 1)}</ns><id>1</id>"
        + '<redirect title="a" />' * (kind == 2)
        + "<revision><id>2</id><contributor><ip>x</ip></contributor><minor /><comment>&#39;</comment>"
        + ('<text bytes="0" />' if kind == 3 else f'<text xml:space="preserve">{text}{rare}</text>')
        + "<sha1>a</sha1></revision></page>"
        for title, text, kind in pages
    )
    piece = mediawiki.Piece(xml.encode(), "a.xml", 1, frozenset(), False, False)
    parsed = [(title, "" if why else text, why) for title, text, why in mediawiki._parsed(piece)]
    assert mediawiki._scanned(piece) in ([parsed, []] if rare else [parsed])


@pytest.mark.parametrize("between", [b"", b"\n", b'<?xml version="1.0"?>'])
def test_parts_that_were_joined_are_all_read_unless_one_is_cut(tmp_path, between):
    parts = [export(30, seed) for seed in range(3)]
    for number, part in enumerate(parts):
        (tmp_path / f"{number}.xml").write_bytes(part)
    extract(sorted(tmp_path.iterdir()), tmp_path / "apart", SETTINGS)
    (path := tmp_path / "all.bz2").write_bytes(b"".join(bz2.compress(between + p) + b"\n" for p in parts))
    assert_same_as_in_order([path], tmp_path / "out")
    assert [row[2] for row in stored(tmp_path / "out")] == [row[2] for row in stored(tmp_path / "apart")]
    path.write_bytes(parts[0].removesuffix(b"</mediawiki>\n") + parts[1])
    with pytest.raises(HanvecError, match="damaged or incomplete"):
        extract([path], tmp_path / "out", SETTINGS)


@pytest.mark.parametrize(
    ("harm", "cause"), [(b"\xff", "not valid utf-8"), (b"<", "damaged"), (b"&", "damaged")]
)
def test_a_fault_in_a_late_piece_is_placed(tmp_path, harm, cause):
    xml = dump_xml({str(number): f"第{number}篇" for number in range(60)})
    at = xml.index("第50篇".encode())
    (tmp_path / "a.xml").write_bytes(xml[:at] + harm + xml[at:])
    line = xml.count(b"\n", 0, at) + 1
    with pytest.raises(HanvecError, match=f"a.xml, line {line}: .*{cause}"):
        extract([tmp_path / "a.xml"], tmp_path / "out", SETTINGS)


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


def test_tabs_in_a_title_or_a_page_survive_the_file_of_a_piece(tmp_path):
    pages = {f"条\t目{n}": f"第{n}段有\t制表符。\n\n第{n}段还有&#9;另一种。" for n in range(60)}
    (tmp_path / "a.xml").write_bytes(dump_xml(pages))
    assert len(pieces(tmp_path / "a.xml")) > 1
    assert_same_as_in_order([tmp_path / "a.xml"], tmp_path / "out")
    assert [text for _, _, text in stored(tmp_path / "out")[:2]] == ["第0段有 制表符。", "第0段还有 另一种。"]


def test_an_interrupted_extraction_does_only_what_is_left(tmp_path, monkeypatch):
    files, work = [tmp_path / "a.xml"], tmp_path / "work"
    files[0].write_bytes(export(60))
    whole, count = extract(files, tmp_path / "whole", SETTINGS), len(pieces(files[0]))
    clean, done, shown = resume._clean_piece, [], []

    def until_killed(cleaner, piece):
        done.append(piece)
        if len(done) == 5:
            raise KeyboardInterrupt
        return clean(cleaner, piece)

    def interrupt():
        done.clear()
        with pytest.raises(KeyboardInterrupt):
            extract(files, tmp_path / "out", SETTINGS, work=work)

    monkeypatch.setattr(resume, "_clean_piece", until_killed)
    interrupt()
    damaged = next(work.rglob("*.zst"))
    damaged.write_bytes(damaged.read_bytes()[:-5])
    monkeypatch.setattr(stage, "progress", lambda *_: nullcontext(shown.append))
    assert extract(files, tmp_path / "out", SETTINGS, work=work) == whole
    assert sum(shown) == files[0].stat().st_size and max(shown) < stage.PIECE  # also through the old pieces
    assert len(done) - 5 == count - 3
    assert stored(tmp_path / "out") == stored(tmp_path / "whole")
    assert not list(work.rglob("*.zst"))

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
    for number, name in enumerate(["convert", "segment", "filter"]):
        step = Tokenizer(TextSettings()).step(name)
        map_shards(name, step, tmp_path / str(number), tmp_path / str(number + 1))
    assert 3 < len(list_shards(tmp_path / "3")) < 7
    found = [(place, document, text.replace(" ", "")) for place, document, text in stored(tmp_path / "3")]
    assert found == [(f"a.txt, line {n + 1}", n + 1, lines[n]) for n in range(0, 90, 3)]
