"""Tune a model's sentence vectors, first on documents and then on pairs. Its word vectors stay."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from hanvec.model.folder import Model
from hanvec.model.query import Vectors
from hanvec.progress import progress
from hanvec.train.tuning.batches import clause_batches, grouped, pair_batches
from hanvec.train.tuning.rows import Bags, Rows, count

# Only this many of the commonest tokens are tuned, which bounds the memory and the model's size.
MOST_TOKENS = 100_000
# The most epochs, and Adagrad's rates for the rows and for the logarithms of the weights.
ON_DOCUMENTS, ON_QUESTIONS, ON_RATINGS = (1, 0.3, 0.05), (12, 0.1, 0.03), (3, 0.2, 0.03)
# Training stops after this many epochs that did not beat the best.
PATIENCE = 2
_CLAUSE_END = re.compile(r"[，。！？；!?;\n]|[,.](?!\d)")


@dataclass
class Lessons:
    """What to learn from."""

    # Each passage, and the number of its document, by which `min_documents` counts.
    passages: dict[str, int]
    pairs: list[tuple[str, str]]
    # None if the pairs are questions and their answers.
    ratings: list[float] | None


def clauses_of(text: str) -> list[str]:
    return list(filter(str.strip, _CLAUSE_END.split(text)))


def tune(
    vectors: Vectors,
    lessons: Lessons,
    held: list[str],
    judge: Callable[[np.ndarray], float],
    min_documents: int,
) -> Model:
    """Return the model with the rows that `judge` scored best, when given their vectors of the texts `held`.

    The model must have weighted pooling. If it is tuned already, tuning goes on from there.
    """
    model = vectors.model
    owners = np.repeat(np.arange(len(lessons.passages)), [len(clauses_of(one)) for one in lessons.passages])
    texts, pairs = np.unique(np.array(lessons.pairs, object).reshape(-1, 2), return_inverse=True)
    all_clauses = (clause for passage in lessons.passages for clause in clauses_of(passage))
    tokens, (clauses, paired, held_bags) = _bags(vectors, [all_clauses, texts, held])
    # Questions that share an answer may share its names too, so they count as one document.
    holders = np.maximum(
        _holders(clauses, np.fromiter(lessons.passages.values(), int)[owners]),
        _holders(paired[pairs.ravel()], np.repeat(pairs[:, 1], 2)),
    )
    holders[: len(model.tuned)] += model.tuned_counts

    rows = Rows(tokens, *_starting_rows(vectors, tokens))
    rng, ratings = np.random.default_rng(1), None if lessons.ratings is None else np.array(lessons.ratings)
    stages = [(ON_DOCUMENTS, lambda: clause_batches(clauses, owners, rng))]
    if lessons.pairs:
        rates = ON_QUESTIONS if ratings is None else ON_RATINGS
        stages.append((rates, lambda: pair_batches(paired, pairs, ratings, rng)))
    with threadpool_limits(1), progress("tune", None, "pairs") as advance:
        best = judge(rows.served(held_bags))
        for (epochs, rate, weight_rate), batches in stages:
            kept, best_epoch = rows.state(), -1
            for epoch in range(epochs):
                for bags, gradient in batches():
                    rows.step(bags, gradient, rate, weight_rate)
                    advance(bags.shape[0] // 2)
                score = judge(rows.served(held_bags))
                if score > best:
                    best, best_epoch, kept = score, epoch, rows.state()
                elif epoch - best_epoch == PATIENCE:
                    break
            rows.restart(*kept)

    known = {*vectors.index, *model.tuned}
    stored = np.flatnonzero(holders >= [1 if token in known else min_documents for token in tokens])
    words = [tokens[place] for place in stored]
    tuned, tuned_weights = rows.of(stored)
    learnt, fixed, weights = vectors.sentence_parts(words)
    arrays = {
        "tuned": tuned[:, : learnt.shape[1]] - learnt,
        "tuned_fixed": tuned[:, learnt.shape[1] :] - fixed,
        "tuned_weights": tuned_weights[:, 0] / weights,
    }
    return replace(model, arrays=model.arrays | arrays, tuned=words, tuned_counts=holders[stored])


def _bags(vectors: Vectors, groups: list[Iterable[str]]) -> tuple[list[str], list[Bags]]:
    """Return the tokens to tune, beginning with those that are tuned already, and each group's bags."""
    numbers = {token: number for number, token in enumerate(vectors.model.tuned)}
    found = []
    with progress("tokens", None, "texts") as advance:
        for texts in map(iter, groups):
            blocks = [count([], 2**31 - 1)]
            while batch := list(islice(texts, 4096)):
                cut = vectors.sentence_tokens_of(batch)
                numbered = [[numbers.setdefault(token, len(numbers)) for token in text] for text in cut]
                blocks.append(count(numbered, 2**31 - 1))
                advance(len(batch))
            found.append(sparse.vstack(blocks))
    for bags in found:
        bags.resize(bags.shape[0], len(numbers))
    counts = np.sum([bags.sum(axis=0) for bags in found], axis=0)
    counts[: len(vectors.model.tuned)] = np.inf
    chosen = np.argsort(-counts, stable=True)[: max(MOST_TOKENS, len(vectors.model.tuned))]
    return np.array(list(numbers), object)[chosen].tolist(), [bags[:, chosen] for bags in found]


def _holders(bags: Bags, documents: np.ndarray) -> np.ndarray:
    """Count the documents that hold each token."""
    return np.bincount(grouped(bags, documents).indices, minlength=bags.shape[1])


def _starting_rows(vectors: Vectors, tokens: list[str]) -> tuple[np.ndarray, np.ndarray]:
    learnt, fixed, weights = vectors.sentence_parts(tokens)
    earlier, arrays = len(vectors.model.tuned), vectors.model.arrays
    if earlier:
        learnt[:earlier] += arrays["tuned"]
        fixed[:earlier] += arrays["tuned_fixed"]
        weights[:earlier] *= arrays["tuned_weights"]
    return np.hstack([learnt, fixed]), weights
