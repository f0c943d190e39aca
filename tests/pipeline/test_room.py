"""The estimate of disk and memory that `check` makes."""

from types import SimpleNamespace

import pytest
from dump_site import dump_xml
from workspaces import Workspace

from hanvec import HanvecError, stages
from hanvec.sources.settings import CorpusSettings
from hanvec.train.settings import ModelSettings
from hanvec.workspace import room

BEST = ModelSettings(algorithm="skipgram", characters=0.9)


@pytest.fixture
def space(tmp_path, monkeypatch):
    made = Workspace(tmp_path / "space")
    monkeypatch.chdir(made.path)
    return made


def test_check_stops_a_run_that_cannot_fit(space, monkeypatch, capsys):
    with (space / "corpus.txt").open("r+b") as corpus:
        corpus.truncate(7_000_000)
    space.set({"models.large": {"algorithm": "skipgram", "size": 4000}, "refresh.models": []})
    for free, memory, message in (
        (10**7, 10**12, r"\d+ MB of disk, and .* 10 MB free"),
        (10**12, 1, "memory"),
    ):
        monkeypatch.setattr(room.shutil, "disk_usage", lambda _, free=free: SimpleNamespace(free=free))
        monkeypatch.setattr(room, "memory_limit", lambda memory=memory: memory)
        with pytest.raises(HanvecError, match=f"{message}.*HANVEC_SKIP_ESTIMATE"):
            stages.check()
    monkeypatch.setattr(room, "memory_limit", lambda: 10**9)
    stages.check()
    assert "with all of the models, training needs about" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("model", "measured"),
    [(BEST, 3.8e9), (ModelSettings(algorithm="cbow"), 3.7e9), (ModelSettings(algorithm="glove"), 4.6e9)],
)
def test_memory_is_within_a_quarter_above_what_the_full_size_took(model, measured):
    tokens = 2.5e9 * room.COMPRESSION / room.BYTES_A_TOKEN[".xml"]
    assert measured <= room.needs([model], tokens).memory <= 1.25 * measured


def test_disk_is_within_a_quarter_above_what_the_full_size_took():
    tokens = 2.5e9 * room.COMPRESSION / room.BYTES_A_TOKEN[".xml"]
    assert 12.9e9 <= room.needs([BEST], tokens, 2.5e9 + tokens * room.TEXT_BYTES).disk <= 1.25 * 12.8e9
    assert room.needs([], tokens) == room.Needs(0, 0)
    glove, cbow = (room.needs([ModelSettings(algorithm=name)], tokens) for name in ("glove", "cbow"))
    assert 2e9 < glove.disk - cbow.disk < 4e9


@pytest.mark.parametrize("publish", ["publish", "publish_export"])
def test_a_dumps_size_is_what_the_site_states(space, site, publish):
    paths = getattr(site, publish)("20261101", dump_xml({"甲": "正文。"}), dump_xml({"乙": "正文。"}))
    assert room.corpus_size(CorpusSettings(source="zhwiki"))[1] == sum(
        len(site.files[path]) for path in paths
    )
    assert not site.downloads()
