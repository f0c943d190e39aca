"""Pearson's and Spearman's correlations, with what their intervals need."""

from typing import NamedTuple

import numpy as np

# Any two pairs are in perfect order or its reverse.
FEWEST = 3


class Correlation(NamedTuple):
    """A correlation, and each pair's influence on it: it varies between samples as their mean does."""

    value: float
    influences: np.ndarray


def pearson(x: np.ndarray, y: np.ndarray) -> Correlation | None:
    """Return the correlation, or None for too few pairs, or where one side never varies."""
    if len(x) < FEWEST or np.ptp(x) == 0 or np.ptp(y) == 0:
        return None
    x, y = _standard(x), _standard(y)
    correlation = float(np.clip((x * y).mean(), -1, 1))
    return Correlation(correlation, x * y - correlation * (x * x + y * y) / 2)


def spearman(x: np.ndarray, y: np.ndarray) -> Correlation | None:
    u, v = ranks(x), ranks(y)
    if not (found := pearson(u, v)):
        return None
    correlation, influences = found
    # A pair also has an influence through the ranks of all the pairs above it.
    for own, other in ((u, v), (v, u)):
        slopes = (_standard(other) - correlation * _standard(own)) / own.std()
        tie = np.unique(own, return_inverse=True)[1]
        totals = np.bincount(tie, slopes)
        influences = influences + (totals[::-1].cumsum()[::-1] - totals / 2)[tie]
    return Correlation(correlation, influences - influences.mean())


def ranks(values: np.ndarray) -> np.ndarray:
    """Return ranks with ties averaged. `scipy.stats` has the same, but takes a second to import."""
    _, tie, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts - 1) / 2)[tie]


def _standard(values: np.ndarray) -> np.ndarray:
    values = values / np.abs(values).max()
    return (values - values.mean()) / values.std()
