"""What keeps an unattended workspace going, as far as it can be tried without a whole pipeline."""

import sys
import threading
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from support import ROOT
from workspaces import Workspace, background, family, have_ended, running, wait_for

from hanvec import HanvecError
from hanvec.io import files
from hanvec.layout import scratch, sweep_scratch, work
from hanvec.workspace import health, params, refresh, retention, schema, service, status, watcher
from hanvec.workspace.git import git

NOW = datetime.now(UTC)


@pytest.fixture
def space(tmp_path, monkeypatch):
    made = Workspace(tmp_path / "space")
    monkeypatch.chdir(made.path)
    return made


def problems(days=0):
    found = health.health(schema.load().refresh, datetime.now(UTC) + timedelta(days, minutes=10))[1]
    return [problem for problem in found if "no champion" not in problem]


def test_status_fails_for_a_failed_or_overdue_refresh(space, monkeypatch):
    monkeypatch.setenv(watcher.PARENT, "")
    assert health.health(schema.load().refresh, NOW + timedelta(9))[1] == []  # nothing was ever scheduled
    service.start_service("http://127.0.0.1/api", 0)
    assert problems() == []
    assert "overdue" in problems(days=2)[0]
    for outcome in ("promoted", "held", "nothing new"):
        status.record_refresh(outcome, "")
        assert problems() == []
    assert "overdue" in problems(days=2)[0]
    with status.take_turn("refresh", "1", None):
        assert problems(days=1.5) == []
        assert "has been running for 3 days" in problems(days=3)[0]
    for outcome in ("failed", "crashed", "not registered"):
        status.record_refresh(outcome, "")
        assert outcome in problems()[0]


def test_status_fails_if_refreshes_have_made_no_champion(space):
    status.record_refresh("nothing new", "")
    assert "still no champion" in space.flows("status", ok=False).stderr


def test_status_counts_linked_files_once(tmp_path):
    (tmp_path / "a").write_bytes(bytes(1000))
    files.link(tmp_path / "a", tmp_path / "b")
    assert files.disk_used(tmp_path) == 1000


@pytest.mark.parametrize("cron", ["0 3 15W * *", "R 3 * * *", "H 3 * * *", "0 3 LW * *", "0 3 * * wed,thu"])
def test_a_schedule_passes_the_check_only_if_prefect_takes_it(cron):
    from prefect.client.schemas.schedules import CronSchedule

    def takes(kind):
        with suppress(ValueError):
            return bool(kind(cron=cron))
        return False

    assert takes(schema.RefreshSettings) == takes(CronSchedule)


@pytest.mark.parametrize("cron", ["@monthly", "0 3 * * mon", "0 0 3 * * *", "0 3 L * *", "0 3 * * 1#2"])
def test_a_schedule_means_what_it_does_to_prefect(cron):
    from prefect._vendor.croniter import croniter

    settings = schema.RefreshSettings(cron=cron)
    assert health.next_refresh(settings, NOW) == croniter(cron, NOW).get_next(datetime)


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
        ("corpus: {source: zhwiki, date: 1}", "corpus: {layout: export, source: zhwiki, date: 1}"),
        ("corpus:\n  date: 1\n  layout:\n", "corpus:\n  date: 1\n  layout: export\n"),
    ],
)
def test_pinning_the_layout_changes_no_other_byte(tmp_path, monkeypatch, before, after):
    monkeypatch.chdir(tmp_path)
    params.FILE.write_bytes(before.encode())
    params.pin_dump("1", None)
    assert params.FILE.read_bytes() == before.encode()
    params.pin_dump("1", "export")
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
    (work() / "scratch/version-00000000").mkdir(parents=True)
    with scratch("version") as ours:
        sweeper = threading.Thread(target=sweep_scratch)
        sweeper.start()
        sweeper.join()
        assert list(work().rglob("version-*/")) == [ours]
    assert list(work().rglob("version-*")) == []


