"""One file for each DVC stage, and the MLflow code that tracks and registers what they make."""

import atexit
import gc
import os
import sys
from importlib.util import find_spec

# DVC runs whichever `python` is first on PATH, so this file must load in any Python 3.
if not all(find_spec(name) for name in ("hanvec", "dvc", "mlflow", "psutil", "pydantic", "rjieba")):
    sys.exit(
        f"error: hanvec is not installed for {sys.executable}. Activate its environment and run again "
        "(in a clone: `source .venv/bin/activate`, after `make run` has made it)."
    )

from hanvec.workspace.watcher import tie

for _name, _value in {
    "DO_NOT_TRACK": "true",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
}.items():
    os.environ.setdefault(_name, _value)

tie()

# MLflow and Prefect make so many objects that the collector would take a quarter of a short command's time.
gc.set_threshold(50_000)
atexit.register(gc.freeze)
