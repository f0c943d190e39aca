"""Tell a paragraph that has come before, in eight bytes for each."""

import numpy as np
from xxhash import xxh3_64_intdigest

# Runs are merged up to this length, which bounds the extra memory that a merge takes.
LONGEST_RUN = 1 << 22


def fingerprints(paragraphs: list[str]) -> np.ndarray:
    """Hash each paragraph. Among all of Wikipedia's, two collide about once in 40,000 dumps."""
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, paragraphs)), np.uint64)


class Seen:
    def __init__(self) -> None:
        self._runs: list[np.ndarray] = []  # each sorted

    def admit(self, keys: np.ndarray) -> np.ndarray:
        """Remember `keys`, and return the places of those that are new, in order."""
        keys, places = np.unique(keys, return_index=True)
        for run in self._runs:
            new = run.take(run.searchsorted(keys), mode="clip") != keys
            keys, places = keys[new], places[new]
        while self._runs and len(self._runs[-1]) <= min(2 * len(keys), LONGEST_RUN):
            keys = np.sort(np.concatenate([self._runs.pop(), keys]), stable=True)
        if len(keys):
            self._runs.append(keys)
        return np.sort(places)
