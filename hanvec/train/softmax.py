"""The textbook word2vec, exact, written to be read beside its equations (Rong, 2014).

A row of `x` is an input: the one-hot vector of a word, or the mean of several. A row of `t` counts the words
to predict from it. Skip-gram has one word in and its context out; CBOW has the context in and one word out.
"""

import numpy as np
from threadpoolctl import threadpool_limits

from hanvec.corpus.encoded import EncodedCorpus, Vocabulary
from hanvec.errors import HanvecError
from hanvec.train.checkpoint import Checkpoint
from hanvec.train.faults import diverged, no_pairs
from hanvec.train.kernels.maths import key
from hanvec.train.settings import ModelSettings
from hanvec.train.weights import Weights
from hanvec.train.word2vec.chunks import NO_WORD, Chunk, divide
from hanvec.train.word2vec.windows import keep_chances

# Every example costs a pass over both matrices: at this many words, some minutes for a million tokens.
MOST_WORDS = 10_000
ROUND = 20_000
LARGEST_BATCH = 256


def one_hot(words: np.ndarray, size: int) -> np.ndarray:
    """Return, for each row of `words`, the sum of its words' one-hot vectors."""
    x = np.zeros((len(words), size), np.float32)
    examples, places = np.nonzero(words != NO_WORD)
    np.add.at(x, (examples, words[examples, places]), 1)
    return x


def examples(
    algorithm: str, centres: np.ndarray, contexts: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the inputs `x` and the targets `t`."""
    centre, context = one_hot(centres[:, None], size), one_hot(contexts, size)
    if algorithm == "skipgram":
        return centre, context
    return context / context.sum(axis=1, keepdims=True), centre


def gradients(
    w: np.ndarray, c: np.ndarray, x: np.ndarray, t: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """Return the loss, and its gradients by the word vectors `w` and the context vectors `c`."""
    h = x @ w  # the hidden layer:  h = Wᵀx
    u = h @ c.T  # each word's score:  u = C h
    u -= u.max(axis=1, keepdims=True)  # changes nothing below, but keeps exp in range
    exps = np.exp(u)
    sums = exps.sum(axis=1, keepdims=True)
    y = exps / sums  # yⱼ = exp(uⱼ) / Σₖ exp(uₖ)
    loss = -np.vdot(t, u - np.log(sums))  # E = −Σⱼ tⱼ log yⱼ
    e = t.sum(axis=1, keepdims=True) * y - t  # ∂E/∂uⱼ = (Σₖ tₖ) yⱼ − tⱼ
    return float(loss), x.T @ (e @ c), e.T @ h  # ∂E/∂W = x (Cᵀe)ᵀ   ∂E/∂C = e hᵀ


def fit(
    settings: ModelSettings,
    corpus: EncodedCorpus,
    vocabulary: Vocabulary,
    weights: Weights,
    checkpoint: Checkpoint,
) -> list[float]:
    """Train `weights` in place. Returns each epoch's mean loss for a predicted word."""
    size = len(vocabulary.words)
    if size > MOST_WORDS:
        raise HanvecError(
            f"loss: softmax scores every word for every example, so it takes at most {MOST_WORDS:,} words, "
            f"and this vocabulary has {size:,}. Set min_count to {vocabulary.counts[MOST_WORDS] + 1} or "
            "more, or use loss: negative."
        )
    w, c = weights.vectors, weights.context
    keep = keep_chances(vocabulary.seen, settings.sample)
    # A batch's steps add up. With the commonest word in it only about twice, they cannot overshoot.
    batch = int(
        np.clip(2 * (keep * vocabulary.seen).sum() / (keep * vocabulary.seen).max(), 1, LARGEST_BATCH)
    )
    spans, epochs = divide(corpus, ROUND), settings.epochs_for(corpus.info["tokens"])
    loss, predictions = np.zeros(epochs), np.zeros(epochs)
    state, steps = [w, c, loss, predictions], epochs * len(spans)
    # One BLAS thread, so that the order of its sums is always the same.
    with threadpool_limits(1), np.errstate(all="ignore"):
        for step in checkpoint.steps(steps, state, settings.algorithm, len(corpus.ids) / len(spans)):
            epoch, number = divmod(step, len(spans))
            random = np.random.RandomState(key(settings.seed, step) % 2**32)
            chunk = Chunk.read(corpus, vocabulary, spans[number]).subsampled(keep, random)
            positions = random.permutation(len(chunk.words))
            for first in range(0, len(positions), batch):
                windows = chunk.windows(positions[first : first + batch], settings.window, random)
                x, t = examples(settings.algorithm, *windows, size)
                batch_loss, by_w, by_c = gradients(w, c, x, t)
                rate = settings.rate * (1 - (step + first / len(positions)) / steps)
                w -= rate * by_w
                c -= rate * by_c
                loss[epoch] += batch_loss
                predictions[epoch] += t.sum()
            # Guessing blindly costs log(size).
            if not loss[epoch] <= 10 * np.log(size) * predictions[epoch]:
                raise diverged(settings.rate, epoch, checkpoint)
    if not predictions.any():
        raise no_pairs()
    return (loss / np.maximum(predictions, 1)).tolist()
