"""DVC's cache under the flows, with a pipeline of one quick stage: a full disk, damage, and pruning."""

import subprocess
from pathlib import Path

import pytest
from prefect.logging import disable_run_logger
from support import ROOT
from workspaces import small_disk

from flows import experiments, journal, recovery
from flows.retention import prune_dvc
from hanvec import HanvecError
from hanvec.workspace.init import git_identity

STAGES = "stages: {train: {cmd: sh train.sh, deps: [month], outs: [models/best, data/scores/best]}}"
TRAIN = """
mkdir -p models/best data/scores/best
cp month data/scores/best/model.sha256
head -c 3000000 /dev/urandom > models/best/vectors.npy
echo >> trainings
if [ -n "$FILL" ]; then cat /dev/zero > ballast; truncate -s "-$FILL" ballast; fi 2> /dev/null
"""


def make_repository(folder, monkeypatch, links="hardlink"):
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    Path(".dvc").mkdir()
    for name, text in {
        ".dvc/config": f"[core]\ncheck_update = false\n[cache]\ntype = {links}\n",
        "dvc.yaml": STAGES,
        "train.sh": TRAIN,
        "month": "0",
    }.items():
        Path(name).write_text(text)
    subprocess.run(["git", "init", "--quiet"], check=True)
    commit(".dvc/config", "dvc.yaml", "month")


def commit(*files):
    experiments.git("add", *files)
    experiments.git("commit", "--no-gpg-sign", "-m", "Keep", env=git_identity(Path()))


@pytest.fixture(autouse=True)
def outside_a_flow():
    with disable_run_logger():
        yield


# With copies, DVC ends with status 0. With links, it has no room even for dvc.lock.
@pytest.mark.parametrize(
    ("links", "room"), [("copy", 60_000), pytest.param("hardlink", 0, marks=pytest.mark.slow)]
)
def test_a_disk_that_fills_while_dvc_stores_is_a_failure_that_keeps_the_model(
    tmp_path, monkeypatch, links, room
):
    with small_disk(tmp_path, "40m"):
        make_repository(tmp_path, monkeypatch, links)
        if links == "hardlink":
            assert journal.keep_reserve()
        monkeypatch.setenv("FILL", str(room))
        with pytest.raises(HanvecError, match="disk is full"):
            recovery.reproduce("train")
        if links == "copy":
            with pytest.raises(HanvecError, match="still too full"):
                recovery.recover()
        Path("ballast").unlink()
        recovery.recover()
        recovery.reproduce("train")
        assert Path("trainings").read_text() == "\n"
        assert list(Path(".dvc/cache").rglob("*.tmp")) == []


def test_files_that_dvc_left_half_written_jam_nothing(tmp_path, monkeypatch):
    make_repository(tmp_path, monkeypatch)
    Path("train.sh").write_text("printf 'schema: [' > dvc.lock; : > .dvc/tmp/rwlock; kill -9 $PPID")
    with pytest.raises(HanvecError):
        recovery.reproduce("train")
    Path("train.sh").write_text(TRAIN)
    recovery.recover()
    recovery.reproduce("train")
    assert Path("trainings").exists()


def test_the_cache_stops_growing_and_keeps_what_is_protected(tmp_path, monkeypatch):
    make_repository(tmp_path, monkeypatch)
    models = {}
    for month in range(1, 6):
        Path("month").write_text(str(month))
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2026-0{month}-01T00:00:00Z")
        recovery.reproduce("train")
        models[month] = Path("models/best/vectors.npy").read_bytes()
        experiments.save("my-own" if month == 2 else f"refresh-{month}", [Path("dvc.lock")])
        if month == 1:
            commit("dvc.lock", "month")
    prune_dvc(1, kept_models={"3"})
    cached = {file.read_bytes() for file in Path(".dvc/cache").rglob("*") if file.is_file()}
    assert [month for month, model in models.items() if model in cached] == [1, 2, 3, 5]
    assert [found.name for found in experiments.experiments()] == ["refresh-5", "refresh-3", "my-own"]
    assert Path("models/best/vectors.npy").stat().st_nlink == 2
