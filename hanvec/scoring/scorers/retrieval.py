"""Retrieval: each question ranks all of a set's passages, and its own should come first."""

from collections.abc import Iterable, Iterator

import numpy as np
from threadpoolctl import threadpool_limits

from hanvec.model.neighbours import unit
from hanvec.progress import progress
from hanvec.scoring.benchmarks.sets import Benchmark
from hanvec.scoring.results.intervals import estimate_mean, new_items
from hanvec.scoring.results.scores import Scores, coverage, with_interval
from hanvec.scoring.scorers.counting import bm25
from hanvec.scoring.scorers.lookup import Lookup, spread
from hanvec.scoring.scorers.sentences import BATCH, Embed

DEPTH = 10
DISCOUNTS = 1 / np.log2(np.arange(2, DEPTH + 2))
# Questions compared with every passage at a time.
CHUNK = 64
MISTAKES = 3
# A question's three scores, and the passage that came first. That is -1 if it could rank none.
RANKED = np.dtype([("ndcg", float), ("recall", float), ("mrr", float), ("first", np.int64)])


def score_retrieval(space: Lookup, benchmark: Benchmark) -> tuple[Scores, np.ndarray]:
    """Score every question. One that has no vector is not covered, and finds nothing."""
    questions, passages = benchmark.rows, benchmark.passages
    ranked = rank_by_vectors(space.embed, benchmark)
    covered = ranked["first"] >= 0
    items = new_items([(question.text, question.passages[0]) for question in questions])
    items["value"] = ranked["ndcg"]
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


def rank_by_vectors(embed: Embed, benchmark: Benchmark) -> np.ndarray:
    """Rank by cosine. Returns a `RANKED` row for each question."""
    texts = benchmark.passages
    with progress("passages", len(texts), "passages") as advance:
        blocks = []
        for start in range(0, len(texts), BATCH):
            blocks.append(unit(embed(texts[start : start + BATCH])))
            advance(len(blocks[-1]))

    def cosines() -> Iterator[np.ndarray]:
        for start in range(0, len(benchmark.rows), CHUNK):
            questions = unit(embed([question.text for question in benchmark.rows[start : start + CHUNK]]))
            yield from np.hstack([questions @ block.T for block in blocks])

    with threadpool_limits(1):  # so that every sum is the same on any number of cores
        return rank(cosines(), benchmark)


def rank_by_bm25(benchmark: Benchmark) -> np.ndarray:
    return rank(bm25([question.text for question in benchmark.rows], benchmark.passages), benchmark)


def rank(scores: Iterable[np.ndarray], benchmark: Benchmark) -> np.ndarray:
    """Judge each question's scores for the passages. A passage that scores exactly 0 is not found."""
    ranked = np.zeros(len(benchmark.rows), RANKED)
    depth = min(DEPTH, len(benchmark.passages))
    with progress("questions", len(ranked), "questions") as advance:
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
            advance(1)
    return ranked


def _gain(grades: np.ndarray) -> float:
    return float(np.sum(grades * DISCOUNTS[: len(grades)]))