def test_an_experiment_holds_the_users_edits_but_no_untracked_file_and_disturbs_none(space):
    space.set({"refresh.promote": "manual", "segment.dictionary": "terms.txt"})
    (space / "terms.txt").write_text("青石河")
    state = git(space.path, "status", "--porcelain")
    first = retention.save_experiment("20261001")
    assert git(space.path, "status", "--porcelain") == state
    assert git(space.path, "diff", "--name-only", "HEAD", first.commit) == "params.yaml"
    assert retention.save_experiment("20261001") == first
    space.set({"refresh.promote": "auto"})
    assert retention.save_experiment("20261001").experiment != first.experiment
    space.run(*first.restore.split())
    assert schema.load().refresh.promote == "manual"
    assert (space / "terms.txt").exists()


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("/srv/工单/张 三.txt, line 3: bad bytes", "[…], line 3: bad bytes"),
        ("corpus.source: /home/li/My Files/a b.csv does not exist", "corpus.source: […] does not exist"),
        ('File "/srv/x.py", line 2', 'File "[…]", line 2'),
        (r"C:\cases\张三.docx is damaged", "[…] is damaged"),
        ("at file:///srv/mlruns/1 and sqlite:////srv/mlflow.db", "at […] and […]"),
        ("3 MB/s from http://127.0.0.1:5000/#/runs into data/raw, 1 / 2", None),
    ],
)
def test_logs_show_no_absolute_path(message, shown):
    assert status.without_paths(message) == (shown or message).replace("…", "path withheld")


def test_new_tuning_pairs_and_a_changed_url_are_new_input(space, site, monkeypatch):
    monkeypatch.setenv("HANVEC_UNATTENDED", "")
    site.files["/more.txt"] = "第一版".encode()
    space.set({"corpus.extra": {"more": {"source": f"{site.url}/more.txt"}}})
    space.set({"models.skipgram.tune": {"pairs": "asked.csv"}})
    pairs = "question,answer\n学生在哪里读书,学生在学校读书\n医生在哪里看病,医生在医院看病\n"
    (space / "asked.csv").write_text(pairs)
    digests = [refresh.fingerprint(schema.load(), None), refresh.fingerprint(schema.load(), None)]
    site.files["/more.txt"] = "第二版，更长".encode()
    digests.append(refresh.fingerprint(schema.load(), None))
    (space / "asked.csv").write_text(pairs + "工人在哪里上班,工人在工厂上班\n")
    digests.append(refresh.fingerprint(schema.load(), None))
    assert digests[0] == digests[1]
    assert len(set(digests)) == 3


def test_the_users_prefect_profile_is_honoured(space, tmp_path, monkeypatch):
    monkeypatch.delenv("PREFECT_PROFILES_PATH")
    (tmp_path / ".prefect").mkdir()
    profile = 'active = "team"\n[profiles.team]\nPREFECT_API_KEY = "made-up"\n'
    (tmp_path / ".prefect/profiles.toml").write_text(profile)
    code = (
        "import flows, prefect.settings as p; s = p.Settings(); print(s.api.key.get_secret_value(), s.home)"
    )
    assert space.run("python", "-c", code, HOME=tmp_path).stdout == f"made-up {space / '.work/prefect'}\n"


SLEEPER = """
import time, hanvec.stages, hanvec.parallel
def sleep(seconds):
    print('asleep', flush=True); time.sleep(seconds)
if __name__ == "__main__":
    with hanvec.stages.running():
        list(hanvec.parallel.ordered_map(sleep, [600, 600]))
"""


@pytest.mark.parametrize("victim", ["dvc", "stage"])
def test_nothing_outlives_a_killed_dvc_or_stage(tmp_path, victim):
    (folder := tmp_path / "repo").mkdir()
    (folder / "sleeper.py").write_text(SLEEPER)
    (folder / "dvc.yaml").write_text("stages: {train: {cmd: python -m sleeper && true}}")
    (folder / ".dvc").mkdir()
    (folder / ".dvc/config").write_text("[core]\nno_scm = true\ncheck_update = false\n")
    with background("dvc", "repro", cwd=folder, PYTHONPATH=ROOT, HANVEC_WORKERS=2) as dvc:
        wait_for(lambda: dvc.log.read_text().count("asleep") == 2)
        processes = family(dvc)
        {"dvc": dvc, "stage": running(dvc, "sleeper")[0]}[victim].kill()
        assert wait_for(lambda: have_ended(processes), 30)
