"""The two wheels, and the workspaces that `hanvec init` makes and upgrades."""

import shutil
import sys
import tomllib
from importlib.metadata import distribution
from zipfile import ZipFile

from packaging.requirements import Requirement
from support import ROOT, run

from hanvec.workspace import init as workspace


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
