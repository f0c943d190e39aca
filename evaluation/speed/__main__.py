"""`python -m evaluation.speed CORPUS`."""

import os
import platform
import re
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

import typer
from typer import Option

import hanvec
from evaluation.speed.double.pages import Markup
from evaluation.speed.double.site import server, write_dump
from evaluation.speed.double.words import Prose
from evaluation.speed.dump import markup_of
from evaluation.speed.jobs import timed
from hanvec.errors import HanvecError, clean_exit
from hanvec.parallel import workers
from hanvec.scoring.results.terminal import print_table

PEER = "gensim"
FIGURES = ["seconds", "times gensim's speed", "peak MB"]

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
    if serve and not generate:
        raise HanvecError("--serve goes with --generate")
    print(f"{_processor()}, {workers()} workers")
    with TemporaryDirectory(prefix="hanvec-speed-") as folder:
        work = Path(folder)
        timed("text.prepare", work, corpus=corpus)
        if generate:
            prose, markup = Prose.read(work / "segment"), Markup.collect(markup_of(wikitext))
            size = write_dump(generate, f"{date:%Y%m%d}", scale, seed, prose, markup)
            print(f"{generate} holds {size / 1e6:,.0f} MB of XML. It measures cost, and not quality.")
        if not generate and only != "training":
            timed("dump.build", work, megabytes=dump_mb, wikitext=wikitext)
            _text(work, peers)
        if not generate and only != "text":
            sets = benchmarks or ("public" if os.environ.get("HANVEC_MIRROR") else "builtin")
            for algorithm, passes in ("skipgram", epochs), ("cbow", epochs), ("glove", 3 * epochs):
                _training(work, {"algorithm": algorithm, "epochs": passes, "seed": seed}, sets, peers)
    if generate and serve:
        print(f"export HANVEC_DUMPS_URL=http://127.0.0.1:{serve}", flush=True)
        server(generate, serve).serve_forever()


def _text(work: Path, peers: bool) -> None:
    """Print a table of the cleaners, and one of the whole way from a dump to tokens."""
    cleaners, scripts = {"hanvec": timed("text.cleaner", work)}, {"hanvec": timed("text.ours", work)}
    if peers:
        cleaners[PEER] = timed("text.cleaner", work, peer=True)
        scripts[PEER] = timed("text.classic", work)
    for task, runs in ("clean wikitext, one core", cleaners), ("dump to tokens", scripts):
        rows = [[name, *_figures(run, runs.get(PEER)), run["made"]] for name, run in runs.items()]
        print_table([task, *FIGURES, "output"], rows)


def _training(work: Path, settings: dict[str, Any], sets: str, peers: bool) -> None:
    """Print a table of one algorithm's trainers, with their scores."""
    contenders: dict[str, dict[str, Any]] = {"hanvec": {}, "hanvec, one thread": {"threads": 1}}
    if peers and settings["algorithm"] != "glove":
        contenders |= {PEER: {"engine": "gensim"}, "gensim's fastText": {"job": "training.subwords"}}
    timed("training.stage", work, algorithm=settings["algorithm"], epochs=1, size=16, window=1)  # to compile
    runs = {}
    for name, own in contenders.items():
        runs[name] = timed(work=work, **{"job": "training.stage", **settings, **own})
        runs[name]["score"] = hanvec.evaluate(work / "model", sets)["mean"] or float("nan")
    rows = [[name, *_figures(run, runs.get(PEER)), f"{run['score']:.3f}"] for name, run in runs.items()]
    print_table([settings["algorithm"], *FIGURES, "mean score"], rows)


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
