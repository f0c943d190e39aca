"""What holds a model back, and what a person can then do."""

import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

import hanvec
from hanvec.errors import HanvecError
from hanvec.model.folder import read_model
from hanvec.model.neighbours import unit
from hanvec.model.space import mean_cosine
from hanvec.privacy.forget import ForgetList
from hanvec.registry.promotion import align
from hanvec.registry.prune import prune


def served(model="champion"):
    """Words, an unseen word and a sentence."""
    return hanvec.Vectors.open(model).embed(["經濟", "北京", "老师", "银企", "中国的银行和市场"])


def aligned():
    return read_model(Path("aligned")).info["registered"]["version"]


def test_every_champion_is_in_the_first_one_s_space(team):
    first = team.refresh(1)
    assert (first.version, first.outcome) == ("1", "promoted")
    stored, space = served(), read_model(Path("models/best")).info["space"]
    for seed in (2, 3):
        decision = team.refresh(seed)
        assert (decision.outcome, aligned()) == ("promoted", str(seed))
        assert float(decision.figures["continuity"]) > 0.98
        assert mean_cosine(served("best"), stored) < 0.5
        assert (unit(served()) * unit(stored)).sum(axis=1).min() > 0.95
        assert team.version(seed).tags["space"] == read_model(Path("aligned")).info["space"] == space
    np.testing.assert_allclose(served() @ served().T, served("best") @ served("best").T, atol=1e-5)
    assert team.refresh().outcome == "unchanged"
    assert (team.champion().version, team.champion().space) == ("3", space)

    folder = hanvec.Vectors.open("champion").folder
    assert (folder / "vectors.npy").samefile("aligned/vectors.npy")
    assert not list(Path("mlruns").rglob("context.npy"))
    assert not list(Path(".work").glob("scratch/*"))


def test_requirements_bind_the_first_model_too(team):
    held = team.refresh(1, required_words=["經濟", "青石河"], min_tokens={"main": 10**6})
    assert held.outcome == "held"
    assert "1 required words are missing: 青石河" in held.reason
    assert "source main has 1,000 tokens, below its floor of 1,000,000" in held.reason
    assert team.refresh(required_words=["經濟"], promote="manual").outcome == "awaiting approval"
    assert team.champion() is None
    assert not Path("aligned").exists()
    assert team.promote() == aligned() == "1"


def test_a_held_model_is_not_served_until_it_is_promoted(team, capsys):
    team.refresh(1)
    stored = served()
    assert (
        "the vocabulary fell from 200 words to 150"
        in team.refresh(team.made_up(2, words=team.words[:150])).reason
    )
    worse = team.made_up(3)
    worse.vectors[:60] = np.random.default_rng(0).permutation(worse.vectors[:60])
    assert " is worse than in the champion" in team.refresh(worse, min_continuity=0).reason
    assert team.version(3).tags["decision"] == "held"
    waiting = team.status()[0]["Not promoted"]
    assert (waiting.startswith("version 3, held: "), " is worse" in waiting) == (True, True)
    assert aligned() == "1"
    assert (served() == stored).all()
    team.promote("2")
    assert "space" not in capsys.readouterr().out
    assert mean_cosine(served("aligned"), stored) > 0.95


def test_only_the_objective_s_sets_hold_a_model(team):
    ours = team.words[60:90]
    Path("ours.txt").write_text("".join(f"{a} {b} {int(a[0] == b[0])}\n" for a, b in combinations(ours, 2)))
    team.refresh(1)
    worse = team.made_up(2)
    worse.vectors[60:90] = np.random.default_rng(0).permutation(worse.vectors[60:90])
    team.collect_benchmarks("ours.txt", objective=["ours"])
    assert team.refresh(worse).reason.startswith("own-similarity-2 is worse")
    team.collect_benchmarks("ours.txt", objective=["pairs"])
    decision = team.refresh(worse)
    assert (decision.version, decision.outcome) == ("2", "promoted")
    assert decision.figures["benchmark.own-similarity-2"].startswith("worse")


@pytest.mark.parametrize(
    ("other", "cause"), [("size", "size 24 cannot be aligned"), ("meanings", "continuity is 0.")]
)
def test_a_model_that_cannot_keep_the_space_waits_for_a_person(team, capsys, other, cause):
    old_space = team.refresh(1).figures["space"]
    model = team.made_up(2, size=24 if other == "size" else 16)
    if other == "meanings":  # of the words that no benchmark has
        model.vectors[60:] = np.random.default_rng(0).normal(size=(140, 16))
    held = team.refresh(model)
    assert (held.outcome, aligned()) == ("held", "1")
    assert cause in held.reason
    team.promote()
    assert "indexes must be rebuilt" in capsys.readouterr().out
    assert team.champion().space == hanvec.Vectors.open("best").model.space != old_space
    team.rollback()
    assert "indexes must be rebuilt" in capsys.readouterr().out
    assert read_model(Path("aligned")).space == old_space


def test_without_align_each_version_is_served_as_trained(team):
    first, second = team.refresh(1), team.refresh(2, align=False)
    assert second.outcome == "promoted"
    assert "starts a new space" in second.reason
    assert first.figures["space"] != second.figures["space"]
    assert (served() == served("best")).all()


def test_a_model_that_waited_for_a_first_champion_joins_its_space(team):
    space = team.refresh(1, promote="manual").figures["space"]
    team.refresh(2, promote="manual")
    team.promote("1")
    decision = team.refresh()
    assert (decision.version, decision.outcome, decision.figures["space"]) == ("3", "promoted", space)


