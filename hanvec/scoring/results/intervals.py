"""Intervals that allow for items which are not independent.

An item joins two parts: an analogy two word pairs, a rated pair two texts, a search a question and its
passage. Items that share a part tend to be right or wrong together. Every score is a mean over items, or is
close to the mean of their influences, so one estimate of variance serves all: the products of residuals,
summed over the items that share a part.
"""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from hanvec.scoring.results.correlation import Correlation
from hanvec.scoring.results.scores import Estimate

LEVEL = 0.95

# A row for each row of a benchmark. `value` is 1 or 0 for right or wrong, a cosine, or a question's nDCG.
# It is NaN for an item that is not scored. `search` is a question's nDCG by vectors and BM25 together.
ITEM = np.dtype(
    [("value", "<f8"), ("search", "<f8"), ("rating", "<f8"), ("parts", "<i4", 2), ("section", "<i4")]
)


def new_items(parts: Sequence[tuple[Hashable, Hashable]], sections: Sequence[str] = ()) -> np.ndarray:
    """Return items that are not yet covered, with their parts and sections numbered."""
    items = np.zeros(len(parts), ITEM)
    items["value"] = np.nan
    items["parts"] = np.sort(_numbered(part for both in parts for part in both).reshape(-1, 2))
    if sections:
        items["section"] = _numbered(sections)
    return items


def estimate_mean(values: np.ndarray, items: np.ndarray) -> Estimate | None:
    """Return the mean of outcomes that lie between 0 and 1.

    Its interval is Wilson's, for as many independent items as these are worth (Korn and Graubard).
    """
    if not len(values):
        return None
    share = float(values.mean())
    variance, freedom = _variance(values, items)
    worth = _independent(items)
    critical = _critical(np.inf, LEVEL)
    if 0 < share < 1 and worth >= 3:
        shrink = (critical / _critical(freedom, LEVEL)) ** 2
        worth = max(
            min(share * (1 - share) / max(variance, 1e-300) * shrink, _distinct(items)), min(worth, 3)
        )
    spread = critical**2 / worth
    half = np.sqrt(spread * share * (1 - share) + spread**2 / 4)
    low, high = (share + spread / 2 + np.array([-half, half])) / (1 + spread)
    return Estimate(share, float(np.clip(low, 0, share)), float(np.clip(high, share, 1)))


def estimate_correlation(found: Correlation | None, items: np.ndarray) -> Estimate | None:
    """Return a correlation with its interval by Fisher's scale, no narrower than for independent pairs."""
    if not found:
        return None
    distinct = _distinct(items)
    if distinct <= 3:
        return Estimate(found.value, -1.0, 1.0)
    # A few pairs in perfect order are no proof of a perfect model.
    capped = float(np.clip(found.value, 1 / distinct - 1, 1 - 1 / distinct))
    variance, freedom = _variance(found.influences, items)
    half = max(
        _critical(freedom, LEVEL) * np.sqrt(variance) / (1 - capped**2),
        _critical(np.inf, LEVEL) / np.sqrt(distinct - 3),
    )
    low, high = np.tanh(np.arctanh(capped) + np.array([-half, half]))
    return Estimate(found.value, min(float(low), found.value), max(float(high), found.value))


def margin(differences: np.ndarray, items: np.ndarray, level: float) -> float:
    """Return half the width of the interval around the mean of paired `differences`."""
    variance, freedom = _variance(differences, items)
    # As if one more item had differed, since a handful that all agree show no spread at all.
    return _critical(freedom, level) * float(np.sqrt(variance + 1 / len(items) ** 2))


def _variance(values: np.ndarray, items: np.ndarray) -> tuple[float, float]:
    """Return the variance of the mean of `values`, and the degrees of freedom of that estimate."""
    section = np.unique(items["section"], return_inverse=True)[1]
    # A part counts apart in each section that uses it.
    keyed = items["parts"].astype(np.int64) * len(items) + section[:, None]
    parts = np.unique(keyed, return_inverse=True)[1].reshape(-1, 2)
    couple = np.unique(parts[:, 0] * parts.size + parts[:, 1], return_inverse=True)[1]
    two = parts[:, 0] != parts[:, 1]

    def sums(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return for each item the weight of those that share a part with it, and that share both."""
        by_part = np.bincount(parts.ravel(), np.column_stack([weights, weights * two]).ravel())
        both = np.bincount(couple, weights)[couple]
        return by_part[parts[:, 0]] + two * (by_part[parts[:, 1]] - both), both

    # Sections are chosen, not drawn, so each is centred on its own mean. That takes away the share
    # `linked` of its variance. A section with too few parts to bear this is centred on the overall mean.
    size = np.bincount(section)
    neighbours = sums(np.ones(len(items)))[0]
    linked = (np.bincount(section, neighbours) / size**2)[section]
    apart = linked <= 0.5
    residuals = values - np.where(apart, (np.bincount(section, values) / size)[section], values.mean())
    residuals /= np.sqrt(1 - np.where(apart, linked, min(neighbours.mean() / len(items), 0.9)))
    sharing, same = sums(residuals)
    # Sharing a part makes items alike, never unlike.
    total = max(np.sum(residuals * sharing), np.sum(residuals * same))

    # Satterthwaite's rule: the fewer the parts that carry the variance, the less sure its estimate.
    squares = np.bincount(parts.ravel(), residuals.repeat(2)) ** 2
    carrying = squares.sum() ** 2 / np.sum(squares**2) if squares.sum() > 1e-30 else np.inf
    per_item = len(squares) / _independent(items)
    freedom = min(3 * carrying, len(squares)) / (per_item if neighbours.max() == 1 else 1.5) - 1
    return float(total) / len(items) ** 2, max(float(freedom), 1.0)


def _independent(items: np.ndarray) -> float:
    """Return what the items are worth if their parts settle everything: half the number of parts."""
    return max(min(len(np.unique(items["parts"])) / 2, len(items)), 1)


def _distinct(items: np.ndarray) -> int:
    """Count the items that differ in a part."""
    return len(np.unique(items["parts"][:, 0].astype(np.int64) << 32 | items["parts"][:, 1]))


def _critical(freedom: float, level: float) -> float:
    from scipy.special import stdtrit  # slow to import, and the `benchmarks` stage needs no interval

    return float(stdtrit(freedom, (1 + level) / 2))


def _numbered(keys: Iterable[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)
