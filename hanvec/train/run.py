"""Train one model: an encoded corpus in, a model folder out."""

from collections.abc import Callable
from pathlib import Path

from hanvec.corpus.encoded import EncodedCorpus
from hanvec.io.files import sha256
from hanvec.model.folder import Model, write_model
from hanvec.train.checkpoint import Checkpoint
from hanvec.train.settings import ModelSettings
from hanvec.train.start import Start
from hanvec.train.weights import Weights


def train(settings: ModelSettings, corpus: Path, out: Path, work: Path, start: Path | None = None) -> Model:
    """`work` is this model's own folder for checkpoints, and `start` is what `ModelSettings.start` gives."""
    settings.check_installed()
    encoded = EncodedCorpus(corpus)
    parameters = settings.parameters(encoded.info["tokens"])
    checkpoint = Checkpoint(work, [parameters, encoded.info["hash"], start and sha256(start)])
    if settings.algorithm == "bert":
        from hanvec.train.encoder import distil

        vocabulary = encoded.vocabulary(settings.min_count)
        vectors = distil(start or settings.encoder, vocabulary.words, settings.size, checkpoint)
        model = Model(vocabulary.words, vocabulary.counts, vectors, {"loss": []})
    else:
        model = _learn(settings, encoded, Start.read(start, settings, encoded) if start else None, checkpoint)
    if settings.characters:
        from hanvec.train.characters import with_characters

        model = with_characters(model, settings.characters)
    about = {name: encoded.info[name] for name in ("hash", "tokens", "sources", "missing_terms")}
    model.info, model.folder = {"parameters": parameters, "corpus": about, **model.info}, out
    write_model(model, out, corpus / "text")
    checkpoint.clear()
    return model


def _learn(
    settings: ModelSettings, corpus: EncodedCorpus, start: Start | None, checkpoint: Checkpoint
) -> Model:
    vocabulary = corpus.vocabulary(settings.min_count, set(start.model.words if start else ()))
    weights = Weights.fresh(len(vocabulary.words), settings.size, settings.seed)
    if start:
        weights = start.load(weights, vocabulary, settings)
    loss = _trainer(settings)(settings, corpus, vocabulary, weights, checkpoint)
    if start and (settings.algorithm == "glove" or settings.engine == "gensim" or settings.loss == "softmax"):
        start.hold_back(weights, vocabulary, settings.size)
    vectors, context = weights.vectors[:, : settings.size], weights.context[:, : settings.size]
    # The hierarchical softmax's second matrix has a row for each node of its tree, not for each word.
    arrays = {} if settings.loss == "hierarchical" else {"context": context}
    model = Model(vocabulary.words, vocabulary.counts, vectors, {"loss": loss}, arrays)
    if start:
        model = start.merged(model)
    if settings.algorithm == "glove":
        model.vectors += model.arrays["context"]
    return model


def _trainer(settings: ModelSettings) -> Callable[..., list[float]]:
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
