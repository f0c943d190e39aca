"""Train one model: an encoded corpus in, a model folder out."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from hanvec.corpus.encoded import EncodedCorpus
from hanvec.io.files import read_json, remove, sha256
from hanvec.model.folder import Model, read_model, write_model
from hanvec.model.pooling import FIXED, FIXED_IF_FUSED, with_pooling
from hanvec.train.checkpoint import Checkpoint, training_key
from hanvec.train.settings import ENCODED_WORDS, ModelSettings
from hanvec.train.start import Start
from hanvec.train.weights import Weights

# Keys that act only once the words' vectors have been learnt.
_FINISHING = {"characters", "encoder", "encoder_weight", "encoder_words", "pooling"}


def train(
    settings: ModelSettings,
    corpus: Path,
    out: Path,
    work: Path,
    start: Path | None = None,
    shared: Path | None = None,
    encoder: Path | None = None,
) -> Model:
    """Train a model on the encoded `corpus`, and write it to `out`.

    `work` is this model's own folder for checkpoints and encoded words. `start` and `encoder` are as
    `ModelSettings.paths` gives them. The folder `shared` keeps the latest learnt vectors, so that a training
    which differs only in its finishing steps need not learn them again.
    """
    settings.check_installed()
    encoded = EncodedCorpus(corpus)
    parameters = settings.parameters(encoded.info["tokens"])
    inputs = [encoded.info["hash"], start and sha256(start)]
    checkpoint = Checkpoint(work, [parameters, *inputs])
    cache = work / ENCODED_WORDS
    # The encoder is loaded first, so that a wrong name fails before the training and not after it.
    fuse = _fuser(settings, encoder or settings.encoder, cache) if settings.encoder_weight else None
    if settings.algorithm == "bert":
        from hanvec.train.encoder import distil

        vocabulary = encoded.vocabulary(settings.min_count)
        vectors = distil(encoder or settings.encoder, vocabulary.words, settings.size, cache)
        model = Model(vocabulary.words, vocabulary.counts, vectors, {"loss": []})
    elif settings.vectors:
        from hanvec.train.imported import imported

        model = imported(start or Path(settings.vectors), corpus / "text", settings.limit, settings.encoding)
    else:
        learn = partial(_learn, settings, encoded, start, checkpoint)
        learning = {key: value for key, value in parameters.items() if key not in _FINISHING}
        # Which of a starting model's arrays are continued from depends on whether this one is blended.
        key = [learning, *inputs, start and settings.blended]
        model = _learn_once(learn, shared, key, corpus / "text") if shared else learn()
    if settings.characters:
        from hanvec.train.characters import with_characters

        model = with_characters(model, settings.characters)
    if fuse:
        model = fuse(model)
    if settings.pooling == "weighted":
        model = with_pooling(model, FIXED_IF_FUSED if fuse else FIXED)
    about = encoded.about(settings.min_count)
    if start and start.is_dir():
        about["start"] = read_json(start / "model.json").get("corpus")  # `purge` judges a model by its origin
    model.info, model.folder = {"parameters": parameters, "corpus": about, **model.info}, out
    write_model(model, out, corpus / "text")
    checkpoint.clear()
    return model


def _fuser(settings: ModelSettings, name: str | Path, cache: Path) -> Callable[[Model], Model]:
    """Load the encoder, and return the function that fuses it into a model."""
    from hanvec.train.encoder import Encoder
    from hanvec.train.fusion import with_encoder

    encoder = Encoder(name, with_last=True)

    def fuse(model: Model) -> Model:
        encoded, readable = encoder.vectors(model.words[: settings.encoder_words], cache)
        return with_encoder(model, readable.nonzero()[0], encoded[readable], settings.encoder_weight)

    return fuse


def _learn_once(learn: Callable[[], Model], shared: Path, key: object, text: Path) -> Model:
    """Return the model that `shared` keeps under `key`; or call `learn`, and keep its model there instead."""
    folder = shared / f"learnt-{training_key(key)}"
    if folder.is_dir():
        kept = read_model(folder)
        return replace(kept, info={"loss": kept.info["loss"]})
    model = learn()
    for old in shared.glob("learnt-*"):
        remove(old)
    write_model(model, folder, text)
    return model


def _learn(
    settings: ModelSettings, corpus: EncodedCorpus, begin: Path | None, checkpoint: Checkpoint
) -> Model:
    """Learn the words' vectors from the corpus, continuing from the model at `begin` if there is one."""
    start = Start.read(begin, settings, corpus) if begin else None
    vocabulary = corpus.vocabulary(settings.min_count, set(start.model.words if start else ()))
    weights = Weights.fresh(len(vocabulary.words), settings.size, settings.seed)
    if start:
        weights = start.load(weights, vocabulary, settings.size)
    loss = _trainer(settings)(settings, corpus, vocabulary, weights, checkpoint)
    if start and (settings.algorithm == "glove" or settings.engine == "gensim" or settings.loss == "softmax"):
        start.hold_back(weights, vocabulary, settings.size)
    # Copied without their padding one at a time, so that no more than three matrices are ever in memory.
    vectors, context = weights.vectors[:, : settings.size].copy(), weights.context[:, : settings.size]
    del weights
    # The hierarchical softmax's second matrix has a row for each node of its tree, not for each word.
    arrays = {} if settings.loss == "hierarchical" else {"context": context.copy()}
    model = Model(vocabulary.words, vocabulary.counts, vectors, {"loss": loss}, arrays)
    if start:
        model = start.merged(model)
    if settings.algorithm == "glove":
        model.vectors += model.arrays["context"]
    return model


def _trainer(settings: ModelSettings) -> Callable[..., list[float]]:
    """Import the trainer that the settings name, and return its `fit`."""
    if settings.engine == "gensim":
        from hanvec.train import gensim_engine

        return gensim_engine.fit
    if settings.algorithm == "glove":
        from hanvec.train.glove import fit as glove

        return glove.fit
    if settings.loss == "softmax":
        from hanvec.train import softmax

        return softmax.fit
    from hanvec.train.word2vec import fit as word2vec

    return word2vec.fit
