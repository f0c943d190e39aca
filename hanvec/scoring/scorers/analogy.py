"""Analogies: a is to b as c is to which word of the whole vocabulary, the three given ones aside?"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from hanvec.progress import progress
from hanvec.scoring.benchmarks.rows import Analogy
from hanvec.scoring.results.intervals import estimate_mean, new_items
from hanvec.scoring.results.scores import Scores, coverage, with_interval
from hanvec.scoring.scorers.lookup import UNKNOWN, Lookup, spread

# Questions whose words are multiplied with a block at once, and questions answered at once from that.
BATCH = 4096
CHUNK = 64
# gensim's guard against division by zero in 3CosMul.
EPSILON = np.float32(1e-6)
MISTAKES = 3


def score_analogy(space: Lookup, analogies: Sequence[Analogy]) -> tuple[Scores, np.ndarray]:
    """Answer each question whose four words the model has. Returns the scores, and each item's outcome."""
    words = [word for analogy in analogies for word in analogy[:4]]
    rows = space.rows(words).reshape(-1, 4)
    covered = (rows != UNKNOWN).all(axis=1)
    answers = np.full((2, len(rows)), UNKNOWN)
    answers[:, covered] = solve(space, rows[covered, :3])
    right = covered & (answers == rows[:, 3]) & (answers != UNKNOWN)

    names = [analogy.section for analogy in analogies]
    items = new_items([(frozenset((q.a, q.b)), frozenset((q.c, q.answer))) for q in analogies], names)
    items["value"][covered] = right[0, covered]

    def mistakes(chosen: np.ndarray) -> list[dict[str, Any]]:
        """Return a sample: one for each expected answer, spread over the section."""
        wrong = chosen[covered[chosen] & ~right[0, chosen] & (answers[0, chosen] != UNKNOWN)]
        wrong = np.sort(wrong[np.unique(rows[wrong, 3], return_index=True)[1]])
        sample = spread(wrong, MISTAKES)
        return [{"question": list(analogies[i][:4]), "answer": space.words[answers[0, i]]} for i in sample]

    sections: dict[str, Scores] = {}
    for number, name in enumerate(dict.fromkeys(names)):
        chosen = np.flatnonzero(items["section"] == number)
        sections[name] = _scores(right[:, chosen], items[chosen]) | {"mistakes": mistakes(chosen)}
    return _scores(right, items) | {"sections": sections, "unknown": space.some_unknown(words)}, items


def solve(space: Lookup, questions: np.ndarray) -> np.ndarray:
    """Return, for rows of (a, b, c), the rows that answer by 3CosAdd and, below them, by 3CosMul."""
    answers = np.full((2, len(questions)), UNKNOWN)
    with progress("analogies", len(questions), "questions") as advance:
        for first in range(0, len(questions), BATCH):
            batch = questions[first : first + BATCH]
            # Questions reuse few words, so each word meets the vocabulary once and not each question.
            words, places = np.unique(batch, return_inverse=True)
            best = np.full((2, len(batch)), -np.inf, np.float32)
            answer = partial(_answer, space.unit(words), places.reshape(batch.shape), batch)
            for found, scores in space.blocks(answer):
                np.copyto(answers[:, first : first + BATCH], found, where=scores > best)
                np.maximum(best, scores, out=best)
            advance(len(batch))
    return answers


def _answer(
    words: np.ndarray, places: np.ndarray, batch: np.ndarray, start: int, block: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the best row of one block for each question, and its score, by both methods."""
    # Cosines moved to [0, 1], as 3CosMul needs them (Levy and Goldberg 2014). 3CosAdd's order is kept.
    cosines = words @ block.T
    cosines += 1
    cosines *= 0.5
    found, scores = np.empty((2, len(batch)), np.int64), np.empty((2, len(batch)), np.float32)
    given = batch - start
    inside = (given >= 0) & (given < len(block))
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
    return found + start, scores


def _scores(right: np.ndarray, items: np.ndarray) -> Scores:
    covered = ~np.isnan(items["value"])
    scores: Scores = {}
    for name, method in (("accuracy", right[0]), ("accuracy_cosmul", right[1])):
        for suffix, chosen in (("", covered), ("_all", np.ones_like(covered))):
            scores |= with_interval(name + suffix, estimate_mean(method[chosen], items[chosen]))
    return scores | coverage(int(covered.sum()), len(items))
