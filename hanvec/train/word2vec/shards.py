"""Learn a round's steps, with the columns split among the threads (after Ordentlich et al., 2016).

The columns are cut into blocks, and each thread has a shard of both matrices that holds its blocks. It scores
a run's steps over those. A run later, the threads read each other's scores, and each updates its own shard.
So no vector ever moves between cores, and the scores have time to. The blocks are the same for any number of
threads, and their scores are added in one order, so the bytes are the same too.
"""

from typing import NamedTuple

import numpy as np

from hanvec.io.jit import inline, kernel
from hanvec.train.kernels.lockstep import NONE, claim, publish
from hanvec.train.kernels.simd import LANES, aligned, prefetch, prefetch_shared, splat, total
from hanvec.train.weights import Weights
from hanvec.train.word2vec.cbow import average, ring_size, spread
from hanvec.train.word2vec.plan import RUN, Plan
from hanvec.train.word2vec.step import AT_ONCE, BLOCK, NOISE, SIDES, Block, gradients, score, update

# The blocks of a model of up to 256 dimensions. Each block sums its own lanes, so more would be slower.
MOST_THREADS = 4
# A run's learning rate is at most this, over the square of its `repeats`. That slows a list which says one
# word again and again, and hardly any prose. The limit rises with a rate above 0.05, which only a user sets.
_RATE_LIMIT = 10.0
# Spare rows, which keep a thread's working space from the next one's, or reading ahead would steal that.
_GAP = 32
# Scores are kept for this many runs: one is written, two may still be read, and one is made ready.
_RING = 4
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
    """The weights, and the working space for two runs."""

    vectors: Matrices
    context: Matrices
    vector_rates: np.ndarray | None
    context_rates: np.ndarray | None
    edges: np.ndarray
    first_blocks: np.ndarray
    scores: np.ndarray  # by a ring of runs, block and step
    sizes: np.ndarray  # by thread and step: what `gradients` makes of the scores
    # For CBOW: two runs' hidden vectors, their changes, their rates of 1, and rings for each thread.
    hidden: Matrices
    changes: Matrices
    hidden_rates: np.ndarray | None
    sums: np.ndarray

    @classmethod
    def of(cls, weights: Weights, plan: Plan, window: int, threads: int) -> "Shards":
        """View `weights` as shards. They must be `reshard`ed for `threads` before they are used."""
        width, cells = weights.vectors.shape[1], plan.steps.shape[2]
        edges, length = block_edges(width), (SIDES + cells - NOISE) * LANES
        hidden, changes = (shards_of(aligned(2 * RUN + _GAP, width), threads) for _ in range(2))
        return cls(
            vectors=shards_of(weights.vectors, threads),
            context=shards_of(weights.context, threads),
            vector_rates=weights.vector_rates,
            context_rates=weights.context_rates,
            edges=edges,
            first_blocks=first_blocks(width, threads),
            scores=aligned(_RING * len(edges[1:]) * _GAP, length).reshape(_RING, -1, _GAP, length),
            sizes=aligned(threads * _GAP, length).reshape(threads, _GAP, length),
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
    """Take turns: score a run, and then update by the scores of the run before, which all parts have now.

    Each part adds the same errors to its own row of `errors`.
    """
    steps, lengths, cbow = plan.steps, plan.lengths, plan.sides == 1
    run, part = claim(board, thread, NONE)
    while part != NONE:
        old = run - 1  # before the first run, one of the spare ones at the end
        vectors, context, own = shards.vectors[part], shards.context[part], shards.first_blocks[part:]
        scores, ready = shards.scores[run % _RING], shards.scores[old % _RING]
        inputs = shards.hidden[part][run % 2 * RUN :] if cbow else vectors
        fetch(steps[run + 4], False)
        for index in range(own[0], own[1]):
            block = block_of(shards.edges, own[0], index)
            if cbow and lengths[run]:
                average(plan.windows, run, block, vectors, inputs, shards.sums[part, 0])
            for number in range(lengths[run]):
                for other in range(len(ready) if index == own[0] else 0):
                    fetch(ready[other, number], False)
                step, coming = steps[run, number], steps[run + 1, number]
                score(inputs, context, block, step, plan.sides, scores[index, number], coming)
        publish(board, part)
        sizes, error = shards.sizes[part], splat(0)
        safe = min(rate, max(_RATE_LIMIT, 200 * rate) / plan.repeats[old] ** 2)
        for number in range(lengths[old]):
            error = error + gradients(ready, number, steps[old, number], plan.negative, safe, sizes[number])
        errors[part, 0] += total(error)
        rates = shards.hidden_rates if cbow else shards.vector_rates
        inputs = shards.hidden[part][old % 2 * RUN :] if cbow else vectors
        changes = shards.changes[part][old % 2 * RUN :] if cbow else vectors
        for index in range(own[0], own[1]):
            block = block_of(shards.edges, own[0], index)
            for number in range(lengths[old]):
                fetch(shards.scores[(run + 1) % _RING, index, number], True)
                update(
                    inputs, changes, rates, context, shards.context_rates, block, steps[old, number],
                    plan.sides, sizes[number], vectors, steps[run + 2, number],
                )  # fmt: skip
            if cbow and lengths[old]:
                edges = shards.sums[part, 1]
                spread(plan.windows, old, block, vectors, shards.vector_rates, changes, edges, divide)
        run, part = claim(board, thread, part)


@inline
def block_of(edges: np.ndarray, first: int, index: int) -> Block:
    """Return block `index` as it lies in the shard that starts with block `first`."""
    return edges[index] - edges[first], (edges[index + 1] - edges[index]) // LANES


@inline
def fetch(cells: np.ndarray, to_write: bool) -> None:
    """Start fetching an array that another core may hold. That can take as long as a step."""
    for cell in range(0, cells.size, LANES):
        if to_write:
            prefetch(cells, cell)
        else:
            prefetch_shared(cells, cell)
