"""`python -m evaluation.speed CORPUS`."""

import os
import platform
import re
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

import typer
from typer import Option

from evaluation.speed.jobs import timed
from hanvec.errors import HanvecError, clean_exit
from hanvec.parallel import workers
from hanvec.scoring.results.terminal import print_table
from hanvec.sources.fetch.local import list_files

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.command(no_args_is_help=True)
def main(
    corpus: Annotated[Path, typer.Argument(metavar="CORPUS", help="Any corpus file or folder.")],
    only: Annotated[Literal["text", "training"] | None, Option(help="Time only this half.")] = None,
    peers: Annotated[bool, Option(help="Also time the other programs, which takes most of the run.")] = True,
    epochs: Annotated[int, Option(min=1, help="For word2vec; GloVe gets three times as many.")] = 5,
    seed: Annotated[int, Option(min=0, help="Of every training, and of the double.")] = 1,
    benchmarks: Annotated[
        str | None, Option(help="By default public if HANVEC_MIRROR is set, else builtin.")
    ] = None,
    dump_mb: Annotated[float, Option(min=0.01, help="The size of the XML that is built from CORPUS.")] = 100,
    wikitext: Annotated[Path | None, Option(help="A real dump whose markup that XML copies.")] = None,
    generate: Annotated[
        Path | None, Option(metavar="DIR", help="Time nothing, and write a double of Wikipedia's dump here.")
    ] = None,
    scale: Annotated[float, Option(min=1e-6, help="The double's size; 1 is 12 GB of XML.")] = 1,
    date: Annotated[
        datetime, Option(formats=["%Y%m%d"], help="The double's date. Each month changes 5% of its pages.")
    ] = datetime(2026, 11, 1),
    serve: Annotated[
        int | None, Option(metavar="PORT", min=1, max=65535, help="Then serve DIR on 127.0.0.1.")
    ] = None,
) -> None:
    """Time each contender alone, in a process of its own, from its start to its end."""
    list_files(corpus)
    if generate:
        _double(corpus, wikitext, generate, f"{date:%Y%m%d}", scale, seed, serve)
        return
    if serve:
        raise HanvecError("--serve goes with --generate")
    print(f"{_processor()}, {workers()} workers")
    with TemporaryDirectory(prefix="hanvec-speed-") as work:
        timed("text.prepare", corpus=str(corpus), work=work)
        if only != "training":
            _text(work, dump_mb, wikitext, peers)
        if only != "text":
            sets = benchmarks or ("public" if os.environ.get("HANVEC_MIRROR") else "builtin")
            _training(work, {"epochs": epochs, "seed": seed}, sets, peers)


def _double(
    corpus: Path, wikitext: Path | None, site: Path, date: str, scale: float, seed: int, port: int | None
) -> None:
    from evaluation.speed.double.pages import Markup
    from evaluation.speed.double.site import server, write_dump
    from evaluation.speed.double.words import Prose
    from evaluation.speed.dump import markup_of
    from evaluation.speed.text import segment

    with TemporaryDirectory(prefix="hanvec-speed-") as work:
        prose = Prose.read(segment(corpus, Path(work)))
    markup = Markup.collect(markup_of(str(wikitext) if wikitext else None))
    size = write_dump(site, date, scale, seed, prose, markup)
    print(f"{site / 'zhwiki' / date} holds {size / 1e6:,.0f} MB of XML. It measures cost, and not quality.")
    if port:
        with server(site, port) as served:
            print(f"export HANVEC_DUMPS_URL=http://127.0.0.1:{port}", flush=True)
            served.serve_forever()


def _text(work: str, megabytes: float, wikitext: Path | None, peers: bool) -> None:
    timed("dump.build", work=work, megabytes=megabytes, wikitext=wikitext and str(wikitext))
    rows = []
    for task, ours, theirs, peer in (
        ("clean wikitext, one core", "clean_ours", "clean_gensim", "gensim filter_wiki"),
        ("dump to tokens", "tokens_ours", "tokens_classic", "WikiCorpus, zhconv, jieba"),
    ):
        runs = {"hanvec": timed(f"text.{ours}", work=work)}
        runs |= {peer: timed(f"text.{theirs}", work=work)} if peers else {}
        slowest = runs.get(peer)
        rows += [[task, name, *_figures(run, slowest), run["made"]] for name, run in runs.items()]
    print(f"A dump of {megabytes:g} MB of XML:")
    print_table(["task", "program", "seconds", "times the peer's speed", "peak MB", "output"], rows)


def _training(work: str, common: dict[str, int], sets: str, peers: bool) -> None:
    timed("training.compile_kernels", work=work)
    for algorithm in ("skipgram", "cbow", "glove"):
        settings = {
            **common,
            "algorithm": algorithm,
            "epochs": common["epochs"] * (3 if algorithm == "glove" else 1),
        }
        contenders = {"hanvec": ("stage", settings, None)}
        if workers() > 1:
            contenders["hanvec, one thread"] = "stage", settings, 1  # type: ignore[assignment]
        if peers and algorithm != "glove":
            contenders["gensim"] = "stage", settings | {"engine": "gensim"}, None
            if algorithm == "skipgram":
                contenders["gensim's fastText, with subwords"] = "subwords", settings, None
            if find_spec("fasttext"):
                contenders["fastText"] = "fasttext", settings, None
        runs = {}
        for name, (job, values, threads) in contenders.items():
            runs[name] = timed(f"training.{job}", threads, work=work, settings=values)
            runs[name]["scores"] = timed("training.scores", work=work, benchmarks=sets)["scores"]
        rows = []
        for name, run in runs.items():
            scores = ["n/a" if value is None else f"{value:.3f}" for value in run["scores"].values()]
            learning = f"{run['learning']:.1f}" if run.get("learning") else ""
            rows.append([algorithm, name, *_figures(run, runs.get("gensim")), learning, *scores])
        floor = timed("floor.measure", work=work, settings=settings)["learning"]
        rows.append([algorithm, "floor: its rows read and written", "", "", "", f"{floor:.1f}"])
        header = ["model", "program", "seconds", "times gensim's speed", "peak MB", "seconds learning"]
        print_table([*header, *runs["hanvec"]["scores"]], rows)


def _figures(run: dict[str, Any], peer: dict[str, Any] | None) -> list[str]:
    ratio = f"{peer['seconds'] / run['seconds']:.1f}" if peer else ""
    return [f"{run['seconds']:.1f}", ratio, f"{run['peak'] / 1e6:.0f}"]


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return named[1] if named else platform.processor() or platform.machine()


if __name__ == "__main__":
    with clean_exit():
        app(prog_name="python -m evaluation.speed")
