"""The names of earlier releases, and where each lives now.

Importing `hanvec` installs a finder that serves this table. Nothing is imported until an old name is used.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec
from types import ModuleType
from typing import Any

# "module" for a whole module, and "module:name" for a name that did not simply go along with its module.
MOVED = {
    "hanvec.bzip2": "hanvec.io.bzip2",
    "hanvec.characters": "hanvec.model.unseen",
    "hanvec.commands": "hanvec.cli",
    "hanvec.commands.embed": "hanvec.cli.embed",
    "hanvec.commands.export": "hanvec.cli.export",
    "hanvec.commands.output": "hanvec.cli.output",
    "hanvec.commands.query": "hanvec.cli.query",
    "hanvec.commands.terms": "hanvec.cli.terms",
    "hanvec.commands.text": "hanvec.cli.text",
    "hanvec.compression": "hanvec.io.compression",
    "hanvec.corpus.dumps": "hanvec.corpus.fetch.dumps",
    "hanvec.corpus.dumpsite": "hanvec.corpus.fetch.dumpsite",
    "hanvec.corpus.extract:count_articles": "hanvec.corpus.read.mediawiki:count_articles",
    "hanvec.corpus.funnel": "hanvec.io.funnel",
    "hanvec.corpus.local": "hanvec.corpus.fetch.local",
    "hanvec.corpus.mediawiki": "hanvec.corpus.read.mediawiki",
    "hanvec.corpus.page": "hanvec.corpus.read.page",
    "hanvec.corpus.page:split_page": "hanvec.corpus.paragraphs:split_page",
    "hanvec.corpus.readers": "hanvec.corpus.read.formats",
    "hanvec.corpus.records": "hanvec.corpus.read.records",
    "hanvec.corpus.repeats": "hanvec.corpus.deduplicate",
    "hanvec.corpus.shards": "hanvec.io.shards",
    "hanvec.corpus.starter": "hanvec.corpus.fetch.starter",
    "hanvec.corpus.transfer": "hanvec.corpus.fetch.transfer",
    "hanvec.corpus.web": "hanvec.corpus.fetch.web",
    "hanvec.export": "hanvec.model.write",
    "hanvec.files": "hanvec.io.files",
    "hanvec.formats": "hanvec.model.read",
    "hanvec.keyed": "hanvec.model.keyed",
    "hanvec.locate": "hanvec.model.locate",
    "hanvec.markdown": "hanvec.io.markdown",
    "hanvec.model": "hanvec.model.folder",
    "hanvec.neighbours": "hanvec.model.neighbours",
    "hanvec.selection": "hanvec.model.selection",
    "hanvec.tables": "hanvec.io.tables",
    "hanvec.tables:fold": "hanvec.io.tables:column_key",
    "hanvec.text.ngrams": "hanvec.text.terms.ngrams",
    "hanvec.text.spaced:HAN": "hanvec.text.spaced:ANY_HAN",
    "hanvec.text.terms": "hanvec.text.terms.propose",
    "hanvec.textfile": "hanvec.io.text",
    "hanvec.train.bert": "hanvec.train.encoder",
    "hanvec.train.cbow": "hanvec.train.word2vec.cbow",
    "hanvec.train.cooccurrence": "hanvec.train.glove.cooccurrence",
    "hanvec.train.glove": "hanvec.train.glove.fit",
    "hanvec.train.jit": "hanvec.train.kernels.jit",
    "hanvec.train.loss": "hanvec.train.word2vec.loss",
    "hanvec.train.maths": "hanvec.train.kernels.maths",
    "hanvec.train.noise": "hanvec.train.word2vec.sampler",
    "hanvec.train.passage": "hanvec.train.word2vec.passage",
    "hanvec.train.schedule": "hanvec.train.kernels.schedule",
    "hanvec.train.simd": "hanvec.train.kernels.simd",
    "hanvec.train.skipgram": "hanvec.train.word2vec.skipgram",
    "hanvec.train.step": "hanvec.train.word2vec.step",
    "hanvec.train.team": "hanvec.train.kernels.pool",
    "hanvec.train.team:Team": "hanvec.train.kernels.pool:ThreadPool",
    "hanvec.train.windows": "hanvec.train.word2vec.windows",
    "hanvec.train.word2vec": "hanvec.train.word2vec.fit",
    "hanvec.vectors": "hanvec.model.query",
    "evaluation.analogy": "evaluation.scorers.analogy",
    "evaluation.benchmarks": "evaluation.benchmarks.gather",
    "evaluation.catalog": "evaluation.benchmarks.catalog",
    "evaluation.compare": "evaluation.results.compare",
    "evaluation.drift": "evaluation.drift.measure",
    "evaluation.intervals": "evaluation.results.intervals",
    "evaluation.labelled": "evaluation.benchmarks.labelled",
    "evaluation.probe": "evaluation.scorers.topics",
    "evaluation.reading": "evaluation.benchmarks.reading",
    "evaluation.results": "evaluation.results.outcomes",
    "evaluation.results:coverage": "evaluation.results.scores:coverage",
    "evaluation.results:Scores": "evaluation.results.scores:Scores",
    "evaluation.results:with_interval": "evaluation.results.scores:with_interval",
    "evaluation.sets": "evaluation.benchmarks.sets",
    "evaluation.similarity": "evaluation.scorers.similarity",
    "evaluation.similarity:FEWEST": "evaluation.results.correlation:FEWEST",
    "evaluation.similarity:pearson": "evaluation.results.correlation:pearson",
    "evaluation.similarity:spearman": "evaluation.results.correlation:spearman",
    "evaluation.space": "evaluation.scorers.lookup",
    "evaluation.space:Space": "evaluation.scorers.lookup:Lookup",
    "evaluation.summary": "evaluation.results.summary",
    "evaluation.summary:estimate": "evaluation.results.scores:estimate",
    "evaluation.terminal": "evaluation.results.terminal",
    "evaluation.wordsets": "evaluation.benchmarks.wordsets",
    "tasks.digests": "tasks.support.digests",
    "tasks.gate": "tasks.tracking.gate",
    "tasks.gate:Verdict": "tasks.tracking.gate:Findings",
    "tasks.imports": "tasks.support.imports",
    "tasks.inputs": "tasks.support.inputs",
    "tasks.layout": "tasks.support.layout",
    "tasks.params": "tasks.support.params",
    "tasks.pyfunc": "tasks.tracking.pyfunc",
    "tasks.registry": "tasks.tracking.registry",
    "tasks.schema": "tasks.support.schema",
    "tasks.store": "tasks.tracking.client",
    "tasks.store:Unreachable": "tasks.tracking.client:Outage",
    "tasks.text": "tasks.support.text",
    "tasks.tracking": "tasks.tracking.runs",
}
# Folders of data in a workspace.
MOVED_FOLDERS = {"evaluation/builtin": "evaluation/benchmarks/builtin"}
_OLD_MODULES = {old.partition(":")[0] for old in MOVED}


def locate(module: str, name: str) -> tuple[str, str]:
    """Return today's module and name for what a release called `module.name`."""
    if new := MOVED.get(f"{module}:{name}"):
        new_module, _, new_name = new.partition(":")
        return new_module, new_name
    return MOVED.get(module, module), name


