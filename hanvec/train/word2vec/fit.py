"""Train skip-gram or CBOW by negative sampling: the loop over epochs and rounds."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from hanvec.corpus.encoded import EncodedCorpus, Vocabulary
from hanvec.parallel import workers
from hanvec.train.checkpoint import Checkpoint
from hanvec.train.faults import diverged, no_pairs
from hanvec.train.kernels.lockstep import in_lockstep
from hanvec.train.kernels.maths import key
from hanvec.train.kernels.simd import LANES
from hanvec.train.settings import ModelSettings
from hanvec.train.weights import Weights
from hanvec.train.word2vec.loss import Sample
from hanvec.train.word2vec.plan import Plan
from hanvec.train.word2vec.sampler import alias_table, noise_mass
from hanvec.train.word2vec.shards import MOST_THREADS, Shards, learn, reshard
from hanvec.train.word2vec.windows import Corpus, Rounds, thresholds

# About how many predictions a round holds, at most.
ROUND = 2_000_000
# A round whose loss is this many times that of guessing has diverged, though it may still be finite.
_HOPELESS = 5


def fit(
    settings: ModelSettings,
    corpus: EncodedCorpus,
    vocabulary: Vocabulary,
    weights: Weights,
    checkpoint: Checkpoint,
) -> list[float]:
    """Train `weights` in place. Returns the loss after each epoch."""
    tokens, cbow, window = len(corpus.ids), settings.algorithm == "cbow", settings.window
    keep = thresholds(vocabulary, settings.sample)
    noise = alias_table(noise_mass(vocabulary.seen))
    rounds = Rounds.of(tokens, ROUND // (1 if cbow else window + 1))
    threads = min(workers(), MOST_THREADS, weights.vectors.shape[1] // LANES)
    plan = Plan.empty(rounds.slice_tokens, window, settings.negative, cbow)
    shards, sample = (
        Shards.of(weights, plan, window, threads),
        Sample(settings, corpus, vocabulary),
    )
    losses, learnt, layout = np.zeros(settings.epochs_for(tokens)), np.zeros(1, int), np.ones(1, int)
    state, total = [weights.vectors, weights.context, losses, learnt, layout], len(losses) * rounds.count
    with ThreadPoolExecutor(threads) as pool:
        for done in checkpoint.steps(total, state, "train", tokens / rounds.count):
            _lay_out(weights, layout, threads)
            epoch, number = divmod(done, rounds.count)
            # Mapped afresh, which releases the pages read so far.
            ids, offsets = (np.asarray(np.load(corpus.folder / f"{n}.npy", "r")) for n in ("ids", "offsets"))
            view = Corpus(ids, offsets, vocabulary.rows, keep, window, key(settings.seed), epoch)
            slices = rounds.slices(key(settings.seed, "epoch", epoch), number)
            predictions = plan.fill(pool, view, slices, noise, key(settings.seed, "noise", done))
            learnt += predictions
            # One turn more, which only updates by the last run's scores.
            turns = np.flatnonzero(plan.lengths).max(initial=0) + 2
            rate, errors = settings.rate * (1 - (done + 0.5) / total), np.zeros((threads, 16))
            in_lockstep(pool, threads, turns, learn, plan, shards, settings.divide_gradient, rate, errors)
            if number == rounds.count - 1:
                losses[epoch], _ = sample.measure(shards.vectors, shards.context)
            hopeless = _HOPELESS * predictions * (1 + settings.negative) * math.log(2)
            if not (errors[0, 0] <= hopeless and math.isfinite(losses[epoch])):
                raise diverged(settings.rate, epoch, checkpoint)
    if not learnt.any():
        raise no_pairs()
    _lay_out(weights, layout, 1)
    return losses.tolist()


def _lay_out(weights: Weights, layout: np.ndarray, threads: int) -> None:
    """Shard the weights for so many threads. `layout` says for how many they are, also in a checkpoint."""
    if layout[0] != threads:
        reshard(weights.vectors, layout[0], threads)
        reshard(weights.context, layout[0], threads)
        layout[0] = threads
