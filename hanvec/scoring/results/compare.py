"""Is one model better than another? Both are judged on the very same items, those that both cover."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hanvec.errors import HanvecError
from hanvec.scoring.results.correlation import spearman
from hanvec.scoring.results.intervals import LEVEL, margin
from hanvec.scoring.results.outcomes import Result, read_results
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
    decides: bool = True

    def __str__(self) -> str:
        return f"{self.verdict} {self.difference:+.3f} ({self.low:+.3f} to {self.high:+.3f})"


def compare(new: Path, old: Path, together: bool = False) -> list[Comparison]:
    """Compare two results folders on each benchmark.

    With `together`, 5% is the chance of any false verdict among the sets that decide, and not the chance
    of each (Bonferroni).
    """
    return compare_results(read_results(new), read_results(old), together)


def compare_results(new: Sequence[Result], old: Sequence[Result], together: bool = False) -> list[Comparison]:
    by_digest = {result.scored.digest: result for result in old}
    if by_digest.keys() != {result.scored.digest for result in new}:
        raise HanvecError("the two models were scored on different benchmarks: score both on the same ones")
    named = sum(result.scored.objective for result in new)
    verdicts = (named or len(new)) if together else 1
    level = 1 - (1 - LEVEL) / verdicts
    comparisons = []
    for result in new:
        one, before = result.scored, by_digest[result.scored.digest].items["value"]
        both = int(np.sum(~np.isnan(result.items["value"] + before)))
        comparison = judge(
            one.name, both, difference(one.kind, result.items, result.items["value"], before, level)
        )
        comparisons.append(replace(comparison, decides=one.objective or not named))
    return comparisons


def overall(comparisons: Sequence[Comparison], results: Sequence[Result]) -> Comparison:
    """Compare the mean scores, from the comparisons on the benchmarks of `results`."""
    counted = in_mean([result.scored for result in results])
    found = [
        c for c, result in zip(comparisons, results, strict=True) if c.items and result.scored in counted
    ]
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


def judge(benchmark: str, items: int, found: Estimate | None) -> Comparison:
    """Give the verdict on a difference: better or worse only if its interval excludes 0."""
    if not found:
        return Comparison(benchmark, 0, 0.0, -1.0, 1.0, "cannot tell")
    verdict = "better" if found.low > 0 else "worse" if found.high < 0 else "cannot tell"
    return Comparison(benchmark, items, found.value, float(found.low), float(found.high), verdict)


def against_counting(one: Scored, search: bool = False) -> Comparison:
    """Compare a model's vectors, or its `search`, with TF-IDF or BM25 on one set."""
    return judge(one.name, one.scores["items"], estimate(one.scores, "search_lead" if search else "lead"))
