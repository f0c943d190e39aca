"""What tuning must not learn: the benchmarks' pairs, and the pairs on which it is judged."""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from hanvec.errors import HanvecError
from hanvec.scoring.benchmarks.rows import Pair, Question
from hanvec.scoring.benchmarks.sets import Benchmark
from hanvec.scoring.results.correlation import ranks
from hanvec.scoring.scorers.counting import bare
from hanvec.scoring.scorers.retrieval import rank
from hanvec.text.phrases import Phrases
from hanvec.train.tuning.batches import standardised
from hanvec.train.tuning.fit import Lessons, clauses_of

FEWEST_PAIRS, MOST_HELD = 10, 1000
# Held-back questions rank their own answers, and other passages up to this many characters or passages.
MOST_CHARACTERS, MOST_PASSAGES = 1_200_000, 10_000
# A shorter question, such as 高血压, is in many documents by chance.
SHORTEST_QUOTED = 8
# The number of each passage's document. An answer that is in no document counts through its pairs alone.
Passages = dict[str, int]
NO_DOCUMENT = 0


@dataclass
class Split:
    lessons: Lessons
    held: Benchmark
    pairs_left_out: int
    passages_left_out: int


def split(docs: Passages, given: Benchmark | None, benchmarks: list[Benchmark]) -> Split:
    """Divide the documents and pairs into what is learnt, what is held back, and what is left out."""
    questions = set(bare([row.text for one in benchmarks if one.kind == "retrieval" for row in one.rows]))
    answers = [text for one in [*benchmarks, given] if one for text in one.passages]
    if not given:
        kept = _without(docs, questions, answers)
        return Split(*_hold_clauses(kept), 0, len(docs) - len(kept))

    is_rated = given.kind == "sentences"
    pairs = given.rows if is_rated else _as_pairs(given)
    rated = {
        *_keys([row for one in benchmarks if one.kind in ("sentences", "similarity") for row in one.rows])
    }
    # Pairs are held back by their unit: a question with all its answers, or a rated pair with its reverse.
    usable = [
        (pair, "\n".join(sorted(key)) if is_rated else key[0])
        for pair, key in zip(pairs, _keys(pairs), strict=True)
        if rated.isdisjoint([key, key[::-1]]) and questions.isdisjoint(key if is_rated else key[:1])
    ]
    units = {unit for _, unit in usable}
    if len(units) < FEWEST_PAIRS:
        raise HanvecError(
            f"tuning needs {FEWEST_PAIRS} different questions or rated pairs, and there are {len(units)}, "
            f"beside {len(pairs) - len(usable):,} that are left out since a benchmark has them too"
        )
    held_units = _chosen(units)
    held = [pair for pair, unit in usable if unit in held_units]
    learnt = [pair for pair, unit in usable if unit not in held_units]

    kept = _without(docs, questions | held_units, answers)
    # The answers are documents too, unless they came only with a benchmark's questions.
    barred = {pair.second for pair in pairs} - {pair.second for pair, _ in usable}
    known = set(bare(list(kept))) if given.passages else set()
    keyed = zip(given.passages, bare(given.passages), strict=True)
    passages = {text: NO_DOCUMENT for text, key in keyed if key not in known and text not in barred} | kept
    ratings = [pair.rating for pair in learnt] if is_rated else None
    lessons = Lessons(passages, [pair[:2] for pair in learnt], ratings)
    judged = Benchmark("pairs", "sentences", held) if is_rated else _retrieval("questions", held, passages)
    return Split(lessons, judged, len(pairs) - len(usable), len(docs) - len(kept))


def texts_of(held: Benchmark) -> list[str]:
    if held.kind == "sentences":
        return [pair.first for pair in held.rows] + [pair.second for pair in held.rows]
    return [question.text for question in held.rows] + held.passages


