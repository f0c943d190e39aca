"""`hanvec serve` follows the champion."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
from serving import serving
from workspaces import wait_for

from hanvec import Vectors


def test_promotions_and_rollbacks_are_followed_with_no_failed_request(team):
    team.train(team.made_up(1))
    with serving() as client, ThreadPoolExecutor(8) as pool:

        def served():
            return {one["model"]: one["version"] for one in client.get("/health").json()["models"]}

        def ask_until_told():
            answers = []
            while not enough.wait(0.05) or len(answers) < 25:
                body = {"model": "champion", "input": "經濟和市場"}
                answers.append(client.post("/v1/embeddings", json=body).raise_for_status().json())
            return answers

        assert list(served()) == ["best"]
        team.refresh()
        wait_for(lambda: served().get("champion") == "1")
        enough = Event()
        clients = [pool.submit(ask_until_told) for _ in range(8)]
        try:
            assert team.refresh(2).outcome == "promoted"
            wait_for(lambda: served()["champion"] == "2")
            team.rollback()
            wait_for(lambda: served()["champion"] == "1")
        finally:
            enough.set()
        answers = [answer for one in clients for answer in one.result()]
        expected = {n: Vectors.open(f"models:/hanvec/{n}").embed(["经济和市场"], True)[0] for n in "12"}
        assert {answer["version"] for answer in answers} == {"1", "2"}
        assert len({answer["space"] for answer in answers}) == 1
        assert all(np.array_equal(one["data"][0]["embedding"], expected[one["version"]]) for one in answers)

        for name in ("aligned", "mlruns"):
            shutil.rmtree(team.path / name)
        team.train(team.made_up(3))
        wait_for(lambda: served()["best"] == Vectors.open("best").space)
        assert client.get("/v1/neighbours", params={"word": "经济"}).json()["version"] == "1"
    assert client.output.count("Still serving version 1 of champion") in (1, 2)
