"""Skip-gram and CBOW by gensim, in its fast `corpus_file` mode, on our vocabulary.

The corpus goes to gensim a round at a time, which bounds the file, and allows progress and checkpoints.
"""

from contextlib import chdir
from functools import partial
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec
from gensim.models.word2vec_inner import MAX_WORDS_IN_BATCH

from hanvec.corpus.encoded import EncodedCorpus, Vocabulary
from hanvec.parallel import workers
from hanvec.train.checkpoint import Checkpoint
from hanvec.train.faults import diverged, no_pairs
from hanvec.train.kernels.maths import key
from hanvec.train.settings import ModelSettings
from hanvec.train.weights import Weights
from hanvec.train.word2vec.chunks import Chunk, divide
from hanvec.train.word2vec.loss import STRETCH, Sample

ROUND = 10_000_000
LINE = 990
# The learning rate ends at this share of its start, as gensim's defaults have it.
LAST_RATE = 0.004


def fit(
    settings: ModelSettings,
    corpus: EncodedCorpus,
    vocabulary: Vocabulary,
    weights: Weights,
    checkpoint: Checkpoint,
) -> list[float]:
    """Train `weights` in place. Returns the loss after each epoch."""
    chunks = (Chunk.read(corpus, vocabulary, span) for span in divide(corpus, STRETCH))
    if all(np.diff(chunk.paragraphs).all() for chunk in chunks):
        raise no_pairs()
    spellings = spell(len(vocabulary.words))
    model = _build(settings, vocabulary, spellings)
    output = model.syn1 if model.hs else model.syn1neg
    model.wv.vectors[:], output[:] = weights.vectors[:, : settings.size], weights.context[:, : settings.size]
    spans, loss = divide(corpus, ROUND), np.zeros(settings.epochs_for(corpus.info["tokens"]))
    state, steps = [model.wv.vectors, output, loss], len(loss) * len(spans)
    rates = np.linspace(settings.rate, settings.rate * LAST_RATE, steps + 1).tolist()
    sample = Sample(settings, corpus, vocabulary, partial(_paths, model) if model.hs else None)
    path = checkpoint.folder / "round.txt"
    for step in checkpoint.steps(
        steps, state, f"{settings.algorithm} (gensim)", len(corpus.ids) / len(spans)
    ):
        epoch, number = divmod(step, len(spans))
        words = write_lines(Chunk.read(corpus, vocabulary, spans[number]), spellings, path)
        # A worker runs up to a batch past its share, so a share must be many batches.
        model.workers = min(workers(), 1 + words // (10 * MAX_WORDS_IN_BATCH))
        model.random.seed(key(settings.seed, step) % 2**32)
        with chdir(path.parent):  # on Windows, gensim hangs on a path that is not ASCII
            model.train(
                corpus_file=path.name,
                total_words=words + model.workers,
                epochs=1,
                start_alpha=rates[step],
                end_alpha=rates[step + 1],
            )
        if number == len(spans) - 1:
            loss[epoch], blind = sample.measure([model.wv.vectors], [output])
            if not loss[epoch] <= 10 * blind:
                raise diverged(settings.rate, epoch, checkpoint)
    weights.vectors[:, : settings.size], weights.context[:, : settings.size] = model.wv.vectors, output
    return loss.tolist()


def spell(words: int) -> np.ndarray:
    """Spell each word as ASCII bytes of one length, and a space.

    gensim's workers start at equal shares of the file's bytes and read equal shares of its words. With words
    of different lengths, they would skip some text and repeat some.
    """
    shifts = np.arange(0, (words - 1).bit_length(), 6)
    digits = ord("0") + (np.arange(words)[:, None] >> shifts & 63)
    return np.column_stack([digits, np.full(words, ord(" "))]).astype(np.uint8)


def write_lines(chunk: Chunk, spellings: np.ndarray, path: Path) -> int:
    """Write a line for each paragraph, or several for a long one, and return the number of tokens written.

    gensim reads lines until it has over 10,000 tokens, and silently skips the known words past the 10,000th.
    With an unknown token in every ten, and lines of under a thousand words, there are never any.
    """
    text = spellings.take(chunk.words, axis=0)
    ends = np.flatnonzero(np.diff(chunk.paragraphs, append=-1))
    text[ends, -1] = ord("\n")
    starts = np.append(0, ends[:-1] + 1)
    for paragraph in np.flatnonzero(ends - starts >= LINE):
        text[starts[paragraph] + LINE - 1 : ends[paragraph] : LINE, -1] = ord("\n")
    unknown = np.frombuffer(b" ".rjust(text.shape[1], b"!"), np.uint8)
    text = np.insert(text, np.arange(0, len(text), 9), unknown, axis=0)
    path.write_bytes(text.data)
    return len(text)


def _build(settings: ModelSettings, vocabulary: Vocabulary, spellings: np.ndarray) -> Word2Vec:
    hierarchical = settings.loss == "hierarchical"
    model = Word2Vec(
        vector_size=settings.size,
        window=settings.window,
        sg=int(settings.algorithm == "skipgram"),
        hs=int(hierarchical),
        negative=0 if hierarchical else settings.negative,
        sample=settings.sample,
        alpha=settings.rate,
        min_count=1,
        sorted_vocab=0,
    )
    names = spellings.tobytes().decode().split()
    model.build_vocab_from_freq(dict(zip(names, vocabulary.seen.tolist(), strict=True)))
    return model


def _paths(model: Word2Vec, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each word's nodes in the hierarchical softmax's tree, and the turn that it takes at each."""
    points, codes = (model.wv.expandos[name][words] for name in ("point", "code"))
    rows = np.zeros((len(words), max(map(len, points), default=0)), np.int64)
    signs = np.zeros(rows.shape)
    for place, (point, code) in enumerate(zip(points, codes, strict=True)):
        rows[place, : len(point)], signs[place, : len(code)] = point, 1.0 - 2 * code
    return rows, signs
