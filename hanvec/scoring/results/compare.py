"""Compare two models on the items that both cover, and say which is better."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hanvec.errors import HanvecError
from hanvec.scoring.results.correlation import spearman
from hanvec.scoring.results.intervals import LEVEL, margin
from hanvec.scoring.results.scores import MEASURES, Estimate, Scored, estimate
from hanvec.scoring.results.summary import average, in_mean


@dataclass(frozen=True)
class Comparison:
    """The new score less the old one. With no score to compare, `items` is 0 and the interval is -1 to 1."""

    benchmark: str
    items: int
    difference: float
    low: float
    high: float
    verdict: str  # "better", "worse" or "cannot tell"
    # False for a set that `objective` leaves out.
    decides: bool

    def __str__(self) -> str:
        return f"{self.verdict} {self.difference:+.3f} ({self.low:+.3f} to {self.high:+.3f})"


def compare(new: Sequence[Scored], old: Sequence[Scored], together: bool = False) -> list[Comparison]:
    """Compare two models on each benchmark.

    With `together`, 5% is the chance of any false verdict among the sets that decide, and not the chance
    of each (Bonferroni).
    """
    earlier = {one.digest: one.outcomes["value"] for one in old}
    if earlier.keys() != {one.digest for one in new}:
        raise HanvecError("the two models were scored on different benchmarks: score both on the same ones")
    named = sum(one.objective for one in new)
    verdicts = (named or len(new)) if together else 1
    comparisons = []
    for one in new:
        after, before = one.outcomes["value"], earlier[one.digest]
        found = difference(one.kind, one.outcomes, after, before, 1 - (1 - LEVEL) / verdicts)
        both = int(np.sum(~np.isnan(after + before)))
        comparisons.append(judge(one.name, both, found, decides=one.objective or not named))
    return comparisons


def overall(comparisons: Sequence[Comparison], results: Sequence[Scored]) -> Comparison:
    """Compare the mean scores, from the comparisons on the benchmarks of `results`."""
    found = [c for c, one in zip(comparisons, results, strict=True) if c.items and one in in_mean(results)]
    return judge("mean", sum(c.items for c in found), average([(c.difference, c.low, c.high) for c in found]))


def difference(
    kind: str, items: np.ndarray, after: np.ndarray, before: np.ndarray, level: float = LEVEL
) -> Estimate | None:
    """Return the score of the outcomes `after` less that of `before`, on the items that both cover."""
    both = ~np.isnan(after + before)
    items, after, before = items[both], after[both], before[both]
    if not len(items):
        return None
    differences, most = after - before, 1
    if MEASURES[kind].main == "spearman":
        new, old = spearman(after, items["rating"]), spearman(before, items["rating"])
        if not new or not old:
            return None
        differences, most = new.value - old.value + new.influences - old.influences, 2
    mean, half = float(differences.mean()), margin(differences, items, level)
    return Estimate(mean, max(mean - half, -most), min(mean + half, most))


def judge(benchmark: str, items: int, found: Estimate | None, decides: bool = True) -> Comparison:
    """Give the verdict on a difference: better or worse only if its interval excludes 0."""
    if not found:
        return Comparison(benchmark, 0, 0.0, -1.0, 1.0, "cannot tell", decides)
    verdict = "better" if found.low > 0 else "worse" if found.high < 0 else "cannot tell"
    return Comparison(benchmark, items, found.value, float(found.low), float(found.high), verdict, decides)


def against_counting(one: Scored, search: bool = False) -> Comparison:
    """Compare a model's vectors, or its `search`, with TF-IDF or BM25 on one set."""
    return judge(one.name, one.scores["items"], estimate(one.scores, "search_lead" if search else "lead"))
