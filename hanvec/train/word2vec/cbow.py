"""CBOW in batches, which take turns between two kinds of job.

1. A share of the columns: add the last batch's gradients to its context words, then average the next batch's
   contexts into hidden vectors. Columns do not mix here, so the number of shares changes nothing.
2. Two groups of words, paired anew for each batch: predict the centres that are in one, with noise words from
   the other, and then the reverse. This writes only those groups' context vectors.
"""

from typing import NamedTuple

import numpy as np

from hanvec.train.kernels.jit import inline, kernel
from hanvec.train.kernels.maths import draw
from hanvec.train.kernels.pool import NONE, Jobs, ThreadPool, claim
from hanvec.train.kernels.simd import LANES, aligned, fma, load, prefetch, splat, store, total
from hanvec.train.settings import ModelSettings
from hanvec.train.weights import Weights
from hanvec.train.word2vec.sampler import NegativeSampler, noise_word
from hanvec.train.word2vec.step import AT_ONCE, NOISE, PAIRS, TARGETS, Scratch, pad, share, step
from hanvec.train.word2vec.windows import SLICES, Corpus, Rounds, Windows, cut, keep_chances

ROUND_TOKENS = 1_000_000
BATCH = 2048
# Within a batch the word vectors are stale, which is safe only while none is in more windows than this.
_MOST_WINDOWS = 256
_AHEAD = 6


class Batches(NamedTuple):
    """A round's batches, a row each. A batch takes a run of centres from every slice."""

    # int64, by group: the row of the hidden vectors in the high half, the word in the low
    centres: np.ndarray
    bounds: np.ndarray  # of the groups
    partners: np.ndarray  # the groups in a random order; neighbours are a pair
    run: int  # the longest run
    length: int  # how many there are


class Buffers(NamedTuple):
    hidden: np.ndarray
    changes: np.ndarray
    sums: np.ndarray  # for each thread, running sums along one run


