"""Is one model better than another? Both are judged on the very same items, those that both cover."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from evaluation.results.correlation import spearman
from evaluation.results.intervals import LEVEL, margin
from evaluation.results.outcomes import Result, read_results
from evaluation.results.summary import Estimate, average, in_mean
from hanvec.errors import HanvecError

Verdict = Literal["better", "worse", "cannot tell"]


@dataclass(frozen=True)
class Comparison:
    """The new score less the old one. With no score to compare, `items` is 0 and the interval is -1 to 1."""

    benchmark: str
    items: int
    difference: float
    low: float
    high: float
    verdict: Verdict


def compare(new: Path, old: Path, together: bool = False) -> list[Comparison]:
    """Compare two results folders on each benchmark.

    With `together`, the chance of any false verdict at all is 5%, not the chance of each (Bonferroni).
    """
    return compare_results(read_results(new), read_results(old), together)


def compare_results(new: Sequence[Result], old: Sequence[Result], together: bool = False) -> list[Comparison]:
    by_digest = {result.scored.digest: result for result in old}
    if by_digest.keys() != {result.scored.digest for result in new}:
        raise HanvecError("the two models were scored on different benchmarks: score both on the same ones")
    level = 1 - (1 - LEVEL) / (len(new) if together else 1)
    return [_compare(result, by_digest[result.scored.digest], level) for result in new]


def overall(comparisons: Sequence[Comparison], results: Sequence[Result]) -> Comparison:
    """The comparison of the mean score, from those of the benchmarks of `results`."""
    counted = in_mean([result.scored for result in results])
    found = [
        c for c, result in zip(comparisons, results, strict=True) if c.items and result.scored in counted
    ]
    return _judge(
        "mean", sum(c.items for c in found), average([(c.difference, c.low, c.high) for c in found])
    )


def _compare(new: Result, old: Result, level: float) -> Comparison:
    both = ~np.isnan(new.items["value"] + old.items["value"])
    items, before = new.items[both], old.items["value"][both]
    if new.scored.kind != "similarity":
        differences, most = items["value"] - before, 1
    else:
        first, second = spearman(items["value"], items["rating"]), spearman(before, items["rating"])
        differences = first[0] - second[0] + first[1] - second[1] if first and second else np.zeros(0)
        most = 2
    if not len(differences):
        return _judge(new.scored.name, 0, None)
    difference, half = float(differences.mean()), margin(differences, items, level)
    found = difference, max(difference - half, -most), min(difference + half, most)
    return _judge(new.scored.name, len(items), found)


def _judge(benchmark: str, items: int, found: Estimate | None) -> Comparison:
    difference, low, high = found or (0.0, -1.0, 1.0)
    verdict: Verdict = "better" if low > 0 else "worse" if high < 0 else "cannot tell"
    return Comparison(benchmark, items, difference, float(low), float(high), verdict)
