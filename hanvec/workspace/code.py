"""The code that each stage runs: its folders of hanvec, and the libraries that can change its output.

A test runs every stage, and checks that what it loads lies within what is declared here.
"""

from pathlib import Path

from hanvec.io import digests
from hanvec.workspace.schema import Params

_ALWAYS = ["stages.py", "io"]
_TEXT = ["text", "privacy"]
_SOURCES = ["sources", *_TEXT]
_MODELS = ["model", "corpus", *_TEXT]
FOLDERS = {
    "download": _SOURCES,
    "extract": _SOURCES,
    "convert": _TEXT,
    "segment": _TEXT,
    "filter": _TEXT,
    "extra": _SOURCES,
    "encode": ["corpus", *_TEXT],
    "benchmarks": ["scoring", *_MODELS],
    "train": ["train", "workspace/training.py", *_MODELS],
    "evaluate": ["scoring", *_MODELS],
    "report": ["report", "exports", "scoring", *_MODELS],
}
# Libraries go by pip's names. These decide what is read from a user's files.
_TABLES = ["charset-normalizer", "pyarrow", "python-calamine"]
_DOCUMENTS = [*_TABLES, "lxml", "markdown-it-py", "pypdfium2", "pysubs2"]
_SCORING = ["rjieba", "scikit-learn", "scipy", "zhconv"]


def declared(stage: str, settings: Params) -> tuple[list[str], list[str]]:
    """Return the folders and the libraries of `STAGE` or `STAGE/NAME`, as far as the settings use them."""
    kind, _, name = stage.partition("/")
    folders = [*_ALWAYS, *FOLDERS[kind]]
    # Whichever engine converts, zhconv's tables tell which characters are the same.
    tokenizer: list[str] = [settings.convert.engine, "zhconv", settings.segment.engine]
    if settings.segment.dictionary or settings.filter.stopwords:
        tokenizer += _TABLES
    source = settings.corpus.extra.get(name, settings.corpus)
    readers = [
        "babel",
        "opencc",
        "rjieba",
        "zhconv",
        *(_TABLES if source.kind in ("starter", "zhwiki") else _DOCUMENTS),
    ]
    by_stage: dict[str, list[str]] = {
        "download": [],
        "extract": readers,
        "extra": readers + tokenizer,
        "encode": [*tokenizer, "opencc"],
        "benchmarks": _SCORING + _TABLES,
        "evaluate": _SCORING + tokenizer,
        "train": [*tokenizer, "scipy"],
        "report": [*_SCORING, *tokenizer, "jinja2", "markdown-it-py", "opencc"],
    }
    libraries = by_stage.get(kind, tokenizer)
    if kind == "train":
        model = settings.models[name]
        libraries += ["gensim"] if model.engine == "gensim" else []
        libraries += ["torch", "transformers"] if model.uses_encoder else []
        if model.tune or model.init_from or model.vectors:
            folders += ["sources", "scoring", "exports", "workspace/tuning.py", "workspace/holdout.py"]
            libraries += _DOCUMENTS + _SCORING
    return folders, sorted(set(libraries))


def digest(stage: str, settings: Params) -> str:
    """Digest what a stage declares, its file in `tasks/`, and whatever the user has added beside that."""
    folders, libraries = declared(stage, settings)
    other_stages = {"check", "track", "__pycache__", *FOLDERS} - {stage.partition("/")[0]}
    own = [path for path in sorted(Path("tasks").absolute().glob("*")) if path.stem not in other_stages]
    return digests.of_code([*folders, *own], libraries)
