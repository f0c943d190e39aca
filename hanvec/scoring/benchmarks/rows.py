"""The rows of each kind of benchmark."""

from typing import NamedTuple


class Analogy(NamedTuple):
    """`a` is to `b` as `c` is to `answer`."""

    a: str
    b: str
    c: str
    answer: str
    section: str


class Pair(NamedTuple):
    """Two words or two sentences, and a rating of how alike they are."""

    first: str
    second: str
    rating: float


class Labelled(NamedTuple):
    """A text and its topic. `split` is train, dev or test, and empty until one is chosen."""

    text: str
    label: str
    split: str


class Question(NamedTuple):
    """A question, the places of its passages among the benchmark's, and how relevant each of them is."""

    text: str
    passages: list[int]
    grades: list[float]