def test_a_rolled_back_model_stays_out_even_if_its_run_is_deleted(team, capsys):
    team.refresh(1)
    with pytest.raises(HanvecError, match="no champion before it"):
        team.rollback()
    team.refresh(2)
    assert align("hanvec", Path("turned")) == ("2", "1")
    with pytest.raises(HanvecError, match="always holds the champion"):
        align("hanvec", Path("aligned"), "1", "2")
    assert team.rollback() == aligned() == "1"
    assert "models/best is still the rejected model, version 2" in capsys.readouterr().out
    assert team.champion().reason == "a person rolled back version 2"
    assert "there was no champion" not in team.version(1).description
    assert team.version(2).description.startswith("Rolled back on ")
    assert ["champion_until" in team.version(number).tags for number in (1, 2)] == [False, True]
    team.collect_garbage(2)
    assert team.refresh().outcome == "unchanged"
    described_anew = team.made_up(2)
    described_anew.info["note"] = "of a later release"
    assert "was rolled back" in team.refresh(described_anew).reason
    with pytest.raises(HanvecError, match="files of version 2 of 'hanvec' have been deleted"):
        team.promote("2")
    assert team.champion().version == "1"


def test_the_drift_page_is_logged_with_required_words_first(team):
    team.refresh(team.made_up(1, words=[*team.words, "旧词"]))
    moved = team.made_up(2, words=[*team.words, "<b>新词"])
    moved.vectors[9] = moved.vectors[15]
    file = Path(team.refresh(moved, required_words=["經濟"]).drift)
    assert not file.is_absolute()
    found, page = json.loads(file.with_name("drift.json").read_text()), file.read_text()
    assert found["moved"][0]["word"] == "工业"
    assert "银行" in found["moved"][0]["before"]
    assert "美国" in found["moved"][0]["after"]
    places = [
        page.index(text) for text in ("Required words", "经济", "&lt;b&gt;新词", "旧词", "biggest movers")
    ]
    assert places == sorted(places)


def test_a_source_that_shrinks_holds_the_model_unless_its_settings_changed(team):
    team.refresh(1)
    held = team.refresh(team.made_up(2, tokens=799))
    assert (held.outcome, aligned()) == ("held", "1")
    assert "source main fell from 1,000 tokens to 799" in held.reason
    assert team.refresh(team.made_up(3, tokens=800)).outcome == "promoted"
    assert team.refresh(team.made_up(4, tokens=80, settings="another folder")).outcome == "promoted"


@pytest.mark.slow
def test_small_losses_do_not_add_up_and_a_person_resets_the_mark(team):
    def worn(month):
        """Each month, one more word takes the vector of another topic."""
        model = team.made_up(1)
        for row in [topic * 10 + place for place in range(2) for topic in range(6)][:month]:
            model.vectors[row] = model.vectors[60 + row]
        return model

    team.refresh(worn(0))
    for month in range(1, 13):
        decision = team.refresh(worn(month))
        prune("hanvec", 1, set())
        if decision.outcome == "held":
            break
    assert month > 2
    assert "is worse than in version 1, the best of this space" in decision.reason
    assert "than in the champion" not in decision.reason
    team.promote()
    assert team.refresh(worn(month + 1)).outcome == "promoted"


def test_a_better_version_becomes_the_mark(team):
    assert team.refresh(team.made_up(1, noise=1)).figures["best_in_space"] == "1"
    assert team.refresh(2, min_continuity=0).figures["best_in_space"] == "2"


def test_a_forgotten_word_holds_a_model_and_is_written_nowhere(team, capsys):
    team.refresh(team.made_up(1, words=["张青河", *team.words]))
    team.forget = ForgetList(("張青河",))
    cleaned = {"forgotten": team.forget.digest}
    held = team.refresh(
        team.made_up(2, words=[*team.words, "张青河案"], **cleaned), required_words=["张青河"]
    )
    assert held.outcome == "held"
    assert "1 of its words are on a `forget` list" in held.reason
    clean = team.refresh(team.made_up(3, **cleaned), required_words=["经济"])
    assert (clean.outcome, clean.drift) == ("promoted", None)
    written = [Path("mlflow.db"), *Path("mlruns").rglob("drift/*"), *Path("aligned").iterdir()]
    # Both drift pages would have had the name, from the first champion's words, so neither is written.
    model_files = "anchors.npy", "chars.npy", "chars.tsv", "model.json", "vectors.npy", "vocab.tsv"
    assert set(written) == {Path("mlflow.db"), *(Path("aligned", name) for name in model_files)}
    for spelling in ("青河".encode(), json.dumps("青河").strip('"').encode()):
        assert not [file for file in written if spelling in file.read_bytes()]
    with pytest.raises(HanvecError, match="version 2 must not be served") as refused:
        team.promote("2")
    assert "青河" not in f"{held}{clean}{capsys.readouterr()}{refused.value}"


def test_a_name_that_was_cut_in_two_is_judged_by_origin(team):
    in_two = ["欧阳", *team.words, "俊熙"]
    team.refresh(team.made_up(1, words=in_two))
    team.forget = ForgetList(("欧阳俊熙",))
    assert "before today's `forget` list" in team.refresh(team.made_up(2, words=in_two)).reason
    assert team.refresh(team.made_up(3, forgotten=team.forget.digest)).outcome == "promoted"
    for way_back in (team.rollback, lambda: team.promote("1")):
        with pytest.raises(HanvecError, match="version 1 must not be served"):
            way_back()
    assert (team.champion().version, team.champion().decision, aligned()) == ("3", "promoted", "3")
