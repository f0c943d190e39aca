"""A benchmark as the scorers see it, and the folder that holds several."""

import hashlib
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from evaluation.settings import Kind
from hanvec.io.files import read_json, staged, write_text

FILE = "benchmarks.json"
Half = Literal["odd", "even"]


@dataclass(frozen=True)
class Benchmark:
    """A row is `[a, b, c, answer, section]`, `[word, word, rating]` or `[text, label, split]`, by kind."""

    name: str
    kind: Kind
    rows: list[list[Any]]
    origin: Literal["model-labelled", "public", "your own"] = "your own"
    credit: str = ""

    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.rows).encode()).hexdigest()

    def half(self, half: Half) -> "Benchmark":
        """The 1st, 3rd, ... or the 2nd, 4th, ... rows. A classifier keeps all that it learns from."""
        learnt = [row for row in self.rows if self.kind == "topics" and row[2] != "test"]
        scored = [row for row in self.rows if self.kind != "topics" or row[2] == "test"]
        return replace(self, rows=learnt + scored[half == "even" :: 2])


def write_benchmarks(benchmarks: list[Benchmark], out: Path) -> None:
    with staged(out) as folder:
        write_text(folder / FILE, json.dumps([vars(one) for one in benchmarks], ensure_ascii=False) + "\n")


def read_benchmarks(folder: Path) -> list[Benchmark]:
    return [Benchmark(**entry) for entry in read_json(folder / FILE)]
