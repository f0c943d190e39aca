"""Run one function of this package in a fresh process, and measure its time and memory."""

import os
import pickle
import resource
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Any

from hanvec.errors import HanvecError
from hanvec.stages import running


def timed(job: str, work: Path, threads: int | None = None, **arguments: object) -> dict[str, Any]:
    """Return what `MODULE.FUNCTION` returns, with its `peak` bytes, and its `seconds` unless it has them."""
    env = os.environ | ({"HANVEC_WORKERS": str(threads)} if threads else {})
    began = time.perf_counter()
    if subprocess.run(
        [sys.executable, "-m", __name__], input=pickle.dumps((job, work, arguments)), env=env
    ).returncode:
        raise HanvecError(f"the benchmark stopped at {job}")
    return {"seconds": time.perf_counter() - began, **pickle.loads((work / "result").read_bytes())}


def _run(job: str, work: Path, arguments: dict[str, object]) -> None:
    module, _, function = job.partition(".")
    found = getattr(import_module(f"{__package__}.{module}"), function)(work=work, **arguments) or {}
    # Of the largest single process. macOS counts in bytes, and Linux in kibibytes.
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    (work / "result").write_bytes(
        pickle.dumps(found | {"peak": peak * (1 if sys.platform == "darwin" else 1024)})
    )


if __name__ == "__main__":
    with running():  # set up as a stage is
        _run(*pickle.load(sys.stdin.buffer))
