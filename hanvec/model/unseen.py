"""A vector for an unseen word, made of the known words and the characters in it."""

from collections.abc import Mapping
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from hanvec.model.folder import Model
from hanvec.model.pooling import PIECE

# No known word of more characters than this is looked for inside another.
LONGEST_PART = 12
# These only join the parts of a name or a term.
JOINERS = ("·", "_")


class Composed(NamedTuple):
    vector: np.ndarray | None  # None unless the known parts are at least half of the word
    fault: str  # why the vector could as well be another word's, or ""


def compose(model: Model, index: Mapping[str, int], word: str) -> Composed:
    """Average a vector for each character: that of the word of `index` that holds it, or else its own."""
    parts = split_phrase(model, index, word) if index else PIECE.findall(word)
    found, fault = [], ""
    for part in parts:
        if part in model.char_rows:
            found.append(model.arrays["chars"][model.char_rows[part]])
        elif part in index:
            found += [model.vectors[index[part]]] * len(part)
        elif part not in JOINERS:
            fault = fault or f"the model has no vector for its part {part[:20]!r}"
    if not found or 2 * len(found) < len(word):
        return Composed(None, fault)
    # Models from before format 3 take the plain mean, on which their sentence vectors rest.
    if model.info.get("unseen") != "ordered":
        return Composed(np.mean(found, axis=0), fault)
    if len(parts) > 1 and len(set(parts)) == 1:
        fault = f"the model cannot tell it from {parts[0]!r}"
    # Later parts weigh more, as a compound's head comes last. So 蜜蜂 differs from 蜂蜜.
    weights = 1 / np.arange(2 * len(found), len(found), -1, dtype=np.float32)
    return Composed(np.average(found, axis=0, weights=weights), fault)


def split_phrase(model: Model, index: Mapping[str, int], phrase: str) -> list[str]:
    """Return the fewest known words and single characters that spell `phrase`; of equals, the commonest.

    A number or a Latin word is never cut.
    """
    edges = [0, *accumulate(map(len, PIECE.findall(phrase)))]
    # For each edge, the best way to reach it: how many parts, their summed ranks, and the edge before.
    best = [(0, 0, 0)]
    for end in range(1, len(edges)):
        ways = [(best[-1][0] + 1, best[-1][1] + len(model.words), end - 1)]
        for start in range(max(end - LONGEST_PART, 0), end - 1):
            if (rank := index.get(phrase[edges[start] : edges[end]])) is not None:
                ways.append((best[start][0] + 1, best[start][1] + rank, start))
        best.append(min(ways))
    parts, end = [], len(edges) - 1
    while end:
        start = best[end][2]
        parts.append(phrase[edges[start] : edges[end]])
        end = start
    return parts[::-1]
