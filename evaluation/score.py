"""Score one model on a list of benchmarks."""

from pathlib import Path
from typing import Any

from evaluation.benchmarks.sets import Benchmark, read_benchmarks
from evaluation.results.outcomes import Result, write_results
from evaluation.results.summary import Scored, mean_estimate
from evaluation.scorers.analogy import score_analogy
from evaluation.scorers.lookup import UNKNOWN, Lookup
from evaluation.scorers.similarity import score_similarity
from hanvec.model.folder import read_model

UNKNOWN_SHOWN = 12


def evaluate(model: Path, benchmarks: Path, out: Path) -> dict[str, Any]:
    """Write the full results to the folder `out`, and return each set's main score and coverage."""
    space = Lookup(read_model(model))
    results = [score(space, benchmark) for benchmark in read_benchmarks(benchmarks)]
    write_results(results, out)

    def short(value: float | None) -> float | None:
        return None if value is None else round(value, 4)

    scored = [result.scored for result in results]
    mean = mean_estimate(scored)
    brief: dict[str, Any] = {"mean": short(mean[0] if mean else None)}
    for one in scored:
        main = {key: short(one.scores[key]) for key in (one.measure, "coverage")}
        brief.setdefault(one.kind, {})[one.name] = main
    return brief


def score(space: Lookup, benchmark: Benchmark) -> Result:
    if benchmark.kind == "topics":
        from evaluation.scorers.topics import score_topics

        scores, items = score_topics(space, benchmark.rows)
    else:
        analogy = benchmark.kind == "analogy"
        scores, items = (score_analogy if analogy else score_similarity)(space, benchmark.rows)
        words = list(dict.fromkeys(word for row in benchmark.rows for word in row[: 4 if analogy else 2]))
        unknown = [word for word, row in zip(words, space.rows(words), strict=True) if row == UNKNOWN]
        scores["unknown"] = unknown[:: max(len(unknown) // UNKNOWN_SHOWN, 1)][:UNKNOWN_SHOWN]
    about = benchmark.name, benchmark.kind, benchmark.origin, benchmark.credit, benchmark.digest()
    return Result(Scored(*about, scores), items)
