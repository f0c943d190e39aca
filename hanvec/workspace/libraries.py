"""Which libraries and optional modules can change what a stage writes, given the workspace's settings."""

from hanvec.sources.settings import SourceSettings
from hanvec.train.settings import ModelSettings
from hanvec.workspace.schema import Params

_CONVERTERS = {"opencc", "zhconv"}
_SEGMENTERS = {"jieba", "rjieba"}
# What reads the user's own files, by import name and the name under which it is installed.
_READERS = {
    "charset_normalizer": "charset-normalizer",
    "docx": "python-docx",
    "lxml": "lxml",
    "markdown_it": "markdown-it-py",
    "pypdfium2": "pypdfium2",
    "pysubs2": "pysubs2",
}
# Libraries whose tables or algorithms decide what a stage writes. Upgrading any other reruns nothing.
DECISIVE = {name: name for name in ("babel", "bm25s", "gensim", *_CONVERTERS, *_SEGMENTERS)} | _READERS


def unused(stage: str, settings: Params) -> set[str]:
    """Name the libraries and modules that `STAGE` or `STAGE/NAME` can import, but will not run."""
    kind, _, name = stage.partition("/")
    # Whatever opens a model could search a folder with it, but no stage does.
    found = set() if kind in ("extract", "extra") else {"hanvec.sources.extract"}
    if kind == "train":
        return found | _unused_in_training(settings.models[name])
    if kind != "benchmarks":  # which counts words with the default engines, whatever the settings
        found |= (_CONVERTERS - {settings.convert.engine}) | (_SEGMENTERS - {settings.segment.engine})
    if not _reads_own_files(kind, name, settings):
        found |= _READERS.keys()
    if kind == "convert":
        found |= _SEGMENTERS
    return found | {"gensim"}


def _unused_in_training(model: ModelSettings) -> set[str]:
    reads_a_file = bool(model.init_from or model.vectors)
    needed = [
        (model.algorithm == "glove", {"hanvec.train.glove"}),
        (model.engine == "gensim", {"hanvec.train.gensim_engine", "gensim"}),
        (model.uses_encoder, {"hanvec.train.encoder"}),
        (bool(model.encoder_weight), {"hanvec.train.fusion"}),
        (reads_a_file, {"hanvec.model.read", "hanvec.registry.locate", *_READERS}),
        (bool(model.vectors), {"hanvec.train.imported", *_CONVERTERS}),
    ]
    return _SEGMENTERS | {name for is_used, names in needed if not is_used for name in names}


def _reads_own_files(kind: str, name: str, settings: Params) -> bool:
    has_word_lists = bool(settings.segment.dictionary or settings.filter.stopwords)
    match kind:
        case "extract":
            return _is_own(settings.corpus)
        case "extra":
            return _is_own(settings.corpus.extra[name]) or has_word_lists
        case "segment" | "filter" | "encode":
            return has_word_lists
    return kind == "benchmarks"


def _is_own(source: SourceSettings) -> bool:
    return source.kind in ("local", "url") or bool(source.forget)
