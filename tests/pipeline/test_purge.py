"""Taking a name back out of a workspace. The person is made up."""

import gzip
import json
import sqlite3
import zlib
from contextlib import closing, suppress

import pytest
import zstandard
from support import prose
from workspaces import TOY, Workspace

from flows.purge.databases import search_databases
from hanvec.privacy.forget import ForgetList
from hanvec.registry.mentions import Found, Search

NAME, TRADITIONAL = "龚岚鹤", "龔嵐鶴"


@pytest.mark.parametrize(
    ("content", "holds"),
    [
        (f"甲\t3\n{NAME}\t2\n".encode(), True),
        (zstandard.compress("被告 龚 岚鹤 到庭".encode()), True),
        (gzip.compress(("。" * 400_000 + TRADITIONAL).encode()), True),
        (json.dumps([NAME]).encode(), True),
        (NAME.encode("ascii", "xmlcharrefreplace"), True),
        ("龚\t3\n岚鹤\t2\n".encode(), False),
        (zstandard.compress(prose(50).encode())[:-9], False),
    ],
    ids=range(7),
)
def test_a_name_is_found_however_it_is_stored(tmp_path, content, holds):
    (tmp_path / "file").write_bytes(content)
    assert Search(ForgetList((NAME,))).in_path(tmp_path) == holds


def test_a_name_is_blanked_in_messages_and_leaves_no_bytes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closing(sqlite3.connect("mlflow.db")) as database, database:
        database.execute("CREATE TABLE tags (value TEXT)")
        rows = [("other",), (f"missing: {NAME}",), (json.dumps({"message": TRADITIONAL}),)]
        database.executemany("INSERT INTO tags VALUES (?)", rows)
    search, found = Search(ForgetList((NAME,))), Found()
    search_databases(search, found)
    found.copies[0].delete()
    with closing(sqlite3.connect("mlflow.db")) as database:
        left = [value for (value,) in database.execute("SELECT value FROM tags")]
    assert left == ["other", "missing: ***", '{"message": "***"}']
    assert not search.in_path(tmp_path)


def holding(folder):
    """The files that have the name, by a search that shares no code with the product's."""
    forms = [
        form for name in (NAME, TRADITIONAL) for form in (name.encode(), json.dumps(name)[1:-1].encode())
    ]
    found = set()
    for file in filter(lambda path: path.is_file(), folder.rglob("*")):
        data = file.read_bytes()
        with suppress(zlib.error):
            data = zlib.decompress(data, 47)
        with suppress(zstandard.ZstdError):
            data = zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True).read()
        if any(form in data.replace(b" ", b"") for form in forms):
            found.add(file.relative_to(folder).as_posix())
    return found


@pytest.mark.slow
def test_after_a_refresh_and_a_purge_the_name_is_only_in_the_sources_and_the_list(tmp_path):
    models = {"best": {"algorithm": "skipgram", "sample": 0, **TOY}, "other": {"algorithm": "glove", **TOY}}
    space = Workspace(tmp_path / "space", models, **{"segment.dictionary": "terms.txt"})
    (space / "terms.txt").write_text(f"{NAME}\n青石河\n")
    (space / "corpus.txt").write_text(prose(1200) + prose(30, 1).replace("。", f"，{NAME}，{TRADITIONAL}。"))
    space.set({"refresh.models": ["other"], "refresh.required_words": []})
    space.flows("refresh")
    assert NAME in (space / "aligned/vocab.tsv").read_text()

    (space / "forget.txt").write_text(TRADITIONAL)
    (space / "terms.txt").write_text("青石河\n")
    space.set({"corpus.forget": "forget.txt", "refresh.models": []})
    before = holding(space.path)
    assert "champion is among the copies" in space.flows("purge", "--yes", ok=False).stderr
    assert holding(space.path) == before

    assert "version 2: promoted" in space.flows("refresh").output
    listing = space.flows("purge").stdout
    print(listing)
    for copy in ("hanvec version 1", "models/other", "DVC's cache", "experiment refresh-", "DVC remotes"):
        assert copy in listing
    assert NAME not in listing
    assert len(holding(space.path)) > 10
    space.flows("purge", "--yes")
    assert holding(space.path) == {"corpus.txt", "forget.txt"}
    packed = space.run("git", "cat-file", "--batch-all-objects", "--batch").stdout
    assert NAME not in packed

    assert "No stored copy" in space.flows("purge").stdout
    assert "deleted" in space.flows("rollback", ok=False).stderr
    assert space.run("hanvec", "similar", "champion", "经济").stdout
    assert space.repro() == ["check", "train@other", "evaluate@other", "report", "track"]
