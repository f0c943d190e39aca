"""Weighted pooling: the row that a token adds to a sentence's vector, and its weight.

A row has two parts. The learnt part is the word's vector, whitened so that no direction dominates. The fixed
part is a hash of its spelling: it tells 1062 from 577, matches names, and is the same in every model.
The hash and the weights belong to the format (`docs/formats.md`): a change would move stored models' output.
"""

import hashlib
import re
from dataclasses import replace

import numpy as np

from hanvec.model.algebra import inverse_root, product, sums
from hanvec.model.folder import Model
from hanvec.model.neighbours import unit
from hanvec.text.letters import HAN, fold

# The length of the fixed part, where the learnt part's is 1. A fused model's learnt part says more, and
# changes less from one training to the next.
FIXED, FIXED_IF_FUSED = 1.25, 0.6
# A rarer word, or an unseen one, weighs as much as one of this frequency.
RAREST = 1e-6
# Added to the variance of every direction, as a share of their mean, so that empty ones are not magnified.
SHRINKAGE = 0.1
_BLOCK = 4095
# What is hashed: each Han character, and each run of other characters.
PIECE = re.compile(f"[{HAN}]|[^{HAN}]+")


def with_pooling(model: Model, fixed: float = FIXED) -> Model:
    """Add the array `pooling`: the centre of the unit vectors, and below it their whitening matrix.

    Words count by the square root of their frequency. The matrix is symmetric, so it has no axes of its own,
    and two models whose words agree also agree on sentences.
    """
    size = model.vectors.shape[1]
    scales = np.sqrt(np.sqrt(frequencies(model.counts)))
    moments = np.zeros((size + 1, size + 1))
    for start in range(0, len(scales), _BLOCK):
        block = slice(start, start + _BLOCK)
        rows = np.insert(unit(model.vectors[block]), size, 1, axis=1) * scales[block, None]
        moments += product(rows.T, rows)
    moments /= moments[size, size]
    centre = moments[size, :size]
    covariance = moments[:size, :size] - np.outer(centre, centre)
    covariance += np.eye(size) * max(SHRINKAGE * np.trace(covariance) / size, 1e-5)
    pooling = np.vstack([centre, inverse_root(covariance)]).astype(np.float32)
    info = model.info | {"pooling": {"fixed": fixed, "signs": True}}
    return replace(model, arrays=model.arrays | {"pooling": pooling}, info=info)


def frequencies(counts: np.ndarray) -> np.ndarray:
    """Return each word's share of the corpus. A vectors file has no counts, and gets Zipf's law."""
    if not counts.any():
        counts = 10**9 // np.arange(1, len(counts) + 1)
    return np.asarray(counts / counts.sum())


def weights(shares: np.ndarray) -> np.ndarray:
    """Weigh tokens that have these shares of the corpus: close to -log share, and never 0."""
    return np.asarray(np.log1p(1 / np.maximum(shares, RAREST)), np.float32)


def learnt_rows(model: Model, vectors: np.ndarray) -> np.ndarray:
    """Whiten these vectors of the model's words, and make them unit."""
    pooling = model.arrays["pooling"]
    return unit(product(unit(vectors) - pooling[0], pooling[1:]))


def fixed_rows(tokens: list[str], size: int) -> np.ndarray:
    """Hash each token: sum a row of random signs for each of its pieces, and make the sum unit."""
    spelt = [PIECE.findall(fold(token)) for token in tokens]
    numbers: dict[str, int] = {}
    rows = np.array([numbers.setdefault(piece, len(numbers)) for pieces in spelt for piece in pieces], int)
    width = -(-size // 8)
    digests = b"".join(hashlib.shake_128(piece.encode()).digest(width) for piece in numbers)
    bits = np.unpackbits(np.frombuffer(digests, np.uint8).reshape(-1, width), axis=1, count=size)
    lengths = np.array([len(pieces) for pieces in spelt], int)
    return unit(sums(bits * np.float32(2) - 1, rows, np.ones(len(rows), np.float32), lengths))
