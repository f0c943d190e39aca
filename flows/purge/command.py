"""Gather the copies from every store, list them, and delete them if asked to."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from flows.dvc import own_cache
from flows.purge.cache import search_dvc
from flows.purge.databases import search_databases
from hanvec.errors import HanvecError
from hanvec.io.files import remove
from hanvec.layout import MODELS, SCORES, home, sweep_scratch, work
from hanvec.privacy.forget import read_forget_lists
from hanvec.registry import versions
from hanvec.registry.champion import ALIGNED
from hanvec.registry.client import has_store
from hanvec.registry.mending import mend_with
from hanvec.registry.mentions import Copy, Found, Search
from hanvec.registry.purge import search_runs
from hanvec.train.settings import ENCODED_WORDS
from hanvec.workspace import schema
from hanvec.workspace.current import is_current

# Each match is searched, and deleted, as a whole. What is left in `.work/` is source files and databases.
LEFTOVERS = (
    *(".work/last-good/*", ".work/versions/*", ".work/extract/*", ".work/*.log", ".work/*.json"),
    ".work/digests/*",
    *(".*.part", "data/.*", "data/tokens/.*", "data/scores/.*", "models/.*"),
    *(".dvc/tmp/exps/*/*", "dvc_plots", str(ALIGNED)),
)
OUT_OF_REACH = """\
These are out of reach, and are yours to clear:
  - the source files, with any downloads of them in data/raw and .work/
  - DVC remotes, git's history, backups and other clones of this workspace
  - exports, indexes and copies of a model, and services that still have one loaded
  - logs and tags on a team's Prefect or MLflow server, and the system's log of the service"""


def purge(settings: schema.Params, delete: bool) -> None:
    forget = read_forget_lists(settings.corpus, home())
    if not forget:
        raise HanvecError("there is nothing to look for: name a list as corpus.forget in params.yaml")
    search, found = Search(forget), Found()
    with ExitStack() as held:
        try:
            held.enter_context(FileLock(work() / "flow.lock", blocking=False))
        except Timeout:
            raise HanvecError("a flow is running in this workspace. Run purge when it has ended.") from None
        sweep_scratch()
        if has_store():
            client = held.enter_context(versions.locked())
            mend_with(client, settings.refresh.name)
            search_runs(client, search, found)
        outdated = _search_files(search, found)
        search_dvc(search, found, outdated)
        search_databases(search, found)
        if found.copies:
            # An encoder's cache knows its words only by their hashes, so it cannot be searched.
            caches = sorted(Path().glob(f".work/train/*/{ENCODED_WORDS}"))
            found.copies += [Copy(str(path), partial(remove, path)) for path in caches]
        print(forget.blank(_listing(found)))
        if delete:
            _delete(found)
        elif found.copies and not found.champions:
            print("Nothing was deleted. To delete the stored copies, run `python -m flows purge --yes`.")


def _search_files(search: Search, found: Found) -> list[Path]:
    """Returns the outputs among the copies: models of an earlier text, which a refresh does not replace."""
    outdated = []
    for model in sorted(MODELS.glob("[!.]*")):
        if not is_current(model.name) and search.in_path(model):
            outdated += [model, SCORES / model.name]
    leftovers = [
        path for pattern in LEFTOVERS for path in sorted(Path().glob(pattern)) if search.in_path(path)
    ]
    for path in [*outdated, *leftovers]:
        if path.exists() and not (path == ALIGNED and found.champions):
            found.copies.append(Copy(str(path), partial(remove, path)))
    return outdated


def _listing(found: Found) -> str:
    lines = []
    for heading, items in {
        "The champion holds a forgotten word:": found.champions,
        "The pipeline's current outputs hold one:": found.current,
        "These stored copies hold one:": [copy.what for copy in found.copies],
    }.items():
        if items:
            lines += [heading, *(f"  - {item}" for item in items)]
    if found.champions or found.current:
        lines.append("Give every source the `forget` key, and run `python -m flows refresh` to replace them.")
    lines = lines or ["No stored copy holds a forgotten word."]
    lines.append(OUT_OF_REACH)
    if not own_cache():
        lines.append("  - DVC's cache, which lies outside the workspace and may be shared")
    return "\n".join(lines)


def _delete(found: Found) -> None:
    if found.champions:
        raise HanvecError(
            "nothing was deleted, since the champion is among the copies. "
            "Run purge again when a clean model has been promoted."
        )
    for copy in found.copies:
        copy.delete()
    if found.copies:
        print(f"Deleted all {len(found.copies)} of the stored copies.")
    if found.current:
        raise HanvecError("the pipeline's current outputs still hold a forgotten word")
