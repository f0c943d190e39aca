"""Score one model on a list of benchmarks."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from hanvec.model.folder import read_model
from hanvec.scoring.benchmarks.sets import Benchmark, read_benchmarks
from hanvec.scoring.results.compare import difference
from hanvec.scoring.results.correlation import spearman
from hanvec.scoring.results.intervals import estimate_correlation, estimate_mean
from hanvec.scoring.results.outcomes import Result, write_results
from hanvec.scoring.results.scores import MEASURES, Scored, Scores, with_interval
from hanvec.scoring.results.summary import mean_estimate
from hanvec.scoring.scorers.analogy import score_analogy
from hanvec.scoring.scorers.lookup import Lookup
from hanvec.scoring.scorers.retrieval import rank_by_bm25, score_retrieval
from hanvec.scoring.scorers.sentences import score_sentences, tfidf_cosines
from hanvec.scoring.scorers.similarity import score_similarity


def write_scores(model: Path, benchmarks: Path, out: Path) -> dict[str, Any]:
    """Write the full results to the folder `out`, and return each set's main score and coverage."""
    space = Lookup(read_model(model))
    results = [score(space, benchmark) for benchmark in read_benchmarks(benchmarks)]
    write_results(results, out)
    scored = [result.scored for result in results]
    mean = mean_estimate(scored)
    brief: dict[str, Any] = {"mean": mean and round(mean.value, 4)}
    for one in scored:
        main = one.estimate and round(one.estimate.value, 4)
        brief.setdefault(one.kind, {})[one.name] = {one.measure: main, "coverage": round(one.coverage, 4)}
    return brief


def score(space: Lookup, benchmark: Benchmark) -> Result:
    match benchmark.kind:
        case "analogy":
            scores, items = score_analogy(space, benchmark.rows)
        case "similarity":
            scores, items = score_similarity(space, benchmark.rows)
        case "sentences":
            scores, items = score_sentences(space, benchmark.rows)
        case "retrieval":
            scores, items = score_retrieval(space, benchmark)
        case "topics":
            from hanvec.scoring.scorers.topics import score_topics

            scores, items = score_topics(space, benchmark.rows)
    scored = Scored(
        name=benchmark.name,
        kind=benchmark.kind,
        origin=benchmark.origin,
        credit=benchmark.credit,
        digest=benchmark.digest(),
        scores=scores | _beside_counting(benchmark, items),
        objective=benchmark.objective,
    )
    return Result(scored, items)


def with_counting(benchmark: Benchmark) -> Benchmark:
    """Add each item's outcome by TF-IDF or BM25, to a set of a kind that has one."""
    if benchmark.counting or not MEASURES[benchmark.kind].counting:
        return benchmark
    if benchmark.kind == "sentences":
        outcomes = tfidf_cosines(benchmark.rows)
    elif benchmark.kind == "retrieval":
        outcomes = rank_by_bm25(benchmark)["ndcg"]
    else:
        from hanvec.scoring.scorers.topics import tfidf_outcomes

        outcomes = tfidf_outcomes(benchmark.rows)
    return replace(benchmark, counting=outcomes.tolist())


def _beside_counting(benchmark: Benchmark, items: np.ndarray) -> Scores:
    """Return the score by counting, and the model's lead over it."""
    measures = MEASURES[benchmark.kind]
    if not measures.counting:
        return {}
    outcomes = np.array(with_counting(benchmark).counting)
    if measures.main == "spearman":
        found = estimate_correlation(spearman(outcomes, items["rating"]), items)
    else:
        found = estimate_mean(outcomes, items)
    lead = difference(benchmark.kind, items, outcomes)
    return with_interval(measures.counting, found) | with_interval("lead", lead)


evaluate = write_scores
