"""The floor: our trainers on their own schedule, with each update cut to reading and writing its rows."""

from typing import Any

import numpy as np
from numba.core.caching import NullCache

from evaluation.speed.training import LEARNERS, stage
from hanvec.train.glove import fit as glove
from hanvec.train.glove.fit import Rows, Sums
from hanvec.train.kernels.jit import inline
from hanvec.train.kernels.simd import LANES, Vector, load, prefetch, splat, store
from hanvec.train.word2vec import cbow, skipgram
from hanvec.train.word2vec.step import NOISE, TARGETS


def measure(work: str, settings: dict[str, Any]) -> dict[str, float]:
    for kernel in LEARNERS:
        kernel._cache = NullCache()  # neither load the real code, nor leave this in its place
    cbow.step = skipgram.step = _step
    glove.steps, glove.sweep = _steps, _sweep
    return stage(work, settings)


@inline
def _touch(matrix: np.ndarray, row: int, coming: int) -> None:
    """Both rows are given by their offsets. Adding 0 is no idle step to a compiler, since it changes -0."""
    for column in range(0, matrix.shape[1], LANES):
        store(matrix, row + column, load(matrix, row + column) + splat(0))
        prefetch(matrix, coming + column)


@inline
def _step(
    inputs: np.ndarray, input_rates: None, changes: np.ndarray | None, context: np.ndarray,
    context_rates: None, batch: np.ndarray, upcoming: np.ndarray, count: int, negative: int, weight: float,
    rate: float, scores: np.ndarray,
) -> Vector:  # fmt: skip
    for i in range(count):
        _touch(inputs, batch[i], upcoming[i])
        if changes is not None:  # CBOW goes on to add these to its words
            for column in range(0, changes.shape[1], LANES):
                store(changes, batch[i] + column, splat(0))
        _touch(context, batch[TARGETS + i], upcoming[TARGETS + i])
    for k in range(NOISE, NOISE + negative):
        _touch(context, batch[k], upcoming[k])
    return splat(0)


@inline
def _steps(
    scalars: np.ndarray, rows: Rows, sums: Sums, target: float, weight: float, size: int, rate: float
) -> tuple[float, float, float]:
    return target, weight, 0.0


@inline
def _sweep(
    matrix: np.ndarray, rows: Rows, word_step: float, context_step: float, following: Rows, coming: Rows
) -> Sums:
    for side in range(2):
        _touch(matrix, rows[side] * matrix.shape[1], coming[side] * matrix.shape[1])
    return 0.0, 0.0, 0.0
