"""A vector for an unseen word, made of the known words and the characters in it."""

from collections.abc import Mapping
from itertools import accumulate

import numpy as np

from hanvec.model.folder import Model
from hanvec.model.pooling import PIECE

# No known word of more characters than this is looked for inside another.
LONGEST_PART = 12


def compose(model: Model, word: str) -> np.ndarray | None:
    """The mean of its characters' vectors. None unless the model knows at least half of them."""
    rows = [model.char_rows[char] for char in word if char in model.char_rows]
    if not rows or 2 * len(rows) < len(word):
        return None
    return np.asarray(model.arrays["chars"][rows].mean(axis=0))


def compose_phrase(model: Model, index: Mapping[str, int], phrase: str) -> np.ndarray | None:
    """As `compose`, but each character that is part of a known word stands for that word's vector."""
    found = []
    for part in split_phrase(model, index, phrase):
        if part in model.char_rows:
            found.append(model.arrays["chars"][model.char_rows[part]])
        elif part in index:
            found += [model.vectors[index[part]]] * len(part)
    if not found or 2 * len(found) < len(phrase):
        return None
    return np.asarray(sum(found) / np.float32(len(found)))


def split_phrase(model: Model, index: Mapping[str, int], phrase: str) -> list[str]:
    """The fewest known words and single characters that spell `phrase`; among equals, the commonest.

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
