"""Prefect flows that drive the DVC stages."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from hanvec.errors import HanvecError
from hanvec.layout import home, work
from hanvec.sources.fetch.proxies import mend_proxies

# Prefect loads a served flow as a script and leaves this folder on the path, where `dvc.py` would hide DVC.
sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != Path(__file__).resolve().parent]

with suppress(HanvecError):  # the commands try again, and report it
    mend_proxies()

# Each workspace keeps its own history and deployments. Prefect reads this once, as it is imported.
if (home() / "dvc.yaml").exists() and "PREFECT_HOME" not in os.environ:
    os.environ["PREFECT_HOME"] = str(work() / "prefect")
    # Profiles, and with them a Cloud login, belong to the user, and Prefect would look for them in its home.
    _profiles = Path(os.path.expanduser("~/.prefect/profiles.toml"))  # noqa: PTH111  (there may be no home)
    if os.access(_profiles, os.R_OK) and not (work() / "prefect/profiles.toml").exists():
        os.environ.setdefault("PREFECT_PROFILES_PATH", str(_profiles))
