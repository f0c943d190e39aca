"""What tuning learns from, a batch at a time: the batch's texts, and the gradient of its loss.

A batch holds the first text of each of its pairs, and then the second of each.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import sparse
from scipy.special import softmax

from hanvec.train.tuning.rows import Bags, Gradient

Batches = Iterator[tuple[Bags, Gradient]]
BATCH = 256  # pairs
# Cosines are multiplied by this before the softmax.
SCALE = 20
# A long document is taken in runs of this many clauses, so that a clause's cost is bounded.
RUN = 40
# A run's first two clauses, which often name its subject, are drawn this many times as often as the others.
OPENING = 4


def clause_batches(clauses: Bags, documents: np.ndarray, rng: np.random.Generator) -> Batches:
    """Set clauses against the rest of their documents. `documents` gives each clause's, in rising order."""
    places = (np.arange(len(documents)) - np.searchsorted(documents, documents)) % RUN
    runs = np.cumsum(places == 0) - 1
    whole = grouped(clauses, runs)
    odds = np.where(places < 2, OPENING, 1) * (np.bincount(runs)[runs] > 1)
    draws = min(2 * np.count_nonzero(odds), max(10 * whole.shape[0], 100_000))
    for drawn in _split(rng.choice(len(odds), draws, p=odds / odds.sum())) if draws else ():
        texts = sparse.vstack([clauses[drawn], whole[runs[drawn]] - clauses[drawn]])
        yield texts, partial(contrastive, related=documents[drawn, None] == documents[drawn])


def pair_batches(
    texts: Bags, pairs: np.ndarray, ratings: np.ndarray | None, rng: np.random.Generator
) -> Batches:
    """Go once through `pairs`, each of which is two rows of `texts`. Unrated ones are all matches."""
    for drawn in _split(rng.permutation(len(pairs))):
        first, second = pairs[drawn].T
        if ratings is None:
            gradient = partial(contrastive, related=(first[:, None] == first) | (second[:, None] == second))
        else:
            gradient = partial(correlation, ratings=ratings[drawn])
        yield texts[np.concatenate([first, second])], gradient


def contrastive(units: np.ndarray, related: np.ndarray) -> np.ndarray:
    """Return the gradient of InfoNCE both ways. Other pairs are the negatives, unless `related`."""
    first, second = np.split(units, 2)
    own = np.eye(len(first), dtype=np.float32)
    logits = np.where(related > own, -np.inf, SCALE * first @ second.T)
    by_cosine = softmax(logits, axis=0) + softmax(logits, axis=1) - 2 * own
    return np.vstack([by_cosine @ second, by_cosine.T @ first])


def correlation(units: np.ndarray, ratings: np.ndarray) -> np.ndarray:
    """Return the direction in which Pearson's correlation of the cosines with the ratings falls fastest."""
    first, second = np.split(units, 2)
    cosines, ratings = standardised((first * second).sum(axis=1)), standardised(ratings)
    by_cosine = (cosines * np.mean(cosines * ratings) - ratings).astype(np.float32)[:, None]
    return np.vstack([by_cosine * second, by_cosine * first])


def standardised(values: np.ndarray) -> np.ndarray:
    return np.asarray((values - values.mean()) / max(values.std(), 1e-6))


def grouped(bags: Bags, groups: np.ndarray) -> Bags:
    """Return the sum of the rows in each group."""
    cells = np.array([groups, np.arange(len(groups))], np.int32)
    shape = groups.max(initial=0) + 1, len(groups)
    return sparse.csr_array((np.ones(len(groups), np.float32), cells), shape) @ bags


def _split(examples: np.ndarray) -> list[np.ndarray]:
    """Cut into batches. Few examples get smaller ones, so that they still make some steps."""
    size = np.clip(len(examples) // 16, 16, BATCH)
    return np.array_split(examples, -(-len(examples) // size))
