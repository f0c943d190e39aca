"""What each stage reads that DVC cannot watch: the user's own files, and keys that may be left out."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hanvec.errors import HanvecError, concerning, warn
from hanvec.io import digests
from hanvec.io.files import write_text
from hanvec.io.funnel import MAIN
from hanvec.layout import MODELS, home, user_path, work
from hanvec.privacy.messages import filtered_messages, without_source
from hanvec.registry.locate import find_start
from hanvec.scoring.benchmarks.gather import objective_sets, user_files
from hanvec.scoring.benchmarks.reading import read_pairs
from hanvec.sources.fetch.local import list_files
from hanvec.sources.files import withheld_messages
from hanvec.sources.settings import SourceSettings
from hanvec.train.settings import ModelSettings
from hanvec.train.tuning.settings import TuneSettings
from hanvec.workspace import params
from hanvec.workspace.schema import Params


@concerning(str(params.FILE))
def inputs(settings: Params) -> dict[str, dict[str, Any]]:
    """Return what each `STAGE` or `STAGE/NAME` reads. A missing file fails here, before any long work."""
    corpus, values = settings.corpus, settings.model_dump(mode="json")
    with concerning("segment.dictionary"):
        segment = {name: values[name] for name in ("convert", "segment")}
        segment["dictionary"] = _file(settings.segment.dictionary)
    with concerning("filter.stopwords"):
        text = {**segment, "filter": values["filter"], "stopwords": _file(settings.filter.stopwords)}
    with concerning("benchmarks"):
        benchmarks = [digests.of_path(file) for file in user_files(settings.benchmarks, home())]
    with concerning("objective"):
        objective = objective_sets(settings.benchmarks, settings.objective, home())
    with concerning("corpus.source"), withheld_messages(corpus, MAIN, home()):
        source = _source(corpus)
    with concerning("forget"):
        forgotten = corpus.forget_list(home()).digest
    # The entries are also sought as the conversion will spell them.
    forget = forgotten and [forgotten, values["convert"]]
    repeats = {name: extra.repeat for name, extra in corpus.extra.items()}
    found: dict[str, dict[str, Any]] = {
        "download": {"date": corpus.date, "layout": corpus.layout, "files": source["files"]},
        "extract": {**source, "forget": forget},
        "convert": values["convert"],
        "segment": {**segment, "segmented": corpus.segmented},
        "filter": {**text, "segmented": corpus.segmented},
        "encode": {**text, "repeat": repeats, "forget": forget},
        "benchmarks": {"files": benchmarks, "objective": objective},
        "evaluate": {},
        "report": values["report"],
    }
    for name, extra in corpus.extra.items():
        with concerning(f"corpus.extra.{name}.source"), withheld_messages(extra, name, home()):
            found[f"extra/{name}"] = {**_source(extra), **text, "forget": forget}
    for name, model in settings.models.items():
        with concerning(f"models.{name}"):
            model.check_installed()
            found[f"train/{name}"] = {**values["models"][name], **_starting_points(model, settings.models)}
            if model.tune:
                guards = [forget, values["corpus"]["redact"], corpus.min_documents]
                left_out = [values["benchmarks"], benchmarks]
                found[f"train/{name}"] |= {"tuned_on": [_tuning_files(model.tune), guards, left_out]}
    return found


def _file(name: str | Path | None) -> str | None:
    """Return the digest of a user's file or folder, if one is named."""
    if name and not user_path(name).exists():
        raise HanvecError(f"{user_path(name)} does not exist")
    return digests.of_path(user_path(name)) if name else None


def _source(source: SourceSettings) -> dict[str, Any]:
    found = {**source.model_dump(mode="json", include=set(SourceSettings.model_fields)), "files": None}
    if source.kind == "local":
        path = user_path(source.source)
        if home().is_relative_to(path.resolve()):
            raise HanvecError(f"{path} holds the workspace itself. Put the text in a folder of its own.")
        found["files"] = digests.of_path(path, list_files(path))
    elif source.kind == "url":
        found |= {"source": digests.of_value(source.source), "files": _remote_file(source.source)}
    return found


def _remote_file(url: str) -> str:
    """Ask whether a URL's file has changed. A person who is offline may go on with the last answer."""
    from hanvec.sources.fetch.transfer import fingerprint

    last = work() / "digests" / f"url-{digests.of_value(url)}"
    try:
        write_text(last, digests.of_value(fingerprint(url)))
    except HanvecError as error:
        if os.environ.get("HANVEC_UNATTENDED") or not last.exists():
            raise
        warn(f"{error} Going on with the file as it was last fetched.")
    return last.read_text()


def _tuning_files(tune: TuneSettings) -> list[object]:
    """Return digests of the documents and the pairs. The pairs are read, so that a bad file fails now."""
    paths = [user_path(path) for path in (tune.docs and tune.docs.source, tune.pairs) if path]
    note = "(Names and text are withheld. `hanvec tune` on the same files shows them.)"
    with filtered_messages(lambda message: without_source(message, paths), note):
        pairs = (
            tune.pairs and read_pairs(paths[-1], tune.pair_fields, tune.label_field, tune.encoding).digest()
        )
        return [tune.docs and _source(tune.docs), pairs]


def _starting_points(model: ModelSettings, names: Iterable[str]) -> dict[str, str | None]:
    """Return digests of the model or vectors that training starts from, and of the encoder."""
    start, encoder = model.paths(home())
    if model.init_from:
        for own in (MODELS / name for name in names):
            if user_path(model.init_from).resolve() == user_path(own).resolve():
                raise HanvecError(
                    f"init_from names {own}, which this pipeline itself rewrites. "
                    f"Copy it first (cp -r {own} start) and name the copy."
                )
        start = find_start(model.init_from, home())
    return {"start": _file(start), "encoder": _file(encoder if model.encoder_weight else None)}
