"""Open a model by any of its names. `docs/api.md` describes what `hanvec` exports from here."""

from pathlib import Path
from typing import TYPE_CHECKING

from hanvec.model import query
from hanvec.registry.locate import find_model

if TYPE_CHECKING:
    from hanvec.model.keyed import ChineseVectors
    from hanvec.model.search import Documents, Hit


class Vectors(query.Vectors):
    """A model, open for queries. It needs neither gensim nor numba, and so starts quickly."""

    @classmethod
    def open(cls, model: str | Path) -> "Vectors":
        """Open a name in the workspace, a folder, a vectors file, `champion` or a `models:/` address."""
        return cls(find_model(model))

    def search(self, docs: "Documents", query: str, n: int = 10) -> list["Hit"]:
        """Rank the paragraphs of a file or folder, or a list of texts, by BM25 and vectors together."""
        from hanvec.model.search import Index

        return Index.of(self, docs).search(query, n)


def load(model: str | Path) -> "ChineseVectors":
    """Open a model as a memory-mapped gensim `KeyedVectors`."""
    from hanvec.model.keyed import ChineseVectors

    return ChineseVectors.of(Vectors.open(model))
