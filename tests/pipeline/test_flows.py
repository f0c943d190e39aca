"""The flows, against one real Prefect server."""

import json
import re
from functools import partial

import httpx
import pytest
from dump_site import DumpSite, dump_xml
from support import ROOT, TOPICS, prose
from workspaces import (
    TOY,
    Workspace,
    background,
    events,
    family,
    free_port,
    have_ended,
    in_state,
    listed,
    prefect_server,
    running,
    start_run,
    state_of,
    wait_for,
)

CHAMPION = "SELECT version FROM registered_model_aliases"


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with prefect_server(tmp_path_factory.mktemp("server") / "prefect") as address:
        yield address


@pytest.fixture
def space(api, tmp_path):
    made = Workspace(tmp_path / "space")
    made.env = {"PREFECT_API_URL": api, "GIT_CONFIG_GLOBAL": "/dev/null"}
    return made


def dump(seed, topics=TOPICS):
    lines = prose(1200, seed, topics).splitlines()
    return dump_xml({str(n): "\n\n".join(lines[n::40]) for n in range(40)})


def last_run(api):
    return listed(api, "flow_runs", sort="START_TIME_DESC", limit=1)[0]


@pytest.mark.slow
def test_run_is_a_task_for_each_stage(api, space, site):
    site.files["/corpus.txt"] = (space / "corpus.txt").read_bytes()
    site.faults.refusals = [(403, {})]
    space.set({"corpus.source": site.url + "/corpus.txt"})
    # As proxy clients in China set them. No proxy is there, and none is needed for this machine.
    proxy = f"127.0.0.1:{free_port()}"
    space.flows("run", all_proxy=f"socks://{proxy}", http_proxy=f"http://{proxy}")
    ours = {"flow_runs": {"id": {"any_": [last_run(api)["id"]]}}}
    wait_for(lambda: len(listed(api, "task_runs", **ours)) == 12)
    tasks = {task["name"]: task for task in listed(api, "task_runs", sort="EXPECTED_START_TIME_ASC", **ours)}
    assert [name for name in tasks if name != "benchmarks"] == [
        *("check", "download", "extract", "convert", "segment", "filter", "encode"),
        *("train@skipgram", "evaluate@skipgram", "report", "track"),
    ]
    assert tasks["check"]["run_count"] == 2  # it is the first to ask for the URL
    logs = listed(api, "logs", logs={"task_run_id": {"any_": [tasks["filter"]["id"]]}})
    assert any("punctuation and symbols" in log["message"] for log in logs)
    assert space.runs() == ["skipgram"]


@pytest.fixture(scope="module")
def months(api, tmp_path_factory):
    """A workspace on a dump site. The tests that take it follow it from month to month, in their order."""
    unused = {"algorithm": "glove", **TOY}
    made = Workspace(tmp_path_factory.mktemp("months") / "space")
    made.set({"corpus.source": "zhwiki", "models.glove": unused, "refresh.cron": "0 3 29 2 *"})
    made.set({"refresh.keep_dumps": 1, "corpus.extra": {"tickets": {"source": "tickets"}}})
    (made / "tickets").mkdir()
    (made / "tickets/龚岚鹤.txt").write_text(prose(20, 7) + "龚岚鹤的工号是A1b2c3d4。\n")
    (made / "tickets/龚岚鹤.docx").write_bytes(b"PK\3\4 damaged")
    # The user's own DVC files are in trouble, which is no business of a refresh.
    (made / "labels.csv.dvc").write_text(f"outs: [{{path: labels.csv, hash: md5, md5: {'a' * 32}}}]")
    (made / "broken.dvc").write_text("outs: [")
    with DumpSite() as made.site:
        made.env = {"PREFECT_API_URL": api, "GIT_CONFIG_GLOBAL": "/dev/null"}
        made.env["HANVEC_DUMPS_URL"] = made.site.url
        yield made


def told(api, event):
    return wait_for(lambda: events(api, f"hanvec.{event}"), 60)[-1]["payload"]["message"]


def test_a_service_killed_in_training_carries_on_when_restarted(api, months):
    edited = (months / "params.yaml").read_text()
    months.site.publish("20261001", dump(1))
    serve = partial(background, "python", "-m", "flows", "serve", cwd=months.path, **months.env)
    # As the first release deployed it: the slot of a killed run was never freed.
    flow_id = httpx.post(f"{api}/flows/", json={"name": "refresh"}).json()["id"]
    released = {"path": ".", "entrypoint": "flows/refresh.py:refresh", "concurrency_limit": 1}
    httpx.post(f"{api}/deployments/", json={"name": "refresh", "flow_id": flow_id, **released})
    with serve(PREFECT_RUNNER_POLL_FREQUENCY=1) as service:
        wait_for(lambda: "Serving" in service.log.read_text())
        assert [found["global_concurrency_limit"] for found in listed(api, "deployments")] == [None] * 3
        doomed = start_run(api, "refresh")
        wait_for(lambda: running(service, "tasks.train"))
        processes = family(service)
        service.kill()
        wait_for(lambda: have_ended(processes), 30)
    assert state_of(api, doomed) == "RUNNING"
    assert "crashed" in months.flows("status", ok=False).stdout

    with serve(SHELL="/usr/sbin/nologin"):
        assert "version 1: promoted" in wait_for(lambda: events(api, "hanvec.model"))[0]["payload"]["message"]
        wait_for(lambda: not in_state(api, "RUNNING"))
    assert state_of(api, doomed) == "CRASHED"
    assert "killed" in told(api, "refresh.crashed")
    changed = set((months / "params.yaml").read_text().splitlines()) - set(edited.splitlines())
    assert [line.split()[:2] for line in changed] == [["date:", "20261001"]]
    assert "refresh-20261001" in months.run("dvc", "exp", "list").stdout
    assert "version 1: promoted" in listed(api, "artifacts", sort="CREATED_DESC")[0]["data"]
    assert [folder.name for folder in (months / "models").iterdir()] == ["skipgram"]
    assert re.fullmatch(r"skipgram 2026-10-01 \w{6}", *months.runs())


