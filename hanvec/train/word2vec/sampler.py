"""Draw noise words by their count to the power 3/4, in constant time, from an alias table."""

import numpy as np

from hanvec.io.jit import inline, kernel

_FULL = 2**31 - 1


def noise_mass(seen: np.ndarray) -> np.ndarray:
    """Return whole numbers in proportion to `seen ** 0.75`, by square roots, which round alike on any CPU."""
    return (np.sqrt(seen * np.sqrt(seen)) * 1024).astype(np.int64)


def alias_table(mass: np.ndarray) -> np.ndarray:
    """Make a row for each word: its threshold out of 2**31, and the word that is drawn above that."""
    table = np.column_stack([np.full(len(mass), _FULL), np.arange(len(mass))]).astype(np.int32)
    _fill(table, mass * (len(mass) / max(int(mass.sum()), 1)))
    return table


@kernel
def _fill(table: np.ndarray, share: np.ndarray) -> None:
    """Top up each row whose share is under 1 from the first that has some to spare (Vose's method)."""
    rich = 0
    for row in range(len(share)):
        poor = row
        while poor <= row and share[poor] < 1:
            while rich < len(share) and share[rich] < 1:
                rich += 1
            if rich == len(share):
                return  # what is left over is rounding
            table[poor, 0], table[poor, 1] = share[poor] * _FULL, rich
            share[rich] -= 1 - share[poor]
            poor = rich


@inline
def noise_word(table: np.ndarray, bits: int) -> int:
    """Choose a word from an alias table, by the bits of a `draw`."""
    row = (bits & 0xFFFFFFFF) * len(table) >> 32
    threshold, alias = table[np.uint64(row), 0], table[np.uint64(row), 1]
    return row + (alias - row) * (bits >> 32 >= threshold)  # a branch would often be mispredicted
