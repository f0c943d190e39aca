"""One model's scores on one benchmark, what each kind of benchmark measures, and the folder of scores."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hanvec.io.files import read_json, staged, write_json
from hanvec.scoring.benchmarks.sets import Description

FILE = "scores.json"
# The figures by key, as `docs/evaluation.md` lists them. A score `NAME` has `NAME_low` and `NAME_high` too.
Scores = dict[str, Any]


class Estimate(NamedTuple):
    """A score or a difference, with the two ends of its 95% interval."""

    value: float
    low: float
    high: float


class Measures(NamedTuple):
    """The keys of a kind's main score, of the one printed beside it, and of the same task by counting."""

    main: str
    second: str
    counting: str = ""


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
    "search": "nDCG@10 of search",
    "recall": "recall@10",
    "tfidf": "TF-IDF",
    "bm25": "BM25",
}


@dataclass
class Scored(Description):
    """One model's scores on the benchmark that has this `digest`."""

    digest: str
    scores: Scores
    # Each item's outcome, as an `intervals.ITEM`. Comparisons pair these up.
    outcomes: np.ndarray = field(compare=False)

    @property
    def measure(self) -> str:
        """The key of the score by which models are ranked and compared."""
        return "search" if self.by_search else MEASURES[self.kind].main

    @property
    def measure_title(self) -> str:
        return TITLES.get(self.measure, self.measure)

    @property
    def estimate(self) -> Estimate | None:
        return estimate(self.scores, self.measure)

    @property
    def search(self) -> Estimate | None:
        """A retrieval set's score by `search`, which uses vectors and BM25 together."""
        return estimate(self.scores, "search")

    @property
    def coverage(self) -> float:
        return float(self.scores["coverage"])

    @property
    def counting(self) -> Estimate | None:
        """The score of TF-IDF or BM25 on the same items."""
        return estimate(self.scores, MEASURES[self.kind].counting)

    @property
    def counting_title(self) -> str:
        return TITLES.get(MEASURES[self.kind].counting, "")

    @property
    def title(self) -> str:
        return f"{self.name} (model-labelled)" if self.origin == "model-labelled" else self.name


def estimate(scores: Scores, name: str) -> Estimate | None:
    """Return the score `name` with its interval, or None if it is null or not of this kind of set."""
    if scores.get(name) is None:
        return None
    return Estimate(scores[name], scores[f"{name}_low"], scores[f"{name}_high"])


def with_interval(name: str, found: Estimate | None) -> Scores:
    """Return the keys of a score and its two bounds, null where there is no score."""
    values = map(float, found) if found else (None, None, None)
    return dict(zip((name, f"{name}_low", f"{name}_high"), values, strict=True))


def coverage(covered: int, items: int) -> Scores:
    return {"coverage": covered / max(items, 1), "covered": covered, "items": items}


def write_results(results: list[Scored], out: Path) -> None:
    with staged(out) as folder:
        write_json(
            folder / FILE, [{k: v for k, v in vars(one).items() if k != "outcomes"} for one in results]
        )
        for number, one in enumerate(results):
            np.save(folder / f"{number}.npy", one.outcomes)


def read_results(folder: Path) -> list[Scored]:
    entries = enumerate(read_json(folder / FILE))
    return [Scored(**entry, outcomes=np.load(folder / f"{number}.npy")) for number, entry in entries]
