import ast
import sys

import pytest
from ruamel.yaml import YAML
from support import ROOT, run
from workspaces import Workspace

from hanvec import HanvecError, workspace
from tasks import check
from tasks.support import params
from tasks.support.imports import code_of

LAYERS = ["hanvec", "evaluation", "tasks", "flows"]
OWNERS = {"prefect": {"flows"}, "mlflow": {"tasks"}, "dvc": {"flows"}}


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    for file in (ROOT / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            for name in [node.module] if isinstance(node, ast.ImportFrom) else names:
                package = name.partition(".")[0]
                assert package not in LAYERS[LAYERS.index(layer) + 1 :], file
                assert layer in OWNERS.get(package, {layer}), file


def test_a_stage_depends_on_the_code_that_it_runs_and_no_more():
    stages = YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"]
    for name in stages.keys() - {"check", "track"}:
        deps, code = stages[name].get("do", stages[name])["deps"], code_of(name)
        assert f"tasks/{name}.py" in deps
        assert any(dep.startswith(f"data/inputs/{name}") for dep in deps)
        assert "tasks/tracking/runs.py" not in code
        assert ("evaluation/report/page.html" in code) == (name == "report")
        assert ("hanvec/train/word2vec/skipgram.py" in code) == (name == "train")
        assert ("hanvec/corpus/wikitext/inline.py" in code) == (name in ("extract", "extra"))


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
        ({"filter.keep": "all"}, "filter.keep: input should be 'han', 'basic' or 'words'"),
        ({"corpus.source": "nowhere.txt"}, "corpus.source: .*nowhere.txt: no such file"),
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
        check.main()


def test_a_changed_starting_model_changes_the_stages_input(space):
    space.set({"models.skipgram.init_from": "start.txt"})
    digests = set()
    for text in ("甲 1", "甲 2", "甲 1"):
        (space / "start.txt").write_text(text)
        check.main()
        digests.add((space / "data/inputs/train/skipgram.json").read_text())
    assert len(digests) == 2


@pytest.mark.parametrize(
    "text",
    ["corpus:\r\n  date: %s  # why\r\n  source: zhwiki\r\n", "\ufeffcorpus: {source: zhwiki, date: %s}"],
)
def test_pinning_a_date_changes_no_other_byte(space, text):
    (space / "params.yaml").write_bytes((text % "null").encode())
    params.pin_date("20261101")
    assert (space / "params.yaml").read_bytes() == (text % "20261101").encode()


def test_messages_for_a_new_user(space, tmp_path):
    assert "no model has been trained" in space.run("hanvec", "similar", "skipgram", "经济", ok=False).stderr
    assert (
        "there is no params.yaml"
        in run("python", "-m", "flows", "run", cwd=tmp_path, ok=False, PYTHONPATH=ROOT).stderr
    )
    assert "Activate its environment" in space.run(sys.executable, "-S", "-m", "tasks.check", ok=False).stderr


def test_init_overwrites_nothing_and_an_upgrade_keeps_edits(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", "/dev/null")
    folder = tmp_path / "space"
    folder.mkdir()
    (folder / "params.yaml").write_text("mine")
    workspace.init(folder)
    shipped = workspace._shipped()
    for name in ("tasks/train.py", "tasks/report.py", "tasks/track.py", "params.yaml"):
        (newer := tmp_path / name.replace("/", "-")).write_text("# newer\n" + shipped[name].read_text())
        shipped[name] = newer
    merged, clashing = folder / "tasks/report.py", folder / "tasks/track.py"
    merged.write_text(merged.read_text() + "# mine\n")
    clashing.write_text("# mine\n" + clashing.read_text())
    monkeypatch.setattr(workspace, "_shipped", lambda: shipped)
    workspace.init(folder, upgrade=True)
    assert (folder / "params.yaml").read_text() == "mine"
    assert (folder / "tasks/train.py").read_text().startswith("# newer")
    assert merged.read_text() == shipped["tasks/report.py"].read_text() + "# mine\n"
    assert clashing.read_text().startswith("# mine")
    assert (folder / "tasks/track.py.new").exists()


def test_the_wheel_installs_only_hanvec_and_can_make_a_workspace(tmp_path):
    from zipfile import ZipFile

    run("python", "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path)
    with ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    assert sorted(path.name.partition("-")[0] for path in (tmp_path / "site").iterdir()) == [
        "hanvec",
        "hanvec",
    ]
    run("python", "-m", "hanvec", "init", tmp_path / "space", cwd=tmp_path / "site")
    assert all((tmp_path / "space" / name).exists() for name in workspace._shipped())
