"""Blend what an encoder knows into trained vectors.

The encoder's vectors are rotated onto the trained ones, and added. So the model keeps its own axes, and
what the two agree on grows stronger. Only the commonest words are encoded: for the others, the encoder's
part is predicted from their trained vector and their characters.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from hanvec.model.folder import Model
from hanvec.model.neighbours import unit
from hanvec.train.characters import ridge, spelling_of

# The last layer is better for similarity, and the mean of all layers, whose weight is 1, for analogies.
LAST_LAYER = 0.5
PENALTY = 1.0
_BLOCK = 1 << 15


def with_encoder(model: Model, rows: np.ndarray, encoded: np.ndarray, weight: float) -> Model:
    """`encoded` has what `Encoder(with_last=True)` gives for these `rows` of the vocabulary, and is spent.

    `trained` keeps the vectors as the trainer left them, for `init_from`.
    """
    _, spelling = spelling_of(model.words)
    vectors = _centred_unit(np.array(model.vectors))
    layers, last = map(_centred_unit, np.hsplit(encoded, 2))
    last *= LAST_LAYER
    layers += last
    # One thread, as another number of them would add in another order.
    with threadpool_limits(1):
        own = vectors[rows]
        left, _, right = np.linalg.svd((layers.T @ own).astype(float), full_matrices=False)
        known = unit(layers @ (left @ right).astype(np.float32))
        rest = np.setdiff1d(np.arange(len(vectors)), rows)
        if len(rest):
            by_vector, by_character = _fit(own, spelling[rows], known)
            for start in range(0, len(rest), _BLOCK):
                block = rest[start : start + _BLOCK]
                vectors[block] += weight * unit(vectors[block] @ by_vector + spelling[block] @ by_character)
    vectors[rows] += weight * known
    arrays = {"trained": model.vectors} | model.arrays
    if "chars" in arrays:
        # Unseen words must land among the fused vectors too.
        arrays["chars"] = ridge(spelling, vectors, np.ones(len(vectors), np.float32))
    return replace(model, vectors=vectors, arrays=arrays)


def _centred_unit(vectors: np.ndarray) -> np.ndarray:
    """In place, since a million words take 0.8 GB."""
    vectors -= vectors.mean(axis=0, dtype=float).astype(np.float32)
    for start in range(0, len(vectors), _BLOCK):
        vectors[start : start + _BLOCK] = unit(vectors[start : start + _BLOCK])
    return vectors


def _fit(
    vectors: np.ndarray, spelling: sparse.csr_array, targets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Ridge regression of `targets` on the vectors and on the characters, each in turn on what is left."""
    gram = (vectors.T @ vectors).astype(float) + PENALTY * np.eye(vectors.shape[1])
    left = targets
    for _ in range(2):
        by_character = ridge(spelling, left, np.ones(len(targets), np.float32))
        by_vector = np.linalg.solve(gram, vectors.T @ (targets - spelling @ by_character)).astype(np.float32)
        left = targets - vectors @ by_vector
    return by_vector, by_character
