"""Scores in brief: as flat metrics, as one mean, and as a ranking. Imports no arrays."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hanvec.io.files import read_json

FILE = "scores.json"

# A score or a difference, with the two ends of its interval.
Estimate = tuple[float, float, float]


@dataclass(frozen=True)
class Scored:
    """One model's scores on one benchmark."""

    name: str
    kind: str
    origin: str
    credit: str
    digest: str
    scores: dict[str, Any]

    @property
    def measure(self) -> str:
        return "spearman" if self.kind == "similarity" else "accuracy"

    @property
    def estimate(self) -> Estimate | None:
        return estimate(self.scores, self.measure)

    @property
    def title(self) -> str:
        return f"{self.name} (model-labelled)" if self.origin == "model-labelled" else self.name


def read_scores(results: Path) -> list[Scored]:
    return [Scored(**entry) for entry in read_json(results / FILE)]


def estimate(scores: Mapping[str, Any], name: str) -> Estimate | None:
    return None if scores[name] is None else (scores[name], scores[f"{name}_low"], scores[f"{name}_high"])


def average(estimates: Sequence[Estimate]) -> Estimate | None:
    """The mean of independent estimates. Their margins add in quadrature, on each side."""
    if not estimates:
        return None
    mean = sum(value for value, _, _ in estimates) / len(estimates)
    below = math.hypot(*(value - low for value, low, _ in estimates)) / len(estimates)
    above = math.hypot(*(high - value for value, _, high in estimates)) / len(estimates)
    return mean, mean - below, mean + above


def in_mean(scored: Sequence[Scored]) -> list[Scored]:
    """The analogy and similarity sets. Topics count only where there is nothing else."""
    return [one for one in scored if one.kind != "topics"] or list(scored)


def mean_estimate(scored: Sequence[Scored]) -> Estimate | None:
    return average([one.estimate for one in in_mean(scored) if one.estimate])


def lacking(scored: Sequence[Scored]) -> int:
    """How many scores are missing from the mean, for want of covered items."""
    return sum(one.estimate is None for one in in_mean(scored))


def ranking(models: Mapping[str, Sequence[Scored]]) -> list[str]:
    """Best first. A mean that lacks some sets is no match for a whole one, so it comes after."""
    return sorted(models, key=lambda name: (lacking(models[name]), -(mean_estimate(models[name]) or [0])[0]))


def mean_score(results: Path) -> float | None:
    mean = mean_estimate(read_scores(results))
    return mean[0] if mean else None


def metrics(results: Path) -> dict[str, float]:
    """Every score, interval and coverage that is not null, as `SET.score` or `SET.SECTION.score`."""
    scored = read_scores(results)
    flat = dict(
        zip(("mean_score", "mean_score_low", "mean_score_high"), mean_estimate(scored) or (), strict=False)
    )
    taken: set[str] = set()

    def add(prefix: str, name: str, scores: Mapping[str, Any]) -> str:
        # MLflow takes letters of any script, but little punctuation and at most 250 characters.
        key = prefix + re.sub(r"[^\w-]", "_", name)[:80]
        while key in taken:
            key += "_"
        taken.add(key)
        flat.update({f"{key}.{score}": value for score, value in scores.items() if isinstance(value, float)})
        return key

    for one in scored:
        key = add("", one.name, one.scores)
        if len(sections := one.scores.get("sections", {})) > 1:
            for name, scores in sections.items():
                add(f"{key}.", name, scores)
    return flat


def leaderboard(results: dict[str, Path]) -> tuple[list[str], list[list[str]]]:
    """A header and a row for each model, best first. Each score stands beside its coverage."""
    models = {name: read_scores(folder) for name, folder in results.items()}
    titles = list(dict.fromkeys(one.title for scored in models.values() for one in scored))
    rows = []
    for name in ranking(models):
        mean = show(mean_estimate(models[name]))
        if lacking(models[name]) and mean_estimate(models[name]):
            mean += f" without {lacking(models[name])} of the sets"
        cells = {
            one.title: f"{show(one.estimate)} ({percent(one.scores['coverage'])})" for one in models[name]
        }
        rows.append([name, mean, *(cells.get(title, "n/a") for title in titles)])
    return ["model", "mean", *(f"{title}, coverage" for title in titles)], rows


def show(found: Estimate | None) -> str:
    return f"{found[0]:.3f} ±{max(found[0] - found[1], found[2] - found[0]):.3f}" if found else "n/a"


def percent(share: float) -> str:
    """Only all is 100%, and only nothing is 0%."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"
