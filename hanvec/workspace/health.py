"""How the workspace is doing, for a person and for a monitor."""

import shutil
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from croniter import croniter

from hanvec.errors import HanvecError
from hanvec.io.files import disk_used, readable_size
from hanvec.layout import home
from hanvec.registry.client import has_store
from hanvec.registry.settings import RefreshSettings
from hanvec.registry.status import standing
from hanvec.workspace import status
from hanvec.workspace.service import service

# A refresh is overdue if it has not started this long after its time, or has not ended this long after that.
GRACE = timedelta(hours=1)
LONGEST_RUN = timedelta(hours=48)


def health(settings: RefreshSettings, now: datetime) -> tuple[dict[str, str], list[str]]:
    """Return the lines of `python -m flows status` by label, and a list of what is wrong."""
    last, running = _last_refresh(), status.live_run()
    try:
        lines, problems = _registry(settings.name, now)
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
    lines = {"Champion": "none yet"}
    if not has_store():
        return lines, []
    found = standing(name)
    if champion := found.champion:
        age = _age(now - champion.since)
        lines["Champion"] = (
            f"{name} version {champion.version}, promoted {age} ago, in space {champion.space}"
        )
    if waiting := found.waiting:
        lines["Not promoted"] = f"version {waiting.version}, {waiting.decision}: {waiting.reason}"
    return lines, [found.problem] if found.problem else []


def _time(entry: dict[str, Any]) -> datetime:
    return datetime.fromisoformat(entry["time"])


def _clock(time: datetime, settings: RefreshSettings) -> str:
    return f"{time.astimezone(ZoneInfo(settings.timezone)):%Y-%m-%d %H:%M %Z}"


def _age(span: timedelta) -> str:
    for unit, size in (
        ("days", timedelta(1)),
        ("hours", timedelta(hours=1)),
        ("minutes", timedelta(minutes=1)),
    ):
        if span >= 2 * size:
            return f"{span // size} {unit}"
    return "a minute"
