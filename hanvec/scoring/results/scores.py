"""One model's scores on one benchmark, and what each kind of benchmark measures. Imports no arrays."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypedDict, cast


class Estimate(NamedTuple):
    """A score or a difference, with the two ends of its 95% interval."""

    value: float
    low: float
    high: float


class Scores(TypedDict, total=False):
    """The figures as `scores.json` holds them. Beside each score `NAME` stand `NAME_low` and `NAME_high`."""

    coverage: float
    covered: int
    items: int
    mistakes: list[dict[str, Any]]
    unknown: list[str]
    # Analogies and topics.
    accuracy: float | None
    accuracy_all: float | None
    accuracy_cosmul: float | None
    accuracy_cosmul_all: float | None
    one_hot_accuracy: float | None
    sections: dict[str, "Scores"]
    # Rated words and sentences. "Distant" pairs are the highly rated ones that share no character.
    spearman: float | None
    pearson: float | None
    distant_recall: float | None
    distant_pairs: int
    # Retrieval, over the first ten passages.
    ndcg: float | None
    recall: float | None
    mrr: float | None
    # The main score without vectors, and the model's lead over that.
    tfidf: float | None
    bm25: float | None
    lead: float | None


class Measures(NamedTuple):
    """The keys of a kind's main score, of the one printed beside it, and of the same task by counting."""

    main: str
    second: str
    counting: str | None = None


MEASURES = {
    "similarity": Measures("spearman", "pearson"),
    "analogy": Measures("accuracy", "accuracy_all"),
    "sentences": Measures("spearman", "pearson", "tfidf"),
    "retrieval": Measures("ndcg", "recall", "bm25"),
    "topics": Measures("accuracy", "one_hot_accuracy", "tfidf"),
}
# How a score's key is written for a reader, where that differs.
TITLES = {
    "accuracy_all": "over all questions",
    "one_hot_accuracy": "one-hot",
    "pearson": "Pearson",
    "ndcg": "nDCG@10",
    "recall": "recall@10",
    "tfidf": "TF-IDF",
    "bm25": "BM25",
}


@dataclass(frozen=True)
class Scored:
    """One model's scores on one benchmark. `objective` says that the setting of that name lists it."""

    name: str
    kind: str
    origin: str
    credit: str
    digest: str
    scores: Scores
    objective: bool = False

    @property
    def measure(self) -> str:
        return MEASURES[self.kind].main

    @property
    def measure_title(self) -> str:
        return TITLES.get(self.measure, self.measure)

    @property
    def estimate(self) -> Estimate | None:
        return estimate(self.scores, self.measure)

    @property
    def coverage(self) -> float:
        return self.scores["coverage"]

    @property
    def counting(self) -> Estimate | None:
        """The score of TF-IDF or BM25 on the same items."""
        key = MEASURES[self.kind].counting
        return estimate(self.scores, key) if key else None

    @property
    def counting_title(self) -> str:
        return TITLES.get(MEASURES[self.kind].counting or "", "")

    @property
    def lead(self) -> Estimate | None:
        """The model's score less that of counting."""
        return estimate(self.scores, "lead")

    @property
    def title(self) -> str:
        return f"{self.name} (model-labelled)" if self.origin == "model-labelled" else self.name


def estimate(scores: Mapping[str, Any], name: str) -> Estimate | None:
    """Return the score `name` with its interval. Results stored by an earlier release may lack it."""
    if scores.get(name) is None:
        return None
    return Estimate(scores[name], scores[f"{name}_low"], scores[f"{name}_high"])


def with_interval(name: str, found: tuple[float, ...] | None) -> Scores:
    """Return the keys of a score and its two bounds, null where there is no score."""
    values = map(float, found) if found else (None, None, None)
    return cast(Scores, dict(zip((name, f"{name}_low", f"{name}_high"), values, strict=True)))


def coverage(covered: int, items: int) -> Scores:
    return {"coverage": covered / max(items, 1), "covered": covered, "items": items}
