"""Sentence similarity: how well the cosines of sentence vectors follow the ratings of pairs."""

from collections.abc import Callable, Sequence

import numpy as np

from hanvec.model.neighbours import unit
from hanvec.progress import progress
from hanvec.scoring.benchmarks.rows import Pair
from hanvec.scoring.results.scores import Scores, coverage
from hanvec.scoring.scorers.counting import tfidf
from hanvec.scoring.scorers.lookup import Lookup
from hanvec.scoring.scorers.similarity import correlations, rated_items

Embed = Callable[[list[str]], np.ndarray]
# Texts embedded at a time.
BATCH = 2048
# Cosines that differ by less are tied, as two orders of the same words are. Their order would be noise.
DECIMALS = 6


def score_sentences(space: Lookup, pairs: Sequence[Pair]) -> tuple[Scores, np.ndarray]:
    """Score every pair. One with a text that has no vector is not covered, and its cosine is 0."""
    found = cosines(space.embed, pairs, unknown=np.nan)
    items = rated_items(pairs)
    items["value"] = np.nan_to_num(found)
    return correlations(pairs, items) | coverage(int(np.sum(~np.isnan(found))), len(pairs)), items


def cosines(embed: Embed, pairs: Sequence[Pair], unknown: float = 0) -> np.ndarray:
    """Return each pair's cosine, or `unknown` if a text of it has no vector."""
    found = np.empty(len(pairs))
    with progress("sentences", len(pairs), "pairs") as advance:
        for start in range(0, len(pairs), BATCH):
            batch = pairs[start : start + BATCH]
            first = unit(embed([pair.first for pair in batch])).astype(float)
            second = unit(embed([pair.second for pair in batch])).astype(float)
            known = first.any(axis=1) & second.any(axis=1)
            found[start : start + BATCH] = np.where(known, (first * second).sum(axis=1), unknown)
            advance(len(batch))
    return found.round(DECIMALS)


def tfidf_cosines(pairs: Sequence[Pair]) -> np.ndarray:
    """Return each pair's cosine by TF-IDF on characters, fitted on the set's own texts."""
    texts = [text for pair in pairs for text in (pair.first, pair.second)]
    rows = tfidf(texts, range(len(texts)))
    return np.asarray(rows[::2].multiply(rows[1::2]).sum(axis=1)).ravel().round(DECIMALS)
