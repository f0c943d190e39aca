"""What keeps an unattended workspace going, as far as it can be tried without a whole pipeline."""

import sys
import threading
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from support import ROOT
from workspaces import Workspace, background, family, have_ended, running, wait_for

from flows import experiments, journal, status
from hanvec import HanvecError
from hanvec.io import files
from hanvec.layout import scratch, sweep_scratch, work
from hanvec.workspace import params, room, schema
from tasks import check

NOW = datetime.now(UTC)


@pytest.fixture
def space(tmp_path, monkeypatch):
    made = Workspace(tmp_path / "space")
    monkeypatch.chdir(made.path)
    return made


def problems(days=0):
    return status.report(schema.load().refresh, NOW + timedelta(days, minutes=10))[1]


def test_status_fails_for_a_failed_or_overdue_refresh(space):
    assert problems(days=9) == []  # nothing was ever scheduled
    with journal.serving():
        assert problems() == []
    assert "overdue" in problems(days=2)[0]
    for outcome in ("promoted", "held", "nothing new"):
        journal.record(outcome, "")
        assert problems() == []
    assert "overdue" in problems(days=2)[0]
    with journal.marked("refresh", "1"):
        assert problems(days=1.5) == []
        assert "has been running for 3 days" in problems(days=3)[0]
    for outcome in ("failed", "crashed", "not registered"):
        journal.record(outcome, "")
        assert outcome in problems()[0]


def test_status_counts_linked_files_once(tmp_path):
    (tmp_path / "a").write_bytes(bytes(1000))
    files.link(tmp_path / "a", tmp_path / "b")
    assert status.disk_used(tmp_path) == 1000


@pytest.mark.parametrize("cron", ["@monthly", "0 3 * * mon", "0 0 3 * * *", "0 3 L * *", "0 3 * * 1#2"])
def test_a_schedule_means_what_it_does_to_prefect(cron):
    from prefect._vendor.croniter import croniter

    settings = schema.RefreshSettings(cron=cron)
    assert status.next_refresh(settings, NOW) == croniter(cron, NOW).get_next(datetime)


@pytest.mark.parametrize(
    ("old", "new", "cure"),
    [
        ("date: null", "date: 2026-11-01", "corpus.date: .* Write 20261101"),
        ("extra: {}", "extra:", "corpus.extra: .* Write `extra: {}`"),
        ("source: starter", "source: 2026-05-01", 'corpus.source: .* Write "2026-05-01", in quotes'),
        ('"0 3 * * *"', '"0 3 31 2 *"', "not a cron expression"),
    ],
)
def test_what_would_crash_dvc_or_prefect_is_refused_with_the_cure(tmp_path, monkeypatch, old, new, cure):
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "params.yaml").read_text()
    assert old in text
    params.FILE.write_text(text.replace(old, new))
    with pytest.raises(HanvecError, match=cure):
        schema.load()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("corpus:\r\n  date: 1  # why\r\n", "corpus:\r\n  layout: export\r\n  date: 1  # why\r\n"),
        ("corpus: {source: zhwiki, date: 1}", "corpus: {source: zhwiki, layout: export, date: 1}"),
        ("corpus:\n  date: 1\n  layout:\n", "corpus:\n  date: 1\n  layout: export\n"),
    ],
)
def test_pinning_the_layout_changes_no_other_byte(tmp_path, monkeypatch, before, after):
    monkeypatch.chdir(tmp_path)
    params.FILE.write_bytes(before.encode())
    params.pin_layout(None)
    assert params.FILE.read_bytes() == before.encode()
    params.pin_layout("export")
    assert params.FILE.read_bytes() == after.encode()


@pytest.mark.parametrize(
    ("chosen", "trained"), [(None, ["a", "b", "best"]), ([], ["best"]), ("b", ["b", "best"])]
)
def test_a_refresh_always_trains_the_registered_model(chosen, trained):
    models = {name: {"algorithm": "cbow"} for name in ("a", "b", "best")}
    assert schema.Params(models=models, refresh={"models": chosen}).refreshed == trained


@pytest.mark.parametrize("platform", [sys.platform, "other"])
def test_the_old_folder_goes_last(tmp_path, monkeypatch, platform):
    monkeypatch.setattr(files, "sys", SimpleNamespace(platform=platform))
    (tmp_path / "out").mkdir()
    (tmp_path / "out/old").touch()
    seen, remove = [], files.remove
    monkeypatch.setattr(files, "remove", lambda path: (seen.extend(tmp_path.glob("out/*")), remove(path)))
    with files.staged(tmp_path / "out") as draft:
        draft.mkdir()
        (draft / "new").touch()
    assert seen == [tmp_path / "out/new"]
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_only_the_scratch_of_dead_processes_is_swept(space):
    for left in ("scratch/version-00000000", "version-abc"):
        (work() / left).mkdir(parents=True)
    with scratch("version") as ours:
        sweeper = threading.Thread(target=sweep_scratch)
        sweeper.start()
        sweeper.join()
        assert list(work().rglob("version-*/")) == [ours]
    assert list(work().rglob("version-*")) == []


