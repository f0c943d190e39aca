"""A vector for an unseen word, made of its characters."""

import numpy as np

from hanvec.model.folder import Model


def compose(model: Model, word: str) -> np.ndarray | None:
    """The mean of its characters' vectors. None unless the model knows at least half of them."""
    rows = [model.char_rows[char] for char in word if char in model.char_rows]
    if not rows or 2 * len(rows) < len(word):
        return None
    return np.asarray(model.arrays["chars"][rows].mean(axis=0))
