"""Evaluated, versioned, reproducible Chinese word vectors. `docs/api.md` describes the names below."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hanvec.errors import HanvecError
from hanvec.layout import refuse_old_pipeline

if TYPE_CHECKING:
    from hanvec.api import Vectors, evaluate, load
    from hanvec.model.keyed import ChineseVectors
    from hanvec.model.query import UnknownWord

__version__ = "0.3.0"
__all__ = ["ChineseVectors", "HanvecError", "UnknownWord", "Vectors", "evaluate", "load"]

# Imported on first use, so that `import hanvec` waits for neither NumPy nor gensim.
LAZY = {
    "ChineseVectors": "hanvec.model.keyed",
    "UnknownWord": "hanvec.model.query",
    "Vectors": "hanvec.api",
    "evaluate": "hanvec.api",
    "load": "hanvec.api",
}

refuse_old_pipeline()


def __getattr__(name: str) -> Any:
    if name not in LAZY:
        raise AttributeError(f"module 'hanvec' has no attribute {name!r}")
    return getattr(import_module(LAZY[name]), name)
