"""The models being served. Each is replaced as a whole when its name comes to mean another."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from hanvec.errors import HanvecError, printable, warn
from hanvec.model.folder import own_space
from hanvec.model.query import Vectors
from hanvec.registry.champion import ALIAS
from hanvec.registry.locate import find_version, model_names
from hanvec.registry.registered import Found

POLL_SECONDS = 1.0


@dataclass(frozen=True)
class Served:
    """A request takes one of these and keeps it, so its whole answer comes from one version."""

    name: str
    version: str  # the registry's number, or else a digest of the vectors
    vectors: Vectors
    stamp: tuple[object, ...]


class Shelf:
    def __init__(self, names: list[str], workspace: Path | None) -> None:
        """With no `names`, serve the workspace's champion and models, and any that it gains later."""
        if not names and not workspace:
            raise HanvecError("this folder is not in a workspace. Name the models: hanvec serve MODEL...")
        self._asked, self.workspace = _by_short_name(names), workspace
        self._warnings: dict[str, str | None] = {}
        # The first is the default.
        self.models = {name: _open(name, find_version(model)) for name, model in self._asked.items()}
        self.refresh()
        if not self.models:
            raise HanvecError(f"no model has been trained in {workspace} yet. Run `dvc repro` there first.")

    def refresh(self) -> None:
        """Open whatever has changed. If that fails, the model that was being served stays."""
        models = {}
        for name, model in self._wanted().items():
            if served := self._newest(name, model):
                models[name] = served
        before, self.models = self.models, models
        for name, served in models.items():
            if before and served is not before.get(name):
                print(printable(f"Now serving {describe(served)}"), flush=True)

    @contextmanager
    def following(self) -> Iterator[None]:
        """Refresh in the background for as long as the block lasts."""
        stop = threading.Event()

        def follow() -> None:
            while not stop.wait(POLL_SECONDS):
                self.refresh()

        threading.Thread(target=follow, daemon=True).start()
        try:
            yield
        finally:
            stop.set()

    def _wanted(self) -> dict[str, str]:
        if self._asked or not self.workspace:
            return self._asked
        names = sorted(model_names(self.workspace), key=lambda name: (name != "best", name))
        return {name: name for name in (ALIAS, *names)}

    def _newest(self, name: str, model: str) -> Served | None:
        served, warning = self.models.get(name), None
        try:
            found = find_version(model)
            warning = found.warning
            if not served or served.stamp != _stamp(found):
                served = _open(name, found)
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


def describe(served: Served) -> str:
    return f"{served.name}: version {served.version}, space {served.vectors.space}"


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
