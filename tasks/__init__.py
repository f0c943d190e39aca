"""One file for each stage of `dvc.yaml`. They are yours to edit. See hanvec's docs/api.md."""

import sys
from importlib.util import find_spec

# DVC runs whichever `python` is first on PATH, so this file must load in any Python 3.
if not all(find_spec(name) for name in ("hanvec", "dvc", "mlflow", "psutil", "pydantic", "rjieba")):
    sys.exit(
        f"error: hanvec is not installed for {sys.executable}. Activate its environment and run again "
        "(in a clone: `source .venv/bin/activate`, after `make run` has made it)."
    )
