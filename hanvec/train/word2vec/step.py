"""One step of negative sampling, for skip-gram and CBOW alike.

For an input vector `v`, its target's context vector `u` and noise words' `n`, the loss is
`-log σ(v·u) - Σ log σ(-v·n)`. Eight inputs share their noise words, which makes a step two small matrix
products, and fetches each noise row once and not eight times.
"""

from typing import NamedTuple

import numpy as np

from hanvec.train.kernels.jit import inline
from hanvec.train.kernels.maths import exp, log
from hanvec.train.kernels.simd import (
    LANES,
    Vector,
    aligned,
    fma,
    load,
    prefetch,
    registers,
    splat,
    store,
    totals,
    wide_registers,
)

PAIRS = 8
# A batch lists its rows by their offsets in their matrices: the inputs, the targets, then the noise words.
TARGETS, NOISE = PAIRS, 2 * PAIRS
AT_ONCE = 5  # noise words; more take further passes
_SCORES = PAIRS * (1 + AT_ONCE)  # the targets' scores, then each noise word's: three whole vectors
# Inputs whose sums are held in registers at once. It changes the speed, and no sum.
_TILE = 4 if wide_registers() else 1
_PAGE = 4096


class Scratch(NamedTuple):
    """Each thread's scratch space, a page from the next, or the CPU's own prefetching would steal that."""

    batches: np.ndarray  # two: one is prefetched while the other is learnt
    scores: np.ndarray

    @classmethod
    def empty(cls, threads: int, negative: int) -> "Scratch":
        batches = np.zeros((threads, 2, NOISE + negative + AT_ONCE + _PAGE // 8), np.int64)
        return cls(batches, aligned(threads, _SCORES + _PAGE // 4))


@inline
def pad(batch: np.ndarray, count: int, negative: int) -> None:
    """Fill a batch's unused places with rows that its job owns. They are learnt with a weight of zero."""
    for i in range(count, PAIRS):
        batch[i], batch[TARGETS + i] = batch[0], batch[TARGETS]
    for k in range(negative, -(-negative // AT_ONCE) * AT_ONCE):
        batch[NOISE + k] = batch[NOISE]


@inline
def share(rates: np.ndarray | None, row: int) -> float:
    """The share of its updates that a row takes."""
    return np.float32(1) if rates is None else rates[row]  # type: ignore[return-value]


@inline
def step(
    inputs: np.ndarray,
    input_rates: np.ndarray | None,
    changes: np.ndarray | None,
    context: np.ndarray,
    context_rates: np.ndarray | None,
    batch: np.ndarray,
    upcoming: np.ndarray,
    count: int,
    negative: int,
    noise_weight: float,
    rate: float,
    scores: np.ndarray,
) -> Vector:
    """Learn the first `count` pairs of `batch`, and return their loss, spread over the lanes.

    The inputs are updated; or, given `changes`, their updates are written to the same rows of that.
    """
    width, loss = context.shape[1], splat(0)
    for first in range(0, negative, AT_ONCE):
        noise, next_noise = np.uint64(NOISE + first), np.uint64(NOISE + first)
        for i in range(PAIRS):
            scores[i] = np.float32((i < count) & (first == 0))
        for k in range(AT_ONCE):
            word = batch[noise + np.uint64(k)]
            weight = np.float32(noise_weight) if first + k < negative else np.float32(0)
            for i in range(PAIRS):
                used = (i < count) & (batch[TARGETS + i] != word)
                scores[PAIRS + k * PAIRS + i] = -weight if used else np.float32(0)

        dots = registers(_SCORES)
        for tile in range(0, PAIRS, _TILE):
            sums = registers(24)
            for i in range(24):
                sums[i] = splat(0)
            for column in range(0, width, LANES):
                for i in range(_TILE):
                    v = load(inputs, batch[tile + i] + column)
                    sums[i] = fma(v, load(context, batch[TARGETS + tile + i] + column), sums[i])
                    for k in range(AT_ONCE):
                        n = load(context, batch[noise + np.uint64(k)] + column)
                        sums[(k + 1) * _TILE + i] = fma(v, n, sums[(k + 1) * _TILE + i])
                    prefetch(inputs, upcoming[tile + i] + column)
            for k in range(1 + AT_ONCE):
                for i in range(_TILE):
                    dots[k * PAIRS + tile + i] = sums[k * _TILE + i]

        for part in range(0, _SCORES, LANES):
            signed = load(scores, part)
            sign = load(_SIGNS, part)
            odds = exp(totals(dots, part) * sign)
            loss = fma(log(splat(1) + odds) * sign, splat(0) - signed, loss)
            store(scores, part, signed * splat(rate) * odds / (splat(1) + odds))

        damping = registers(21)
        for i in range(PAIRS):
            damping[i] = splat(share(input_rates, batch[i] // width))
            damping[TARGETS + i] = splat(share(context_rates, batch[TARGETS + i] // width))
        for k in range(AT_ONCE):
            damping[NOISE + k] = splat(share(context_rates, batch[noise + np.uint64(k)] // width))
        old, pull = registers(AT_ONCE), registers(AT_ONCE)
        for column in range(0, width, LANES):
            for k in range(AT_ONCE):
                old[k], pull[k] = load(context, batch[noise + np.uint64(k)] + column), splat(0)
                prefetch(context, upcoming[next_noise + np.uint64(k)] + column)
            for j in range(PAIRS):
                i = PAIRS - 1 - j
                at, target = batch[i] + column, batch[TARGETS + i] + column
                v, u, g = load(inputs, at), load(context, target), splat(scores[i])
                store(context, target, fma(g * damping[TARGETS + i], v, u))
                change = g * u
                for k in range(AT_ONCE):
                    g = splat(scores[PAIRS + k * PAIRS + i])
                    change, pull[k] = fma(g, old[k], change), fma(g, v, pull[k])
                if changes is None:
                    store(inputs, at, fma(change, damping[i], v))
                elif first == 0:
                    store(changes, at, change)
                else:
                    store(changes, at, load(changes, at) + change)
                prefetch(context, upcoming[TARGETS + i] + column)
            for k in range(AT_ONCE):
                at = batch[noise + np.uint64(k)] + column
                store(context, at, fma(pull[k], damping[NOISE + k], load(context, at)))
    return loss


_SIGNS = np.array([-1] * PAIRS + [1] * (_SCORES - PAIRS), np.float32)
