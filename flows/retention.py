"""`refresh.keep_versions`: deleting old months from MLflow and from DVC together, since they share files."""

from contextlib import suppress

from prefect import get_run_logger, task
from prefect.cache_policies import NO_CACHE

from flows.dvc import dvc, own_cache
from flows.events import tell
from flows.experiments import experiments
from hanvec.errors import HanvecError
from hanvec.layout import SCORED, SCORES, home
from hanvec.registry.prune import prune
from hanvec.workspace import schema

RECORD_PREFIX = "refresh-"


@task(cache_policy=NO_CACHE)
def free_disk(settings: schema.Params, keep: int) -> None:
    """A failure here is reported, but does not undo a refresh that has done its work."""
    log = get_run_logger()
    try:
        in_workspace = {file.read_text() for file in SCORES.glob(f"*/{SCORED}")}
        numbers, kept = prune(settings.refresh.name, keep, in_workspace)
        for number in numbers:
            log.info("Deleted the files of version %s. Its parameters and scores stay.", number)
        prune_dvc(keep, kept)
    except HanvecError as error:
        log.warning("Old versions could not be deleted: %s", error)
        tell("prune.failed", f"Old versions in {home()} could not be deleted: {error}")


def prune_dvc(keep: int, kept_models: set[str]) -> None:
    """Remove the records of old refreshes, and then whatever only they held in DVC's cache."""
    log = get_run_logger()
    records = [found for found in experiments() if found.name.startswith(RECORD_PREFIX)]
    lacking = set(kept_models)
    for place, record in enumerate(records):
        models = _models_of(record.ref)
        if place >= keep and not models & lacking:
            record.remove()
            log.info("Removed the DVC experiment %s.", record.name)
        lacking -= models
    if own_cache():
        dvc("gc", "--workspace", "--all-commits", "--all-experiments", "--force", log=False)
    else:
        log.warning("DVC's cache lies outside the workspace and may be shared, so it was left alone.")


def _models_of(ref: str) -> set[str]:
    """The digests of the models that an experiment has scored."""
    from dvc.api import DVCFileSystem

    files = DVCFileSystem(str(home()), rev=ref)
    digests = set()
    with suppress(OSError):  # its files were deleted by hand
        for path in files.glob(f"/{SCORES.as_posix()}/*/{SCORED}"):
            digests.add(files.read_text(path))
    return digests