def test_nothing_is_new_after_a_move_but_the_champion_loads(months):
    months.path = months.path.rename(months.path.with_name("moved"))
    assert "Nothing is new" in months.flows("refresh").output
    assert len(months.site.downloads()) == 1
    ((source,),) = months.query("SELECT source FROM model_versions")
    assert source.startswith((months / "mlruns").as_uri())


def test_a_failed_refresh_is_told(api, months):
    months.site.publish("20261101", dump(2)[:-2000])
    assert "incomplete" in months.flows("refresh", ok=False).stderr
    failed = last_run(api)["state"]
    assert failed["type"] == "FAILED"
    assert "incomplete" in failed["message"]
    assert "incomplete" in told(api, "refresh.failed")
    assert "date: 20261001" in (months / "params.yaml").read_text()


def test_a_worse_model_is_held_and_the_champion_stays(api, months):
    months.site.publish("20261201", dump(3, [[word for topic in TOPICS for word in topic]]))
    output = months.flows("refresh").output
    assert re.search("version 2: held, since .*similarity is worse", output)
    assert max(map(len, output.splitlines())) < 1000
    assert months.query(CHAMPION) == [(1,)]
    assert [folder.name for folder in (months / ".work/dumps").iterdir()] == ["20261201"]
    assert "drift/index.html" in listed(api, "artifacts", sort="CREATED_DESC")[0]["data"]
    assert json.loads((months / "aligned/model.json").read_text())["registered"]["version"] == "1"
    status = months.flows("status").stdout
    assert re.search(r"Champion: +hanvec version 1, promoted .* in space \w{12}", status)
    assert re.search("Last refresh: .* held", status)
    assert re.search("Not promoted: version 2, held: .*is worse", status)


def test_a_version_says_how_to_restore_what_made_it(months):
    ((description,),) = months.query("SELECT description FROM model_versions WHERE version = 1")
    (months / "broken.dvc").unlink()
    months.run(*re.search(r"python -m flows restore refresh-20261001-\w{8}", description)[0].split())
    assert "date: 20261001" in (months / "params.yaml").read_text()
    assert (months / "models/skipgram/vocab.tsv").read_bytes() == (months / "aligned/vocab.tsv").read_bytes()


def test_nothing_private_reaches_prefect_or_git(api, months):
    (months / "tickets").rename(months / "moved")
    assert "corpus.extra.tickets" in months.flows("sweep", "size=8", ok=False).stderr
    (months / "moved").rename(months / "tickets")
    told(api, "sweep.failed")
    logs = [log["message"] for start in range(0, 1000, 200) for log in listed(api, "logs", offset=start)]
    assert any("cannot be opened" in line for line in logs)
    shown = [logs, listed(api, "artifacts"), events(api), [run["state"] for run in listed(api, "flow_runs")]]
    in_git = months.run("git", "-c", "core.quotePath=false", "log", "--all", "--patch").stdout
    # Prefect itself records where in its own home it has put a failed run's error.
    shown = json.dumps(shown, ensure_ascii=False).replace(str(months / ".work/prefect/storage"), "")
    for secret in ("龚岚鹤", "A1b2c3d4", str(months.path.parent)):
        assert secret not in shown
        assert secret not in in_git


def test_a_wrong_password_fails_at_once(api, months, site):
    site.faults.refusals = [(401, {})] * 9
    assert "refused the login" in months.flows("refresh", ok=False, MLFLOW_TRACKING_URI=site.url).stderr
    assert len(site.requests) == 1


@pytest.mark.slow
def test_a_sweep_carries_on_and_resumes(space):
    before = (space / "params.yaml").read_text()
    output = space.flows("sweep", "learning_rate=0.025,1000000", "--model", "skipgram").output
    assert "1 of 2 points finished" in output
    assert "diverged" in output
    assert output.count("Running stage 'segment'") == 1
    assert "dvc exp apply" not in output
    assert 'skipgram-learning_rate0_025: {"algorithm": "skipgram"' in output
    again = space.flows("sweep", "learning_rate=0.025", "--model", "skipgram").output
    assert "Running stage 'train" not in again
    assert space.runs() == ["skipgram-learning_rate0_025"]
    assert (space / "params.yaml").read_text() == before


@pytest.mark.slow
def test_a_sweep_over_characters_trains_once(space, tmp_path):
    spy = "import atexit, sys\n"
    spy += "atexit.register(lambda: 'hanvec.train.word2vec.fit' in sys.modules and print('LEARNT'))"
    (tmp_path / "sitecustomize.py").write_text(spy)
    path = f"{tmp_path}:{ROOT}"
    output = space.flows("sweep", "characters=0.5,0.9", "--model", "skipgram", PYTHONPATH=path).output
    assert "2 of 2 points" in output
    assert output.count("LEARNT") == 1
