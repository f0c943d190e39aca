"""Prefect flows that drive the DVC stages."""

import os

from tasks.support.layout import home

# Each workspace keeps its own history and deployments. Prefect reads this once, as it is imported.
if (home() / "dvc.yaml").exists():
    (home() / ".work").mkdir(exist_ok=True)
    os.environ.setdefault("PREFECT_HOME", str(home() / ".work" / "prefect"))
