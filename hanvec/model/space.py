"""Keep successive models in one vector space, so that stored vectors stay comparable with new ones.

Each is rotated by orthogonal Procrustes, which changes no cosine within the model. The rotation is fitted to
the space's anchors and not to the model before, or every month's error would be added to the last. A word's
anchor is the first vector that the space had for it. The anchors travel in each rotated model, as the array
`anchors` with a row for each of its commonest words, so no earlier model has to be kept.
"""

from dataclasses import dataclass, replace

import numpy as np

from hanvec.errors import HanvecError
from hanvec.model.folder import TRAINING_ARRAYS, Model
from hanvec.model.neighbours import unit

ANCHORS = 30_000
# Continuity is measured among this many of the commonest shared words: rarer ones move with the seed alone.
COMMON = 10_000
# Of those, one in this many is kept out of the fit for it.
HELD_OUT = 10
FEWEST_SHARED = 20


class OtherSpace(HanvecError):
    """No rotation can bring the one model into the other's space."""


@dataclass(frozen=True)
class Alignment:
    """How a model goes into the champion's space. Both figures are mean cosines over words not fitted."""

    rotation: np.ndarray
    anchors: np.ndarray
    continuity: float  # with the champion
    since_start: float  # with the anchors

    def apply(self, model: Model) -> Model:
        """Return `model` as it is served in that space, without the arrays that only training reads."""
        served = {name: array for name, array in model.arrays.items() if name not in TRAINING_ARRAYS}
        turned = rotated(replace(model, arrays=served), self.rotation)
        turned.arrays["anchors"] = self.anchors
        return turned


def fit_alignment(model: Model, champion: Model) -> Alignment:
    """Find the rotation that brings `model` into the space of `champion`."""
    check_alike(model, champion)
    ours, theirs = shared_rows(model.words[:ANCHORS], champion.words)
    if len(ours) < FEWEST_SHARED:
        raise OtherSpace(f"the two have {len(ours)} words in common, too few to fix a rotation")
    vectors, current = unit(model.vectors[:ANCHORS]), unit(champion.vectors[theirs])
    targets = current.copy()
    if (inherited := champion.arrays.get("anchors")) is not None:
        anchored = theirs < len(inherited)
        targets[anchored] = inherited[theirs[anchored]]
    held_out = np.zeros(len(ours), bool)
    held_out[HELD_OUT // 2 : COMMON : HELD_OUT] = True
    rotation = nearest_orthogonal(vectors[ours[~held_out]].T.astype(float) @ targets[~held_out].astype(float))

    anchors = vectors @ rotation
    tested = anchors[ours[held_out]]
    anchors[ours] = targets
    continuity, since_start = (mean_cosine(tested, other[held_out]) for other in (current, targets))
    return Alignment(rotation, anchors.astype(np.float16), continuity, since_start)


def check_alike(model: Model, other: Model) -> None:
    """Raise `OtherSpace` if the two models' vectors are of different kinds."""
    size, other_size = model.vectors.shape[1], other.vectors.shape[1]
    if size != other_size:
        raise OtherSpace(f"vectors of size {size} cannot be aligned to size {other_size}")
    if ("pooling" in model.arrays) != ("pooling" in other.arrays):
        raise OtherSpace("only one of the two has `pooling: weighted`")
    if bool(model.tuned) != bool(other.tuned):
        raise OtherSpace("only one of the two is tuned")


def rotated(model: Model, rotation: np.ndarray) -> Model:
    """Turn all that `model` has learnt by the orthogonal matrix `rotation`. Tokens' fixed parts stay."""
    turning = {"chars", "tuned", *TRAINING_ARRAYS}
    arrays = {name: array @ rotation if name in turning else array for name, array in model.arrays.items()}
    arrays.pop("anchors", None)
    if "pooling" in model.arrays:
        # The centre, and then the whitening, which takes turned rows in and gives turned rows out.
        turned = model.arrays["pooling"] @ rotation
        arrays["pooling"] = np.vstack([turned[:1], rotation.T @ turned[1:]])
    return replace(model, vectors=model.vectors @ rotation, arrays=arrays)


def nearest_orthogonal(matrix: np.ndarray) -> np.ndarray:
    """Return the nearest orthogonal matrix. That of `source.T @ target` best turns one into the other."""
    left, _, right = np.linalg.svd(matrix.astype(float), full_matrices=False)
    return np.asarray(left @ right, np.float32)


def shared_rows(words: list[str], others: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows in each list of the words that both have, in the order of `words`."""
    wanted = set(words)
    index = {word: row for row, word in enumerate(others) if word in wanted}
    ours = [row for row, word in enumerate(words) if word in index]
    return np.array(ours, np.int64), np.array([index[words[row]] for row in ours], np.int64)


def mean_cosine(first: np.ndarray, second: np.ndarray) -> float:
    """Return the mean cosine of each row of `first` with the same row of `second`."""
    return float((unit(first) * unit(second)).sum(axis=1).mean())
