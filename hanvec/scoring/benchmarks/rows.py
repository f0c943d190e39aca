"""The rows of each kind of benchmark."""

from dataclasses import dataclass
from typing import Any


class Row(list[Any]):
    """A row with named fields. It is also the list of them, which JSON stores and older programs index."""

    def __post_init__(self) -> None:
        self.extend(vars(self).values())


@dataclass(frozen=True, eq=False)
class Analogy(Row):
    """`a` is to `b` as `c` is to `answer`."""

    a: str
    b: str
    c: str
    answer: str
    section: str

    @property
    def words(self) -> list[str]:
        return [self.a, self.b, self.c, self.answer]


@dataclass(frozen=True, eq=False)
class Pair(Row):
    """Two words or two sentences, and a rating of how alike they are."""

    first: str
    second: str
    rating: float


@dataclass(frozen=True, eq=False)
class Labelled(Row):
    """A text and its topic. `split` is train, dev or test, and empty until one is chosen."""

    text: str
    label: str
    split: str


@dataclass(frozen=True, eq=False)
class Question(Row):
    """A question, the places of its passages among the benchmark's, and how relevant each of them is."""

    text: str
    passages: list[int]
    grades: list[float]
