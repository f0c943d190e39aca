"""How our kernels are compiled and cached.

Never `fastmath`: it lets the compiler reorder sums, and so change the bytes from one CPU to the next.
Kernels run without numba's reference counting, whose atomic counters would make threads fight over
every array they share. So a kernel cannot allocate or return an array: its caller passes the space.
"""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from llvmlite.binding import set_option
from numba import njit
from numba.core.caching import FunctionCache

# Our loops of unknown length are short. Unrolled, they only take longer to compile and to run.
set_option("hanvec", "--unroll-runtime=false")
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls. It releases the GIL, and its code is cached between runs."""
    compiled: Any = njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder is writable, so every run compiles
        compiled._cache = _Cache(function)
    return compiled


def inline(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call. It may take and return vectors."""
    return njit(forceinline=True, **_OPTIONS | {"no_cpython_wrapper": True})(function)


class _Cache(FunctionCache):
    """numba watches only a kernel's own file, and would keep stale code inlined from the others."""

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        files = sorted(_sources(self._py_func, {__file__}))
        digest = hashlib.sha256(b"".join(Path(file).read_bytes() for file in files)).hexdigest()
        return (*super()._index_key(sig, codegen), digest)

    def load_overload(self, sig: Any, context: Any) -> Any:
        """numba would first load all that it needs to compile, which takes half a second."""
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # a full disk or another user's file costs only a compilation
            super().save_overload(sig, data)


def _sources(function: Any, files: set[str]) -> set[str]:
    """Add the file of `function`, and those of the compiled functions that its module can see."""
    if function.__code__.co_filename not in files:
        files.add(function.__code__.co_filename)
        for value in function.__globals__.values():
            if type(value).__module__.startswith("numba.") and hasattr(value, "__wrapped__"):
                _sources(value.__wrapped__, files)
    return files
