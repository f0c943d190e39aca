"""Sentence similarity: how well the cosines of sentence vectors follow the ratings of pairs."""

from collections.abc import Sequence

import numpy as np

from hanvec.model.neighbours import unit
from hanvec.model.search import batches
from hanvec.scoring.benchmarks.rows import Pair
from hanvec.scoring.benchmarks.sets import Benchmark
from hanvec.scoring.results.scores import Scores, coverage
from hanvec.scoring.scorers.counting import tfidf
from hanvec.scoring.scorers.lookup import Lookup
from hanvec.scoring.scorers.similarity import correlations, rated_items

# Texts embedded at a time.
BATCH = 2048
# Cosines that differ by less are tied, as two orders of the same words are. Their order would be noise.
DECIMALS = 6


def score(space: Lookup, benchmark: Benchmark) -> tuple[Scores, np.ndarray]:
    """Score every pair. One with a text that has no vector is not covered, and its cosine is 0."""
    items, cosines, covered = rated_items(benchmark.rows), [], 0
    for pairs in batches(benchmark.rows, "sentences", BATCH):
        firsts, seconds, _ = zip(*pairs, strict=True)
        first, second = (unit(space.served.embed(texts)).astype(float) for texts in (firsts, seconds))
        cosines += (first * second).sum(axis=1).tolist()
        covered += int(np.sum(first.any(axis=1) & second.any(axis=1)))
    items["value"] = np.round(cosines, DECIMALS)
    return correlations(benchmark.rows, items) | coverage(covered, len(items)), items


def by_counting(benchmark: Benchmark) -> np.ndarray:
    return tfidf_cosines(benchmark.rows)


def tfidf_cosines(pairs: Sequence[Pair]) -> np.ndarray:
    """Return each pair's cosine by TF-IDF on characters, fitted on the set's own texts."""
    texts = [text for pair in pairs for text in (pair.first, pair.second)]
    rows = tfidf(texts, range(len(texts)))
    return np.asarray(rows[::2].multiply(rows[1::2]).sum(axis=1)).ravel().round(DECIMALS)
