"""Word similarity: how well cosines follow the ratings of word pairs."""

from collections.abc import Sequence

import numpy as np

from hanvec.scoring.benchmarks.rows import Pair
from hanvec.scoring.benchmarks.sets import Benchmark
from hanvec.scoring.results.correlation import pearson, ranks, spearman
from hanvec.scoring.results.intervals import estimate_correlation, estimate_mean, new_items
from hanvec.scoring.results.scores import Scores, coverage, with_interval
from hanvec.scoring.scorers.lookup import UNKNOWN, Lookup, spread

# Pairs compared at a time.
BATCH = 1024
MISTAKES = 5
# A pair is highly rated from this far up its set's scale.
HIGH = 2 / 3
# Each distant pair costs two searches of the whole vocabulary, so a larger number is sampled.
MOST_DISTANT = 1000


def score(space: Lookup, benchmark: Benchmark) -> tuple[Scores, np.ndarray]:
    """Score the pairs whose two words the model has."""
    words = [word for pair in benchmark.rows for word in (pair.first, pair.second)]
    rows = space.rows(words).reshape(-1, 2)
    covered = np.flatnonzero((rows != UNKNOWN).all(axis=1))
    items = rated_items(benchmark.rows)
    for first in range(0, len(covered), BATCH):
        chosen = covered[first : first + BATCH]
        left, right = (space.unit(side).astype(float) for side in rows[chosen].T)
        # A word with itself is exactly 1, or rounding would put such pairs in an order that is noise.
        same = (left == right).all(axis=1) & left.any(axis=1)
        items["value"][chosen] = np.where(same, 1, (left * right).sum(axis=1))
    scores = correlations(benchmark.rows, items) | _distant_recall(space, rows, items)
    return scores | coverage(len(covered), len(benchmark.rows)) | {
        "unknown": space.some_unknown(words)
    }, items


def rated_items(pairs: Sequence[Pair]) -> np.ndarray:
    items = new_items([(pair.first, pair.second) for pair in pairs])
    items["rating"] = [pair.rating for pair in pairs]
    return items


def correlations(pairs: Sequence[Pair], items: np.ndarray) -> Scores:
    """Correlate the cosines with the ratings, and list the pairs whose two ranks are furthest apart."""
    scored = np.flatnonzero(~np.isnan(items["value"]))
    known = items[scored]
    gaps = ranks(known["value"]) - ranks(known["rating"])
    worst = np.argsort(-np.abs(gaps), stable=True)[: min(MISTAKES, np.count_nonzero(gaps))]
    scores: Scores = {}
    for name, correlate in (("spearman", spearman), ("pearson", pearson)):
        scores |= with_interval(name, estimate_correlation(correlate(known["value"], known["rating"]), known))
    scores["mistakes"] = [
        {
            "pair": [pairs[i].first[:120], pairs[i].second[:120]],
            "rating": pairs[i].rating,
            "scale": [float(items["rating"].min()), float(items["rating"].max())],
            "cosine": float(items["value"][i]),
            "too": "high" if gap > 0 else "low",
        }
        for i, gap in zip(scored[worst], gaps[worst], strict=True)
    ]
    return scores


def _distant_recall(space: Lookup, rows: np.ndarray, items: np.ndarray) -> Scores:
    """Score the highly rated pairs that share no character, which no keyword search can find.

    A pair is found if either word is among the other's ten nearest.
    """
    ratings = items["rating"]
    high = ratings >= ratings.min() + HIGH * np.ptp(ratings) if len(items) else ratings > 0
    candidates = np.flatnonzero(high & ~np.isnan(items["value"])).tolist()
    pairs = {i: [space.words[row] for row in rows[i]] for i in candidates}
    chosen = spread(
        [i for i, (first, second) in pairs.items() if set(first).isdisjoint(second)], MOST_DISTANT
    )
    near = space.neighbours(word for i in chosen for word in pairs[i])
    found = [
        first in near[second] or second in near[first] for first, second in map(pairs.__getitem__, chosen)
    ]
    return with_interval("distant_recall", estimate_mean(np.array(found), items[chosen])) | {
        "distant_pairs": len(chosen)
    }
