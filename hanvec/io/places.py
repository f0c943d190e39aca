"""Where paragraphs came from. These tables travel beside the text, so that no stage has to parse them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np


@dataclass
class Places:
    """A row for each page, in the order of the text. A page is an article, a record, a row or a line."""

    files: list[str] = field(default_factory=list)
    # Where in its file each page is: a title, or words such as "line 12".
    spots: list[str] = field(default_factory=list)
    # The number of each page's document. The numbers rise through a whole source.
    documents: list[int] = field(default_factory=list)
    # How many paragraphs each page still has. A page keeps its row when it loses them all.
    sizes: list[int] = field(default_factory=list)

    def add(self, file: str, spot: str, document: int, size: int) -> None:
        for column, value in zip(vars(self).values(), (file, spot, document, size), strict=True):
            column.append(value)

    def name(self, page: int) -> str:
        return f"{self.files[page]}, {self.spots[page]}"

    def pages_of_paragraphs(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def documents_of_paragraphs(self) -> np.ndarray:
        return np.repeat(np.array(self.documents, np.int64), self.sizes)

    def keeping(self, numbers: np.ndarray) -> "Places":
        """Return the places of those paragraphs alone."""
        sizes = np.bincount(self.pages_of_paragraphs()[numbers], minlength=len(self.sizes))
        return replace(self, sizes=sizes.tolist())

    def extend(self, other: "Places") -> None:
        for name, column in vars(self).items():
            column += getattr(other, name)


class Batch(list[str]):
    """The paragraphs of some whole pages, with their places."""

    def __init__(self, paragraphs: Iterable[str], places: Places) -> None:
        super().__init__(paragraphs)
        self.places = places

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the paragraphs as one string, which is twice as fast."""
        return Batch.of_text, ("\n".join([*self, ""]), self.places)

    @classmethod
    def of_text(cls, text: str, places: Places) -> "Batch":
        return cls(text.split("\n")[:-1], places)

    def without_blanks(self) -> "Batch":
        """Return the batch without the paragraphs that a step has emptied."""
        return Batch(filter(None, self), self.places.keeping(np.flatnonzero(list(map(bool, self)))))


class DocumentCounter:
    """Counts in how many documents each of `size` numbered words is. Documents must come in order."""

    def __init__(self, size: int) -> None:
        self.counts, self.last = np.zeros(size, np.int64), np.full(size, -1)

    def add(self, words: np.ndarray, documents: np.ndarray) -> None:
        """Count some occurrences. A document that goes on from the call before counts once."""
        documents, words = np.divmod(np.unique(documents * len(self.last) + words), len(self.last))
        np.add.at(self.counts, words[documents > self.last[words]], 1)
        np.maximum.at(self.last, words, documents)
