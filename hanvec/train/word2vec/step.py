"""One step of negative sampling, for skip-gram and CBOW alike.

For an input vector `v`, a target's context vector `u` and noise words' `n`, a prediction's loss is
`-log σ(v·u) - Σ log σ(-v·n)`. A step has 16 inputs. Each predicts one target, or in skip-gram the two that
are equally far to its right and left. All share their noise words, which makes a step two small matrix
products, and fetches each noise row only once.

`score` and `update` work on one block of columns, so narrow that its noise rows fit the registers. Between
them, `gradients` adds up the blocks' scores.
"""

import numpy as np

from hanvec.io.jit import inline
from hanvec.train.kernels.maths import exp
from hanvec.train.kernels.simd import (
    LANES,
    Vector,
    clip,
    fma,
    load,
    masked,
    prefetch,
    registers,
    splat,
    store,
    total,
    totals,
)

# A step is a row of int32: the rows of its inputs and of two sides of targets, for each side a bit for each
# target that counts, and the rows of its noise words. It has a vector of scores for each side and noise word.
SIDES = 2
TARGETS, USED, NOISE = LANES, (1 + SIDES) * LANES, (1 + SIDES) * LANES + SIDES
AT_ONCE = 5  # noise words. A step has a multiple of this many, of which the spare ones do not count.
# The most vectors in a row of a block. Loops over them have this constant length, so that they are unrolled.
BLOCK = 4
Block = tuple[int, int]  # its first column, and its vectors in a row
# A step's inputs are neighbours in the text, so all of them can push a noise word the same way. The sum of
# its step sizes is cut to its share of this, or it would overshoot. That grows rare as the rate falls.
_LARGEST_PUSH = 1.5
_HELD, _DOTS = AT_ONCE * BLOCK, (SIDES + AT_ONCE) * LANES


@inline
def start_of(matrix: np.ndarray, row: int, block: Block) -> int:
    """Return the offset at which a row's part of the block starts."""
    return row * matrix.shape[1] + block[0]


@inline
def has(block: Block, vector: int) -> bool:
    """Return whether a row of the block has this vector. The compiler can see that it has the first."""
    return (vector == 0) | (vector < block[1])


@inline
def pace(rates: np.ndarray | None, row: int) -> Vector:
    """Return the share of its updates that a row takes."""
    return splat(1) if rates is None else splat(rates[row])


@inline
def score(
    inputs: np.ndarray,
    context: np.ndarray,
    block: Block,
    step: np.ndarray,
    sides: int,
    scores: np.ndarray,
    coming: np.ndarray,
) -> None:
    """Fill `scores` with the step's dot products over a block, and fetch the targets of the step `coming`."""
    noise, sums, dots = registers(_HELD), registers(AT_ONCE), registers(_DOTS)
    for first in range(0, len(step) - NOISE, AT_ONCE):
        for k in range(AT_ONCE):
            for c in range(BLOCK):
                at = start_of(context, step[NOISE + first + k], block)
                noise[k * BLOCK + c] = load(context, at + c * LANES * has(block, c))
        for i in range(LANES):
            own, ahead = start_of(inputs, step[i], block), start_of(context, coming[TARGETS + i], block)
            right = start_of(context, step[TARGETS + i], block)
            left = start_of(context, step[sides * LANES + i], block)
            to_right = to_left = splat(0)
            for k in range(AT_ONCE):
                sums[k] = splat(0)
            for c in range(BLOCK):
                if has(block, c):
                    v = load(inputs, own + c * LANES)
                    to_right = fma(v, load(context, right + c * LANES), to_right)
                    to_left = fma(v, load(context, left + c * LANES), to_left)
                    for k in range(AT_ONCE):
                        sums[k] = fma(v, noise[k * BLOCK + c], sums[k])
                    prefetch(context, ahead + c * LANES)
            dots[i], dots[LANES + i] = to_right, to_left
            for k in range(AT_ONCE):
                dots[(SIDES + k) * LANES + i] = sums[k]
        for k in range(SIDES + AT_ONCE):
            store(scores, (k if k < SIDES else first + k) * LANES, totals(dots, k * LANES))


