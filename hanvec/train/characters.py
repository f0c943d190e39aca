"""Blend each word's vector with what its characters say about it.

Character vectors are fitted by ridge regression, so that a word's vector is near the mean of its characters'.
That mean is then added to the word's own vector: the more, the rarer the word, whose own is the less sure.
No step uses BLAS or a transcendental function, so the bytes are the same everywhere.
"""

import re
from dataclasses import replace

import numpy as np
from scipy import sparse

from hanvec.model.folder import Model
from hanvec.text.letters import HAN
from hanvec.train.kernels.products import sparse_times, times

PENALTY = 0.5
# A word seen this often gets 1.5 times the blend of the commonest words, and an unseen one twice.
RARE = 300
ITERATIONS = 12
_BLOCK = 1 << 15
_HAN = re.compile(f"[{HAN}]")


def with_characters(model: Model, strength: float) -> Model:
    """Return the model blended with its characters. `trained` keeps its own vectors, for `init_from`."""
    chars, spelling = spelling_of(model.words)
    vectors = model.vectors - model.vectors.mean(axis=0, dtype=float).astype(np.float32)
    blocks = [slice(start, start + _BLOCK) for start in range(0, len(vectors), _BLOCK)]
    for block in blocks:
        vectors[block] /= np.maximum(np.sqrt(np.square(vectors[block]).sum(axis=1, keepdims=True)), 1e-30)
    trust = np.frexp(model.counts + 1)[1]  # the count's logarithm
    fitted = ridge(spelling, vectors, (trust / trust.mean()).astype(np.float32))
    shares = (strength * (1 + RARE / (RARE + model.counts))).astype(np.float32)
    for block in blocks:
        vectors[block] += shares[block, None] * times(spelling[block], fitted)
    arrays = model.arrays | {"trained": model.vectors, "chars": np.float32(2 * strength) * fitted}
    counts = (spelling != 0).T @ model.counts
    return replace(model, vectors=vectors, arrays=arrays, chars=chars, char_counts=counts)


def ridge(features: sparse.csr_array, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Find the `x` that minimises Σ weight ‖features x − targets‖² + PENALTY ‖x‖², by conjugate gradients."""
    weighted = (sparse.diags_array(weights) @ features).T.tocsr()
    gram, residual = sparse_times(weighted, features), times(weighted, targets)
    scale = (gram.diagonal() + np.float32(PENALTY))[:, None]
    solution, direction, before = np.zeros_like(residual), np.zeros_like(residual), np.float32(1)
    for _ in range(ITERATIONS):
        energy = (residual * residual / scale).sum(axis=0) + np.float32(1e-30)
        direction = residual / scale + energy / before * direction
        image = times(gram, direction) + np.float32(PENALTY) * direction
        step = energy / ((direction * image).sum(axis=0) + np.float32(1e-30))
        solution, residual, before = solution + step * direction, residual - step * image, energy
    return solution


def spelling_of(words: list[str]) -> tuple[list[str], sparse.csr_array]:
    """Return the Han characters, and each one's share of each word. Latin letters say little of meaning."""
    numbers: dict[str, int] = {}
    spelt = [[numbers.setdefault(char, len(numbers)) for char in _HAN.findall(word)] for word in words]
    sizes = np.array([len(row) for row in spelt])
    shares = np.repeat(1 / np.array([len(word) for word in words], np.float32), sizes)
    places = np.repeat(np.arange(len(words)), sizes), np.array([n for row in spelt for n in row], np.int64)
    return list(numbers), sparse.csr_array((shares, places), shape=(len(words), len(numbers)))
