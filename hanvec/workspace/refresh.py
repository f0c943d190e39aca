"""What a refresh has to decide: whether anything is new, which dump to pin, and which stages to run."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

from hanvec.io import digests
from hanvec.layout import work
from hanvec.registry.client import has_store
from hanvec.registry.gate import required_words
from hanvec.registry.promotion import reconcile
from hanvec.sources.fetch.dumps import prune
from hanvec.workspace import params, schema, status
from hanvec.workspace.cache import repository
from hanvec.workspace.current import is_current
from hanvec.workspace.inputs import inputs
from hanvec.workspace.migrations.registry import migrate
from hanvec.workspace.reproduce import dvc, stage_names
from hanvec.workspace.retention import recording
from hanvec.workspace.status import Log

_FOLLOWS_REGISTRY = re.compile(r"champion|models:/(?!.*/\d+$).*")


def repair_registry(name: str) -> str | None:
    """Bring the registry and `aligned/` into step. Returns what is wrong, if it takes a person."""
    migrate(name)  # a team's server may have been down on the day of the upgrade
    return reconcile(name) if has_store() else None


def fingerprint(settings: schema.Params, date: str | None) -> str:
    """Return a digest of all input that could change the models or the decision. This asks URL sources."""
    os.environ["HANVEC_UNATTENDED"] = "1"  # a URL that cannot be asked is a failure, here and in `check`
    left_out = set(settings.models) - set(settings.refreshed)
    ignored = {
        "corpus": {"date", "layout"},
        "models": left_out,
        "refresh": {"cron", "timezone", "keep_dumps"},
        "sweep": True,
    }
    values = settings.model_dump(mode="json", exclude=ignored)  # type: ignore[arg-type]
    # `download` has the pinned date, and `extract` has all else that it has.
    unwatched = {"download", *(f"train/{name}" for name in left_out)}
    found = {stage: read for stage, read in inputs(settings).items() if stage not in unwatched}
    for name in settings.refreshed:
        # Each promotion changes what such a model starts from, and it would be retrained every day.
        if _FOLLOWS_REGISTRY.fullmatch(settings.models[name].init_from or ""):
            del found[f"train/{name}"]["start"]
    store = os.environ.get("MLFLOW_TRACKING_URI")
    return digests.of_value([date, values, found, required_words(settings.refresh), store])


def is_new(digest: str) -> bool:
    """Return whether a `fingerprint` differs from that of the last refresh that ended with a decision."""
    return not has_store() or status.read().get("decided") != [digest, schema.load().corpus.layout]


def mark_decided(digest: str) -> None:
    """Note that the input with this `fingerprint` needs no more refreshes."""
    status.update(decided=[digest, schema.load().corpus.layout])  # `download` may have just pinned the layout


@contextmanager
def using_dump(date: str | None, settings: schema.Params, log: Log) -> Iterator[None]:
    """Pin a dump's date in `params.yaml`, and put the old one back if the block fails. Old dumps then go."""
    pinned = settings.corpus.date
    try:
        if date != pinned:
            params.pin_dump(date, None)
        yield
        pinned = date
    finally:
        if date != pinned:
            params.pin_dump(pinned, settings.corpus.layout)
        if settings.refresh.keep_dumps:
            for old in prune(work(), settings.refresh.keep_dumps, pinned):
                log.info("Removed the dump of %s.", old)


def refresh_stages(settings: schema.Params) -> Iterator[str]:
    """Yield the stages of a refresh for the caller to run, and record what each adds to DVC's cache."""
    for stage in recording(stage_names()):
        kind, _, model = stage.partition("@")
        is_left_out = kind != "extra" and model in settings.models and model not in settings.refreshed
        # Such a model stays in the report until the text changes, so it needs today's scores.
        is_wanted = not is_left_out or (kind == "evaluate" and is_current(model))
        if is_wanted and stage != "track":  # registering does its work
            yield stage


def push(log: Log | None = None) -> None:
    """Push the pipeline's outputs to DVC's default remote, if there is one."""
    with repository() as repo:
        has_remote = repo.config["core"].get("remote")
    if has_remote:
        dvc("push", "dvc.yaml", log=log)
