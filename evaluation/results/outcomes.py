"""A model's results: its scores on each benchmark, and each item's outcome, which comparisons pair up."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from evaluation.results.summary import FILE, Scored, read_scores
from hanvec.io.files import staged, write_json

Scores = dict[str, Any]


@dataclass(frozen=True)
class Result:
    scored: Scored
    items: np.ndarray  # of `intervals.ITEM`


def with_interval(name: str, found: tuple[float, ...] | None) -> Scores:
    """The keys of a score and its two bounds, null where there is no score."""
    values = map(float, found) if found else (None, None, None)
    return dict(zip((name, f"{name}_low", f"{name}_high"), values, strict=True))


def coverage(covered: int, items: int) -> Scores:
    return {"coverage": covered / max(items, 1), "covered": covered, "items": items}


def write_results(results: list[Result], out: Path) -> None:
    with staged(out) as folder:
        write_json(folder / FILE, [vars(result.scored) for result in results])
        for number, result in enumerate(results):
            np.save(folder / f"{number}.npy", result.items)


def read_results(folder: Path) -> list[Result]:
    return [Result(one, np.load(folder / f"{number}.npy")) for number, one in enumerate(read_scores(folder))]
