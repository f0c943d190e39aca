"""Scores in brief: as one mean, and as a ranking."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from hanvec.io.files import read_json
from hanvec.scoring.results.scores import FILE, Estimate, Scored, read_results


def is_readable(results: Path) -> bool:
    """Whether a folder holds scores in today's form. Older ones quote private sets, and are made again."""
    return (results / FILE).is_file() and all("public" in entry for entry in read_json(results / FILE))


def average(estimates: Sequence[tuple[float, float, float]]) -> Estimate | None:
    """Return the mean of independent estimates. Their margins add in quadrature, on each side."""
    if not estimates:
        return None
    mean = sum(value for value, _, _ in estimates) / len(estimates)
    below = math.hypot(*(value - low for value, low, _ in estimates)) / len(estimates)
    above = math.hypot(*(high - value for value, _, high in estimates)) / len(estimates)
    return Estimate(mean, mean - below, mean + above)


def in_mean(scored: Sequence[Scored]) -> list[Scored]:
    """Return the sets that rank models: those of `objective`, or else the word sets, or else all."""
    named = [one for one in scored if one.objective]
    words = [one for one in scored if one.kind in ("analogy", "similarity")]
    return named or words or list(scored)


def mean_estimate(scored: Sequence[Scored]) -> Estimate | None:
    return average([one.estimate for one in in_mean(scored) if one.estimate])


def lacking(scored: Sequence[Scored]) -> int:
    """Count the scores that are missing from the mean, for want of covered items."""
    return sum(one.estimate is None for one in in_mean(scored))


def ranking(models: Mapping[str, Sequence[Scored]]) -> list[str]:
    """Order the models, best first. A mean that lacks some sets comes after every whole one."""

    def place(name: str) -> tuple[int, float]:
        mean = mean_estimate(models[name])
        return lacking(models[name]), -mean.value if mean else 0

    return sorted(models, key=place)


def mean_score(results: Path) -> float | None:
    mean = mean_estimate(read_results(results))
    return mean.value if mean else None


def leaderboard(results: dict[str, Path]) -> tuple[list[str], list[list[str]]]:
    """Return a header and a row for each model, best first. Each score stands beside its coverage."""
    models = {name: read_results(folder) for name, folder in results.items()}
    sets = {one.title: one for scored in models.values() for one in scored}
    rows = []
    for name in ranking(models):
        mean = show(mean_estimate(models[name]))
        if lacking(models[name]) and mean_estimate(models[name]):
            mean += f" without {lacking(models[name])} of the sets"
        cells = {one.title: f"{show(one.estimate)}, {percent(one.coverage)}" for one in models[name]}
        rows.append([name, mean, *(cells.get(title, "n/a") for title in sets)])
    named = [one.name for one in sets.values() if one.objective]
    header = ["model", f"mean of {', '.join(named)}" if named else "mean"]
    for title, one in sets.items():
        counting = f" ({one.counting_title} gets {one.counting.value:.3f})" if one.counting else ""
        header.append(f"{title}, coverage{counting}")
    return header, rows


def show(found: tuple[float, float, float] | None) -> str:
    """Write a score with both ends of its interval, which need not be equally far from it."""
    return "{:.3f} ({:.3f} to {:.3f})".format(*found) if found else "n/a"


def percent(share: float) -> str:
    """Write a share so that only all is 100%, and only nothing is 0%."""
    if 0 < share < 1:
        share = min(max(share, 0.01), 0.99)
    return f"{share:.0%}"
