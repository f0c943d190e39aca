"""What `check` finds out about the user's files, and what it keeps out of git."""

import pytest
from support import prose
from workspaces import Workspace

from hanvec import HanvecError, stages
from hanvec.sources.fetch import web
from hanvec.workspace import schema


@pytest.fixture
def space(tmp_path, monkeypatch):
    made = Workspace(tmp_path / "space")
    monkeypatch.chdir(made.path)
    return made


def staged(space):
    space.run("git", "add", "--all")
    return set(space.run("git", "diff", "--cached", "--name-only", "-z").stdout.split("\0")) - {""}


def test_git_stages_no_private_source_and_no_forget_list(space):
    (space / "工单 [1]/旧").mkdir(parents=True)
    for name in ("工单 [1]/旧/a.txt", "names.txt", "laws.txt", "tracked.txt", "faq.csv"):
        (space / name).write_text("欧阳俊熙\n")
    space.run("git", "add", "tracked.txt")
    extra = {
        "tickets": {"source": "./工单 [1]/", "forget": "names.txt"},
        "laws": {"source": "laws.txt", "public": True},
        "old": {"source": "tracked.txt"},
    }
    space.set({"corpus.extra": extra, "models.skipgram.tune": {"docs": "faq.csv"}})
    stages.check()
    space.run("dvc", "add", "工单 [1]/旧/a.txt")
    assert staged(space) == {"params.yaml", "pairs.txt", "laws.txt", "tracked.txt", "工单 [1]/旧/a.txt.dvc"}

    space.set({"corpus.extra": {}, "corpus.public": True})
    stages.check()
    assert staged(space) & {"corpus.txt", "names.txt"} == {"corpus.txt"}


def test_an_error_does_not_say_where_a_private_source_is(space, site):
    (space / "tickets").mkdir()
    (space / "tickets/欧阳俊熙 x.txt").symlink_to("gone")
    for source, cause in (("tickets", "points to nothing"), (site.url + "/tickets.csv", "404")):
        space.set({"corpus.extra": {"a": {"source": source}}})
        with pytest.raises(
            HanvecError, match=f"corpus.extra.a.source: .*{cause}.*corpus.extra.a.public"
        ) as error:
            stages.check()
        assert not [part for part in ("tickets", "欧阳", "x.txt") if part in str(error.value)]


def test_a_key_that_dvc_needs_may_be_left_out(space):
    (space / "params.yaml").write_text("corpus: {source: corpus.txt}\nmodels: {m: {algorithm: cbow}}\n")
    settings = schema.load()
    assert space.repro("convert") == ["check", "download", "extract", "convert"]
    assert "convert: {}" in (space / "params.yaml").read_text()
    assert schema.load() == settings


def test_a_url_is_fetched_again_when_it_has_changed(space, site):
    site.files["/a.txt"] = prose(5).encode()
    space.set({"corpus.source": site.url + "/a.txt"})
    assert space.repro("download") == ["check", "download"]
    assert space.repro("download") == ["check"]
    site.files["/a.txt"] = prose(5, seed=1).encode()
    assert space.repro("download") == ["check", "download"]
    assert (space / "data/raw/files/a.txt").read_bytes() == site.files["/a.txt"]


def test_a_server_that_tells_nothing_of_its_file_is_judged_by_the_bytes(space, site):
    site.faults.no_etag = True
    space.set({"corpus.extra": {"web": {"source": site.url + "/a.txt?key=secret"}}})
    found = []
    for text in ("甲", "乙", "甲"):
        site.files["/a.txt"] = text.encode()
        stages.check()
        found.append((space / "data/inputs/extra/web.json").read_text())
    assert found[0] == found[2] != found[1]
    assert "secret" not in found[0]


def test_a_silent_server_fails_a_refresh_but_not_a_person(space, site, monkeypatch, capsys):
    monkeypatch.setattr(web, "WAITS", ())
    site.files["/a.txt"] = b"text"
    space.set({"corpus.source": site.url + "/a.txt"})
    stages.check()
    before = (space / "data/inputs/download.json").read_text()
    site.faults.refusals = [(503, {})] * 2
    stages.check()
    assert (space / "data/inputs/download.json").read_text() == before
    assert "as it was last fetched" in capsys.readouterr().err
    monkeypatch.setenv("HANVEC_UNATTENDED", "1")
    with pytest.raises(HanvecError, match="503"):
        stages.check()
