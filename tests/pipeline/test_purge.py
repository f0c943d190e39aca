"""Taking a name back out of a workspace. The person is made up."""

import json
import zlib
from contextlib import suppress

import pytest
import zstandard
from support import prose
from workspaces import TOY, Workspace, free_port

# The segmenter cuts the name in two, so no vocabulary spells it.
NAME, TRADITIONAL, PIECE = "欧阳俊熙", "歐陽俊熙", "俊熙"
LOG = """
import sys, flows, prefect
prefect.flow(lambda: prefect.get_run_logger().info(sys.argv[1]), name="refresh")()
"""


def holding(folder):
    """The files that have the name, by a search that shares no code with the product's."""
    forms = [PIECE.encode(), json.dumps(PIECE)[1:-1].encode()]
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
    space = Workspace(tmp_path / "space", models, **{"refresh.models": ["other"]})
    (space / "corpus.txt").write_text(prose(1200) + prose(30, 1).replace("。", f"，{NAME}，{TRADITIONAL}。"))
    (space / "labels.csv").write_text("the user's own")
    space.run("dvc", "add", "labels.csv")
    space.flows("refresh")
    vocabulary = (space / "aligned/vocab.tsv").read_text()
    assert f"\n{PIECE}\t" in vocabulary
    assert NAME not in vocabulary
    # As an earlier release logged it.
    space.run("python", "-c", LOG, PIECE)
    assert ".work/prefect/prefect.db" in {file.removesuffix("-wal") for file in holding(space.path)}

    (space / "forget.txt").write_text(TRADITIONAL)
    space.set({"corpus.forget": "forget.txt", "refresh.models": []})
    before = holding(space.path)
    refused = space.flows("purge", "--yes", ok=False)
    assert "the champion" in refused.stdout
    assert "nothing was deleted" in refused.stderr
    assert holding(space.path) == before

    assert "version 2: promoted" in space.flows("refresh").output
    listing = space.flows("purge").stdout
    for copy in (
        "version 1",
        "models/other",
        "DVC's cache",
        "experiment refresh-",
        "Prefect",
        "DVC's remotes",
    ):
        assert copy in listing
    assert PIECE not in listing
    assert len(holding(space.path)) > 10
    space.flows("purge", "--yes", PREFECT_API_URL=f"http://127.0.0.1:{free_port()}/api")
    assert holding(space.path) == {"corpus.txt", "forget.txt"}
    assert PIECE not in space.run("git", "cat-file", "--batch-all-objects", "--batch").stdout

    assert "No stored copy" in space.flows("purge").stdout
    assert "error: " in space.flows("rollback", ok=False).stderr
    assert space.run("hanvec", "similar", "champion", "经济").stdout
    assert space.repro() == ["check", "train@other", "evaluate@other", "report", "track"]
    assert "No stored copy" in space.flows("purge").stdout
    (space / "labels.csv").unlink()
    space.run("dvc", "checkout", "labels.csv.dvc")
