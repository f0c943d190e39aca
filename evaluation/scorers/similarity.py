"""Word similarity: how well cosines follow the ratings of word pairs."""

from collections.abc import Callable
from typing import Any

import numpy as np

from evaluation.results.correlation import Correlation, pearson, ranks, spearman
from evaluation.results.intervals import correlation_interval, new_items
from evaluation.results.outcomes import Scores, coverage, with_interval
from evaluation.scorers.lookup import BLOCK, UNKNOWN, Lookup

MISTAKES = 5


def score_similarity(space: Lookup, pairs: list[list[Any]]) -> tuple[Scores, np.ndarray]:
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

    gaps = np.abs(ranks(known["value"]) - ranks(known["rating"]))
    mistakes = [
        {"pair": pairs[i][:2], "rating": pairs[i][2], "cosine": float(items["value"][i])}
        for i in covered[np.argsort(-gaps, stable=True)[: min(MISTAKES, np.count_nonzero(gaps))]]
    ]
    scores = scored("spearman", spearman) | scored("pearson", pearson)
    return scores | coverage(len(covered), len(pairs)) | {"mistakes": mistakes}, items
