"""Simulations. With `-s` they print the rates that docs/benchmarks.md gives."""

from itertools import permutations

import numpy as np
import pytest
from scipy.special import ndtr

from hanvec.scoring.results.compare import compare
from hanvec.scoring.results.correlation import spearman
from hanvec.scoring.results.intervals import estimate_correlation, estimate_mean, new_items
from hanvec.scoring.results.scores import Scored

TRIALS = 1000
LAYOUTS = {
    "independent questions": ("analogy", [((n, 0), (n, 1)) for n in range(300)], ()),
    # As in real sets: each word pair of a section meets every other.
    "questions that share word pairs": (
        "analogy",
        [((s, a), (s, b)) for s in range(4) for a, b in permutations(range(15), 2)],
        [str(s) for s in range(4) for _ in range(15 * 14)],
    ),
    "rated pairs": ("similarity", [((n, 0), (n, 1)) for n in range(240)], ()),
    "searches that share passages": ("retrieval", [(n, (n // 4,)) for n in range(300)], ()),
}


def simulated(layout, rng, models):
    """The items of equally good models. An item's difficulty is common to them, and their luck is not."""
    kind, parts, sections = LAYOUTS[layout]
    blank = new_items(parts, sections)

    def normal():
        by_part = rng.randn(blank["parts"].max() + 1)[blank["parts"]].sum(axis=1)
        return 0.5 * by_part + 0.5**0.5 * rng.randn(len(blank))

    common, ratings = normal(), normal()
    for _ in range(models):
        items, own = blank.copy(), 0.8 * common + 0.6 * normal()
        items["rating"] = ratings
        if kind == "similarity":
            items["value"] = 0.6 * ratings + 0.8 * own
        else:
            # A search may also be half right.
            items["value"] = np.where(own > 0.5, 1, 0.5 * (own > 0) * (kind == "retrieval"))
        yield Scored("s", kind, "", {}, items)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_intervals_cover_the_truth(layout):
    rng, hits = np.random.RandomState(0), 0
    for _ in range(TRIALS):
        (result,) = simulated(layout, rng, 1)
        items = result.outcomes
        if result.kind != "similarity":
            truth = ndtr(-0.5) if result.kind == "analogy" else (ndtr(-0.5) + 0.5) / 2
            _, low, high = estimate_mean(items["value"], items)
        else:
            truth = 6 / np.pi * np.arcsin(0.6 / 2)
            _, low, high = estimate_correlation(spearman(items["value"], items["rating"]), items)
        hits += low <= truth <= high
    print(f"{layout}: {hits / TRIALS:.1%} covered")
    assert 0.93 <= hits / TRIALS <= 0.97


@pytest.mark.parametrize("layout", LAYOUTS)
def test_equal_models_are_seldom_called_different(layout):
    rng = np.random.RandomState(1)
    pairs = (simulated(layout, rng, 2) for _ in range(TRIALS))
    rate = np.mean([compare([new], [old])[0].verdict != "cannot tell" for new, old in pairs])
    print(f"{layout}: {rate:.1%} called different")
    assert 0.03 <= rate <= 0.07


def test_a_real_difference_is_found_on_the_items_that_both_cover():
    new, old = simulated("independent questions", np.random.RandomState(2), 2)
    old.outcomes["value"][:100], new.outcomes["value"][250:] = 0, np.nan
    (found,), (reverse,) = compare([new], [old]), compare([old], [new])
    assert (found.verdict, reverse.verdict, found.items) == ("better", "worse", 250)
