"""Skip-gram on the block schedule.

A round first sorts each slice's (word, context) pairs into blocks. Then a job learns two blocks: one word
group with two context groups, each of which lends the other its noise words. So it writes only rows that it
has to itself.
"""

from typing import NamedTuple

import numpy as np

from hanvec.train.kernels.jit import inline, kernel
from hanvec.train.kernels.maths import draw, key, shuffled
from hanvec.train.kernels.pool import NONE, Jobs, ThreadPool, claim
from hanvec.train.kernels.schedule import GROUPS, in_turn, waves
from hanvec.train.kernels.simd import prefetch, splat, total
from hanvec.train.settings import ModelSettings
from hanvec.train.weights import Weights
from hanvec.train.word2vec.sampler import NegativeSampler, expect_noise, noise_word
from hanvec.train.word2vec.step import NOISE, PAIRS, TARGETS, Scratch, pad, step
from hanvec.train.word2vec.windows import SLICES, Corpus, Rounds, Windows, cut

# About how many pairs a round holds. More reuse rows while they are cached; fewer mix the groups better.
ROUND_PAIRS = 3_000_000
# Two context groups make a word group, since a job takes two.
_WORD_GROUPS = GROUPS // 2
_BLOCKS = _WORD_GROUPS * GROUPS


class Pairs(NamedTuple):
    """A round's pairs, a row a slice. Block `b` of slice `s` lies between `bounds[s, b : b + 2]`."""

    pairs: np.ndarray  # int64: the word in the high half, its context in the low
    bounds: np.ndarray


class Skipgram:
    def __init__(
        self, settings: ModelSettings, tokens: int, group: np.ndarray, seen: np.ndarray, pool: ThreadPool
    ) -> None:
        """Each row's word is in a `group`, and `seen` so often in an epoch."""
        self.pool = pool
        self.rounds = Rounds.of(tokens, ROUND_PAIRS // (settings.window + 1))
        self.group, self.noise = group, NegativeSampler.grouped(group, seen, settings.negative)
        self.plan = waves(min(len(self.noise.weights), _WORD_GROUPS))
        self.jobs = in_turn(self.plan)
        length = self.rounds.slice_tokens
        self.windows = Windows.empty(length, settings.window)
        self.pairs = Pairs(
            np.zeros((SLICES, 2 * settings.window * length), np.int64),
            np.zeros((SLICES, _BLOCKS + 32), np.int64),
        )
        self.scratch = Scratch.empty(pool.size, settings.negative)

    def learn(
        self, corpus: Corpus, slices: np.ndarray, weights: Weights, rate: float, seed: int
    ) -> tuple[float, int]:
        """Learn one round. Returns its summed loss and its number of predictions."""
        couples = shuffled(len(self.noise.weights), key(seed, "blocks")).reshape(len(self.plan), -1)
        blocks = np.column_stack([self.jobs.homes, couples[self.plan.ravel()]])
        losses = np.zeros(len(blocks))
        self.pool.run(_sort, Jobs.independent(SLICES), corpus, slices, self.windows, self.group, self.pairs)
        self.pool.run(
            _learn, self.jobs, blocks, self.pairs, self.noise, weights, rate, seed, self.scratch, losses
        )
        return sum(losses.tolist()), int(self.pairs.bounds[:, _BLOCKS].sum())


@kernel
def _sort(
    board: np.ndarray,
    thread: int,
    corpus: Corpus,
    slices: np.ndarray,
    windows: Windows,
    group: np.ndarray,
    out: Pairs,
) -> None:
    job = claim(board, thread, NONE)
    while job != NONE:
        cut(corpus, slices[job, 0], slices[job, 1], windows, job)
        words, low, high = windows.words[job], windows.low[job], windows.high[job]
        pairs, bounds = out.pairs[job], out.bounds[job]
        for block in range(_BLOCKS + 2):
            bounds[block] = 0
        # A counting sort. Counts go two places up, so that placing the pairs leaves each block's start.
        for placing in range(2):
            for centre in range(np.uint64(windows.spans[job, 0]), np.uint64(windows.spans[job, 1])):
                word = np.uint32(words[centre])
                row = group[word] % _WORD_GROUPS * GROUPS + 2 - placing
                for j in range(low[centre], high[centre] - 1):
                    other = np.uint32(words[np.uint64(j + (j >= np.int64(centre)))])
                    place = np.uint64(row + group[other])
                    if placing:
                        pairs[np.uint64(bounds[place])] = np.int64(word) << 32 | other
                    bounds[place] += 1
            if not placing:
                for block in range(_BLOCKS + 1):
                    bounds[block + 1] += bounds[block]
        job = claim(board, thread, job)


@kernel
def _learn(
    board: np.ndarray,
    thread: int,
    blocks: np.ndarray,
    pairs: Pairs,
    noise: NegativeSampler,
    weights: Weights,
    rate: float,
    seed: int,
    scratch: Scratch,
    losses: np.ndarray,
) -> None:
    """A row of `blocks` is a job's word group, and then its context groups."""
    sides = blocks.shape[1] - 1
    job = claim(board, thread, NONE)
    while job != NONE:
        for side in range(sides):
            block, partner = blocks[job, 0] * GROUPS + blocks[job, 1 + side], blocks[job, sides - side]
            losses[job] += learn_block(pairs, block, partner, noise, weights, rate, seed, scratch, thread)
        job = claim(board, thread, job)


@inline
def learn_block(
    pairs: Pairs,
    block: int,
    partner: int,
    noise: NegativeSampler,
    weights: Weights,
    rate: float,
    seed: int,
    scratch: Scratch,
    thread: int,
) -> float:
    """Learn a block's pairs against noise words from the group `partner`. Returns their loss."""
    vectors, context, vector_rates, context_rates = weights
    width, scores = vectors.shape[1], scratch.scores[thread]
    first, choices = noise.bounds[partner], noise.bounds[partner + 1] - noise.bounds[partner]
    batch, upcoming = scratch.batches[thread, 0], scratch.batches[thread, 1]
    number, at, stop = -1, 0, 0
    count, drawn, loss = 0, block << 40, splat(0)
    while True:
        coming = 0
        while coming < PAIRS and (at < stop or number < SLICES - 1):
            if at == stop:
                number += 1
                at, stop = pairs.bounds[number, block], pairs.bounds[number, block + 1]
                continue
            prefetch(pairs.pairs, number * pairs.pairs.shape[1] + at + 2 * PAIRS)
            pair = pairs.pairs[np.uint64(number), np.uint64(at)]
            upcoming[coming], upcoming[TARGETS + coming] = (
                (pair >> 32) * width,
                (pair & 0xFFFFFFFF) * width,
            )
            coming, at = coming + 1, at + 1
        for k in range(noise.negative):
            upcoming[NOISE + k] = noise_word(noise.table, first, choices, draw(seed, drawn + k)) * width
            expect_noise(noise.table, first, choices, draw(seed, drawn + noise.negative + k))
        drawn += noise.negative
        pad(upcoming, coming, noise.negative)
        if count:
            loss = loss + step(
                vectors, vector_rates, None, context, context_rates, batch, upcoming, count,
                noise.negative, noise.weights[partner], rate, scores,
            )  # fmt: skip
        if not coming:
            return total(loss)
        batch, upcoming, count = upcoming, batch, coming
