"""Deleting from MLflow all that was made before a name was forgotten."""

from pathlib import Path

import pytest

from hanvec.errors import HanvecError
from hanvec.privacy.forget import ForgetList
from hanvec.registry.client import connect
from hanvec.registry.prune import prune
from hanvec.registry.purge import delete_tainted, find_tainted
from hanvec.registry.runs import sync


def holding(*words):
    files = [Path("mlflow.db"), *Path("mlruns").rglob("*"), *Path("aligned").glob("*")]
    files = [file for file in files if file.is_file() and "code" not in file.parts]
    return [file for file in files if any(word.encode() in file.read_bytes() for word in words)]


@pytest.mark.slow
def test_what_was_made_before_goes_whole_however_the_name_was_cut(team):
    in_two = ["欧阳", *team.words, "俊熙"]
    team.refresh(team.made_up(1, words=in_two))
    team.refresh(2, required_words=["欧阳俊熙"])  # its reason and its drift page have the name
    team.refresh(3, required_words=["欧阳俊熙"])
    assert prune("hanvec", 1, set())[0] == ["2"]
    team.train(team.made_up(4, words=in_two))
    sync(["best"], "hanvec")
    team.forget = ForgetList(("欧阳俊熙",))
    before = holding("欧阳", "俊熙")
    assert find_tainted("hanvec", team.forget).champion == "hanvec version 1"
    with pytest.raises(HanvecError, match="nothing was deleted"):
        delete_tainted("hanvec", team.forget)
    assert holding("欧阳", "俊熙") == before

    for seed in (5, 6):
        assert team.refresh(team.made_up(seed, forgotten=team.forget.digest)).outcome == "promoted"
    found = find_tainted("hanvec", team.forget)
    assert (found.champion, found.out_of_reach) == (None, [])
    versions = [copy[-1] for copy in found.copies if copy.startswith("hanvec version")]
    assert (sorted(versions), len(found.copies)) == (["1", "2", "3"], 6)
    delete_tainted("hanvec", team.forget)
    assert holding("欧阳", "俊熙") == []
    assert not find_tainted("hanvec", team.forget).copies
    assert len(list(Path("mlruns").rglob("drift/index.html"))) == 1
    assert team.rollback() == "4"
    with pytest.raises(HanvecError, match="has no version 1"):
        team.rollback()


def test_a_name_in_published_vectors_is_found_by_its_spelling(team):
    team.forget = ForgetList(("龚岚鹤",))
    team.refresh(team.made_up(1, words=[*team.words, "龚岚鹤"], forgotten=team.forget.digest))
    delete_tainted("hanvec", team.forget)
    assert holding("龚岚鹤") == []


def test_in_a_team_s_store_only_our_own_runs_are_deleted(team, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{Path('mlflow.db').rename('../team.db')}")
    runs = {}
    for seed, name in enumerate(("hanvec", "theirs", "of an earlier release")):
        team.train(team.made_up(seed))
        runs[name] = sync(["best"], name)["best"]
    with connect() as client:
        client.delete_tag(runs["of an earlier release"], "workspace")
    found = find_tainted("hanvec", ForgetList(("龚岚鹤",)))
    assert [runs["hanvec"][:8] in copy for copy in found.copies] == [True]
    assert ["may be another workspace's" in line for line in found.out_of_reach] == [True]
