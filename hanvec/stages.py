"""The pipeline's stages, as the files in a workspace's `tasks/` call them.

Each takes its settings from `params.yaml`, and imports only what it runs, so that it starts quickly.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from hanvec import layout
from hanvec.errors import HanvecError, clean_exit, concerning
from hanvec.io import digests
from hanvec.io.files import read_json, remove, staged, write_json, write_text
from hanvec.io.funnel import MAIN
from hanvec.layout import home, work
from hanvec.workspace import params
from hanvec.workspace.watcher import settle

if TYPE_CHECKING:
    from hanvec.sources.settings import CorpusSettings

__all__ = [  # noqa: RUF022 (in the order of the pipeline)
    "running",
    "check",
    "download",
    "extract",
    "convert",
    "segment",
    "filter_tokens",
    "extra_source",
    "encode",
    "benchmarks",
    "train",
    "evaluate",
    "report",
    "track",
]
Folder = str | Path


@contextmanager
def running() -> Iterator[None]:
    """Wrap a stage, so that a fault ends it with one line, and so that it ends if DVC is killed."""
    settle()
    with clean_exit():
        yield


def check() -> None:
    """Validate `params.yaml`, write each stage a digest of what it reads, and see that there is room."""
    from hanvec.parallel import workers
    from hanvec.registry.copies import keep_models
    from hanvec.workspace import code, schema
    from hanvec.workspace.inputs import inputs
    from hanvec.workspace.room import require_room

    workers()  # refuses a bad HANVEC_WORKERS
    settings = schema.load()
    for key, default in schema.NAMED_BY_DVC.items():
        params.write_default(key, default, "which is the default, since DVC needs the key")
    layout.sweep_scratch()
    keep_models(layout.MODELS, settings.models)
    with staged(layout.INPUTS) as folder:
        for stage, values in inputs(settings).items():
            write_json(folder / f"{stage}.json", {"inputs": values, "code": code.digest(stage, settings)})
    params.tokenizer()  # refuses a bad dictionary
    require_room(settings)


def download(out: Folder, source: str = MAIN) -> None:
    """Fetch a source's files. A Wikipedia dump without a date is pinned to the newest in `params.yaml`."""
    from hanvec.sources.files import MANIFEST, fetch, withheld_messages

    corpus = _corpus()
    if source == MAIN and corpus.kind == "zhwiki" and corpus.date is None:
        from hanvec.sources.fetch.dumpsite import newest_date

        params.pin_dump(newest_date(), corpus.layout)
        corpus = _corpus()
        print(f"Pinned corpus.date to {corpus.date}, the newest complete dump.")
    settings = corpus.sources()[source]
    with withheld_messages(settings, source, home()):
        fetch(settings, Path(out), work(), corpus.date, corpus.layout)
    # A date alone means the classic dump wherever there is one, and that may yet appear.
    if corpus.layout is None and read_json(Path(out, MANIFEST)).get("layout") == "export":
        params.write("corpus.layout", "export")
        print(f"Pinned corpus.layout to export, since there is no complete classic dump of {corpus.date}.")


def extract(raw: Folder, out: Folder, source: str = MAIN) -> None:
    """Read a source's files, and write them as shards of plain paragraphs."""
    from hanvec.sources import extract as reading
    from hanvec.sources.files import source_files, withheld_messages
    from hanvec.text.settings import ConvertSettings

    corpus = _corpus()
    settings = corpus.sources()[source]
    with withheld_messages(settings, source, home()):
        files = source_files(settings, Path(raw), work(), home())
    forget = corpus.forget_list(home())
    tally = reading.extract(
        files,
        Path(out),
        settings,
        source,
        work=work() / "extract" / source,
        root=home(),
        convert=params.section(ConvertSettings, "convert") if forget else None,
        forget=forget,
    )
    print(tally.summary())


def convert(shards: Folder, out: Folder) -> None:
    """Convert Traditional characters to Simplified."""
    _map_text("convert", shards, out)


def segment(shards: Folder, out: Folder, source: str = MAIN) -> None:
    """Cut paragraphs into words."""
    _map_text("segment", shards, out, source)


def filter_tokens(shards: Folder, out: Folder, source: str = MAIN) -> None:
    """Keep the tokens that deserve a vector, and count the rest."""
    _map_text("filter", shards, out, source)


@contextmanager
def extra_source(name: str) -> Iterator[Path]:
    """Yield a folder for the steps of an entry of `corpus.extra`. Only its `segmented` is kept afterwards."""
    folder = layout.TOKENS.parent / f".extra-{name}"
    remove(folder)  # a run that was killed may have left text that a new guard would remove
    try:
        with concerning(f"corpus.extra.{name}"):
            yield folder
        (folder / "segmented").rename(layout.TOKENS / name / "segmented")  # `hanvec where` quotes from it
    finally:
        remove(folder)


