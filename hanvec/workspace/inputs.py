"""What each stage reads that DVC cannot watch: the user's own files, and keys that may be left out."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from hanvec.errors import HanvecError
from hanvec.io import digests
from hanvec.io.funnel import MAIN
from hanvec.layout import MODELS, home, user_path
from hanvec.privacy.forget import read_forget_list
from hanvec.scoring.benchmarks.gather import objective_sets, user_files
from hanvec.sources.fetch.local import list_files
from hanvec.sources.settings import SourceSettings
from hanvec.train.settings import ModelSettings
from hanvec.workspace import params
from hanvec.workspace.schema import Params
from hanvec.workspace.text import tokenizer


def inputs(settings: Params) -> dict[str, dict[str, Any]]:
    """By stage, as `STAGE` or `STAGE/NAME`. A missing or unreadable file fails here, before any long work."""
    corpus = settings.corpus
    with _key("segment.dictionary"):
        dictionary = {"dictionary": _file(settings.segment.dictionary)}
    with _key("filter.stopwords"):
        word_lists = {**dictionary, "stopwords": _file(settings.filter.stopwords)}
    tokenizer()
    with _key("benchmarks"):
        benchmarks = [digests.of_path(file) for file in user_files(settings.benchmarks, home())]
    with _key("objective"):
        objective = objective_sets(settings.benchmarks, settings.objective, home())
    with _key("corpus.source"):
        source = _source(corpus)
    lists = {MAIN: _forget_list(corpus, "corpus", settings)}
    lists |= {
        name: _forget_list(extra, f"corpus.extra.{name}", settings) for name, extra in corpus.extra.items()
    }
    found: dict[str, dict[str, Any]] = {
        "download": {"files": source["files"]},
        "extract": {**source, "forget": lists[MAIN]},
        "convert": {},
        "segment": {**dictionary, "segmented": corpus.segmented},
        "filter": {**word_lists, "segmented": corpus.segmented},
        "encode": {
            **word_lists,
            "repeat": {name: extra.repeat for name, extra in corpus.extra.items()},
            "forget": lists,
        },
        "benchmarks": {"files": benchmarks, "objective": objective},
        "evaluate": {},
        "report": settings.report.model_dump(mode="json"),
    }
    for name, extra in corpus.extra.items():
        with _key(f"corpus.extra.{name}.source"):
            found[f"extra/{name}"] = {**_source(extra), **word_lists, "forget": lists[name]}
    for name, model in settings.models.items():
        with _key(f"models.{name}"):
            model.check_installed()
            found[f"train/{name}"] = _starting_points(model, settings)
    return found


@contextmanager
def _key(path: str) -> Iterator[None]:
    try:
        yield
    except HanvecError as error:
        raise HanvecError(f"{params.FILE}: {path}: {error}") from None


def _file(name: str | None) -> str | None:
    if name is None:
        return None
    path = user_path(name)
    if not path.exists():
        raise HanvecError(f"{path} does not exist")
    return digests.of_path(path)


def _source(source: SourceSettings) -> dict[str, Any]:
    found = {**source.model_dump(mode="json", include=set(SourceSettings.model_fields)), "files": None}
    if source.kind == "local":
        path = user_path(source.source)
        if home().is_relative_to(path.resolve()):
            raise HanvecError(f"{path} holds the workspace itself. Put the text in a folder of its own.")
        found["files"] = digests.of_path(path, list_files(path))
    return found


def _forget_list(source: SourceSettings, key: str, settings: Params) -> str | None:
    """A digest of the entries, and of the conversion under which they are also sought."""
    if source.forget is None:
        return None
    with _key(key):
        entries = read_forget_list(source, home()).entries
    return digests.of_value([entries, settings.convert.model_dump()])


def _starting_points(model: ModelSettings, settings: Params) -> dict[str, str | None]:
    for name in settings.models if model.init_from else ():
        if user_path(model.init_from or "").resolve() == (home() / MODELS / name).resolve():
            raise HanvecError(
                f"init_from names {MODELS / name}, which this pipeline itself rewrites. "
                f"Copy it first (cp -r {MODELS / name} start) and name the copy."
            )
    start, encoder = model.start(home()), model.encoder_folder(home())
    found = {"start": _file(str(start)) if start else None}
    return found | ({"encoder": _file(str(encoder))} if encoder and model.encoder_weight else {})
