"""A benchmark as the scorers see it, and the folder that holds several."""

import hashlib
import json
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from hanvec.io.files import read_json, staged, write_text
from hanvec.scoring.benchmarks.rows import Analogy, Labelled, Pair, Question
from hanvec.scoring.settings import Kind

FILE = "benchmarks.json"
Half = Literal["odd", "even"]
ROWS = {"analogy": Analogy, "similarity": Pair, "sentences": Pair, "retrieval": Question, "topics": Labelled}


@dataclass
class Description:
    """What a benchmark and a model's scores on it both say of the set."""

    name: str
    kind: Kind
    _: KW_ONLY
    origin: str = "your own"  # or "model-labelled" or "public"
    credit: str = ""
    # Whether what is written about it may quote it.
    public: bool = False
    # Whether the `objective` setting names this set, and whether it names its score by `search`.
    objective: bool = False
    by_search: bool = False


@dataclass
class Benchmark(Description):
    """A set of test items. Its `rows` are the `ROWS` of its kind."""

    rows: list[Any]
    # What the questions of a retrieval set search.
    passages: list[str] = field(default_factory=list)
    # Each item's outcome by TF-IDF or BM25. It is the same for every model, so it is worked out once.
    counting: list[float] = field(default_factory=list)
    # Its name in whatever is published, where a private file's name must not be.
    alias: str = ""
    # Which columns of its file were taken, if they were guessed.
    guessed: str = field(default="", compare=False)

    def digest(self) -> str:
        return hashlib.sha256(json.dumps([*self.rows, *self.passages]).encode()).hexdigest()

    def half(self, half: Half) -> "Benchmark":
        """Keep the 1st, 3rd, ... or the 2nd, 4th, ... rows. A classifier keeps all that it learns from."""
        learnt = [row for row in self.rows if self.kind == "topics" and row.split != "test"]
        scored = [row for row in self.rows if self.kind != "topics" or row.split == "test"]
        return replace(self, rows=learnt + scored[half == "even" :: 2], counting=[])


def write_benchmarks(benchmarks: list[Benchmark], out: Path) -> None:
    with staged(out) as folder:
        write_text(folder / FILE, json.dumps([vars(one) for one in benchmarks], ensure_ascii=False) + "\n")


def read_benchmarks(folder: Path) -> list[Benchmark]:
    return [
        Benchmark(**entry | {"rows": [ROWS[entry["kind"]](*row) for row in entry["rows"]]})
        for entry in read_json(folder / FILE)
    ]
