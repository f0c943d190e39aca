"""Whatever stops a run, the next one ends with the same bytes as an undisturbed one."""

import pytest
from workspaces import Workspace, fill, small_disk

pytestmark = pytest.mark.slow
STAGES = "check download extract convert segment filter encode benchmarks train evaluate report track".split()  # noqa: SIM905
# Kills a stage, and DVC above it, just as the stage would give its finished draft its name.
KILLER = """
import os, sys, psutil
def watch(event, arguments):
    if event == "os.rename" and str(arguments[0]).endswith(".part"):
        next(p for p in psutil.Process().parents() if "repro" in p.cmdline()).kill()
        os.kill(os.getpid(), 9)
if "tasks." + os.environ["DOOMED"] in sys.orig_argv:
    sys.addaudithook(watch)
"""


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("calm") / "space")
    space.repro()
    return space.digests()


def test_a_kill_in_each_stage(tmp_path, undisturbed):
    space = Workspace(tmp_path / "space")
    (tmp_path / "sitecustomize.py").write_text(KILLER)
    for stage in STAGES:
        last = space.repro(ok=False, PYTHONPATH=tmp_path, DOOMED=stage)[-1]
        assert last.partition("@")[0] == stage
    space.repro()
    assert space.digests() == undisturbed
    assert space.runs() == ["skipgram"]


@pytest.fixture
def disk(tmp_path):
    with small_disk(tmp_path, "24m"):
        yield tmp_path


def test_a_full_disk(disk, undisturbed):
    space, ballast = Workspace(disk / "space"), disk / "ballast"
    space.repro("check")
    for room in (0, 60_000, 90_000, 90_000, 90_000):
        ballast.unlink(missing_ok=True)
        fill(ballast, room)
        output = space.run("dvc", "repro", ok=False, HANVEC_SKIP_ESTIMATE=1).output
        assert "disk is full" in output or "No space left" in output
    ballast.unlink()
    space.repro()
    assert space.digests() == undisturbed
    assert space.runs() == ["skipgram"]
