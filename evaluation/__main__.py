"""`python -m evaluation VECTORS`: score anyone's vectors."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from hanvec.errors import clean_exit
from hanvec.model.read import read_vectors
from hanvec.registry.locate import find_model
from hanvec.scoring.benchmarks.gather import load, unique
from hanvec.scoring.benchmarks.reading import read_benchmark
from hanvec.scoring.benchmarks.sets import Benchmark, Half
from hanvec.scoring.results.compare import Comparison, compare_results, judge, overall
from hanvec.scoring.results.outcomes import Result
from hanvec.scoring.results.scores import MEASURES, TITLES, Scored, estimate
from hanvec.scoring.results.summary import in_mean, mean_estimate, percent, show
from hanvec.scoring.results.terminal import print_table
from hanvec.scoring.score import score, with_counting
from hanvec.scoring.scorers.lookup import Lookup
from hanvec.scoring.settings import BenchmarkSettings, Kind
from hanvec.settings import parse

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
Files = list[Path] | None
MODEL = "A model's name or folder, champion, a models:/ address, or a vectors file."
NAMED = "builtin (the default), public, public-sentences, or the name of one set."


@app.command(no_args_is_help=True)
def main(
    vectors: Annotated[Path, typer.Argument(metavar="VECTORS", help=MODEL)],
    analogy: Annotated[Files, Option(metavar="FILE", help="Four words a line.")] = None,
    similarity: Annotated[Files, Option(metavar="FILE", help="Two words and a rating a line.")] = None,
    topics: Annotated[Files, Option(metavar="FILE", help="A table of texts and their labels.")] = None,
    benchmarks: Annotated[list[str] | None, Option(metavar="NAME", help=NAMED)] = None,
    against: Annotated[
        Path | None, Option(metavar="VECTORS", help="Compare, on the items both cover.")
    ] = None,
    rows: Annotated[Half | None, Option(help="Only the odd or the even rows of each set.")] = None,
    top: Annotated[int | None, Option(min=1, help="Only the first this many words of the vectors.")] = None,
    encoding: Annotated[str | None, Option(help="The sets' encoding, if detection is wrong.")] = None,
    vectors_encoding: Annotated[str | None, Option(help="The vectors' encoding, likewise.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print every figure as JSON.")] = False,
    sentences: Annotated[Files, Option(metavar="FILE", help="Two texts and a rating or label a row.")] = None,
    retrieval: Annotated[
        Files, Option(metavar="FILE", help="Questions and passages: a table, SQuAD's JSON or a BEIR folder.")
    ] = None,
) -> None:
    """Score word vectors. Every score comes with its 95% interval and its coverage."""
    files: dict[Kind, Files] = {
        "analogy": analogy,
        "similarity": similarity,
        "sentences": sentences,
        "retrieval": retrieval,
        "topics": topics,
    }
    sets = [one.half(rows) if rows else one for one in _sets(files, benchmarks, encoding)]
    paths = [_locate(path) for path in (vectors, against) if path]
    sets = [with_counting(one) for one in sets]

    def results_of(path: Path) -> list[Result]:
        space = Lookup(read_vectors(path, vectors_encoding), top)
        return [score(space, one) for one in sets]

    results, comparisons = results_of(paths[0]), []
    if against:
        comparisons = compare_results(results, results_of(paths[1]))
        comparisons.append(overall(comparisons, results))
    scored = [result.scored for result in results]
    if as_json:
        print(json.dumps(_as_json(scored, comparisons), ensure_ascii=False, indent=1))
    else:
        _print(scored, comparisons)


def _locate(path: Path) -> Path:
    """A file, which may be a pipe, is taken as it is."""
    path = path.expanduser()
    is_file = (path.exists() and not path.is_dir()) or (path.suffix and not path.exists())
    return path if is_file and not str(path).startswith("models:") else find_model(path)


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


def _as_json(scored: list[Scored], comparisons: list[Comparison]) -> dict[str, Any]:
    mean = mean_estimate(scored)
    found: dict[str, Any] = {"analogy": {}, "similarity": {}, "mean": mean and mean.value}
    for one in scored:
        found.setdefault(one.kind, {})[one.name] = {**one.scores, "origin": one.origin}
    if comparisons:
        found["against"] = list(map(asdict, comparisons))
    return found


def _print(scored: list[Scored], comparisons: list[Comparison]) -> None:
    rows = []
    for one in scored:
        second = MEASURES[one.kind].second
        main = f"{one.measure_title} {show(one.estimate)}"
        also = f"{TITLES[second]} {show(estimate(one.scores, second))}"
        rows.append([one.title, main, percent(one.coverage), also])
    mean = "mean" if in_mean(scored) == scored else "mean of the word sets"
    rows.append([mean, show(mean_estimate(scored)), "", ""])
    for row, found in zip(rows, comparisons, strict=False):
        row.append(_verdict(found))
    print_table(["set", "score", "coverage", "also", *(["verdict"] if comparisons else [])], rows)
    for one in scored:
        if one.counting:
            lead = _verdict(judge(one.name, one.scores["items"], one.lead))
            print(f"{one.name}: {one.counting_title} gets {one.counting.value:.3f}. Against it: {lead}.")
        if recall := estimate(one.scores, "distant_recall"):
            print(
                f"{one.name}: of {one.scores['distant_pairs']:,} highly rated pairs that share no character, "
                f"the ten nearest words hold {show(recall)}."
            )


def _verdict(found: Comparison) -> str:
    return f"{found.verdict} {found.difference:+.3f} ({found.low:+.3f} to {found.high:+.3f})"


if __name__ == "__main__":
    with clean_exit():
        app(prog_name="python -m evaluation")