class Cbow:
    def __init__(
        self, settings: ModelSettings, tokens: int, group: np.ndarray, seen: np.ndarray, pool: ThreadPool
    ) -> None:
        """Each row's word is in a `group`, and `seen` so often in an epoch."""
        self.pool, self.divide = pool, settings.divide_gradient
        self.rounds = Rounds.of(tokens, ROUND_TOKENS)
        self.group, self.noise = group, NegativeSampler.grouped(group, seen, settings.negative)
        kept = seen * keep_chances(seen, settings.sample)
        safe = _MOST_WINDOWS * kept.sum() / (kept.max() * (settings.window + 1))
        run = max(int(min(BATCH, safe)) // SLICES, 1)
        most, groups = -(-self.rounds.slice_tokens // run), len(self.noise.weights)
        self.windows = Windows.empty(self.rounds.slice_tokens, settings.window)
        self.batches = Batches(
            np.zeros((most, SLICES * run), np.int64),
            np.zeros((most, groups + 2), np.int64),
            np.zeros((most, groups), np.int64),
            run,
            0,
        )
        # Spare rows, one for each pair of groups, fill a step's unused places.
        hidden = aligned(SLICES * run + groups, settings.size)
        # A step that takes one pass can overwrite its inputs, and half as much memory moves between threads.
        changes = hidden if settings.negative <= AT_ONCE else aligned(*hidden.shape)
        sums = aligned(pool.size * (run + 2 * settings.window + 2), settings.size)
        self.buffers = Buffers(hidden, changes, sums.reshape(pool.size, -1))
        self.shares = min(pool.size, hidden.shape[1] // LANES)
        self.scratch = Scratch.empty(pool.size, settings.negative)

    def learn(
        self, corpus: Corpus, slices: np.ndarray, weights: Weights, rate: float, seed: int
    ) -> tuple[float, int]:
        """Learn one round. Returns its summed loss and its number of predictions."""
        self.pool.run(_cut, Jobs.independent(SLICES), corpus, slices, self.windows)
        lengths = np.diff(self.windows.spans)
        batches = self.batches._replace(length=int(-(-lengths.max() // self.batches.run)))
        if not batches.length:
            return 0.0, 0
        self.pool.run(_sort, Jobs.independent(batches.length), self.windows, self.group, batches, seed)
        # A job waits for the whole phase before its own.
        phases = np.append(
            np.tile([self.shares, -(-len(self.noise.weights) // 2)], batches.length), self.shares
        )
        after = np.repeat(phases.cumsum() - phases, phases)
        jobs = Jobs(after, np.arange(len(after)) - after)
        losses = np.zeros((batches.length, phases[1]))
        self.pool.run(
            _learn, jobs, self.windows, batches, self.noise, weights, self.buffers, self.shares, self.divide,
            rate, seed, self.scratch, losses,
        )  # fmt: skip
        return sum(losses.ravel().tolist()), int(lengths.sum())


@kernel
def _cut(board: np.ndarray, thread: int, corpus: Corpus, slices: np.ndarray, windows: Windows) -> None:
    job = claim(board, thread, NONE)
    while job != NONE:
        cut(corpus, slices[job, 0], slices[job, 1], windows, job)
        job = claim(board, thread, job)


@inline
def run_of(windows: Windows, number: int, batches: Batches, batch: int) -> tuple[int, int]:
    """The centres that a batch takes from slice `number`."""
    first, length = windows.spans[number, 0], windows.spans[number, 1] - windows.spans[number, 0]
    return first + length * batch // batches.length, first + length * (batch + 1) // batches.length


@kernel
def _sort(
    board: np.ndarray, thread: int, windows: Windows, group: np.ndarray, batches: Batches, seed: int
) -> None:
    job = claim(board, thread, NONE)
    while job != NONE:
        centres, bounds, partners = batches.centres[job], batches.bounds[job], batches.partners[job]
        for place in range(len(bounds)):
            bounds[place] = 0
        # A counting sort. Counts go two places up, so that placing the centres leaves each group's start.
        for placing in range(2):
            for number in range(SLICES):
                start, stop = run_of(windows, number, batches, job)
                for centre in range(start, stop):
                    word = np.uint32(windows.words[number, np.uint64(centre)])
                    cell = np.uint64(group[word] + 2 - placing)
                    if placing:
                        row = number * batches.run + centre - start
                        centres[np.uint64(bounds[cell])] = row << 32 | word
                    bounds[cell] += 1
            if not placing:
                for place in range(len(bounds) - 1):
                    bounds[place + 1] += bounds[place]
        for place in range(len(partners)):
            other = draw(seed, -1 - job * len(partners) - place) % (place + 1)
            partners[place] = partners[other]
            partners[other] = place
        job = claim(board, thread, job)


@kernel
def _learn(
    board: np.ndarray,
    thread: int,
    windows: Windows,
    batches: Batches,
    noise: NegativeSampler,
    weights: Weights,
    buffers: Buffers,
    shares: int,
    divide: bool,
    rate: float,
    seed: int,
    scratch: Scratch,
    losses: np.ndarray,
) -> None:
    parts = weights.vectors.shape[1] // LANES
    job = claim(board, thread, NONE)
    while job != NONE:
        batch, turn = divmod(job, shares + losses.shape[1])
        if turn < shares:
            columns = parts * turn // shares * LANES, parts * (turn + 1) // shares * LANES
            for number in range(SLICES if batch else 0):
                span = run_of(windows, number, batches, batch - 1)
                spread(
                    windows,
                    number,
                    span,
                    columns,
                    weights,
                    buffers.changes,
                    batches.run,
                    buffers.sums[thread],
                    divide,
                )
            for number in range(SLICES if batch < batches.length else 0):
                span = run_of(windows, number, batches, batch)
                average(
                    windows,
                    number,
                    span,
                    columns,
                    weights.vectors,
                    buffers.hidden,
                    batches.run,
                    buffers.sums[thread],
                )
        else:
            pair = turn - shares
            losses[batch, pair] = predict(
                batches, batch, pair, noise, weights, buffers, rate, seed, scratch, thread
            )
        job = claim(board, thread, job)


@inline
def extent(windows: Windows, number: int, span: tuple[int, int]) -> tuple[int, int]:
    """The words that a run's windows cover."""
    first, beyond = span
    for centre in range(np.uint64(span[0]), np.uint64(span[1])):
        first, beyond = min(first, windows.low[number, centre]), max(beyond, windows.high[number, centre])
    return first, beyond


@inline
def average(
    windows: Windows,
    number: int,
    span: tuple[int, int],
    columns: tuple[int, int],
    vectors: np.ndarray,
    hidden: np.ndarray,
    run: int,
    sums: np.ndarray,
) -> None:
    """A window's sum is a difference of running sums, so its cost does not depend on its width."""
    words, width = windows.words[number], vectors.shape[1]
    first, beyond = extent(windows, number, span)
    for column in range(columns[0], columns[1], LANES):
        store(sums, column, splat(0))
    for place in range(first, beyond):
        row, at = words[np.uint64(place)] * width, (place - first) * width
        coming = words[np.uint64(min(place + _AHEAD, len(words) - 1))] * width
        for column in range(columns[0], columns[1], LANES):
            prefetch(vectors, coming + column)
            store(sums, at + width + column, load(sums, at + column) + load(vectors, row + column))
    for centre in range(span[0], span[1]):
        low, high = windows.low[number, np.uint64(centre)], windows.high[number, np.uint64(centre)]
        scale = splat(np.float32(1) / np.float32(high - low - 1))
        left, right, own = (low - first) * width, (high - first) * width, (centre - first) * width
        at = (number * run + centre - span[0]) * width
        for column in range(columns[0], columns[1], LANES):
            before = load(sums, own + column) - load(sums, left + column)
            after = load(sums, right + column) - load(sums, own + width + column)
            store(hidden, at + column, (before + after) * scale)


@inline
def spread(
    windows: Windows,
    number: int,
    span: tuple[int, int],
    columns: tuple[int, int],
    weights: Weights,
    changes: np.ndarray,
    run: int,
    sums: np.ndarray,
    divide: bool,
) -> None:
    """The reverse of `average`: note where each gradient starts and stops applying, then sum along."""
    words, vectors = windows.words[number], weights.vectors
    width = vectors.shape[1]
    first, beyond = extent(windows, number, span)
    for at in range(0, (beyond - first + 1) * width, width):
        for column in range(columns[0], columns[1], LANES):
            store(sums, at + column, splat(0))
    for centre in range(span[0], span[1]):
        low, high = windows.low[number, np.uint64(centre)], windows.high[number, np.uint64(centre)]
        scale = splat(np.float32(1) / np.float32(high - low - 1 if divide else 1))
        left, right, own = (low - first) * width, (high - first) * width, (centre - first) * width
        at = (number * run + centre - span[0]) * width
        for column in range(columns[0], columns[1], LANES):
            prefetch(changes, at + _AHEAD * width + column)
            change = load(changes, at + column) * scale
            store(sums, left + column, load(sums, left + column) + change)
            store(sums, own + column, load(sums, own + column) - change)
            store(sums, own + width + column, load(sums, own + width + column) + change)
            store(sums, right + column, load(sums, right + column) - change)
    for place in range(first, beyond):
        word, at = words[np.uint64(place)], (place - first) * width
        coming = words[np.uint64(min(place + _AHEAD, len(words) - 1))] * width
        damping = splat(share(weights.vector_rates, word))
        for column in range(columns[0], columns[1], LANES):
            prefetch(vectors, coming + column)
            change = load(sums, at + column)
            store(sums, at + width + column, load(sums, at + width + column) + change)
            store(vectors, word * width + column, fma(change, damping, load(vectors, word * width + column)))


@inline
def predict(
    batches: Batches,
    number: int,
    pair: int,
    noise: NegativeSampler,
    weights: Weights,
    buffers: Buffers,
    rate: float,
    seed: int,
    scratch: Scratch,
    thread: int,
) -> float:
    """One pair of groups of batch `number`. Returns their loss."""
    centres, bounds, partners = batches.centres[number], batches.bounds[number], batches.partners[number]
    width, sides = weights.context.shape[1], min(len(partners), 2)
    batch, upcoming = scratch.batches[thread, 0], scratch.batches[thread, 1]
    side, at, stop, partner = -1, 0, 0, 0
    count, weight, drawn, loss = 0, 0.0, (number * len(partners) + pair) << 24, splat(0)
    while True:
        while at == stop and side < sides - 1:
            side += 1
            own, partner = partners[2 * pair + side], partners[2 * pair + sides - 1 - side]
            at, stop = bounds[own], bounds[own + 1]
        coming = min(stop - at, PAIRS)
        for i in range(coming):
            entry = centres[np.uint64(at + i)]
            upcoming[i], upcoming[TARGETS + i] = (entry >> 32) * width, (entry & 0xFFFFFFFF) * width
        first, choices = noise.bounds[partner], noise.bounds[partner + 1] - noise.bounds[partner]
        for k in range(noise.negative):
            upcoming[NOISE + k] = noise_word(noise.table, first, choices, draw(seed, drawn + k)) * width
        at, drawn = at + coming, drawn + noise.negative
        pad(upcoming, coming, noise.negative)
        for i in range(coming, PAIRS):
            upcoming[i] = (SLICES * batches.run + pair) * width
        if count:
            loss = loss + step(
                buffers.hidden, None, buffers.changes, weights.context, weights.context_rates, batch,
                upcoming, count, noise.negative, weight, rate, scratch.scores[thread],
            )  # fmt: skip
        if not coming:
            return total(loss)
        batch, upcoming, count, weight = upcoming, batch, coming, noise.weights[partner]
