"""`python -m evaluation VECTORS`: score anyone's vectors."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from evaluation.benchmarks.gather import load, unique
from evaluation.benchmarks.reading import read_benchmark
from evaluation.benchmarks.sets import Benchmark, Half
from evaluation.results.compare import Comparison, compare_results, overall
from evaluation.results.outcomes import Result
from evaluation.results.summary import estimate, mean_estimate, percent, show
from evaluation.results.terminal import print_table
from evaluation.score import score
from evaluation.scorers.lookup import Lookup
from evaluation.settings import BenchmarkSettings, Kind
from hanvec.errors import clean_exit
from hanvec.model.locate import find_model
from hanvec.model.read import read_vectors
from hanvec.settings import parse

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
Files = list[Path] | None
# What stands beside the main score of each kind.
SECOND = {
    "analogy": ("accuracy_all", "over all questions"),
    "similarity": ("pearson", "Pearson"),
    "topics": ("one_hot_accuracy", "one-hot"),
}


@app.command(no_args_is_help=True)
def main(
    vectors: Annotated[Path, typer.Argument(metavar="VECTORS", help="A model, or a word2vec or GloVe file.")],
    analogy: Annotated[Files, Option(metavar="FILE", help="Four words a line.")] = None,
    similarity: Annotated[Files, Option(metavar="FILE", help="Two words and a rating a line.")] = None,
    topics: Annotated[Files, Option(metavar="FILE", help="A table of texts and their labels.")] = None,
    benchmarks: Annotated[
        list[str] | None, Option(metavar="NAME", help="builtin (the default), public, or one of their sets.")
    ] = None,
    against: Annotated[
        Path | None, Option(metavar="VECTORS", help="Compare, on the items both cover.")
    ] = None,
    rows: Annotated[Half | None, Option(help="Only the odd or the even rows of each set.")] = None,
    top: Annotated[int | None, Option(min=1, help="Only the first this many words of the vectors.")] = None,
    encoding: Annotated[str | None, Option(help="The sets' encoding, if detection is wrong.")] = None,
    vectors_encoding: Annotated[str | None, Option(help="The vectors' encoding, likewise.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print every figure as JSON.")] = False,
) -> None:
    """Score word vectors. Every score comes with its 95% interval and its coverage."""
    files: dict[Kind, Files] = {"analogy": analogy, "similarity": similarity, "topics": topics}
    sets = [one.half(rows) if rows else one for one in _sets(files, benchmarks, encoding)]

    def results_of(path: Path) -> list[Result]:
        path = path.expanduser()
        is_file = (path.exists() and not path.is_dir()) or (path.suffix and not path.exists())
        space = Lookup(read_vectors(path if is_file else find_model(path), vectors_encoding), top)
        return [score(space, one) for one in sets]

    results, comparisons = results_of(vectors), []
    if against:
        comparisons = compare_results(results, results_of(against))
        comparisons.append(overall(comparisons, results))
    if as_json:
        print(json.dumps(_as_json(results, comparisons), ensure_ascii=False, indent=1))
    else:
        _print(results, comparisons)


def _sets(files: dict[Kind, Files], names: list[str] | None, encoding: str | None) -> list[Benchmark]:
    sets = [
        read_benchmark(
            path.expanduser(),
            parse(BenchmarkSettings, {"source": str(path), "kind": kind, "encoding": encoding}),
        )
        for kind, paths in files.items()
        for path in paths or []
    ]
    if names or not sets:
        sets += load(names or "builtin", Path(), Path(".work"))
    free = {kind: iter(unique([one.name for one in sets if one.kind == kind])) for kind in files}
    return [replace(one, name=next(free[one.kind])) for one in sets]


def _as_json(results: list[Result], comparisons: list[Comparison]) -> dict[str, Any]:
    mean = mean_estimate([result.scored for result in results])
    found: dict[str, Any] = {"analogy": {}, "similarity": {}, "mean": mean[0] if mean else None}
    for one in (result.scored for result in results):
        found.setdefault(one.kind, {})[one.name] = one.scores | {"origin": one.origin}
    return found | ({"against": list(map(asdict, comparisons))} if comparisons else {})


def _print(results: list[Result], comparisons: list[Comparison]) -> None:
    scored, rows = [result.scored for result in results], []
    for one in scored:
        key, title = SECOND[one.kind]
        second = f"{title} {show(estimate(one.scores, key))}"
        rows.append(
            [one.title, f"{one.measure} {show(one.estimate)}", percent(one.scores["coverage"]), second]
        )
    rows.append(["mean", show(mean_estimate(scored)), "", ""])
    for row, found in zip(rows, comparisons, strict=False):
        row.append(f"{found.verdict} {found.difference:+.3f} ({found.low:+.3f} to {found.high:+.3f})")
    print_table(["set", "score", "coverage", "also", *(["verdict"] if comparisons else [])], rows)


if __name__ == "__main__":
    with clean_exit():
        app(prog_name="python -m evaluation")
