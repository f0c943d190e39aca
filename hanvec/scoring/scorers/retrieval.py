"""Retrieval: each question ranks all of a set's passages, and its own should come first."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from hanvec.model.search import Bm25, Index, batches, mix
from hanvec.scoring.benchmarks.sets import Benchmark
from hanvec.scoring.results.intervals import estimate_mean, new_items
from hanvec.scoring.results.scores import Scores, coverage, with_interval
from hanvec.scoring.scorers.lookup import Lookup, spread
from hanvec.text.settings import TextSettings
from hanvec.text.tokenizer import Tokenizer

DEPTH = 10
DISCOUNTS = 1 / np.log2(np.arange(2, DEPTH + 2))
# Questions compared with every passage at a time.
CHUNK = 64
MISTAKES = 3
# A question's three scores, and the passage that came first. That is -1 if it could rank none.
RANKED = np.dtype([("ndcg", float), ("recall", float), ("mrr", float), ("first", np.int64)])


def score(space: Lookup, benchmark: Benchmark) -> tuple[Scores, np.ndarray]:
    """Score every question, by vectors and by `search`. One that has no vector is not covered."""
    questions, passages = benchmark.rows, benchmark.passages
    index = Index.of(space.served, passages)
    parts = []
    with threadpool_limits(1):  # so that every sum is the same on any number of cores
        for chunk in _chunks(benchmark):
            texts = [question.text for question in chunk.rows]
            cosines = index.vectors.embedded(texts, normalize=True).vectors @ index.rows.T
            parts.append(
                [rank(cosines, chunk), rank(mix(cosines, index.bm25.scores(texts), index.weight), chunk)]
            )
    ranked, searched = np.hstack(parts)
    covered = ranked["first"] >= 0
    items = new_items([(question.text, question.passages[0]) for question in questions])
    items["value"], items["search"] = ranked["ndcg"], searched["ndcg"]
    scores = coverage(int(covered.sum()), len(questions))
    for name in ("ndcg", "recall", "mrr"):
        scores |= with_interval(name, estimate_mean(ranked[name], items))
    scores["mistakes"] = [
        {
            "question": questions[i].text[:120],
            "passage": passages[questions[i].passages[0]][:120],
            "answer": passages[ranked["first"][i]][:120],
        }
        for i in spread(np.flatnonzero(covered & (ranked["mrr"] < 1)), MISTAKES)
    ]
    return scores, items


def by_counting(benchmark: Benchmark) -> np.ndarray:
    """Return each question's nDCG by BM25 alone. The texts are cut in one way, whatever the model."""
    bm25 = Bm25.of(Tokenizer(TextSettings()), benchmark.passages)
    parts = [rank(bm25.scores([row.text for row in chunk.rows]), chunk) for chunk in _chunks(benchmark)]
    return np.hstack(parts)["ndcg"]


def rank(scores: np.ndarray, benchmark: Benchmark) -> np.ndarray:
    """Judge each question's scores for the passages. A passage that scores exactly 0 is not found."""
    ranked = np.zeros(len(scores), RANKED)
    depth = min(DEPTH, scores.shape[1])
    for number, (question, row) in enumerate(zip(benchmark.rows, scores, strict=True)):
        grades = np.zeros(len(row))
        grades[question.passages] = question.grades
        top = np.flatnonzero((row >= np.partition(row, -depth)[-depth]) & (row != 0))
        # Among equal scores the right passage comes last, so that the order of the file wins nothing.
        top = top[np.lexsort((grades[top], -row[top]))[:depth]]
        hits = np.flatnonzero(grades[top])
        ranked[number] = (
            _gain(grades[top]) / _gain(np.sort(question.grades)[::-1][:depth]),
            len(hits) / len(question.passages),
            1 / (hits[0] + 1) if len(hits) else 0,
            top[0] if len(top) else -1,
        )
    return ranked


def _chunks(benchmark: Benchmark) -> Iterator[Benchmark]:
    return (replace(benchmark, rows=rows) for rows in batches(benchmark.rows, "questions", CHUNK))


def _gain(grades: np.ndarray) -> float:
    return float(np.sum(grades * DISCOUNTS[: len(grades)]))