@inline
def gradients(
    scores: np.ndarray, place: int, step: np.ndarray, negative: int, rate: float, sizes: np.ndarray
) -> Vector:
    """Add up the blocks' `scores` for the step at `place` in its run, and fill `sizes` with step sizes.

    Returns how far the scores are on the wrong side of 0, by lanes. That is a cheap lower bound of the loss.
    """
    error, predictions, most = splat(0), splat(0), _LARGEST_PUSH / max(negative, AT_ONCE)
    for number in range(SIDES + negative):
        sign, weight = splat(1), predictions
        if number < SIDES:
            sign, weight = splat(-1), masked(splat(1), step[USED + number])
            predictions = predictions + weight
        dot = splat(0)
        for block in range(len(scores)):
            dot = dot + load(scores[block, place], number * LANES)
        odds = exp(dot * sign)
        error = fma(clip(dot * sign, splat(0), splat(np.inf)), weight, error)
        size = splat(rate) * weight * odds / (splat(1) + odds)
        if number >= SIDES and total(size) > most:
            size = size * splat(most / total(size))
        store(sizes, number * LANES, (splat(0) - sign) * size)
    return error


@inline
def update(
    inputs: np.ndarray,
    changes: np.ndarray,
    input_rates: np.ndarray | None,
    context: np.ndarray,
    context_rates: np.ndarray | None,
    block: Block,
    step: np.ndarray,
    sides: int,
    sizes: np.ndarray,
    vectors: np.ndarray,
    coming: np.ndarray,
) -> None:
    """Move a block of the step's context vectors, and add its inputs' moves to their rows of `changes`.

    In skip-gram, `changes` is `inputs`. In CBOW, its rows are overwritten.
    Meanwhile, fetch the noise rows of the step `coming`, and its words' rows of `vectors`.
    """
    held, words = registers(_HELD), coming if sides == SIDES else coming[TARGETS + LANES :]
    for first in range(0, len(step) - NOISE, AT_ONCE):
        noise, pushes = step[NOISE + first :], sizes[(SIDES + first) * LANES :]
        for at in range(_HELD):
            held[at] = splat(0)
        for i in range(LANES):
            own = start_of(inputs, step[i], block)
            ahead = start_of(context, coming[NOISE + first + i * AT_ONCE // LANES], block)
            for c in range(BLOCK):
                if has(block, c):
                    v = load(inputs, own + c * LANES)
                    for k in range(AT_ONCE):
                        held[k * BLOCK + c] = fma(splat(pushes[k * LANES + i]), v, held[k * BLOCK + c])
                    prefetch(context, ahead + c * LANES)
        # From here on, `held` has the noise rows as they were. With their new values, inputs would only grow.
        for k in range(AT_ONCE):
            at, own_pace = start_of(context, noise[k], block), pace(context_rates, noise[k])
            for c in range(BLOCK):
                if has(block, c):
                    old = load(context, at + c * LANES)
                    store(context, at + c * LANES, fma(held[k * BLOCK + c], own_pace, old))
                    held[k * BLOCK + c] = old
        push, once = registers(AT_ONCE), splat(first == 0)
        kept = 0xFFFF if first or sides == SIDES else 0
        for i in range(LANES):
            own, ahead = start_of(inputs, step[i], block), start_of(vectors, words[i], block)
            right, left = step[TARGETS + i], step[sides * LANES + i]
            right_at, left_at = start_of(context, right, block), start_of(context, left, block)
            to_right, to_left = splat(sizes[i]) * once, splat(sizes[LANES + i]) * once
            own_pace = pace(input_rates, step[i])
            right_size, left_size = to_right * pace(context_rates, right), to_left * pace(context_rates, left)
            for k in range(AT_ONCE):
                push[k] = splat(pushes[k * LANES + i])
            for c in range(BLOCK):
                if has(block, c):
                    v, u = load(inputs, own + c * LANES), load(context, right_at + c * LANES)
                    change = to_right * u
                    store(context, right_at + c * LANES, fma(right_size, v, u))
                    if sides == SIDES:
                        u = load(context, left_at + c * LANES)
                        change = fma(to_left, u, change)
                        store(context, left_at + c * LANES, fma(left_size, v, u))
                    for k in range(AT_ONCE):
                        change = fma(push[k], held[k * BLOCK + c], change)
                    before = masked(load(changes, own + c * LANES), kept)
                    store(changes, own + c * LANES, fma(change, own_pace, before))
                    prefetch(vectors, ahead + c * LANES)
