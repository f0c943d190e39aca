"""Score one model on a list of benchmarks."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from hanvec.model.folder import read_model
from hanvec.scoring.benchmarks.sets import Benchmark, read_benchmarks
from hanvec.scoring.results.compare import difference
from hanvec.scoring.results.correlation import spearman
from hanvec.scoring.results.intervals import estimate_correlation, estimate_mean
from hanvec.scoring.results.scores import MEASURES, Scored, Scores, with_interval, write_results
from hanvec.scoring.results.summary import mean_estimate
from hanvec.scoring.scorers.lookup import Lookup


def write_scores(model: Path, benchmarks: Path, out: Path) -> dict[str, Any]:
    """Write the full results to the folder `out`, and return each set's main score and coverage."""
    space = Lookup(read_model(model))
    results = {benchmark.name: score(space, benchmark) for benchmark in read_benchmarks(benchmarks)}
    write_results(list(results.values()), out)
    mean = mean_estimate(list(results.values()))
    brief: dict[str, Any] = {"mean": mean and round(mean.value, 4)}
    for name, one in results.items():
        keys = [key for key in (MEASURES[one.kind].main, "search", "coverage") if key in one.scores]
        brief.setdefault(one.kind, {})[name] = {
            key: one.scores[key] and round(one.scores[key], 4) for key in keys
        }
    return brief


def score(space: Lookup, benchmark: Benchmark) -> Scored:
    """Score a model on one set. The result quotes the set only if that is public."""
    scores, items = _scorer(benchmark).score(space, benchmark)
    if MEASURES[benchmark.kind].counting:
        scores |= _beside_counting(benchmark.kind, items, np.array(with_counting(benchmark).counting))
    if benchmark.by_search:
        items["value"] = items["search"]
    return Scored(
        name=benchmark.alias or benchmark.name,
        kind=benchmark.kind,
        origin=benchmark.origin,
        credit=benchmark.credit,
        public=benchmark.public,
        objective=benchmark.objective,
        by_search=benchmark.by_search,
        digest=benchmark.digest(),
        scores=scores if benchmark.public else _unquoted(scores),
        outcomes=items,
    )


def with_counting(benchmark: Benchmark) -> Benchmark:
    """Add each item's outcome by TF-IDF or BM25, to a set of a kind that has one."""
    if benchmark.counting or not MEASURES[benchmark.kind].counting:
        return benchmark
    return replace(benchmark, counting=_scorer(benchmark).by_counting(benchmark).tolist())


def _scorer(benchmark: Benchmark) -> ModuleType:
    """Return the module that scores this kind. Those for texts are slow to import, and often not needed."""
    return import_module(f"hanvec.scoring.scorers.{benchmark.kind}")


def _beside_counting(kind: str, items: np.ndarray, counted: np.ndarray) -> Scores:
    """Return the score by counting and the model's lead over it, and for retrieval those of `search`."""
    found = (
        estimate_correlation(spearman(counted, items["rating"]), items)
        if kind == "sentences"
        else estimate_mean(counted, items)
    )
    scores = with_interval(MEASURES[kind].counting, found)
    scores |= with_interval("lead", difference(kind, items, items["value"], counted))
    if kind == "retrieval":
        scores |= with_interval("search", estimate_mean(items["search"], items))
        scores |= with_interval("search_lead", difference(kind, items, items["search"], counted))
    return scores


def _unquoted(scores: Scores) -> Scores:
    """Return the figures without the sample mistakes, the unknown words and the sections' names."""
    figures = {key: value for key, value in scores.items() if key not in ("mistakes", "unknown")}
    if "sections" in scores:
        figures["sections"] = {str(n): _unquoted(one) for n, one in enumerate(scores["sections"].values(), 1)}
    return figures
