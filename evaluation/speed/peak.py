"""`python -m evaluation.speed.peak`: one core's limits, against which the trainers' kernels are judged."""

import timeit
from time import thread_time

import numpy as np

from hanvec.io.jit import kernel
from hanvec.train.kernels.simd import LANES, aligned, fma, load, prefetch, registers, splat, store

CHAINS, AHEAD = 12, 24


@kernel
def multiply_add(values: np.ndarray, rounds: int) -> None:
    """Run independent multiply-adds in registers."""
    sums, factor = registers(CHAINS), load(values, 0)
    for chain in range(CHAINS):
        sums[chain] = load(values, chain)
    for _ in range(rounds):
        for chain in range(CHAINS):
            sums[chain] = fma(sums[chain], factor, factor)
    for chain in range(CHAINS):
        store(values, chain, sums[chain])


@kernel
def touch(matrix: np.ndarray, offsets: np.ndarray) -> None:
    """Read and write the rows at these offsets, each fetched well ahead."""
    for at in range(len(offsets) - AHEAD):
        for column in range(0, matrix.shape[1], LANES):
            prefetch(matrix, offsets[at + AHEAD] + column)
            store(matrix, offsets[at] + column, load(matrix, offsets[at] + column) + splat(1))


if __name__ == "__main__":
    rows, places = aligned(400_000, 7 * LANES), np.random.randint(400_000, size=10**6) * 7 * LANES
    adding = min(timeit.repeat(lambda: multiply_add(rows, 10**7), timer=thread_time, number=1))
    moving = min(timeit.repeat(lambda: touch(rows, places), timer=thread_time, number=1))
    print(
        f"{adding / CHAINS * 100:.3f} ns a multiply-add of 16 lanes, {moving / 7 * 1000:.2f} ns a cache line"
    )
