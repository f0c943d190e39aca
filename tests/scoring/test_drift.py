import csv
import json

import numpy as np
from support import saved

from hanvec.model.folder import read_model
from hanvec.model.query import Vectors
from hanvec.report import drift

WORDS = [f"w{n}" for n in range(300)]
VECTORS = np.random.RandomState(0).randn(300, 8)


def model(folder, words, vectors, **sources):
    found = read_model(saved(folder, words, vectors).folder)
    sizes = {name: {"tokens": tokens} for name, tokens in sources.items()}
    found.info["corpus"] = {"hash": str(sources), "tokens": sum(sources.values()), "sources": sizes}
    return found


def test_drift_sees_through_a_rotation(tmp_path):
    turned = VECTORS @ np.linalg.qr(np.random.RandomState(1).randn(8, 8))[0]
    turned[5] *= -1
    found = drift.drift(
        model(tmp_path / "new", [*WORDS[:-1], "新词"], turned), model(tmp_path / "old", WORDS, VECTORS)
    )
    assert (list(found["new_words"]), list(found["lost_words"])) == (["新词"], ["w299"])
    assert (found["moved"][0]["word"], found["moved"][0]["kept"]) == ("w5", 0)
    assert found["mean_neighbours_kept"] > 0.95


def test_neighbours_are_the_true_ones_and_fewer_words_are_compared_in_a_large_vocabulary(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(drift, "MOST_COSINES", 20 * len(WORDS))
    new, old = model(tmp_path / "new", WORDS, VECTORS[::-1]), model(tmp_path / "old", WORDS, VECTORS)
    found = drift.drift(new, old, ["w200", "absent"])
    assert sorted(one["word"] for one in found["moved"]) == sorted(WORDS[:20])
    assert [one["word"] for one in found["required_words"]] == ["absent", "w200"]
    for side, folder in (("after", new.folder), ("before", old.folder)):
        for one in [*found["moved"], found["required_words"][1]]:
            assert one[side] == [word for word, _ in Vectors(folder).similar(one["word"])]


def test_the_page_begins_with_what_changed_and_the_lists_are_whole(tmp_path):
    added = ["=1+1", "<b>", *WORDS[200:]]
    new = model(
        tmp_path / "new", [*WORDS[:200], *added], np.vstack([VECTORS, -VECTORS[:2]]), main=1500, laws=70
    )
    old = model(tmp_path / "old", WORDS[:200], VECTORS[:200], main=1000, chats=5)
    out = tmp_path / "out"
    drift.write_drift(new, old, out, versions=("2", "1"), dates=("2026-11-01", "2026-10-01"), entry="best")
    page = " ".join((out / "index.html").read_text().split())
    opening = page.partition("</h1>")[2].partition("</table>")[0]
    assert (
        "Version 2 of the model <b>best</b> was made on 2026-11-01, and version 1 on 2026-10-01." in opening
    )
    assert all(part in opening for part in ("from 1,005 tokens to 1,570", "+50.0%", "added", "removed"))
    assert "New words: 102" in page
    assert "&lt;b&gt;" in page
    assert "Lost words: 0</h2> <p>Every word of version 1 is also in version 2.</p>" in page

    def rows(name):
        return list(csv.reader((out / name).read_text("utf-8-sig").splitlines()))[1:]

    assert [word for word, _ in rows("new-words.csv")] == ["'=1+1", *added[1:]]
    assert len(rows("neighbours.csv")) == len(json.loads((out / "drift.json").read_text())["moved"]) == 200
