"""Word similarity: how well cosines follow the ratings of word pairs."""

from collections.abc import Callable
from typing import Any

import numpy as np

from evaluation.results.intervals import correlation_interval, new_items
from evaluation.results.outcomes import Scores, coverage, with_interval
from evaluation.scorers.lookup import BLOCK, UNKNOWN, Space

# Any two pairs are in perfect order or its reverse.
FEWEST = 3
MISTAKES = 5

# A correlation, and each pair's influence on it: it varies between samples as their mean does.
Correlation = tuple[float, np.ndarray] | None


def score_similarity(space: Space, pairs: list[list[Any]]) -> tuple[Scores, np.ndarray]:
    rows = space.rows(word for pair in pairs for word in pair[:2]).reshape(-1, 2)
    covered = np.flatnonzero((rows != UNKNOWN).all(axis=1))
    items = new_items([(pair[0], pair[1]) for pair in pairs])
    items["rating"] = [pair[2] for pair in pairs]
    for first in range(0, len(covered), BLOCK):
        chosen = covered[first : first + BLOCK]
        left, right = (space.unit(side).astype(float) for side in rows[chosen].T)
        # A word with itself is exactly 1, or rounding would put such pairs in an order that is noise.
        same = (left == right).all(axis=1) & left.any(axis=1)
        items["value"][chosen] = np.where(same, 1, (left * right).sum(axis=1))
    known = items[covered]

    def scored(name: str, correlate: Callable[[np.ndarray, np.ndarray], Correlation]) -> Scores:
        found = correlate(known["value"], known["rating"])
        return with_interval(name, found and (found[0], *correlation_interval(*found, known)))

    gaps = np.abs(_ranks(known["value"]) - _ranks(known["rating"]))
    mistakes = [
        {"pair": pairs[i][:2], "rating": pairs[i][2], "cosine": float(items["value"][i])}
        for i in covered[np.argsort(-gaps, stable=True)[: min(MISTAKES, np.count_nonzero(gaps))]]
    ]
    scores = scored("spearman", spearman) | scored("pearson", pearson)
    return scores | coverage(len(covered), len(pairs)) | {"mistakes": mistakes}, items


def pearson(x: np.ndarray, y: np.ndarray) -> Correlation:
    """None for too few pairs, or where one side never varies."""
    if len(x) < FEWEST or np.ptp(x) == 0 or np.ptp(y) == 0:
        return None
    x, y = _standard(x), _standard(y)
    correlation = float(np.clip((x * y).mean(), -1, 1))
    return correlation, x * y - correlation * (x * x + y * y) / 2


def spearman(x: np.ndarray, y: np.ndarray) -> Correlation:
    u, v = _ranks(x), _ranks(y)
    if not (found := pearson(u, v)):
        return None
    correlation, influences = found
    # A pair also has an influence through the ranks of all the pairs above it.
    for own, other in ((u, v), (v, u)):
        slopes = (_standard(other) - correlation * _standard(own)) / own.std()
        tie = np.unique(own, return_inverse=True)[1]
        totals = np.bincount(tie, slopes)
        influences = influences + (totals[::-1].cumsum()[::-1] - totals / 2)[tie]
    return correlation, influences - influences.mean()


def _ranks(values: np.ndarray) -> np.ndarray:
    """Ranks with ties averaged. `scipy.stats` has the same, but takes a second to import."""
    _, tie, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts - 1) / 2)[tie]


def _standard(values: np.ndarray) -> np.ndarray:
    values = values / np.abs(values).max()
    return (values - values.mean()) / values.std()
