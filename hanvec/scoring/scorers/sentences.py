"""Sentence similarity: how well the cosines of sentence vectors follow the ratings of pairs."""

import sys

import numpy as np
from scipy import sparse

from hanvec.model.neighbours import unit
from hanvec.model.search import batches
from hanvec.scoring.benchmarks.sets import Benchmark
from hanvec.scoring.results.scores import Scores, coverage
from hanvec.scoring.scorers.counting import bare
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
    """Return each pair's cosine by TF-IDF on characters, fitted on the set's own texts.

    These are scikit-learn's figures, without the seconds that it takes to import.
    """
    texts = [text.lower() for text in bare([text for pair in benchmark.rows for text in pair[:2]])]
    codes = np.fromiter(map(ord, "".join(texts)), int)
    owners = np.repeat(np.arange(len(texts)), list(map(len, texts)))
    rows = sparse.csr_array((np.ones(len(codes)), (owners, codes)), (len(texts), sys.maxunicode + 1))
    rows.data *= 1 + np.log((1 + len(texts)) / (1 + np.bincount(rows.indices)[rows.indices]))
    lengths = np.sqrt((rows * rows).sum(axis=1)).clip(1)
    return np.round((rows[::2] * rows[1::2]).sum(axis=1) / lengths[::2] / lengths[1::2], DECIMALS)
