"""Count how often words occur near each other, within a memory budget.

A pair of words at distance d adds 1/d to its count. The sums are of integers, so they do not depend on
their order, and so not on the budget or the number of threads.

Word `row` belongs to group `row % GROUPS`, and a block is the counts between two groups. The counts are
symmetric, so only the blocks on and above the diagonal exist.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from pydantic import ByteSize, TypeAdapter, ValidationError

from hanvec.corpus.encoded import EncodedCorpus
from hanvec.errors import HanvecError
from hanvec.io.files import remove
from hanvec.io.jit import kernel
from hanvec.parallel import workers
from hanvec.progress import progress

GROUPS = 32
BLOCKS = [(first, second) for first in range(GROUPS) for second in range(first, GROUPS)]
# What a pair at distance 1 adds. Every distance up to 16 divides it.
UNIT = 720_720 * 16
# A pair is one integer: the two words' places in their groups, then their distance.
PLACE_BITS, DISTANCE_BITS = 23, 16
# The tokens that a thread takes at a time.
PIECE = 500_000


@dataclass(frozen=True)
class Block:
    """The counts that are not zero, in order. A word is given as its place in its group, `row // GROUPS`."""

    groups: tuple[int, int]
    words: np.ndarray
    contexts: np.ndarray
    counts: np.ndarray


def memory_budget() -> int:
    """Return the bytes that counting may use. No output depends on it."""
    value = os.environ.get("HANVEC_MEMORY", "").strip() or "4GB"
    try:
        budget = int(TypeAdapter(ByteSize).validate_python(value))
    except ValidationError:
        budget = 0
    if budget < 1_000_000:
        raise HanvecError(f"HANVEC_MEMORY must be a size of 1MB or more, such as 512MB or 4GB, not {value!r}")
    return budget


def count(
    corpus: EncodedCorpus, rows: np.ndarray, window: int, spill: Path, take: Callable[[Block], None]
) -> None:
    """Call `take`, from any thread, once for each of `BLOCKS`. `rows` is `Vocabulary.rows`."""
    tokens = len(corpus.ids)
    # Half the budget holds a round's pairs, at 8 bytes each. The rest is for the blocks being sorted.
    step = memory_budget() // (16 * window)
    # One array, which goes back to the system afterwards. The allocator would keep many small ones.
    # A row has room for the worst case, of which about half is ever touched.
    most = min(step, tokens)
    space = np.empty((-(-most // PIECE), 2 * window * min(most, PIECE)), np.int64)
    remove(spill)
    spill.mkdir(parents=True)
    with ThreadPoolExecutor(workers()) as pool, progress("count pairs", tokens, "words") as advance:
        for start in range(0, tokens, step):
            stop = min(start + step, tokens)
            spans = [(first, min(first + PIECE, stop)) for first in range(start, stop, PIECE)]
            pieces = list(pool.map(partial(_list_pairs, corpus, rows, window), spans, space))
            for _ in pool.map(partial(_add_up, pieces, spill, take if stop == tokens else None), BLOCKS):
                advance((stop - start) / len(BLOCKS))
    remove(spill)


def _list_pairs(
    corpus: EncodedCorpus, rows: np.ndarray, window: int, span: tuple[int, int], pairs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Fill `pairs`, by block, with those whose later word is in a span. Return it, and the blocks' bounds."""
    # Mapped afresh, so that the pages of earlier spans do not stay in this process.
    ids, offsets = (np.load(corpus.folder / f"{name}.npy", "r") for name in ("ids", "offsets"))
    offsets = offsets[np.searchsorted(offsets, span[0], side="right") - 1 :]
    words, reach = np.zeros((2, window + span[1] - span[0]), np.int32)
    _find_words(ids, offsets, rows, *span, window, words, reach)
    sizes = np.zeros(GROUPS * GROUPS, np.int64)
    _size_blocks(words, reach, sizes)
    bounds = np.append(0, sizes.cumsum())
    _partition_pairs(words, reach, bounds.copy(), pairs)
    return pairs, bounds


def _add_up(
    pieces: list[tuple[np.ndarray, np.ndarray]],
    spill: Path,
    take: Callable[[Block], None] | None,
    groups: tuple[int, int],
) -> None:
    """Sum one block of a round. Spill it, or in the last round add what was spilled and hand it over."""
    number = groups[0] * GROUPS + groups[1]
    pairs = np.concatenate([pairs[bounds[number] : bounds[number + 1]] for pairs, bounds in pieces])
    pairs.sort()
    sums, path = (
        _sum_runs(pairs >> DISTANCE_BITS, UNIT // (pairs & (1 << DISTANCE_BITS) - 1)),
        spill / str(number),
    )
    if take is None:
        with path.open("ab") as file:
            file.write(sums.data)
        return
    if path.exists():
        parts = np.concatenate([np.fromfile(path, np.int64).reshape(-1, 2), sums])
        path.unlink()
        sums = _sum_runs(*parts[np.argsort(parts[:, 0], stable=True)].T)
    take(Block(groups, sums[:, 0] >> PLACE_BITS, sums[:, 0] & (1 << PLACE_BITS) - 1, sums[:, 1] / UNIT))


def _sum_runs(places: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Return a row for each two words: their `places`, which come sorted, and the sum of their `units`."""
    starts = np.flatnonzero(np.diff(places, prepend=-1))
    return np.column_stack([places[starts], np.add.reduceat(units, starts)])


@kernel
def _find_words(
    ids: np.ndarray,
    offsets: np.ndarray,
    rows: np.ndarray,
    start: int,
    stop: int,
    window: int,
    words: np.ndarray,
    reach: np.ndarray,
) -> None:
    """List the vocabulary's words in a span, and how many words before it each one pairs with.

    The words just before the span come too, to be paired with, for a span may start inside a paragraph.
    """
    first, found = start, 0
    while first > offsets[0] and found < window:
        first -= 1
        found += rows[ids[first]] >= 0
    paragraph = size = before = 0
    for position in range(first, stop):
        while position == offsets[paragraph + 1]:
            paragraph += 1
            before = 0
        if rows[ids[position]] >= 0:
            words[size] = rows[ids[position]]
            reach[size] = min(before, window) if position >= start else 0
            size += 1
            before += 1


@kernel
def _size_blocks(words: np.ndarray, reach: np.ndarray, sizes: np.ndarray) -> None:
    for at in range(len(words)):
        for distance in range(1, reach[at] + 1):
            one, other = words[at] % GROUPS, words[at - distance] % GROUPS
            sizes[min(one, other) * GROUPS + max(one, other)] += 1 + (one == other)


@kernel
def _partition_pairs(words: np.ndarray, reach: np.ndarray, cursors: np.ndarray, pairs: np.ndarray) -> None:
    for at in range(len(words)):
        for distance in range(1, reach[at] + 1):
            one, other = np.int64(words[at]), np.int64(words[at - distance])
            # Swapped by arithmetic: a branch here would be guessed wrong half the time.
            swap = (other - one) * (one % GROUPS > other % GROUPS)
            one, other = one + swap, other - swap
            block, word, context = one % GROUPS * GROUPS + other % GROUPS, one // GROUPS, other // GROUPS
            pairs[cursors[block]] = (word << PLACE_BITS | context) << DISTANCE_BITS | distance
            cursors[block] += 1
            if one % GROUPS == other % GROUPS:
                pairs[cursors[block]] = (context << PLACE_BITS | word) << DISTANCE_BITS | distance
                cursors[block] += 1
