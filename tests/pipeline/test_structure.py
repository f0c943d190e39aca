import sys

import pytest
from ruamel.yaml import YAML
from support import ROOT, run
from workspaces import Workspace

from hanvec import HanvecError, stages
from hanvec.workspace import params


def test_the_top_folders_show_the_product():
    graph = YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"]
    assert {file.stem for file in (ROOT / "tasks").glob("*.py")} == {"__init__", *graph}
    public, shared = (
        {"__init__", "__main__", "api", "operations", "stages"},
        {"errors", "layout", "parallel", "progress", "settings"},
    )
    assert {file.stem for file in (ROOT / "hanvec").glob("*.py")} == public | shared


@pytest.fixture
def space(tmp_path, monkeypatch):
    made = Workspace(tmp_path / "space")
    monkeypatch.chdir(made.path)
    return made


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"models.skipgram.windw": 3}, "models.skipgram.windw: unknown key, did you mean 'window'"),
        ({"modles": {}}, "did you mean 'models'"),
        ({"filter.keep": "any"}, "filter.keep: input should be 'chinese', 'han', 'basic', 'words' or 'all'"),
        ({"corpus.source": "nowhere.txt"}, "corpus.source: the source: no such file"),
        (
            {"corpus.source": "nowhere.txt", "corpus.public": True},
            "corpus.source: .*nowhere.txt: no such file",
        ),
        ({"corpus.date": "soon"}, "corpus.date: expected a date"),
        ({"segment.dictionary": "none.txt"}, "segment.dictionary: .*none.txt does not exist"),
        ({"benchmarks": "pubic"}, "did you mean 'public'"),
        ({"models.skipgram.init_from": "models/skipgram"}, "Copy it first"),
        ({"models.skipgram.init_from": "gone"}, "gone does not exist"),
        ({"refresh.cron": "monthly"}, "not a cron expression"),
    ],
)
def test_check_refuses_before_any_long_work(space, change, message):
    space.set(change)
    with pytest.raises(HanvecError, match=message):
        stages.check()


def test_a_changed_starting_model_changes_the_stages_input(space):
    space.set({"models.skipgram.init_from": "start.txt"})
    digests = set()
    for text in ("甲 1", "甲 2", "甲 1"):
        (space / "start.txt").write_text(text)
        stages.check()
        digests.add((space / "data/inputs/train/skipgram.json").read_text())
    assert len(digests) == 2


@pytest.mark.parametrize(
    "text",
    ["corpus:\r\n  date: %s  # why\r\n  source: zhwiki\r\n", "\ufeffcorpus: {source: zhwiki, date: %s}"],
)
def test_pinning_a_date_changes_no_other_byte(space, text):
    (space / "params.yaml").write_bytes((text % "null").encode())
    params.pin_dump("20261101", None)
    assert (space / "params.yaml").read_bytes() == (text % "20261101").encode()


def test_messages_for_a_new_user(space, tmp_path):
    assert "no model has been trained" in space.run("hanvec", "similar", "skipgram", "经济", ok=False).stderr
    assert (
        "there is no params.yaml"
        in run("python", "-m", "flows", "run", cwd=tmp_path, ok=False, PYTHONPATH=ROOT).stderr
    )
    assert "Activate its environment" in space.run(sys.executable, "-S", "-m", "tasks.check", ok=False).stderr


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a:\n  b:  # why\n", "a:\n  b: 1  # why\n"),
        ("a:\r\n    c: 甲\r\n", "a:\r\n    b: 1\r\n    c: 甲\r\n"),
        ("\ufeffa: {c: '😀'}", "\ufeffa: {b: 1, c: '😀'}"),
        ("a: { }  # none", "a: { b: 1}  # none"),
        ("# 说明\nc: 2\n", "# 说明\na: {b: 1}\nc: 2\n"),
        ("c: &x {d: 2}\na:\n  <<: *x\n", "c: &x {d: 2}\na:\n  b: 1\n  <<: *x\n"),
    ],
)
def test_writing_a_key_changes_no_other_byte(tmp_path, monkeypatch, before, after):
    monkeypatch.chdir(tmp_path)
    params.FILE.write_bytes(before.encode())
    params.write("a.b", "1")
    assert params.FILE.read_bytes() == after.encode()
