"""Twelve months alone: nobody does more than restart the service, free the disk, and roll back once."""

import pytest
from support import TOPICS, prose
from workspaces import Workspace, small_disk
from year import Year, ndcg

pytestmark = pytest.mark.slow


def text(month):
    return prose(1200 + 100 * month, seed=0, topics=TOPICS if month else TOPICS[:3])


def retrieval(first, now):
    passages = ["，".join(topic[:5]) for topic in TOPICS]
    return ndcg(first, now, passages, ["，".join(topic[5:]) for topic in TOPICS], list(range(len(TOPICS))))


@pytest.fixture(scope="module")
def year(tmp_path_factory):
    folder = tmp_path_factory.mktemp("year")
    with small_disk(folder / "disk", "300m") as disk:
        space = Workspace(disk / "space", **{"refresh.keep_versions": 3})
        return Year(folder, space, text, retrieval).live()


def test_each_month_ends_as_it_should(year):
    troubled = {month.number: month.outcomes for month in year.months if month.outcomes != ["promoted"]}
    assert troubled == {
        4: ["held"],
        5: ["crashed", "promoted"],
        6: ["promoted", "nothing new"],
        7: ["not registered", "promoted"],
        10: ["failed", "promoted"],
    }
    assert [int(month.champion) for month in year.months] == [1, 2, 3, 3, 5, 5, 7, 8, 9, 10, 11, 12]
    assert "version 12" in year.status


def test_every_failure_is_an_event(year):
    failures = {"model.held", "refresh.crashed", "mlflow.outage", "disk.full", "refresh.failed"}
    assert {f"hanvec.{name}" for name in failures} <= set(year.events)
    assert year.crashes


def test_the_space_is_kept(year):
    assert len({month.space for month in year.months}) == 1
    assert min(month.cosine for month in year.months) > 0.9
    assert year.months[-1].retrieval >= 0.9 * year.months[0].retrieval > 0.8


def test_the_disk_stops_growing(year):
    assert set(year.stored[2:]) <= {3, 4}  # the newest three, and the best of the space if it is older


def test_the_champion_always_loads_and_leaves_nothing(year):
    assert [line for line in year.loads if "FAILED" in line] == []
    assert {"loaded", "loaded by MLflow"} <= set(year.loads)
    assert year.left_behind == []
