"""The block schedule: an order of work in which jobs that run together share no rows.

Words are partitioned into groups. A block holds the pairs whose word is in one group and whose context is in
another, so it touches only those rows of the two matrices.
"""

import heapq

import numpy as np

from hanvec.train.kernels.pool import Jobs

GROUPS = 32
# A smaller vocabulary is one group: its groups would be too unlike each other to stand in for the whole.
FEWEST_WORDS = 1024


def partition(mass: np.ndarray) -> np.ndarray:
    """Each word's group (uint8), such that groups have about equal mass and equally many rare words."""
    groups = GROUPS if np.count_nonzero(mass) >= FEWEST_WORDS else 1
    order = np.argsort(-mass, kind="stable")
    group = np.empty(len(mass), np.uint8)
    group[order] = np.arange(len(mass)) % groups
    heavy = order[: 64 * groups]
    loads = [(0.0, number) for number in range(groups)]
    for word, weight in zip(heavy.tolist(), mass[heavy].tolist(), strict=True):
        load, group[word] = loads[0]
        heapq.heapreplace(loads, (load + weight, loads[0][1]))
    return group


def waves(groups: int) -> np.ndarray:
    """By wave and word group, the context group that it meets. `groups` is a power of two.

    Even word groups meet one half of the context groups, and then the other, and so on by quarters and
    eighths. So few rows move between threads, which is slow where cores share no cache.
    """
    bits = groups.bit_length() - 1
    flips = [int(f"{wave:0{bits}b}"[::-1], 2) for wave in range(groups)]
    return np.bitwise_xor.outer(flips, np.arange(groups))


def in_turn(plan: np.ndarray) -> Jobs:
    """A job for each entry of `waves`, which waits for the last ones that had either of its groups."""
    groups = plan.shape[1]
    after = np.zeros_like(plan)
    for wave in range(1, len(plan)):
        last_user = np.argsort(plan[wave - 1])[plan[wave]]
        after[wave] = (wave - 1) * groups + np.maximum(np.arange(groups), last_user) + 1
    return Jobs(after.ravel(), np.tile(np.arange(groups), len(plan)))