def encode(tokens: Folder, out: Folder) -> None:
    """Count the words of every source, each in its folder below `tokens`, and write them as integers."""
    from hanvec.corpus import encode as encoding

    corpus = _corpus()
    repeats = {MAIN: 1} | {name: extra.repeat for name, extra in sorted(corpus.extra.items())}
    sources = {name: encoding.Source(Path(tokens, name), repeat) for name, repeat in repeats.items()}
    funnel = encoding.encode(sources, Path(out), params.tokenizer(), corpus.forget_list(home()))
    for name, tallies in funnel.items():
        print(f"{tallies[-1].summary()} ({name})")


def benchmarks(out: Folder) -> None:
    """Gather the sets that every model is scored on, and score TF-IDF or BM25 on them."""
    from hanvec.scoring.benchmarks.gather import gather
    from hanvec.scoring.benchmarks.sets import write_benchmarks
    from hanvec.scoring.score import with_counting
    from hanvec.scoring.settings import Benchmarks

    sets = gather(params.section(Benchmarks, "benchmarks"), params.read().get("objective"), home(), work())
    write_benchmarks([with_counting(one) for one in sets], Path(out))


def train(name: str) -> None:
    """Train an entry of `models` into `models/NAME`, and tune it if it says so."""
    from hanvec.workspace.training import train_model

    train_model(name)


def evaluate(name: str) -> None:
    """Score `models/NAME` on the benchmarks, into `data/scores/NAME` and `metrics/NAME.json`."""
    from hanvec.scoring import score

    model, out = layout.MODELS / name, layout.SCORES / name
    write_json(layout.METRICS / f"{name}.json", score.write_scores(model, layout.BENCHMARKS, out))
    write_text(out / layout.SCORED, digests.of_path(model))
    _record_origin(out, [model])


def report(out: Folder) -> None:
    """Compare the models on one page, and in `metrics/leaderboard.csv`."""
    from hanvec.report.write import write_report
    from hanvec.scoring.results.summary import is_readable, mean_score
    from hanvec.scoring.settings import ReportSettings
    from hanvec.workspace.current import is_current

    entries = list(params.section(dict, "models"))
    names = [name for name in entries if is_current(name) and is_readable(layout.SCORES / name)]
    if not names:
        raise HanvecError("no model is trained on the current text: run `dvc repro`")
    if left_out := [name for name in entries if name not in names]:
        print(f"not in the report, since not trained and scored on the current text: {', '.join(left_out)}")
    models, scores = ({name: folder / name for name in names} for folder in (layout.MODELS, layout.SCORES))
    write_report(models, scores, layout.ENCODED, Path(out), params.section(ReportSettings, "report"))
    _record_origin(Path(out), models.values())
    means = {name: mean_score(scores[name]) for name in names}
    rows = "".join(f"{name},{mean:.4f}\n" for name, mean in means.items() if mean is not None)
    write_text(layout.METRICS / "leaderboard.csv", "model,mean score\n" + rows)


def track() -> None:
    """Log what MLflow lacks, and say where the results are. No fault of MLflow's fails the pipeline."""
    from hanvec.registry import runs
    from hanvec.registry.locate import default_model
    from hanvec.registry.settings import RefreshSettings
    from hanvec.scoring.results.summary import leaderboard
    from hanvec.scoring.results.terminal import print_table

    names = list(params.section(dict, "models"))
    if page := runs.track(names, params.section(RefreshSettings, "refresh").name):
        print(f"The runs in MLflow: {page}")
    print_table(*leaderboard({name: layout.SCORES / name for name in names}))
    if Path.cwd().resolve() != home():
        return  # an experiment's temporary copy, whose files are about to go
    if params.section(str, "corpus", "source") == "starter":
        print("The starter corpus is a demonstration size. For real use, set corpus.source in params.yaml.")
    print(
        "Models: models/   Scores: metrics/   Report: reports/index.html\n"
        f"Try:  hanvec similar {default_model(home())} 经济   |   dvc metrics show   |   mlflow ui"
    )


def _corpus() -> "CorpusSettings":
    from hanvec.sources.settings import CorpusSettings

    return params.section(CorpusSettings, "corpus")


def _record_origin(out: Path, models: Iterable[Path]) -> None:
    """Note which text lies behind an output, so that `purge` can judge it."""
    write_json(out / "origin.json", [read_json(model / "model.json").get("corpus") for model in models])


def _map_text(
    step: Literal["convert", "segment", "filter"], shards: Folder, out: Folder, source: str = MAIN
) -> None:
    from hanvec.io.shards import map_shards
    from hanvec.text.filter import warn_if_lossy

    corpus = _corpus()
    function = params.tokenizer().step(step, corpus.sources()[source].segmented)
    tally = map_shards(step, function, Path(shards), Path(out))
    print(tally.summary())
    if step == "filter":
        warn_if_lossy(tally)
