"""How a model differs from an earlier one, and its vectors turned into that one's space."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from scipy.linalg import orthogonal_procrustes

from hanvec.errors import HanvecError
from hanvec.model.folder import Model, write_model
from hanvec.model.neighbours import Search, unit
from hanvec.text.tokenizer import Tokenizer

# The commonest shared words: rarer ones move from one seed to the next, whatever the text.
ANCHORS = 10_000
NEIGHBOURS, LISTED = 10, 50


def drift(new: Model, old: Model) -> dict[str, Any]:
    """New and lost words, commonest first, and the common words whose neighbours changed most."""
    gained, lost = _only_in(new, old), _only_in(old, new)
    words, after, before = _anchors(new, old)
    now, then = _neighbours(after), _neighbours(before)
    kept = np.array([len(set(a) & set(b)) / max(len(a), 1) for a, b in zip(now, then, strict=True)])
    aligned = after.shape == before.shape and len(words) > 0
    cosines = ((after @ _rotation(after, before)) * before).sum(axis=1) if aligned else np.zeros(len(words))
    return {
        "new_words": {"count": len(gained), "commonest": gained[:LISTED]},
        "lost_words": {"count": len(lost), "commonest": lost[:LISTED]},
        "mean_neighbours_kept": round(float(kept.mean()), 4) if words else None,
        "mean_cosine_after_alignment": round(float(cosines.mean()), 4) if aligned else None,
        "moved_most": [
            {
                "word": words[row],
                "neighbours_kept": float(kept[row]),
                "before": [words[other] for other in then[row]],
                "after": [words[other] for other in now[row]],
            }
            for row in np.lexsort((cosines, kept))[:LISTED]
            if kept[row] < 1
        ],
    }


def write_aligned(new: Model, old: Model, out: Path) -> None:
    """A rotation changes no cosine within `new`, and brings shared words as near to `old` as one can."""
    words, after, before = _anchors(new, old)
    if after.shape != before.shape:
        raise HanvecError(f"vectors of size {after.shape[1]} cannot be aligned to size {before.shape[1]}")
    if len(words) < after.shape[1]:
        raise HanvecError(f"the models share {len(words)} words, too few to fix a rotation")
    rotation = _rotation(after, before)
    arrays = {name: array @ rotation for name, array in new.arrays.items()}
    info = new.info | {"aligned_to": old.info["corpus"]["hash"]}
    assert new.folder
    with TemporaryDirectory() as text:
        Tokenizer.load(new.folder, new.info["text"]).save(Path(text))
        write_model(replace(new, vectors=new.vectors @ rotation, arrays=arrays, info=info), out, Path(text))


def _rotation(after: np.ndarray, before: np.ndarray) -> np.ndarray:
    return np.asarray(orthogonal_procrustes(after.astype(float), before.astype(float))[0], np.float32)


def _anchors(new: Model, old: Model) -> tuple[list[str], np.ndarray, np.ndarray]:
    index = {word: row for row, word in enumerate(old.words)}
    rows = [row for row, word in enumerate(new.words) if word in index][:ANCHORS]
    words = [new.words[row] for row in rows]
    return words, unit(new.vectors[rows]), unit(old.vectors[[index[word] for word in words]])


def _neighbours(vectors: np.ndarray) -> list[list[int]]:
    search, found = Search(vectors), []
    for start in range(0, len(vectors), 1024):
        block = vectors[start : start + 1024]
        found += search.nearest(block, NEIGHBOURS, [[start + row] for row in range(len(block))])
    return [[row for row, _ in pairs] for pairs in found]


def _only_in(model: Model, other: Model) -> list[str]:
    known = set(other.words)
    return [word for word in model.words if word not in known]
