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
from hanvec.scoring.scorers.topics import score_topics, tfidf_outcomes


def write_scores(model: Path, benchmarks: Path, out: Path) -> dict[str, Any]:
    """Write the full results to the folder `out`, and return each set's main score and coverage."""
    space = Lookup(read_model(model))
    sets = read_benchmarks(benchmarks)
    results = [score(space, benchmark) for benchmark in sets]
    write_results(results, out)
    mean = mean_estimate([result.scored for result in results])
    brief: dict[str, Any] = {"mean": mean and round(mean.value, 4)}
    for benchmark, (one, _) in zip(sets, results, strict=True):
        keys = [key for key in (MEASURES[one.kind].main, "search", "coverage") if key in one.scores]
        brief.setdefault(one.kind, {})[benchmark.name] = {
            key: one.scores[key] and round(one.scores[key], 4) for key in keys
        }
    return brief


def score(space: Lookup, benchmark: Benchmark) -> Result:
    """Score a model on one set. The result quotes the set only if that is public."""
    if benchmark.kind == "retrieval":
        scores, items = score_retrieval(space, benchmark)
    else:
        scorers: dict[str, Any] = {
            "analogy": score_analogy,
            "similarity": score_similarity,
            "sentences": score_sentences,
            "topics": score_topics,
        }
        scores, items = scorers[benchmark.kind](space, benchmark.rows)
    scores |= _beside_counting(benchmark, items)
    if benchmark.by_search:
        items["value"] = items["search"]
    scored = Scored(
        name=benchmark.alias or benchmark.name,
        kind=benchmark.kind,
        origin=benchmark.origin,
        credit=benchmark.credit,
        digest=benchmark.digest(),
        scores=scores if benchmark.public else _unquoted(scores),
        objective=benchmark.objective,
        by_search=benchmark.by_search,
        public=benchmark.public,
    )
    return Result(scored, items)


def with_counting(benchmark: Benchmark) -> Benchmark:
    """Add each item's outcome by TF-IDF or BM25, to a set of a kind that has one."""
    if benchmark.counting or not MEASURES[benchmark.kind].counting:
        return benchmark
    if benchmark.kind == "retrieval":
        return replace(benchmark, counting=rank_by_bm25(benchmark)["ndcg"].tolist())
    count = tfidf_cosines if benchmark.kind == "sentences" else tfidf_outcomes
    return replace(benchmark, counting=count(benchmark.rows).tolist())


def _beside_counting(benchmark: Benchmark, items: np.ndarray) -> Scores:
    """Return the score by counting and the model's lead over it, and for retrieval those of `search`."""
    measures = MEASURES[benchmark.kind]
    if not measures.counting:
        return {}
    outcomes = np.array(with_counting(benchmark).counting)
    is_rated = measures.main == "spearman"
    found = (
        estimate_correlation(spearman(outcomes, items["rating"]), items)
        if is_rated
        else estimate_mean(outcomes, items)
    )
    scores = with_interval(measures.counting, found)
    scores |= with_interval("lead", difference(benchmark.kind, items, items["value"], outcomes))
    if benchmark.kind == "retrieval":
        scores |= with_interval("search", estimate_mean(items["search"], items))
        scores |= with_interval("search_lead", difference(benchmark.kind, items, items["search"], outcomes))
    return scores


def _unquoted(scores: Scores) -> Scores:
    """Return the figures without the sample mistakes, the unknown words and the sections' names."""
    figures = {key: value for key, value in scores.items() if key not in ("mistakes", "unknown")}
    if "sections" in scores:
        figures["sections"] = {str(n): _unquoted(one) for n, one in enumerate(scores["sections"].values(), 1)}
    return figures
