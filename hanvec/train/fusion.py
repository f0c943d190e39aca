"""Blend what an encoder knows into trained vectors.

The encoder's vectors are rotated onto the trained ones, and added. So the model keeps its own axes, and
what the two agree on grows stronger. Where they disagree about a word that the corpus knows well, the corpus
wins. Only the commonest words are encoded: for the others, the encoder's part is predicted from their trained
vector and their characters.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from hanvec.model.folder import Model
from hanvec.model.neighbours import unit
from hanvec.model.space import nearest_orthogonal
from hanvec.train.characters import ridge, spelling_of

# The last layer is better for similarity, and the mean of all layers, whose weight is 1, for analogies.
LAST_LAYER = 0.5
PENALTY = 1.0
# The corpus is half sure of a word that it has seen this often.
HALF_SURE = 30
# The encoder's weight for a word falls to this share as their agreement falls from its median to `DISAGREED`
# times that.
LEAST_SHARE, DISAGREED = 0.15, 0.6
_BLOCK = 1 << 15


def with_encoder(model: Model, rows: np.ndarray, encoded: np.ndarray, weight: float) -> Model:
    """Return the model with `encoded` blended in, which is overwritten.

    `encoded` is what `Encoder(with_last=True)` gives for these `rows` of the vocabulary. The array `trained`
    keeps the vectors as the trainer left them, for `init_from`.
    """
    _, spelling = spelling_of(model.words)
    arrays = {"trained": model.vectors} | model.arrays
    vectors = _centred_unit(np.array(model.vectors))
    layers, last = map(_centred_unit, np.hsplit(encoded, 2))
    last *= LAST_LAYER
    layers += last
    # One thread, as another number of them would add in another order.
    with threadpool_limits(1):
        own = _centred_unit(arrays["trained"][rows])
        known = unit(layers @ nearest_orthogonal(layers.T @ own))
        shares = _shares(model, rows, (known * own).sum(axis=1))
        rest = np.setdiff1d(np.arange(len(vectors)), rows)
        if len(rest):
            by_vector, by_character = _fit(vectors[rows], spelling[rows], known)
            for start in range(0, len(rest), _BLOCK):
                block = rest[start : start + _BLOCK]
                vectors[block] += weight * unit(vectors[block] @ by_vector + spelling[block] @ by_character)
    vectors[rows] += weight * shares[:, None] * known
    if "chars" in arrays:
        # Unseen words must land among the fused vectors too.
        arrays["chars"] = ridge(spelling, vectors, np.ones(len(vectors), np.float32))
    return replace(model, vectors=vectors, arrays=arrays)


def _shares(model: Model, rows: np.ndarray, agreement: np.ndarray) -> np.ndarray:
    """Return the share of its weight that the encoder keeps for each word, given their cosine.

    The encoder reads a field's term, such as the law's 善意 or 自首, by its characters or in its everyday
    sense. That shows as a low agreement, though the corpus has seen the word often. A single character has so
    many senses that a low agreement tells nothing.
    """
    seen = np.square(model.counts[rows].astype(float))
    sure = seen / (seen + HALF_SURE**2) * [len(model.words[row]) > 1 for row in rows.tolist()]
    if not (sure >= 0.5).any():
        return np.ones(len(rows), np.float32)
    usual = max(np.median(agreement[sure >= 0.5]), 1e-3)
    doubt = np.clip((1 - agreement / usual) / (1 - DISAGREED), 0, 1)
    return np.asarray(1 - (1 - LEAST_SHARE) * sure * doubt, np.float32)


def _centred_unit(vectors: np.ndarray) -> np.ndarray:
    """Centre the vectors and scale them to length 1: in place, since a million words take 0.8 GB."""
    vectors -= vectors.mean(axis=0, dtype=float).astype(np.float32)
    for start in range(0, len(vectors), _BLOCK):
        vectors[start : start + _BLOCK] = unit(vectors[start : start + _BLOCK])
    return vectors


def _fit(
    vectors: np.ndarray, spelling: sparse.csr_array, targets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Fit `targets` by ridge regression on the vectors and on the characters, each on what the other left."""
    gram = (vectors.T @ vectors).astype(float) + PENALTY * np.eye(vectors.shape[1])
    left = targets
    for _ in range(2):
        by_character = ridge(spelling, left, np.ones(len(targets), np.float32))
        by_vector = np.linalg.solve(gram, vectors.T @ (targets - spelling @ by_character)).astype(np.float32)
        left = targets - vectors @ by_vector
    return by_vector, by_character
