"""List a round's steps ahead of learning them: which rows each one reads, and which of its targets count."""

from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

import numpy as np

from hanvec.io.jit import inline, kernel
from hanvec.train.kernels.maths import draw
from hanvec.train.kernels.simd import LANES
from hanvec.train.word2vec.sampler import noise_word
from hanvec.train.word2vec.step import AT_ONCE, NOISE, SIDES, USED
from hanvec.train.word2vec.windows import SLICES, Corpus, Windows, cut

RUN = 96  # the predictions that are taken from one slice before the next has its turn
_SPARE = 6  # runs at the end, which stay empty. The kernel looks ahead into them.
_SLOTS = 256  # of the table in which a run's words are counted


class Plan(NamedTuple):
    """A round's steps, in runs. Run `r` is from slice `r % SLICES`."""

    steps: np.ndarray  # by run and step
    lengths: np.ndarray  # the steps that each run has; a slice's last runs are short or empty
    # About how many of each run's updates one row takes, at most. They add up unchecked, and could overshoot.
    repeats: np.ndarray
    examples: np.ndarray  # working space, by slice
    windows: Windows
    sides: int  # an input's targets: 1 in CBOW, and `SIDES` in skip-gram
    negative: int

    @classmethod
    def empty(cls, tokens: int, window: int, negative: int, cbow: bool) -> "Plan":
        """Make room for slices of so many `tokens`."""
        sides, most = (1, tokens) if cbow else (SIDES, tokens * window)
        runs, cells = SLICES * -(-most * sides // RUN) + _SPARE, NOISE + -(-negative // AT_ONCE) * AT_ONCE
        return cls(
            steps=np.zeros((runs, RUN // sides // LANES, cells), np.int32),
            lengths=np.zeros(runs, np.int32),
            repeats=np.ones(runs, np.float32),
            examples=np.zeros((SLICES, 1 + SIDES, most + RUN + _SLOTS), np.int32),
            windows=Windows.empty(tokens, window),
            sides=sides,
            negative=negative,
        )

    def fill(self, pool: Executor, corpus: Corpus, slices: np.ndarray, noise: np.ndarray, seed: int) -> int:
        """List the steps of these slices, with words from the alias table `noise`. Counts the predictions."""
        self.lengths[:] = 0
        return sum(pool.map(partial(_fill_slice, self, corpus, noise, seed), range(SLICES), slices))


@kernel
def _fill_slice(
    plan: Plan, corpus: Corpus, noise: np.ndarray, seed: int, number: int, span: np.ndarray
) -> int:
    """Pack a slice's examples into the steps of its runs, draw their noise words, and count predictions."""
    cut(corpus, span[0], span[1], plan.windows, number)
    examples, predictions = plan.examples[number], 0
    if plan.sides == SIDES:
        count = _skipgram_examples(plan.windows, number, corpus.window, examples)
    else:
        count = _cbow_examples(plan.windows, number, corpus.window, examples)
    for lane in range(count, count + LANES):
        examples[0, lane], examples[1, lane], examples[2, lane] = 0, ~0, ~0
    for first in range(0, count, LANES):
        turn, place = divmod(first // LANES, plan.steps.shape[1])
        step = plan.steps[turn * SLICES + number, place]
        plan.lengths[turn * SLICES + number] = place + 1
        for lane in range(LANES):
            step[lane] = examples[0, np.uint64(first + lane)]
        for side in range(SIDES):
            used, cells, words = 0, step[(1 + side) * LANES :], examples[1 + side, first:]
            for lane in range(LANES):
                word = words[lane]
                cells[lane] = max(word, ~word)
                used |= (word >= 0) << lane
                predictions += word >= 0
            step[USED + side] = used
        for k in range(plan.negative):
            step[NOISE + k] = noise_word(noise, draw(seed, (number << 48) + first * plan.negative + k))
    _count_repeats(plan, number, corpus.window, examples, count)
    return predictions


@inline
def _count_repeats(plan: Plan, number: int, window: int, examples: np.ndarray, count: int) -> None:
    """Fill `repeats` for the runs of a slice, from the commonest word in any row of each one's `examples`."""
    length, counts = RUN // plan.sides, examples[0, -_SLOTS:]
    for turn in range(-(-count // length)):
        most = 1
        for row in range(len(examples)):
            for slot in range(_SLOTS):
                counts[slot] = 0
            for word in examples[row, turn * length : min((turn + 1) * length, count)]:
                counts[word & _SLOTS - 1] += word >= 0
                most = max(most, counts[word & _SLOTS - 1])
        # In CBOW, a word that fills the windows also takes each update several times.
        plan.repeats[turn * SLICES + number] = most * (
            SIDES if plan.sides == SIDES else 1 + most * window / RUN
        )


@inline
def _skipgram_examples(windows: Windows, number: int, window: int, examples: np.ndarray) -> int:
    """Fill a column for each centre and distance, and return how many there are.

    A column is the centre, and the words to its right and left. One that is out of reach is given as `~word`.
    Sixteen centres take turns, so that a step seldom has one of them twice.
    """
    words, low, high = windows.words[number], windows.low[number], windows.high[number]
    count, stop = np.uint64(0), windows.spans[number, 1]
    for first in range(windows.spans[number, 0], stop, LANES):
        for distance in range(1, window + 1):
            for centre in range(np.uint64(first), np.uint64(min(first + LANES, stop))):
                before, after = np.int64(centre) - distance, np.int64(centre) + distance
                left, right = before >= low[centre], after < high[centre]
                # Written even if out of reach, and then overwritten: a branch would often be mispredicted.
                examples[0, count] = words[centre]
                examples[1, count] = words[np.uint64(after)] ^ right - 1
                examples[2, count] = words[np.uint64(before)] ^ left - 1
                count += np.uint64(left | right)
    return np.int64(count)  # type: ignore[return-value]


@inline
def _cbow_examples(windows: Windows, number: int, window: int, examples: np.ndarray) -> int:
    """Fill a column for each centre, in whole runs, and return how many there are.

    A column is the centre's row of its run's hidden vectors, the centre, and `~word` for a word that is to
    be fetched. Neighbours go to different steps. In one step, a word would meet the same noise words in all
    of its windows, which costs 0.03 of the mean score.
    """
    words, start, stop = windows.words[number], windows.spans[number, 0], windows.spans[number, 1]
    count = -((start - stop) // RUN) * RUN
    for first in range(0, count, RUN):
        for at in range(RUN):
            row = at % LANES * (RUN // LANES) + at // LANES
            centre, column = start + first + row, np.uint64(first + at)
            examples[0, column] = row
            examples[1, column] = words[np.uint64(centre)] if centre < stop else ~0
            examples[2, column] = ~words[np.uint64(min(centre, stop) + window)]
    return count
