"""`python -m flows status`: how the workspace is doing, for a person and for a monitor."""

import shutil
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from croniter import croniter

from flows import journal
from hanvec.errors import HanvecError
from hanvec.io.files import disk_used, readable_size
from hanvec.layout import home
from hanvec.registry import register as registry
from hanvec.registry.client import has_store
from hanvec.registry.settings import RefreshSettings

# A refresh is overdue if it has not started this long after its time, or has not ended this long after that.
GRACE = timedelta(hours=1)
LONGEST_RUN = timedelta(hours=48)


def report(settings: RefreshSettings, now: datetime) -> tuple[dict[str, str], list[str]]:
    """The lines of the status by label, and what is wrong."""
    problems = []
    try:
        champion = _champion(settings.name, now)
    except HanvecError as error:
        champion = "unknown"
        problems.append(str(error))
    lines = {"Champion": champion, "Last refresh": "none yet"}
    if last := _last_refresh():
        lines["Last refresh"] = f"{_clock(last.time, settings)}, {last.outcome}: {last.message}"
        if last.outcome in journal.BAD_OUTCOMES:
            problems.append(f"the last refresh ended badly ({last.outcome})")
    for mark in journal.marks(alive=True):
        lines["Running"] = f"{mark.flow}, for {_age(now - mark.started)}"
        if now - mark.started > LONGEST_RUN:
            problems.append(f"a {mark.flow} has been running for {_age(now - mark.started)}")
    if due := overdue(settings, now):
        problems.append(f"the refresh of {_clock(due, settings)} is overdue")
    lines["Next refresh"] = _clock(next_refresh(settings, now), settings)
    if not journal.is_served():
        lines["Next refresh"] += ", but `python -m flows serve` is not running here"
    free = shutil.disk_usage(home()).free
    lines["Disk"] = f"{readable_size(disk_used(home()))} used by the workspace, {readable_size(free)} free"
    return lines, problems


def next_refresh(settings: RefreshSettings, after: datetime) -> datetime:
    """The schedule's first time after `after`."""
    return croniter(settings.cron, after.astimezone(ZoneInfo(settings.timezone))).get_next(datetime)


def overdue(settings: RefreshSettings, now: datetime) -> datetime | None:
    """The time of a refresh that should have started by now, and has not."""
    last = _last_refresh()
    since = last.time if last else journal.first_served()
    if since is None or journal.marks(alive=True):  # one that is due waits for whatever runs
        return None
    due = next_refresh(settings, since)
    return due if now > due + GRACE else None


def _last_refresh() -> journal.Ending | None:
    """Also a killed one that nobody has reported yet."""
    for mark in journal.marks(alive=False):
        if mark.flow == "refresh":
            return journal.Ending(mark.started, "crashed", journal.KILLED)
    return journal.last_refresh()


def _champion(name: str, now: datetime) -> str:
    champion = registry.champion(name) if has_store() else None
    if champion is None:
        return "none yet"
    age = _age(now - champion.since.astimezone(UTC))
    return f"{name} version {champion.version}, promoted {age} ago, in space {champion.space}"


def _clock(time: datetime, settings: RefreshSettings) -> str:
    return f"{time.astimezone(ZoneInfo(settings.timezone)):%Y-%m-%d %H:%M %Z}"


def _age(span: timedelta) -> str:
    minutes = max(span.total_seconds(), 0) / 60
    for unit, size in (("days", 1440), ("hours", 60), ("minutes", 1)):
        if minutes >= 2 * size:
            return f"{minutes // size:.0f} {unit}"
    return "a minute"
