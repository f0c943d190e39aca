"""What `check` finds out about the user's files, and what git keeps of them."""

import pytest
from support import ROOT, prose, run
from workspaces import Workspace

from hanvec import HanvecError, stages
from hanvec.sources.fetch import web
from hanvec.workspace import schema
from hanvec.workspace.init import init


@pytest.fixture
def space(tmp_path, monkeypatch):
    made = Workspace(tmp_path / "space")
    monkeypatch.chdir(made.path)
    return made


def staged(space):
    space.run("git", "add", "--all")
    return set(space.run("git", "diff", "--cached", "--name-only", "-z").stdout.split("\0")) - {""}


def test_git_stages_only_the_workspaces_own_files_even_before_the_first_run(space):
    private = (
        "工单 [1]/旧/a.txt",
        "names",
        "docs/a.md",
        "tests/faq.csv",
        "evaluation/asked.tsv",
        "README.md",
    )
    for name in (*private, "tracked.txt", "tasks/own/rule.py", "metrics/loss/a.csv"):
        (space / name).parent.mkdir(parents=True, exist_ok=True)
        (space / name).write_text("欧阳俊熙\n")
    space.run("git", "add", "--force", "tracked.txt")
    own = {"params.yaml", "tracked.txt", "tasks/own/rule.py", "metrics/loss/a.csv"}
    assert staged(space) == own
    space.run("dvc", "add", "工单 [1]/旧/a.txt")
    assert staged(space) == {*own, "工单 [1]/旧/a.txt.dvc"}


def test_an_earlier_gitignore_gets_the_rule_and_its_own_rules_prevail(space):
    (space / ".gitignore").write_bytes(b"/data/\r\n/tasks/secret.py\r\n!pairs.txt")
    (space / "tasks/secret.py").touch()
    init(space.path, upgrade=True)
    assert staged(space) == {"params.yaml", ".gitignore", "pairs.txt"}


def test_a_clone_admits_its_own_files_and_no_text():
    if not (ROOT / ".git").exists():
        pytest.skip("needs the repository")
    assert run("git", "ls-files", "--cached", "--ignored", "--exclude-from=.gitignore").stdout == ""
    private = ["tickets.txt", "notes.md", "tickets/a.md", "docs/a.pdf", "hanvec/__pycache__/a.nbi"]
    assert run("git", "check-ignore", *private).stdout.split() == private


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
