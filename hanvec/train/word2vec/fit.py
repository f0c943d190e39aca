"""Train skip-gram or CBOW by negative sampling: the loop over epochs and rounds that both share."""

import math

import numpy as np

from hanvec.corpus.encoded import EncodedCorpus, Vocabulary
from hanvec.progress import progress
from hanvec.train.checkpoint import Checkpoint
from hanvec.train.faults import diverged, no_pairs
from hanvec.train.kernels.maths import key
from hanvec.train.kernels.pool import ThreadPool
from hanvec.train.kernels.schedule import partition
from hanvec.train.settings import ModelSettings
from hanvec.train.weights import Weights
from hanvec.train.word2vec.cbow import Cbow
from hanvec.train.word2vec.loss import Sample
from hanvec.train.word2vec.skipgram import Skipgram
from hanvec.train.word2vec.windows import Corpus, keep_chances, thresholds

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
    tokens = len(corpus.ids)
    epochs = settings.epochs_for(tokens)
    chances = keep_chances(vocabulary.seen, settings.sample)
    keep = thresholds(vocabulary, chances)
    # A group's rows lie together. Interleaved, a CPU that reads ahead would take rows from other threads.
    group = partition(vocabulary.seen * chances)
    order = np.argsort(group, kind="stable")
    places = np.argsort(order).astype(np.int32)
    rows = np.where(vocabulary.rows < 0, vocabulary.rows, places[vocabulary.rows])
    weights.reorder(order)
    sample, losses, learnt = Sample(settings, corpus, vocabulary), np.zeros(epochs), np.zeros(1, np.int64)
    saved = [weights.vectors, weights.context, losses, learnt]
    resumed = checkpoint.restore(saved)
    with ThreadPool() as pool:
        kind = Skipgram if settings.algorithm == "skipgram" else Cbow
        model = kind(settings, tokens, group[order], vocabulary.seen[order], pool)
        rounds = model.rounds.count
        total = epochs * rounds
        with progress("train", epochs * tokens, "words", resumed * tokens / rounds) as advance:
            for epoch in range(resumed // rounds, epochs):
                seed = key(settings.seed, "epoch", epoch)
                for done, slices in enumerate(model.rounds.epoch(seed), epoch * rounds):
                    if done < resumed:
                        continue
                    # Mapped afresh, which releases the pages read so far.
                    ids, offsets = (np.load(corpus.folder / f"{n}.npy", "r") for n in ("ids", "offsets"))
                    view = Corpus(np.asarray(ids), np.asarray(offsets), rows, keep, settings.window, seed)
                    rate = settings.rate * (1 - (done + 0.5) / total)
                    loss, predictions = model.learn(view, slices, weights, rate, key(seed, done))
                    if not loss <= _HOPELESS * predictions * (1 + settings.negative) * math.log(2):
                        raise diverged(settings.rate, epoch, checkpoint)
                    learnt += predictions
                    if (done + 1) % rounds == 0:
                        losses[epoch] = sample.measure(weights.vectors, weights.context, places)[0]
                        if not math.isfinite(losses[epoch]):  # the round's own last updates can do this
                            raise diverged(settings.rate, epoch, checkpoint)
                    if done + 1 < total:
                        checkpoint.offer(done + 1, saved)
                    advance(tokens / rounds)
    if not learnt.any():
        raise no_pairs()
    weights.reorder(places)
    return losses.tolist()
