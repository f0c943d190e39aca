"""Learn a round's steps in batches, with the columns split among the threads (after Ordentlich et al., 2016).

The columns are cut into blocks, and each thread has a shard of both matrices that holds its blocks. It scores
a batch's steps over those. The threads then read each other's scores, and each updates its own shard. So no
vector ever moves between cores, and the text is learnt in its own order. The blocks are the same for any
number of threads, and their scores are added in one order, so the bytes are the same too.
"""

from typing import NamedTuple

import numpy as np

from hanvec.train.kernels.jit import kernel
from hanvec.train.kernels.lockstep import NONE, claim
from hanvec.train.kernels.simd import LANES, aligned, prefetch, splat, total
from hanvec.train.weights import Weights
from hanvec.train.word2vec.cbow import average, ring_size, spread
from hanvec.train.word2vec.plan import RUN, Plan
from hanvec.train.word2vec.step import AT_ONCE, BLOCK, NOISE, SIDES, gradients, score, update

# The blocks of a model of up to 256 dimensions. Each block sums its own lanes, so more would be slower.
MOST_THREADS = 4
# A run's learning rate is at most this, over the square of its `repeats`. That slows a list which says one
# word again and again, and hardly any prose. The limit rises with a rate above 0.05, which only a user sets.
_RATE_LIMIT = 10.0
# Spare rows, which keep a thread's working space from the next one's, or reading ahead would steal that.
_GAP = 32
Matrices = tuple[np.ndarray, ...]  # one for each thread


def block_edges(width: int) -> np.ndarray:
    """Return the column at which each block starts, and then the end."""
    vectors = width // LANES
    count = min(vectors, MOST_THREADS * -(-vectors // (MOST_THREADS * BLOCK)))
    return vectors * np.arange(count + 1) // count * LANES


def first_blocks(width: int, threads: int) -> np.ndarray:
    """Return the first block of each thread, and then their number. Threads past `threads` have none."""
    return (len(block_edges(width)) - 1) * np.arange(MOST_THREADS + 1).clip(max=threads) // threads


def shards_of(matrix: np.ndarray, threads: int) -> Matrices:
    """View the memory of an `aligned` matrix as its shards, one after the other.

    Were they side by side, a processor that reads ahead would take the rows of other threads.
    """
    edges = block_edges(matrix.shape[1])[first_blocks(matrix.shape[1], threads)]
    return tuple(
        part.reshape(len(matrix), -1) for part in np.split(matrix.ravel(), len(matrix) * edges[1:-1])
    )


def reshard(matrix: np.ndarray, before: int, after: int) -> None:
    """Rearrange a matrix in place, from the shards of so many threads to those of so many."""
    columns = np.hstack(shards_of(matrix, before))
    for shard in shards_of(matrix, after):
        shard[:], columns = np.hsplit(columns, [shard.shape[1]])


class Shards(NamedTuple):
    """The weights, and the working space for batches of `runs` runs."""

    vectors: Matrices
    context: Matrices
    vector_rates: np.ndarray | None
    context_rates: np.ndarray | None
    edges: np.ndarray
    first_blocks: np.ndarray
    runs: int
    scores: np.ndarray  # by the batch's parity, run, step and block
    sizes: np.ndarray  # by thread, run and step: what `gradients` makes of the scores
    # For CBOW: a batch's hidden vectors, their changes, their rates of 1, and rings for each thread.
    hidden: Matrices
    changes: Matrices
    hidden_rates: np.ndarray | None
    sums: np.ndarray

    @classmethod
    def of(cls, weights: Weights, plan: Plan, runs: int, window: int, threads: int) -> "Shards":
        """View `weights` as shards. They must be `reshard`ed for `threads` before they are used."""
        width, (_, steps, cells) = weights.vectors.shape[1], plan.steps.shape
        edges, length = block_edges(width), (SIDES + cells - NOISE) * LANES
        hidden, changes = (shards_of(aligned(runs * RUN + _GAP, width), threads) for _ in range(2))
        return cls(
            vectors=shards_of(weights.vectors, threads),
            context=shards_of(weights.context, threads),
            vector_rates=weights.vector_rates,
            context_rates=weights.context_rates,
            edges=edges,
            first_blocks=first_blocks(width, threads),
            runs=runs,
            scores=aligned(2 * runs * steps * (len(edges) - 1), length).reshape(2, runs, steps, -1, length),
            sizes=aligned(threads * (runs + _GAP) * steps, length).reshape(threads, -1, steps, length),
            hidden=hidden,
            # With one pass over a step's noise words, its inputs can be overwritten, which spares the cache.
            changes=hidden if plan.negative <= AT_ONCE else changes,
            hidden_rates=None if weights.vector_rates is None else np.ones(RUN, np.float32),
            sums=aligned(threads * 4, ring_size(window)).reshape(threads, 4, -1),
        )


@kernel
def learn(
    board: np.ndarray, thread: int, plan: Plan, shards: Shards, divide: bool, rate: float, errors: np.ndarray
) -> None:
    """Work on batches: for each run, update by the last batch's scores, and then score this batch's.

    Each part adds the same errors to its own row of `errors`.
    """
    steps, lengths, cbow = plan.steps, plan.lengths, plan.sides == 1
    batch, part = claim(board, thread, NONE)
    while part != NONE:
        first, sizes, error = batch * shards.runs, shards.sizes[part], splat(0)
        for place in range(shards.runs):
            old = first + place - shards.runs  # before the first batch, one of the spare runs at the end
            safe = min(rate, max(_RATE_LIMIT, 200 * rate) / plan.repeats[old] ** 2)
            for number in range(lengths[old]):
                scores = shards.scores[1 - batch % 2, place, number]
                error = error + gradients(
                    scores, steps[old, number], plan.negative, safe, sizes[place, number]
                )
        errors[part, 0] += total(error)
        vectors, context, own = shards.vectors[part], shards.context[part], shards.first_blocks[part:]
        rates = shards.hidden_rates if cbow else shards.vector_rates
        for place in range(shards.runs):
            run, old = first + place, first + place - shards.runs
            inputs = shards.hidden[part][place * RUN :] if cbow else vectors
            changes = shards.changes[part][place * RUN :] if cbow else vectors
            for cell in range(0, steps[0].size, LANES):
                prefetch(steps[run + 3], cell)
            for index in range(own[0], own[1]):
                start, stop = shards.edges[index], shards.edges[index + 1]
                block = start - shards.edges[own[0]], (stop - start) // LANES
                for number in range(lengths[old]):
                    update(
                        inputs, changes, rates, context, shards.context_rates, block, steps[old, number],
                        plan.sides, sizes[place, number], vectors, steps[run + 1, number],
                    )  # fmt: skip
                if cbow and lengths[old]:
                    edges = shards.sums[part, 1]
                    spread(plan.windows, old, block, vectors, shards.vector_rates, changes, edges, divide)
                if cbow and lengths[run]:
                    average(plan.windows, run, block, vectors, inputs, shards.sums[part, 0])
                for number in range(lengths[run]):
                    scores = shards.scores[batch % 2, place, number, index]
                    score(
                        inputs, context, block, steps[run, number], plan.sides, scores, steps[run + 1, number]
                    )
        batch, part = claim(board, thread, part)
