"""The models being served. Each is replaced as a whole when its name comes to mean another."""

import time
from dataclasses import dataclass, replace
from pathlib import Path

from hanvec.errors import HanvecError, printable, warn
from hanvec.model.folder import own_space
from hanvec.model.query import Vectors
from hanvec.model.search import Index
from hanvec.registry.locate import ALIAS, Found, find_version, model_names, space_note
from hanvec.server.search_index import Documents

POLL_SECONDS = 1.0


@dataclass(frozen=True)
class Served:
    """One version of a model. A request keeps it, so that its whole answer comes from that version."""

    name: str
    version: str  # the registry's number, or else a digest of the vectors
    vectors: Vectors
    stamp: tuple[object, ...]
    warning: str | None = None  # that it is not in the champion's space
    index: Index | None = None  # of the documents, for the default model

    def __str__(self) -> str:
        return printable(f"{self.name}: version {self.version}, space {self.vectors.space}")


class Models:
    """`served` holds each model by its name. The first is the default."""

    def __init__(self, names: list[str], workspace: Path | None, docs: Path | None = None) -> None:
        """With no `names`, serve the workspace's champion and models, and any that it gains later."""
        if not names and not workspace:
            raise HanvecError("this folder is not in a workspace. Name the models: hanvec serve MODEL...")
        self._asked, self.workspace = _by_short_name(names), workspace
        self._documents = Documents(docs) if docs else None
        self._warnings: dict[str, str | None] = {}
        self.served = {name: _open(name, find_version(model)) for name, model in self._asked.items()}
        self.refresh()
        if not self.served:
            raise HanvecError(f"no model has been trained in {workspace} yet. Run `dvc repro` there first.")

    def refresh(self) -> None:
        """Open whatever has changed. If that fails, the model that was being served stays."""
        models: dict[str, Served] = {}
        for name, model in self._wanted().items():
            if served := self._newest(name, model, is_default=not models):
                models[name] = served
        before, self.served = self.served, models
        for name, served in models.items():
            if before and (name not in before or served.stamp != before[name].stamp):
                print(f"Now serving {served}", flush=True)

    def follow(self) -> None:
        """Refresh for ever. This is for a daemon thread."""
        while True:
            time.sleep(POLL_SECONDS)
            self.refresh()

    def _wanted(self) -> dict[str, str]:
        if self._asked or not self.workspace:
            return self._asked
        names = sorted(model_names(self.workspace), key=lambda name: (name != "best", name))
        return {name: name for name in (ALIAS, *names)}

    def _newest(self, name: str, model: str, is_default: bool) -> Served | None:
        served, warning = self.served.get(name), None
        try:
            found = find_version(model)
            warning = found.warning
            new = served if served and served.stamp == _stamp(found) else _open(name, found)
            if is_default and self._documents and not new.index:
                new = replace(new, index=self._documents.index(new.vectors))
            note = None if model == ALIAS else space_note(new.vectors.space, self.workspace)
            served = replace(new, warning=note)
        except Exception as error:  # whatever is wrong with a new version, the server must go on following
            if served:
                warning = f"{error}\nStill serving version {served.version} of {name}."
            elif name != ALIAS:  # a workspace need not have a champion
                warning = str(error)
        # An outage of an hour would otherwise give the same warning every second.
        if warning and warning != self._warnings.get(name):
            warn(warning)
        self._warnings[name] = warning
        return served


def _by_short_name(models: list[str]) -> dict[str, str]:
    """Call a folder or file by its last part, so that no answer shows this machine's paths."""
    named: dict[str, str] = {}
    for model in models:
        name = model if model.startswith("models:") else Path(model).absolute().name
        if named.setdefault(name, model) != model:
            raise HanvecError(f"{named[name]} and {model} would both be served as '{name}'. Rename one.")
    return named


def _stamp(found: Found) -> tuple[object, ...]:
    path = found.path / "model.json" if found.path.is_dir() else found.path
    stat = path.stat()
    return path, found.version, stat.st_ino, stat.st_size, stat.st_mtime_ns


def _open(name: str, found: Found) -> Served:
    vectors = Vectors(found.path)
    # The first query reads every vector, and the first sentence loads the segmenter. No client should wait.
    vectors.similar(vectors.model.words[0], 1)
    vectors.embed(["预热一下"])
    return Served(name, found.version or own_space(vectors.model), vectors, _stamp(found))
