"""A downstream task: tell a text's topic from the mean of its word vectors, beside one-hot words."""

import warnings
from collections import Counter
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from evaluation.results.intervals import accuracy_interval, new_items
from evaluation.results.outcomes import Scores, coverage, with_interval
from evaluation.scorers.lookup import Lookup
from hanvec.model.neighbours import unit
from hanvec.progress import progress

# Inverse strengths of the penalty, for features of unit length. The dev texts choose one.
STRENGTHS = (0.1, 0.3, 1, 3, 10, 30, 100, 1000)
ONE_HOT_WORDS = 50_000
MISTAKES = 5


def score_topics(space: Lookup, rows: list[list[Any]]) -> tuple[Scores, np.ndarray]:
    """Coverage is the share of the test texts' tokens that the model knows. Every test text is scored."""
    labels, splits = np.array([row[1] for row in rows], object), np.array([row[2] for row in rows])
    train, test = np.flatnonzero(splits == "train"), np.flatnonzero(splits == "test")
    numbers: dict[str, int] = {}
    texts = [[numbers.setdefault(t, len(numbers)) for t in space.tokenizer.tokens(row[0])] for row in rows]
    starts = np.cumsum([0, *map(len, texts)])
    ids = np.fromiter(chain.from_iterable(texts), np.int32)
    counts = sparse.csr_array((np.ones(len(ids)), ids, starts), shape=(len(rows), len(numbers)))
    counts.sum_duplicates()

    known = {number: space.index[word] for word, number in numbers.items() if word in space.index}
    known_counts = counts[:, list(known)]
    # Centred, or the direction that all words share would swamp those that tell topics apart.
    means = unit(known_counts.astype(np.float32) @ space.unit(np.array(list(known.values()), np.int64)))
    means = unit(means - means[train].mean(axis=0)).astype(float)

    common = Counter(chain.from_iterable(texts[i] for i in train)).most_common(ONE_HOT_WORDS)
    one_hot = counts[:, [number for number, _ in common]].sign()
    one_hot = sparse.diags_array(1 / np.sqrt(np.maximum(one_hot.sum(axis=1), 1))) @ one_hot

    items = new_items([((i, 0), (i, 1)) for i in test])
    scores: Scores = {}
    guesses = {}
    for name, features, usable in (
        ("accuracy", means, known_counts[train].nnz and known_counts[test].nnz),
        ("one_hot_accuracy", one_hot, len(common) and len(test)),
    ):
        found = None
        if usable:
            guesses[name] = _classify(features, labels, splits)
            right = (guesses[name] == labels[test]).astype(float)
            found = (right.mean(), *accuracy_interval(right, items))
        scores |= with_interval(name, found)

    mistakes = []
    if "accuracy" in guesses:
        items["value"] = guesses["accuracy"] == labels[test]
        wrong = np.flatnonzero(items["value"] == 0)
        mistakes = [
            {"text": rows[test[i]][0][:120], "label": labels[test[i]], "answer": guesses["accuracy"][i]}
            for i in wrong[:: max(len(wrong) // MISTAKES, 1)][:MISTAKES]
        ]
    share = coverage(int(known_counts[test].sum()), int(counts[test].sum()))["coverage"]
    return scores | {"coverage": share, "covered": len(test), "items": len(test), "mistakes": mistakes}, items


def _classify(features: Any, labels: np.ndarray, splits: np.ndarray) -> np.ndarray:
    """The labels given to the test texts by the classifier that did best on the dev texts."""
    train, dev, test = (np.flatnonzero(splits == split) for split in ("train", "dev", "test"))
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
