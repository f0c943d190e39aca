"""Draw noise words by their count to the power 3/4, in constant time, from an alias table."""

from typing import NamedTuple

import numpy as np

from hanvec.train.kernels.jit import inline, kernel
from hanvec.train.kernels.simd import prefetch

_FULL = 2**31 - 1


class NegativeSampler(NamedTuple):
    """An alias table for each group of words, end to end."""

    table: np.ndarray
    bounds: np.ndarray
    # Groups are drawn evenly, but their masses differ a little. Weighting by that removes the bias.
    weights: np.ndarray
    negative: int

    @classmethod
    def grouped(cls, group: np.ndarray, seen: np.ndarray, negative: int) -> "NegativeSampler":
        groups, mass = int(group.max()) + 1, noise_mass(seen)
        members = [np.flatnonzero((group == number) & (mass > 0)) for number in range(groups)]
        return cls(
            np.concatenate([alias_table(words, mass) for words in members]),
            np.cumsum([0, *map(len, members)]),
            np.array([mass[words].sum() / mass.sum() * groups for words in members]),
            negative,
        )


def noise_mass(seen: np.ndarray) -> np.ndarray:
    """Whole numbers in proportion to `seen ** 0.75`. Square roots round alike on every CPU; powers do not."""
    return (np.sqrt(seen * np.sqrt(seen)) * 1024).astype(np.int64)


def alias_table(words: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """A row for each of `words`: a threshold out of 2**31, the word below it and the word above it."""
    table = np.column_stack([np.full(len(words), _FULL), words, words]).astype(np.int32)
    share = mass[words] * (len(words) / max(int(mass[words].sum()), 1))
    _fill(table, share)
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
            table[poor, 0], table[poor, 2] = share[poor] * _FULL, table[rich, 1]
            share[rich] -= 1 - share[poor]
            poor = rich


@inline
def noise_word(table: np.ndarray, first: int, count: int, bits: int) -> int:
    """A word from the table that takes up `count` rows from `first`, chosen by the bits of a `draw`."""
    row = np.uint64(_row(first, count, bits))
    return table[row, np.uint64(1 + (bits >> 32 >= table[row, 0]))]


@inline
def expect_noise(table: np.ndarray, first: int, count: int, bits: int) -> None:
    """Fetch what `noise_word` will read. A million words' table is larger than a core's cache."""
    prefetch(table, _row(first, count, bits) * table.shape[1])


@inline
def _row(first: int, count: int, bits: int) -> int:
    return first + ((bits & 0xFFFFFFFF) * count >> 32)
