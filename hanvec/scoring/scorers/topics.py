"""A downstream task: tell a text's topic from the mean of its word vectors, beside one-hot words."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from hanvec.model.neighbours import unit
from hanvec.progress import progress
from hanvec.scoring.benchmarks.rows import Labelled
from hanvec.scoring.benchmarks.sets import Benchmark
from hanvec.scoring.results.intervals import estimate_mean, new_items
from hanvec.scoring.results.scores import Scores, with_interval
from hanvec.scoring.scorers.counting import bare
from hanvec.scoring.scorers.lookup import Lookup, spread

# Inverse strengths of the penalty, for features of unit length. The dev texts choose one.
STRENGTHS = (0.1, 0.3, 1, 3, 10, 30, 100, 1000)
MOST_FEATURES = 50_000
MISTAKES = 5


def score(space: Lookup, benchmark: Benchmark) -> tuple[Scores, np.ndarray]:
    """Score every test text. Coverage is the share of their tokens that the model knows."""
    labels, train, dev, test = _split(benchmark.rows)
    texts = [space.served.tokens(row.text) for row in benchmark.rows]
    known = [[space.index[token] for token in text if token in space.index] for text in texts]
    # Centred, or the direction that all words share would swamp those that tell topics apart.
    means = unit(np.array([space.unit(np.array(rows, int)).sum(axis=0) for rows in known]))
    means = unit(means - means[train].mean(axis=0)).astype(float)

    items = new_items([((i, 0), (i, 1)) for i in test])
    share = sum(len(known[i]) for i in test) / max(sum(len(texts[i]) for i in test), 1)
    scores: Scores = {"coverage": share, "covered": len(test), "items": len(test), "mistakes": []}
    scores |= with_interval("accuracy", None) | with_interval("one_hot_accuracy", None)
    if any(texts[i] for i in train) and len(test):
        words = TfidfVectorizer(analyzer=list, binary=True, use_idf=False, max_features=MOST_FEATURES)
        one_hot = words.fit([texts[i] for i in train]).transform(texts)
        right = _classify(one_hot, labels, train, dev, test) == labels[test]
        scores |= with_interval("one_hot_accuracy", estimate_mean(right, items))
    if any(known[i] for i in train) and share:
        guesses = _classify(means, labels, train, dev, test)
        items["value"] = guesses == labels[test]
        scores |= with_interval("accuracy", estimate_mean(items["value"], items))
        scores["mistakes"] = [
            {"text": benchmark.rows[test[i]].text[:120], "label": labels[test[i]], "answer": guesses[i]}
            for i in spread(np.flatnonzero(items["value"] == 0), MISTAKES)
        ]
    return scores, items


def by_counting(benchmark: Benchmark) -> np.ndarray:
    """Return whether each test text gets its label from TF-IDF on characters and pairs of them."""
    labels, train, dev, test = _split(benchmark.rows)
    if not len(test):
        return np.zeros(0)
    texts, features = bare([row.text for row in benchmark.rows]), np.zeros((len(labels), 1))
    if any(texts[i] for i in train):
        counter = TfidfVectorizer(analyzer="char", ngram_range=(1, 2), max_features=MOST_FEATURES)
        features = counter.fit([texts[i] for i in train]).transform(texts)
    return np.asarray(_classify(features, labels, train, dev, test) == labels[test], float)


def _split(rows: Sequence[Labelled]) -> list[np.ndarray]:
    """Return the labels, and the places of the train, dev and test rows."""
    places = [np.flatnonzero([row.split == split for row in rows]) for split in ("train", "dev", "test")]
    return [np.array([row.label for row in rows], object), *places]


def _classify(
    features: Any, labels: np.ndarray, train: np.ndarray, dev: np.ndarray, test: np.ndarray
) -> np.ndarray:
    """Return the labels given to the test texts by the classifier that did best on the dev texts."""
    best, guesses = -1.0, labels[:0]
    classifier = LogisticRegression(max_iter=300, warm_start=True)
    with (
        threadpool_limits(1),
        warnings.catch_warnings(),
        progress("topics", len(STRENGTHS), "fits") as advance,
    ):
        # Stopping early is only a stronger penalty, which the dev texts judge like any other.
        warnings.simplefilter("ignore", ConvergenceWarning)
        for strength in STRENGTHS:
            classifier.set_params(C=strength).fit(features[train], labels[train])
            if (accuracy := classifier.score(features[dev], labels[dev])) > best:
                best, guesses = accuracy, classifier.predict(features[test])
            advance(1)
    return guesses
