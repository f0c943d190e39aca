"""DVC's cache under the flows, with a pipeline of one quick stage: a full disk, damage, and pruning."""

import hashlib
import shutil
import subprocess
from pathlib import Path

import pytest
from support import ROOT
from workspaces import small_disk

from hanvec import HanvecError
from hanvec.workspace import reproduce, retention, status
from hanvec.workspace.git import git, git_identity
from hanvec.workspace.migrations.files import adopt_refreshes
from hanvec.workspace.refresh import push
from hanvec.workspace.reproduce import dvc

STAGES = """
params: [params.yaml]
stages: {train: {cmd: sh train.sh -m tasks.train, deps: [month], outs: [models/best, data/scores/best]}}
"""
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
        "params.yaml": "a: 1",
    }.items():
        Path(name).write_text(text)
    subprocess.run(["git", "init", "--quiet"], check=True)
    commit(".dvc/config", "dvc.yaml", "params.yaml", "month")


def commit(*files):
    git(Path(), "add", *files)
    git(Path(), "commit", "--no-gpg-sign", "-m", "Keep")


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
            assert status.keep_reserve()
        monkeypatch.setenv("FILL", str(room))
        with pytest.raises(HanvecError, match="disk is full"):
            reproduce.run_stage("train")
        if links == "copy":
            with pytest.raises(HanvecError, match="still too full"):
                reproduce.recover()
        Path("ballast").unlink()
        reproduce.recover()
        reproduce.run_stage("train")
        assert Path("trainings").read_text() == "\n"
        assert list(Path(".dvc/cache").rglob("*.tmp")) == []


def test_files_that_dvc_left_half_written_jam_nothing(tmp_path, monkeypatch):
    make_repository(tmp_path, monkeypatch)
    Path("train.sh").write_text("printf 'schema: [' > dvc.lock; : > .dvc/tmp/rwlock; kill -9 $PPID")
    with pytest.raises(HanvecError):
        reproduce.run_stage("train")
    Path("train.sh").write_text(TRAIN)
    reproduce.recover()
    reproduce.run_stage("train")
    assert Path("trainings").exists()


def refresh(month):
    """Return the month's model."""
    Path("month").write_text(str(month))
    for stage in retention.recording(reproduce.stage_names()):
        reproduce.run_stage(stage)
    retention.save_experiment(f"2026{month:02}01")
    return Path("models/best/vectors.npy").read_bytes()


def kept(models):
    cached = {file.read_bytes() for file in Path(".dvc/cache").rglob("*") if file.is_file()}
    return [month for month, model in models.items() if model in cached]


def experiments():
    names = git(Path(), "for-each-ref", "--format=%(refname:lstrip=-1)", "refs/exps").split()
    return sorted(name[:16] for name in names)


def test_the_cache_stops_growing_and_nothing_of_the_users_is_lost(tmp_path, monkeypatch):
    (tmp_path / "space").mkdir()
    make_repository(tmp_path / "space", monkeypatch)
    for name, value in git_identity(Path()).items():
        monkeypatch.setenv(name, value)
    for text in ("a: [", "a: 1"):  # a commit that DVC cannot read
        Path("params.yaml").write_text(text)
        commit("params.yaml")
    # Labels whose edit is only in a stash, and data that nothing refers to any more.
    for text in ("first", "forgotten", "edited"):
        Path("labels.csv").unlink(missing_ok=True)
        Path("labels.csv").write_text(text)
        dvc("add", "labels.csv")
        if text == "first":
            commit("labels.csv.dvc", ".gitignore")
    git(Path(), "stash")
    dvc("checkout", "--force", "labels.csv.dvc")
    Path("missing.dvc").write_text(f"outs: [{{path: missing, hash: md5, md5: {'a' * 32}}}]")
    Path("broken.dvc").write_text("outs: [")

    models = {0: b"forgotten"}
    for month in range(1, 8):
        models[month] = refresh(month)
        if month == 1:
            commit("dvc.lock", "month")
        elif month == 2:  # the user's own experiment, under a name like ours
            head = git(Path(), "rev-parse", "HEAD")
            ref = f"refs/exps/{head[:2]}/{head[2:]}/refresh-mine"
            git(Path(), "update-ref", ref, retention.experiments()[-1])
        elif month == 4:  # a copy that the user added, in a file that git has never seen
            digest = hashlib.md5(models[month]).hexdigest()
            Path("copy.npy.dvc").write_text(f"outs: [{{path: copy.npy, hash: md5, md5: {digest}}}]")
    retention.prune_cache(1, kept_models={"3"})
    assert kept(models) == [0, 1, 2, 3, 4, 7]
    assert experiments() == ["refresh-20260301", "refresh-20260701", "refresh-mine"]
    assert Path("models/best/vectors.npy").stat().st_nlink == 2

    dvc("remote", "add", "--default", "store", str(tmp_path / "remote"))
    push()
    assert any(file.read_bytes() == models[7] for file in tmp_path.glob("remote/files/md5/*/*"))
    Path("broken.dvc").unlink()
    git(Path(), "stash", "pop")
    dvc("checkout", "--force", "labels.csv.dvc")
    assert Path("labels.csv").read_text() == "edited"


def test_an_earlier_releases_refreshes_are_deleted_only_once_adopted(tmp_path, monkeypatch):
    make_repository(tmp_path, monkeypatch)
    models = {}
    for month in (1, 2):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2026-0{month}-01T00:00:00Z")
        models[month] = refresh(month)
    shutil.rmtree(".work/made")
    retention.prune_cache(1, set())
    assert kept(models) == [1, 2]
    adopt_refreshes()
    retention.prune_cache(1, set())
    assert kept(models) == [2]
