"""Which words a model gained and lost since an earlier one, and which changed their neighbours."""

from collections.abc import Sequence, Set
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from hanvec.errors import HanvecError
from hanvec.model.folder import Model, rewrite_model
from hanvec.model.neighbours import Search, unit
from hanvec.model.space import COMMON, check_alike, procrustes, rotated, shared_rows

NEIGHBOURS, LISTED = 10, 50
# Each required word is searched for in two whole vocabularies, so only this many are followed.
FOLLOWED = 1000
QUERIES = 1024  # searched at a time


def drift(
    new: Model, old: Model, required: Sequence[str] = (), hidden: Set[str] = frozenset()
) -> dict[str, Any]:
    """New and lost words, and the neighbours of the `required` words and of those that moved most.

    The `hidden` words appear nowhere in it.
    """
    words, after, before = _common(new, old, hidden)
    every = range(len(words))
    changes = list(map(_change, words, _neighbours(before, words, every), _neighbours(after, words, every)))
    kept = np.array([change["neighbours_kept"] for change in changes])
    alignable = after.shape == before.shape and len(words) > 0
    cosines = np.zeros(len(words))
    if alignable:
        cosines = (after @ procrustes(after, before) * before).sum(axis=1)
    return {
        "required_words": _required(new, old, [word for word in required if word not in hidden], hidden),
        "new_words": _only_in(new, {*old.words, *hidden}),
        "lost_words": _only_in(old, {*new.words, *hidden}),
        "words_compared": len(words),
        "mean_neighbours_kept": round(float(kept.mean()), 4) if words else None,
        "mean_cosine_after_alignment": round(float(cosines.mean()), 4) if alignable else None,
        "moved_most": [changes[row] for row in np.lexsort((cosines, kept))[:LISTED] if kept[row] < 1],
    }


def write_aligned(new: Model, old: Model, out: Path) -> None:
    """Write `new` rotated to lie as near to `old` as it can. That changes no cosine within `new`."""
    check_alike(new, old)
    words, after, before = _common(new, old)
    if len(words) < after.shape[1]:
        raise HanvecError(f"the models share {len(words)} words, too few to fix a rotation")
    info = new.info | {"aligned_to": old.info["corpus"]["hash"]}
    rewrite_model(replace(rotated(new, procrustes(after, before)), info=info), out, old.space)


def _common(
    new: Model, old: Model, hidden: Set[str] = frozenset()
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The commonest words that both models have, and their unit vectors in each."""
    ours, theirs = shared_rows(new.words, old.words)
    shown = [place for place, row in enumerate(ours[:COMMON]) if new.words[row] not in hidden]
    ours, theirs = ours[shown], theirs[shown]
    return [new.words[row] for row in ours], unit(new.vectors[ours]), unit(old.vectors[theirs])


def _neighbours(
    vectors: np.ndarray, words: list[str], rows: Sequence[int], left_out: Sequence[int] = ()
) -> list[list[str]]:
    search, found = Search(vectors), []
    for start in range(0, len(rows), QUERIES):
        block = list(rows[start : start + QUERIES])
        found += search.nearest(vectors[block], NEIGHBOURS, [[row, *left_out] for row in block])
    return [[words[row] for row, _ in pairs] for pairs in found]


def _change(word: str, before: list[str], after: list[str]) -> dict[str, Any]:
    kept = len({*before} & {*after}) / max(len(after), 1)
    return {"word": word, "neighbours_kept": kept, "before": before, "after": after}


def _required(new: Model, old: Model, words: list[str], hidden: Set[str]) -> dict[str, Any]:
    """Missing words come first, and then those that kept the fewest neighbours."""
    words = list(dict.fromkeys(words))
    if not words:
        return {"count": 0, "words": []}
    known = set(new.words)
    followed = sorted(words, key=known.__contains__)[:FOLLOWED]
    before, after = (_followed(model, followed, hidden) for model in (old, new))
    changes = [
        _change(word, before.get(word, []), after.get(word, []))
        | {"was_known": word in before, "is_known": word in after}
        for word in followed
    ]
    changes.sort(key=lambda change: (change["is_known"], change["neighbours_kept"]))
    return {"count": len(words), "words": changes}


def _followed(model: Model, words: list[str], hidden: Set[str]) -> dict[str, list[str]]:
    """The neighbours in the whole vocabulary of those `words` that the model has."""
    rows = shared_rows(words, model.words)[1].tolist()
    left_out = shared_rows(list(hidden), model.words)[1].tolist()
    found = _neighbours(model.vectors, model.words, rows, left_out)
    return {model.words[row]: neighbours for row, neighbours in zip(rows, found, strict=True)}


def _only_in(model: Model, others: Set[str]) -> dict[str, Any]:
    words = [word for word in model.words if word not in others]
    return {"count": len(words), "commonest": words[:LISTED]}