class _Forwarding(ModuleType):
    """A module that looks in the table for each name that it lacks."""

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return [known for known in dir(self) if not known.startswith("_")]
        module, new_name = locate(self.__name__, name)
        if name.startswith("__") or (module, new_name) == (self.__name__, name) or self._has_submodule(name):
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        return getattr(import_module(module), new_name)

    def __dir__(self) -> list[str]:
        renamed = [old.partition(":")[2] for old in MOVED if old.startswith(f"{self.__name__}:")]
        return sorted({*vars(import_module(MOVED.get(self.__name__, self.__name__))), *renamed})

    def _has_submodule(self, name: str) -> bool:
        """`from package import submodule` asks the package first, and imports the file if that fails."""
        is_package = bool(vars(self).get("__path__"))
        return is_package and name.isidentifier() and find_spec(f"{self.__name__}.{name}") is not None


class _Loader(SourceFileLoader):
    """Load a module as a forwarding one. Without a path, the table is all that is left of it."""

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Forwarding(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        if self.path:
            super().exec_module(module)


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name not in _OLD_MODULES:
            return None
        spec = PathFinder.find_spec(name, path)
        # A folder with no `__init__.py` is only what an upgrade left of a package, such as its bytecode.
        if spec is None or spec.origin is None:
            is_package = any(old.startswith(f"{name}.") for old in _OLD_MODULES)
            return ModuleSpec(name, _Loader(name, ""), is_package=is_package)
        is_replaced = name in MOVED and spec.submodule_search_locations is None
        # A workspace that has not been upgraded still has the old file, which is then loaded as it is.
        if isinstance(spec.loader, SourceFileLoader) and not is_replaced:
            spec.loader = _Loader(name, spec.origin)
        return spec


def install() -> None:
    """Make the old names importable."""
    sys.meta_path.insert(0, _Finder())