def test_check_stops_a_run_that_cannot_fit_and_mends_the_cache_type(space, monkeypatch, capsys):
    config = space / ".dvc/config"
    shipped = config.read_text()
    config.write_text(shipped.replace("hardlink,reflink", "reflink,hardlink"))
    with (space / "corpus.txt").open("r+b") as corpus:
        corpus.truncate(7_000_000)
    space.set({"models.large": {"algorithm": "skipgram", "size": 4000}, "refresh.models": []})
    for free, memory, message in (
        (10**7, 10**12, r"\d+ MB of disk, and .* has 10 MB free"),
        (10**12, 1, "memory"),
    ):
        monkeypatch.setattr(room.shutil, "disk_usage", lambda _, free=free: SimpleNamespace(free=free))
        monkeypatch.setattr(room, "memory_limit", lambda memory=memory: memory)
        with pytest.raises(HanvecError, match=f"{message}.*HANVEC_SKIP_ESTIMATE"):
            check.main()
    assert config.read_text() == shipped
    monkeypatch.setattr(room, "memory_limit", lambda: 10**8)
    check.main()
    assert "with all of the models, training needs about" in capsys.readouterr().err


def test_the_estimate_for_wikipedia(space):
    space.set({"corpus.source": "zhwiki", "models": {"best": {"algorithm": "skipgram", "characters": 0.9}}})
    space.set({"models.best.size": 200})
    tokens, download = room.corpus_size(schema.load())
    needs = room.needs(schema.load(), ["best"], {*room.TEXT_STAGES, "train@best"}, tokens)
    assert 8e9 < download + needs.disk < 20e9
    assert 2e9 < needs.memory < 6e9
    assert room.needs(schema.load(), ["best"], set(), tokens) == room.Needs(0, 0)

    space.set({"models.glove": {"algorithm": "glove"}, "models.cbow": {"algorithm": "cbow"}})
    glove, cbow = (room.needs(schema.load(), [name], {f"train@{name}"}, tokens) for name in ("glove", "cbow"))
    assert 2e9 < glove.disk - cbow.disk < 4e9


def test_a_record_holds_the_users_edits_and_disturbs_none(space):
    space.set({"refresh.promote": "manual"})
    state = experiments.git("status", "--porcelain")
    experiments.save("refresh-1", [space / "pairs.txt"])
    assert experiments.git("status", "--porcelain") == state
    (record,) = experiments.experiments()
    assert record.name == "refresh-1"
    assert experiments.git("diff", "--name-only", "HEAD", record.ref).split() == ["pairs.txt", "params.yaml"]


def test_the_users_prefect_profile_is_honoured(space, tmp_path, monkeypatch):
    monkeypatch.delenv("PREFECT_PROFILES_PATH")
    (tmp_path / ".prefect").mkdir()
    profile = 'active = "team"\n[profiles.team]\nPREFECT_API_KEY = "made-up"\n'
    (tmp_path / ".prefect/profiles.toml").write_text(profile)
    code = (
        "import flows, prefect.settings as p; s = p.Settings(); print(s.api.key.get_secret_value(), s.home)"
    )
    assert space.run("python", "-c", code, HOME=tmp_path).stdout == f"made-up {space / '.work/prefect'}\n"


SLEEPER = "import os, time, tasks; os.fork(); print('asleep', flush=True); time.sleep(600)"


@pytest.mark.parametrize("victim", ["dvc", "stage"])
def test_nothing_outlives_a_killed_dvc_or_stage(tmp_path, victim):
    (folder := tmp_path / "repo").mkdir()
    (folder / "sleeper.py").write_text(SLEEPER)
    (folder / "dvc.yaml").write_text("stages: {train: {cmd: python -m sleeper && true}}")
    (folder / ".dvc").mkdir()
    (folder / ".dvc/config").write_text("[core]\nno_scm = true\ncheck_update = false\n")
    with background("dvc", "repro", cwd=folder, PYTHONPATH=ROOT) as dvc:
        wait_for(lambda: dvc.log.read_text().count("asleep") == 2)
        processes = family(dvc)
        {"dvc": dvc, "stage": running(dvc, "sleeper")[0]}[victim].kill()
        assert wait_for(lambda: have_ended(processes), 30)
