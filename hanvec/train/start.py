"""Continue from an earlier model: its words keep their vectors, and move as far as the new text earns."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hanvec.corpus.encoded import EncodedCorpus, Vocabulary
from hanvec.errors import HanvecError, warn
from hanvec.io.files import read_json
from hanvec.model.folder import Model
from hanvec.model.read import read_vectors
from hanvec.train.settings import ModelSettings
from hanvec.train.weights import Weights

# A known word learns at this share of the usual rate, times its share of all the evidence that is new.
PACE = 0.25
# A file of vectors has no counts. Its words are taken to have occurred this many times as often as here.
UNKNOWN_COUNT = 10
# Vectors far longer than our trainers' own would make them diverge, so they are scaled to a usual length.
LONGEST, USUAL_LENGTH = 8.0, 3.0


@dataclass(frozen=True)
class Start:
    model: Model
    # The two matrices as the trainer left them, or only the vectors if it was a different trainer.
    vectors: np.ndarray
    context: np.ndarray | None

    @classmethod
    def read(cls, path: Path, settings: ModelSettings, corpus: EncodedCorpus) -> "Start":
        model = read_vectors(path)
        if model.vectors.shape[1] != settings.size:
            raise HanvecError(
                f"init_from: {path} has vectors of size {model.vectors.shape[1]}, and size is "
                f"{settings.size}. Set size to {model.vectors.shape[1]}."
            )
        ours, theirs = read_json(corpus.folder / "text" / "text.json")["convert"], model.info.get("text")
        if theirs and theirs["convert"] != ours and {theirs["convert"]["engine"], ours["engine"]} != {"none"}:
            raise HanvecError(
                f"init_from: {path} was made with another script conversion, so its words are spelt in "
                f"another way. Set convert.engine to {theirs['convert']['engine']} and convert.locale to "
                f"{theirs['convert']['locale']}."
            )
        made = model.info.get("parameters", {})
        alike = made.get("algorithm") == settings.algorithm and made.get("loss", "negative") == settings.loss
        if not alike or "context" not in model.arrays or ("trained" in model.arrays and not settings.blended):
            return cls(model, _trainable(model.vectors), None)
        vectors, context = model.arrays.get("trained", model.vectors), model.arrays["context"]
        return cls(model, vectors - context if settings.algorithm == "glove" else vectors, context)

    def rows(self, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """Return the places in `words` of those that the starting model knows, and their rows there."""
        index = {word: row for row, word in enumerate(self.model.words)}
        rows = np.array([index.get(word, -1) for word in words])
        return np.flatnonzero(rows >= 0), rows[rows >= 0]

    def load(self, weights: Weights, vocabulary: Vocabulary, size: int) -> Weights:
        """Copy the known words into `weights`, and give each row its rate."""
        here, there = self.rows(vocabulary.words)
        if vocabulary.seen[here].sum() < vocabulary.seen.sum() / 2:
            warn(
                "init_from knows under half of this corpus's tokens. Is it in the same script, and of words?"
            )
        seen, before = vocabulary.seen[here], self.model.counts[there]
        rates = np.ones(len(vocabulary.words), np.float32)
        rates[here] = PACE * seen / (seen + np.where(before > 0, before, UNKNOWN_COUNT * seen))
        weights.vectors[here, :size] = self.vectors[there]
        if self.context is None:
            return weights._replace(vector_rates=rates, context_rates=np.ones_like(rates))
        weights.context[here, :size] = self.context[there]
        return weights._replace(vector_rates=rates, context_rates=rates)

    def hold_back(self, weights: Weights, vocabulary: Vocabulary, size: int) -> None:
        """Undo all but the new text's share of each known word's change, for a trainer that has no rates."""
        here, there = self.rows(vocabulary.words)
        assert weights.vector_rates is not None
        share = weights.vector_rates[here, None] / PACE
        for after, before in ((weights.vectors, self.vectors), (weights.context, self.context)):
            if before is not None:
                after[here, :size] = before[there] + share * (after[here, :size] - before[there])

    def merged(self, new: Model) -> Model:
        """Return `new` with the words that only the start has. GloVe's two matrices are not yet added."""
        here, there = self.rows(new.words)
        absent = np.setdiff1d(np.arange(len(self.model.words)), there)
        counts = np.concatenate([new.counts, self.model.counts[absent]])
        counts[here] += self.model.counts[there]
        order = np.argsort(-counts, stable=True)
        words = new.words + [self.model.words[row] for row in absent.tolist()]

        def joined(ours: np.ndarray, theirs: np.ndarray | None) -> np.ndarray:
            rest = np.zeros((len(absent), ours.shape[1]), np.float32) if theirs is None else theirs[absent]
            return np.concatenate([ours, rest])[order]

        return replace(
            new,
            words=[words[row] for row in order.tolist()],
            counts=counts[order],
            vectors=joined(new.vectors, self.vectors),
            arrays={name: joined(array, self.context) for name, array in new.arrays.items()},
        )


def _trainable(vectors: np.ndarray) -> np.ndarray:
    """Scale all the vectors alike if the common words' are too long. No cosine changes."""
    length = np.sqrt(np.square(vectors[:10_000], dtype=float).sum(axis=1).mean())
    if length <= LONGEST:
        return vectors
    return vectors * np.float32(USUAL_LENGTH / length)
