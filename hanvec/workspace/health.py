"""How the workspace is doing, for a person and for a monitor."""

import shutil
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from babel.dates import format_timedelta
from croniter import croniter

from hanvec.errors import HanvecError
from hanvec.io.files import disk_used, readable_size
from hanvec.layout import home
from hanvec.registry.aligned import unaccepted_space
from hanvec.registry.client import connect, has_store
from hanvec.registry.settings import RefreshSettings
from hanvec.registry.versions import Gone, Registry, created
from hanvec.workspace import status
from hanvec.workspace.service import service

# A refresh is overdue if it has not started this long after its time, or has not ended this long after that.
GRACE = timedelta(hours=1)
LONGEST_RUN = timedelta(hours=48)


def health(settings: RefreshSettings, now: datetime) -> tuple[dict[str, str], list[str]]:
    """Return the lines of `python -m flows status` by label, and a list of what is wrong."""
    last, running = _last_refresh(), status.live_run()
    try:
        lines, problems = _registry(settings.name, now) if has_store() else ({"Champion": "none yet"}, [])
    except HanvecError as error:
        lines, problems = {"Champion": "unknown"}, [str(error)]
    lines["Last refresh"] = "none yet"
    if last:
        lines["Last refresh"] = f"{_clock(_time(last), settings)}, {last['outcome']}: {last['message']}"
        if last["outcome"] in ("failed", "crashed", "not registered"):
            problems.append(f"the last refresh ended badly ({last['outcome']})")
        if lines["Champion"] == "none yet":
            problems.append("refreshes have run, and there is still no champion")
    if running:
        lines["Running"] = f"{running['flow']}, for {_age(now - _time(running))}"
        if now - _time(running) > LONGEST_RUN:
            problems.append(f"a {running['flow']} has been running for {_age(now - _time(running))}")
    if due := _overdue(settings, now):
        problems.append(f"the refresh of {_clock(due, settings)} is overdue")
    note = "" if service() else ", but `python -m flows serve` is not running here"
    lines["Next refresh"] = _clock(next_refresh(settings, now), settings) + note
    free = shutil.disk_usage(home()).free
    lines["Disk"] = f"{readable_size(disk_used(home()))} used by the workspace, {readable_size(free)} free"
    return lines, problems


def missed_refresh(settings: RefreshSettings, now: datetime) -> bool:
    """Return whether the last refresh was cut short, or one is overdue."""
    return _last_refresh().get("outcome") == "crashed" or _overdue(settings, now) is not None


def next_refresh(settings: RefreshSettings, after: datetime) -> datetime:
    """Return the schedule's first time after `after`."""
    return croniter(settings.cron, after.astimezone(ZoneInfo(settings.timezone))).get_next(datetime)


def _overdue(settings: RefreshSettings, now: datetime) -> datetime | None:
    """Return the time of a refresh that should have started by now. One that is due waits for what runs."""
    since = _last_refresh() or status.read().get("first_served")
    if status.live_run() or not since:
        return None
    due = next_refresh(settings, _time(since))
    return due if now > due + GRACE else None


def _last_refresh() -> dict[str, Any]:
    """Return how the last refresh ended, also if it was killed and no later run has noted that."""
    is_alive, found = status.is_locked(), status.read()
    if (found.get("running") or {}).get("flow") == "refresh" and not is_alive:
        return {**found["running"], "outcome": "crashed", "message": status.KILLED}
    return found.get("last_refresh") or {}


def _registry(name: str, now: datetime) -> tuple[dict[str, str], list[str]]:
    """Return the lines on the champion and on a version that waits for a person, and what is wrong."""
    lines, problem = {"Champion": "none yet"}, None
    with connect() as client:
        registry = Registry(client, name, home())
        champion, versions = registry.champion(), list(registry.versions().values())
        if champion:
            age = _age(now - datetime.fromisoformat(champion.tags.get("champion_since", created(champion))))
            space = champion.tags.get("space", "unknown")
            lines["Champion"] = f"{name} version {champion.version}, promoted {age} ago, in space {space}"
            with suppress(Gone):  # the next flow restores it, or says why it cannot
                problem = unaccepted_space(registry, champion)
    if versions and versions[-1].tags.get("decision") in ("held", "awaiting approval"):
        newest = versions[-1]
        lines["Not promoted"] = (
            f"version {newest.version}, {newest.tags['decision']}: {newest.tags['reason']}"
        )
    return lines, [problem] if problem else []


def _time(entry: dict[str, Any]) -> datetime:
    return datetime.fromisoformat(entry["time"])


def _clock(time: datetime, settings: RefreshSettings) -> str:
    return f"{time.astimezone(ZoneInfo(settings.timezone)):%Y-%m-%d %H:%M %Z}"


def _age(span: timedelta) -> str:
    return format_timedelta(span, threshold=2, locale="en")
