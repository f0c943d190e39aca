"""The two wheels, and the workspaces that `hanvec init` makes and upgrades."""

import itertools
import shutil
import sys
import tomllib
from contextlib import suppress
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZipFile

import pytest
from packaging.requirements import Requirement
from support import ROOT, run

from hanvec.workspace import init as workspace


@pytest.fixture
def edited(tmp_path, monkeypatch):
    """A workspace with the user's edits, under a release that changes some files and drops others."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", "/dev/null")
    folder = tmp_path / "space"
    folder.mkdir()
    (folder / "params.yaml").write_text("mine")
    shipped = workspace._shipped()
    earlier = shipped | {"tasks/old/plain.py": b"1", "tasks/old/edited.py": b"2"}
    monkeypatch.setattr(workspace, "_shipped", lambda: earlier)
    workspace.init(folder)
    for name in ("tasks/report.py", "tasks/track.py", "tasks/old/edited.py", "tasks/own.py", ".gitignore"):
        with (folder / name).open("a") as file:
            file.write("mine\n")
    changed = ("tasks/train.py", "tasks/track.py", "params.yaml", ".gitignore")
    newer = shipped | {name: b"newer\n" + shipped[name] for name in changed} | {"tasks/new.py": b"3"}
    monkeypatch.setattr(workspace, "_shipped", lambda: newer)
    return folder


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and ".git" not in file.parts)
    return {file.relative_to(folder).as_posix(): file.read_text() for file in files}


def test_an_upgrade_replaces_files_and_sets_edited_ones_aside(edited, capsys):
    workspace.init(edited, upgrade=True)
    found, said = contents(edited), capsys.readouterr().out
    assert found["params.yaml"] == "mine"
    assert all(
        found[name] == workspace._shipped()[name].decode() for name in ("tasks/train.py", "tasks/track.py")
    )
    assert all(found[name].endswith("mine\n") for name in ("tasks/report.py", "tasks/own.py"))
    assert found[".gitignore"] == workspace._shipped()[".gitignore"].decode() + "\nmine\n"
    aside = {name for name in found if name.startswith("edited-before-upgrade/")}
    assert aside == {"edited-before-upgrade/tasks/track.py", "edited-before-upgrade/tasks/old/edited.py"}
    assert all(name in said and found[name].endswith("mine\n") for name in aside)
    assert not (edited / "tasks/old").exists()
    assert "tasks/new.py" in run("git", "ls-files", cwd=edited).stdout


def test_an_upgrade_that_is_stopped_at_any_step_can_be_run_again(edited, tmp_path, monkeypatch):
    whole = shutil.copytree(edited, tmp_path / "whole")
    workspace.init(whole, upgrade=True)
    for steps in itertools.count():
        folder, left = shutil.copytree(edited, tmp_path / str(steps)), iter(range(steps))
        with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
            for real in (Path.unlink, Path.rename, Path.replace, Path.rmdir):

                def step(*arguments, real=real, left=left, **options):
                    if next(left, None) is None:
                        raise KeyboardInterrupt
                    return real(*arguments, **options)

                patch.setattr(Path, real.__name__, step)
            workspace.init(folder, upgrade=True)
            break
        workspace.init(folder, upgrade=True)
        assert contents(folder) == contents(whole)
    assert steps > 10


def test_a_workspace_has_under_a_thousand_lines_of_python():
    shipped = workspace._shipped()
    assert sum(text.count(b"\n") for name, text in shipped.items() if name.endswith(".py")) < 1000
    assert not [name for name in shipped if "speed" in name]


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


def requirements(file):
    return tomllib.loads((ROOT / file).read_text())["project"]["dependencies"]


def link_installed(requirement, site):
    """Link a package, and all that it requires, into `site`."""
    wanted = Requirement(requirement)
    if wanted.marker and not wanted.marker.evaluate({"extra": ""}):
        return
    found = distribution(wanted.name)
    for top in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
        if not (site / top).exists():
            (site / top).symlink_to(found.locate_file(top))
    for below in found.requires or []:
        link_installed(below, site)


def test_the_skinny_wheel_loads_queries_and_embeds_with_only_its_own_requirements(tmp_path):
    assert set(requirements("skinny/pyproject.toml")) < set(requirements("pyproject.toml"))
    run("python", "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT / "skinny")
    with ZipFile(next(tmp_path.glob("hanvec_skinny-*.whl"))) as wheel:
        assert not [name for name in wheel.namelist() if "__pycache__" in name]
        wheel.extractall(tmp_path / "site")
    for requirement in requirements("skinny/pyproject.toml"):
        link_installed(requirement, tmp_path / "site")
    shutil.copytree(ROOT / "tests/use/format-1", tmp_path / "model")
    word = (tmp_path / "model/vocab.tsv").read_text().split()[0]
    (tmp_path / "texts.txt").write_text(f"{word}\n")

    def python(*arguments, ok=True):
        return run(sys.executable, "-S", *arguments, cwd=tmp_path, ok=ok, PYTHONPATH=tmp_path / "site")

    assert python("-c", "import hanvec; print(hanvec.load('model').index_to_key[0])").stdout.strip() == word
    assert len(python("-m", "hanvec", "similar", "model", word).stdout.splitlines()) > 2
    python("-m", "hanvec", "embed", "model", "--file", "texts.txt", "--out", "out.npy")
    assert (tmp_path / "out.npy").exists()
    for command in (["init", "space"], ["text", "texts.txt"]):
        assert "pip install hanvec" in python("-m", "hanvec", *command, ok=False).stderr
