"""GloVe (Pennington, Socher and Manning, 2014): fit the logarithms of co-occurrence counts.

    cost = ½ Σ f(Xᵢⱼ) (wᵢ·cⱼ + bᵢ + b'ⱼ − log Xᵢⱼ)²        f(x) = min(1, x / x_max) ^ alpha

by AdaGrad, with one accumulator for each vector and one for each bias.
"""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from hanvec.corpus.encoded import EncodedCorpus, Vocabulary
from hanvec.io.files import remove, staged
from hanvec.io.jit import inline, kernel
from hanvec.parallel import workers
from hanvec.train.checkpoint import Checkpoint
from hanvec.train.faults import diverged, no_pairs
from hanvec.train.glove import cooccurrence
from hanvec.train.glove.cooccurrence import GROUPS
from hanvec.train.kernels.maths import draw, exp, key, log, shuffled
from hanvec.train.kernels.simd import LANES, aligned, clip, fma, load, prefetch, splat, store, total
from hanvec.train.settings import ModelSettings
from hanvec.train.weights import Weights

RECORD = np.dtype([("word", "<i4"), ("context", "<i4"), ("log", "<f4"), ("weight", "<f4")])
# The columns of a row's scalars. A fourth keeps each row within one cache line.
BIAS, BIAS_SQUARES, SQUARES = 0, 1, 2
# How many records ahead their rows are fetched.
AHEAD = 6
# A block is learnt one tile at a time: so many words by so many contexts, whose rows fit a core's cache.
TILE = 1024

Rows = tuple[int, int]  # a word's row of the matrix, and a context's
Sums = tuple[float, float, float]  # w·c, w·w and c·c


@dataclass(frozen=True)
class Records:
    """The counts, in a file of `RECORD`s. A block below the diagonal is its mirror image, read backwards."""

    path: Path
    spans: np.ndarray  # by word group and context group: the block's first record, and the one after its last

    @classmethod
    def count(
        cls, settings: ModelSettings, corpus: EncodedCorpus, vocabulary: Vocabulary, folder: Path
    ) -> "Records":
        """Count the corpus into `folder`, unless an interrupted run has left the finished records there."""
        path, index = folder / "records.bin", folder / "spans.npy"
        if index.exists() and path.exists():
            records = cls(path, np.load(index))
            if path.stat().st_size == records.spans.max() * RECORD.itemsize:
                return records
        remove(index)
        spans, lock = np.zeros((GROUPS, GROUPS, 2), np.int64), threading.Lock()

        def append(block: cooccurrence.Block) -> None:
            records = shuffled_records(block, settings)
            with lock:
                first = file.tell() // RECORD.itemsize
                spans[block.groups] = spans[block.groups[::-1]] = first, first + len(records)
                file.write(records.data)

        with path.open("wb") as file:
            cooccurrence.count(corpus, vocabulary.rows, settings.window, folder / "spill", append)
            file.flush()
            os.fsync(file.fileno())  # the index must not outlive the records in a power cut
        with staged(index) as draft, draft.open("wb") as file:
            np.save(file, spans)
        return cls(path, spans)

    def __len__(self) -> int:
        return int(np.diff(self.spans).sum())


def shuffled_records(block: cooccurrence.Block, settings: ModelSettings) -> np.ndarray:
    """Return a block's records, tile after tile, and in a random order within each."""
    size = len(block.counts)
    logs, weights = np.ones((2, size + LANES), np.float32)
    logs[:size] = block.counts
    _weigh(logs, weights, float(settings.x_max), settings.alpha)
    records = np.empty(size, RECORD)
    _shuffle(block.words, block.contexts, logs, weights, key(settings.seed, *block.groups), records)
    across = block.contexts.max(initial=0) // TILE + 1
    tiles = records["word"] // TILE * across + records["context"] // TILE
    # NumPy sorts the smallest types by radix.
    return records.take(np.argsort(tiles.astype(np.min_scalar_type(tiles.max(initial=0))), stable=True))


