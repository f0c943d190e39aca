"""Analogies: a is to b as c is to which word of the whole vocabulary, the three given ones aside?"""

from functools import partial

import numpy as np

from hanvec.scoring.benchmarks.sets import Benchmark
from hanvec.scoring.results.intervals import estimate_mean, new_items
from hanvec.scoring.results.scores import Scores, coverage, with_interval
from hanvec.scoring.scorers.lookup import UNKNOWN, Lookup, in_threads, spread

# Words in a block. Memory goes by this, not by the vocabulary, and a block's cosines stay in the cache.
BLOCK = 1024
# Questions whose words are multiplied with a block at once, and questions answered at once from that.
BATCH = 4096
CHUNK = 64
# gensim's guard against division by zero in 3CosMul.
EPSILON = np.float32(1e-6)
MISTAKES = 3


def score(space: Lookup, benchmark: Benchmark) -> tuple[Scores, np.ndarray]:
    """Answer each question whose four words the model has."""
    words = [word for analogy in benchmark.rows for word in analogy[:4]]
    rows = space.rows(words).reshape(-1, 4)
    covered = (rows != UNKNOWN).all(axis=1)
    answers = np.full((2, len(rows)), UNKNOWN)
    answers[:, covered] = solve(space, rows[covered, :3])
    right = covered & (answers == rows[:, 3]) & (answers != UNKNOWN)

    names = [analogy.section for analogy in benchmark.rows]
    items = new_items([(frozenset((q.a, q.b)), frozenset((q.c, q.answer))) for q in benchmark.rows], names)
    items["value"][covered] = right[0, covered]

    sections: dict[str, Scores] = {}
    for number, name in enumerate(dict.fromkeys(names)):
        chosen = items["section"] == number
        # The sample of mistakes has one for each expected answer, and is spread over the section.
        wrong = np.flatnonzero(chosen & ~right[0] & (answers[0] != UNKNOWN))
        sample = spread(np.sort(wrong[np.unique(rows[wrong, 3], return_index=True)[1]]), MISTAKES)
        mistakes = [
            {"question": list(benchmark.rows[i][:4]), "answer": space.words[answers[0, i]]} for i in sample
        ]
        sections[name] = _scores(right[:, chosen], items[chosen]) | {"mistakes": mistakes}
    return _scores(right, items) | {"sections": sections, "unknown": space.some_unknown(words)}, items


def solve(space: Lookup, questions: np.ndarray) -> np.ndarray:
    """Return, for rows of (a, b, c), the rows that answer by 3CosAdd and, below them, by 3CosMul."""
    answers = np.full((2, len(questions)), UNKNOWN)
    best = np.full(answers.shape, -np.inf, np.float32)
    for first in range(0, len(questions), BATCH):
        batch = slice(first, first + BATCH)
        # Questions reuse few words, so each word meets the vocabulary once and not each question.
        words, places = np.unique(questions[batch], return_inverse=True)
        answer = partial(_answer, space, space.unit(words), places.reshape(-1, 3), questions[batch])
        for found, scores in in_threads(answer, len(space.words), BLOCK, "analogies"):
            np.copyto(answers[:, batch], found, where=scores > best[:, batch])
            np.maximum(best[:, batch], scores, out=best[:, batch])
    return answers


def _answer(
    space: Lookup, words: np.ndarray, places: np.ndarray, batch: np.ndarray, block: slice
) -> tuple[np.ndarray, np.ndarray]:
    """Return the best row of one block for each question, and its score, by both methods."""
    # Cosines moved to [0, 1], as 3CosMul needs them (Levy and Goldberg 2014). 3CosAdd's order is kept.
    cosines = words @ space.unit(block).T
    cosines += 1
    cosines *= 0.5
    found, scores = np.empty((2, len(batch)), np.int64), np.empty((2, len(batch)), np.float32)
    given = batch - block.start
    inside = (given >= 0) & (given < cosines.shape[1])
    for first in range(0, len(batch), CHUNK):
        chunk = slice(first, first + CHUNK)
        a, b, c = cosines[places[chunk].T]
        add = b + c
        add -= a
        a += EPSILON
        b *= c
        b /= a
        excluded = np.nonzero(inside[chunk])[0], given[chunk][inside[chunk]]
        for method, table in enumerate((add, b)):
            table[excluded] = -np.inf
            found[method, chunk] = columns = table.argmax(axis=1)
            scores[method, chunk] = table[np.arange(len(table)), columns]
    return found + block.start, scores


def _scores(right: np.ndarray, items: np.ndarray) -> Scores:
    covered = ~np.isnan(items["value"])
    scores: Scores = {}
    for name, method in (("accuracy", right[0]), ("accuracy_cosmul", right[1])):
        for suffix, chosen in (("", covered), ("_all", np.ones_like(covered))):
            scores |= with_interval(name + suffix, estimate_mean(method[chosen], items[chosen]))
    return scores | coverage(int(covered.sum()), len(items))
