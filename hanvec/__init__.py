"""Evaluated, versioned, reproducible Chinese word vectors."""

from pathlib import Path
from typing import TYPE_CHECKING

from hanvec.errors import HanvecError

if TYPE_CHECKING:
    from hanvec.model.keyed import ChineseVectors

__all__ = ["HanvecError", "load"]


def load(model: str | Path) -> "ChineseVectors":
    """A model, by its name in the workspace or its folder, as a memory-mapped gensim `KeyedVectors`."""
    from hanvec.model.keyed import ChineseVectors

    return ChineseVectors.open(model)
