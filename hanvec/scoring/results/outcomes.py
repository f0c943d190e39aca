"""A model's results: its scores on each benchmark, and each item's outcome, which comparisons pair up."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from hanvec.io.files import staged, write_json
from hanvec.scoring.results.scores import Scored
from hanvec.scoring.results.summary import FILE, read_scores


class Result(NamedTuple):
    scored: Scored
    items: np.ndarray  # of `intervals.ITEM`


def write_results(results: list[Result], out: Path) -> None:
    with staged(out) as folder:
        write_json(folder / FILE, [vars(result.scored) for result in results])
        for number, result in enumerate(results):
            np.save(folder / f"{number}.npy", result.items)


def read_results(folder: Path) -> list[Result]:
    return [Result(one, np.load(folder / f"{number}.npy")) for number, one in enumerate(read_scores(folder))]