def layout(words: int, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Make a matrix of word vectors and then context vectors, its scalars, and each word's row in a half.

    A group's rows lie together, so a block's rows spread evenly over the cache.
    """
    height = -(-words // GROUPS)
    scalars = np.ones((2 * GROUPS * height, 4), np.float32)
    scalars[:, BIAS] = 0
    numbers = np.arange(words)
    return aligned(len(scalars), size), scalars, numbers % GROUPS * height + numbers // GROUPS


def waves() -> np.ndarray:
    """Return the context group that each word group meets in each wave.

    A wave's blocks share no rows, so threads can learn them in any order.
    """
    bits = GROUPS.bit_length() - 1
    flips = [int(f"{wave:0{bits}b}"[::-1], 2) for wave in range(GROUPS)]
    return np.bitwise_xor.outer(flips, np.arange(GROUPS))


def fit(
    settings: ModelSettings,
    corpus: EncodedCorpus,
    vocabulary: Vocabulary,
    weights: Weights,
    checkpoint: Checkpoint,
) -> list[float]:
    """Train `weights` in place. Returns each epoch's cost, averaged over the records."""
    records = Records.count(settings, corpus, vocabulary, checkpoint.folder)
    if not len(records):
        raise no_pairs()
    matrix, scalars, rows = layout(len(vocabulary.words), settings.size)
    matrix[rows], matrix[len(matrix) // 2 + rows] = weights.vectors, weights.context
    loss = np.zeros(settings.epochs_for(corpus.info["tokens"]))
    steps = checkpoint.steps(
        len(loss) * GROUPS, [matrix, scalars, loss], "glove", len(records) / GROUPS, "pairs"
    )
    with ThreadPoolExecutor(workers()) as pool:
        for step in steps:
            epoch, wave = divmod(step, GROUPS)
            contexts = shuffled(GROUPS, key(settings.seed, "glove", epoch))[waves()[wave]]
            blocks = np.column_stack([range(GROUPS), contexts, records.spans[range(GROUPS), contexts]])
            # Mapped anew for each wave, so that the pages of earlier waves do not stay in this process.
            mapped = np.asarray(np.memmap(records.path, RECORD, "r"))
            learn = partial(_learn_block, mapped, matrix, scalars, settings.size, settings.rate)
            loss[epoch] += sum(pool.map(learn, blocks)) / len(records)
            if not loss[epoch] < 1e4:
                raise diverged(settings.rate, epoch, checkpoint)
    # Written straight into place. NumPy's default mode would make a third copy of each matrix first.
    matrix.take(rows, axis=0, out=weights.vectors, mode="clip")
    matrix.take(len(matrix) // 2 + rows, axis=0, out=weights.context, mode="clip")
    return loss.tolist()


@kernel
def _weigh(counts: np.ndarray, weights: np.ndarray, x_max: float, alpha: float) -> None:
    """Turn `counts` into their logarithms, and fill `weights`."""
    for at in range(0, len(counts) - LANES, LANES):
        count = load(counts, at)
        share = clip(count / splat(x_max), splat(1e-30), splat(1))
        store(weights, at, exp(splat(alpha) * log(share)))
        store(counts, at, log(count))


@kernel
def _shuffle(
    words: np.ndarray, contexts: np.ndarray, logs: np.ndarray, weights: np.ndarray, seed: int, out: np.ndarray
) -> None:
    for at in range(len(out)):
        other = (draw(seed, at) >> 32) * (at + 1) >> 31
        out[at] = out[other]
        record = out[other]
        record.word, record.context, record.log, record.weight = (
            words[at],
            contexts[at],
            logs[at],
            weights[at],
        )


@inline
def rows_of(records: np.ndarray, at: int, block: np.ndarray, height: int) -> Rows:
    """Return the two rows of the matrix that a record of `block` trains."""
    word, context = records[at].word, records[at].context
    if block[0] > block[1]:
        word, context = context, word
    return block[0] * height + word, (GROUPS + block[1]) * height + context


@kernel
def _learn_block(
    records: np.ndarray, matrix: np.ndarray, scalars: np.ndarray, size: int, rate: float, block: np.ndarray
) -> float:
    """Learn a block's records, and return their cost. `block` holds its two groups, and then its span."""
    height, cost, last = len(matrix) // (2 * GROUPS), 0.0, block[3] - 1
    if last < block[2]:
        return cost
    rows = rows_of(records, block[2], block, height)
    sums = sweep(matrix, rows, np.float32(0), np.float32(0), rows, rows)
    for at in range(block[2], block[3]):
        following = rows_of(records, min(at + 1, last), block, height)
        coming = rows_of(records, min(at + AHEAD, last), block, height)
        prefetch(scalars, coming[0] * scalars.shape[1])
        prefetch(scalars, coming[1] * scalars.shape[1])
        record = records[at]
        word_step, context_step, one = adagrad(scalars, rows, sums, record.log, record.weight, size, rate)
        sums = sweep(matrix, rows, word_step, context_step, following, coming)
        rows, cost = following, cost + one
    return cost


@inline
def adagrad(
    scalars: np.ndarray, rows: Rows, sums: Sums, target: float, weight: float, size: int, rate: float
) -> tuple[float, float, float]:
    """Update one record's biases, and return its two vectors' step sizes and its cost before."""
    (word, context), (product, word_squares, context_squares) = rows, sums
    error = product + (scalars[word, BIAS] + scalars[context, BIAS] - target)
    gradient = weight * error
    step = np.float32(rate) * gradient
    word_step = -step / np.sqrt(scalars[word, SQUARES])
    context_step = -step / np.sqrt(scalars[context, SQUARES])
    # As in Stanford's program, a vector's accumulator sums squared steps, and the biases' rate is 1.
    mean_square = step * step * np.float32(1 / size)
    for row, other_squares in ((word, context_squares), (context, word_squares)):
        scalars[row, SQUARES] += mean_square * other_squares
        scalars[row, BIAS] -= gradient / np.sqrt(scalars[row, BIAS_SQUARES])
        scalars[row, BIAS_SQUARES] += gradient * gradient
    return word_step, context_step, 0.5 * gradient * error


@inline
def sweep(
    matrix: np.ndarray, rows: Rows, word_step: float, context_step: float, following: Rows, coming: Rows
) -> Sums:
    """Move each of `rows` along the other, return the sums of the `following`, and fetch the `coming`.

    In one loop, so that the arithmetic runs while memory is waited for.
    """
    width = matrix.shape[1]
    products = word_squares = context_squares = splat(0)
    for column in range(0, width, LANES):
        w, c = load(matrix, rows[0] * width + column), load(matrix, rows[1] * width + column)
        store(matrix, rows[0] * width + column, fma(splat(word_step), c, w))
        store(matrix, rows[1] * width + column, fma(splat(context_step), w, c))
        w, c = load(matrix, following[0] * width + column), load(matrix, following[1] * width + column)
        products = fma(w, c, products)
        word_squares, context_squares = fma(w, w, word_squares), fma(c, c, context_squares)
        prefetch(matrix, coming[0] * width + column)
        prefetch(matrix, coming[1] * width + column)
    return total(products), total(word_squares), total(context_squares)
