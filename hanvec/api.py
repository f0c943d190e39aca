"""Open a model by any of its names. `docs/api.md` describes what `hanvec` exports from here."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from hanvec.errors import warn
from hanvec.model import query
from hanvec.registry.locate import find_model, find_workspace, space_note

if TYPE_CHECKING:
    from hanvec.model.keyed import ChineseVectors
    from hanvec.model.search import Documents, Hit
    from hanvec.scoring.evaluation import Evaluation


class Vectors(query.Vectors):
    """A model, open for queries. It needs neither gensim nor numba, and so starts quickly."""

    @classmethod
    def open(cls, model: str | Path) -> "Vectors":
        """Open a name in the workspace, a folder, a vectors file, `champion` or a `models:/` address."""
        vectors = cls(find_model(model))
        if note := space_note(vectors.space, find_workspace()):
            warn(note)
        return vectors

    def embed(self, texts: Iterable[str], normalize: bool = False) -> np.ndarray:
        """Return a float32 row for each text, and warn if any row leaves out a part of its text."""
        found = self.embedded(texts, normalize)
        lossy = list(filter(None, found.left_out))
        if lossy:
            self.warn_of_loss(len(lossy), len(found.vectors), lossy[0])
        return found.vectors

    def warn_of_loss(self, count: int, total: int, example: list[str]) -> None:
        """Say that `count` texts lost a part, such as the parts `example`, and why."""
        shown = ", ".join(repr(part[:20]) for part in list(dict.fromkeys(example))[:5])
        if "pooling" in self.model.arrays:
            reason = "the model is of a format that drops signs"
        else:
            reason = self.why_unknown(example[0]) or "the model has no vector for it"
        warn(
            f"the vectors of {count:,} of {total:,} texts leave out a part, such as {shown}: {reason}. "
            "A model that is trained now with `pooling: weighted` keeps every word, number and sign."
        )

    def search(self, docs: "Documents", query: str, n: int = 10) -> list["Hit"]:
        """Rank the paragraphs of a file or folder, or a list of texts, by BM25 and vectors together."""
        from hanvec.model.search import Index

        return Index.of(self, docs).search(query, n)


def load(model: str | Path) -> "ChineseVectors":
    """Open a model as a memory-mapped gensim `KeyedVectors`."""
    from hanvec.model.keyed import ChineseVectors

    return ChineseVectors.of(Vectors.open(model))


def evaluate(model: Any, benchmarks: Any = "builtin", *, against: Any = None, **options: Any) -> "Evaluation":
    """Score a model, a vectors file, a `Vectors` or any `KeyedVectors`. It needs no workspace.

    `benchmarks` is as the key of `params.yaml`, and `against` is another model, to compare with. The options
    are `rows` ("odd" or "even"), `top` (keep only the first words) and `encoding` (of a vectors file).
    """
    from hanvec.scoring import evaluation

    return evaluation.evaluate(_located(model), benchmarks, against=_located(against), **options)


def _located(model: Any) -> Any:
    """Resolve a model's name. Vectors in memory, and a pipe, are passed on as they are."""
    return find_model(model) if isinstance(model, str | Path) and not Path(model).is_fifo() else model
