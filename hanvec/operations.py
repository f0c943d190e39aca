"""What the flows in a workspace's `flows/` are built from. None of it imports Prefect."""

# ruff: noqa: F401  (the names for type checkers)
import os
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hanvec.errors import HanvecError
from hanvec.io.markdown import plain, table
from hanvec.layout import SCORES, home, work
from hanvec.sources.fetch.proxies import mend_proxies
from hanvec.workspace.schema import load as load_params
from hanvec.workspace.service import service
from hanvec.workspace.watcher import settle

if TYPE_CHECKING:
    from hanvec.errors import clean_exit
    from hanvec.layout import scratch
    from hanvec.registry.faults import Outage
    from hanvec.registry.promotion import align, promote, rollback
    from hanvec.registry.register import Decision, consider
    from hanvec.registry.runs import Snapshot, sync
    from hanvec.scoring.results.terminal import print_table
    from hanvec.sources.fetch.dumpsite import newest_date
    from hanvec.workspace.health import health, missed_refresh
    from hanvec.workspace.purge import purge
    from hanvec.workspace.refresh import (
        fingerprint,
        is_new,
        mark_decided,
        push,
        refresh_stages,
        repair_registry,
        using_dump,
    )
    from hanvec.workspace.reproduce import recover, run_stage, stage_names
    from hanvec.workspace.retention import free_disk, restore, save_experiment
    from hanvec.workspace.schema import Params
    from hanvec.workspace.service import start_service, watch_disk
    from hanvec.workspace.status import live_run, record_refresh, take_turn, without_paths
    from hanvec.workspace.sweep import parse_grid, run_point, sweep_points

# Each is imported on first use, since MLflow takes seconds to load.
_MODULES = {
    "errors": ["clean_exit"],
    "layout": ["home", "scratch"],
    "workspace.schema": ["Params"],
    "workspace.status": ["take_turn", "live_run", "record_refresh", "without_paths"],
    "workspace.reproduce": ["recover", "stage_names", "run_stage"],
    "sources.fetch.dumpsite": ["newest_date"],
    "workspace.refresh": [
        "repair_registry",
        "fingerprint",
        "is_new",
        "using_dump",
        "refresh_stages",
        "push",
        "mark_decided",
    ],
    "workspace.retention": ["save_experiment", "restore", "free_disk"],
    "registry.faults": ["Outage"],
    "registry.register": ["consider", "Decision"],
    "registry.runs": ["sync", "Snapshot"],
    "registry.promotion": ["promote", "rollback", "align"],
    "workspace.purge": ["purge"],
    "workspace.sweep": ["parse_grid", "sweep_points", "run_point"],
    "scoring.results.terminal": ["print_table"],
    "workspace.service": ["start_service", "watch_disk"],
    "workspace.health": ["health", "missed_refresh"],
}
_HOMES = {name: f"hanvec.{module}" for module, names in _MODULES.items() for name in names}
__all__ = ["prepare", "load_params", "leaderboard", "markdown", *_HOMES]

Table = tuple[list[str], list[list[str]]]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hanvec.operations' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def prepare() -> None:
    """Set this process up to run flows. Call it before importing Prefect, which reads the environment."""
    settle()
    with suppress(HanvecError):  # a download or a connection that needs the proxy reports it
        mend_proxies()
    if not (home() / "dvc.yaml").exists():
        return
    if api := service().get("api"):  # its history and automations are the ones that people watch
        os.environ.setdefault("PREFECT_API_URL", api)
    # Each workspace keeps its own history. Profiles, and with them a Cloud login, stay the user's.
    profiles = os.path.expanduser("~/.prefect/profiles.toml")  # noqa: PTH111  (there may be no home)
    has_own = "PREFECT_HOME" in os.environ or (work() / "prefect/profiles.toml").exists()
    if not has_own and os.access(profiles, os.R_OK):
        os.environ.setdefault("PREFECT_PROFILES_PATH", profiles)
    os.environ.setdefault("PREFECT_HOME", str(work() / "prefect"))


def leaderboard(names: Iterable[str], folder: Path = SCORES) -> Table:
    """Return a header and a row of scores for each named model, best first."""
    from hanvec.scoring.results import summary

    return summary.leaderboard({name: folder / name for name in names})


def markdown(headline: str, *tables: Table, links: dict[str, str] | None = None) -> str:
    """Return a headline, links and tables as Markdown, in which a user's words stay text."""
    blocks = [f"[{plain(text)}](<{address}>)" for text, address in (links or {}).items()]
    return "\n\n".join([plain(headline), *blocks, *(table(header, rows) for header, rows in tables if rows)])