def cosines(held: Benchmark, units: np.ndarray) -> np.ndarray:
    """Return a cosine for each pair, or a row for each question, given the unit vectors of `texts_of`."""
    first, second = np.split(units, [len(held.rows)])
    return np.asarray((first * second).sum(axis=1) if held.kind == "sentences" else first @ second.T)


def outcomes(held: Benchmark, scores: np.ndarray) -> np.ndarray:
    """Return a number for each row, whose mean is Spearman's correlation or nDCG@10."""
    if held.kind == "retrieval":
        return np.asarray(rank(scores, held)["ndcg"])
    ratings = np.array([pair.rating for pair in held.rows])
    return np.asarray(standardised(ranks(scores.round(6))) * standardised(ranks(ratings)))


def _hold_clauses(docs: Passages) -> tuple[Lessons, Benchmark]:
    """Take the longest clause out of some passages, to stand in for a question about the rest."""
    long = [text for text in docs if len(clauses_of(text)) > 2]
    if len(long) < FEWEST_PAIRS:
        raise HanvecError(
            f"tuning on documents alone needs {FEWEST_PAIRS} passages of three clauses or more, and these "
            f"have {len(long)}. Give more documents, or pairs."
        )
    taken = {text: max(clauses_of(text), key=len) for text in sorted(_chosen(long))}
    passages = {text.replace(taken.get(text, ""), ""): document for text, document in docs.items()}
    held = [Pair(clause, text.replace(clause, ""), 1) for text, clause in taken.items()]
    return Lessons(passages, [], None), _retrieval("clauses", held, passages)


def _chosen(units: Collection[str]) -> set[str]:
    """Choose a tenth, or up to a quarter of a few. Going by hash, the choice outlasts new pairs."""
    size = min(max(len(units) // 10, min(len(units) // 4, 300)), MOST_HELD)
    return set(sorted(units, key=_hash)[:size])


def _hash(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="replace")).digest()


def _retrieval(name: str, held: list[Pair], others: Iterable[str]) -> Benchmark:
    sample = sorted(others, key=_hash)[:MOST_PASSAGES]
    sample = sample[: np.searchsorted(np.cumsum(list(map(len, sample))), MOST_CHARACTERS)]
    texts = [pair.second for pair in held] + sample
    keys = bare(texts)
    passages = dict(zip(keys, texts, strict=True))
    places = {key: place for place, key in enumerate(passages)}
    grades: dict[str, dict[int, float]] = {}
    for pair, key in zip(held, keys, strict=False):
        grades.setdefault(pair.first, {})[places[key]] = pair.rating
    rows = [Question(text, list(found), list(found.values())) for text, found in grades.items()]
    return Benchmark(name, "retrieval", rows, passages=list(passages.values()))


def _without(docs: Passages, questions: set[str], answers: list[str]) -> Passages:
    """Leave out the passages that quote one of `questions`, as a table's row does beside its answer."""
    quotes = Phrases(text if len(text) >= SHORTEST_QUOTED else f"|{text}|" for text in questions if text)
    owners = [text for text in docs for _ in text.splitlines()]
    lines = bare([line for text in docs for line in text.splitlines()])
    quoting = list({text for text, line in zip(owners, lines, strict=True) if any(quotes.find(f"|{line}|"))})
    allowed = set(bare(answers))  # an answer may repeat its question
    dropped = {text for text, key in zip(quoting, bare(quoting), strict=True) if key not in allowed}
    return {text: document for text, document in docs.items() if text not in dropped}


def _as_pairs(questions: Benchmark) -> list[Pair]:
    return [
        Pair(row.text, questions.passages[place], grade)
        for row in questions.rows
        for place, grade in zip(row.passages, row.grades, strict=True)
    ]


def _keys(pairs: list[Pair]) -> list[tuple[str, str]]:
    """Return the pairs' texts in a form that script, width, case and punctuation do not change."""
    return list(zip(bare([pair.first for pair in pairs]), bare([pair.second for pair in pairs]), strict=True))
