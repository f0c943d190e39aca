"""What CBOW adds to a step: average each window into a hidden vector, and hand its gradient back."""

import numpy as np

from hanvec.io.jit import inline
from hanvec.train.kernels.simd import LANES, fma, load, registers, splat, store
from hanvec.train.word2vec.plan import RUN
from hanvec.train.word2vec.step import BLOCK, Block, has, pace, start_of
from hanvec.train.word2vec.windows import SLICES, Windows

ROW = BLOCK * LANES


def ring_size(window: int) -> int:
    """Return the length of a ring that has a `ROW` for each word of a window. It is a power of two."""
    return ROW << (2 * window + 2).bit_length()


@inline
def slot(ring: np.ndarray, place: int) -> int:
    """Return where the row for a place in the slice starts in a ring."""
    return place * ROW & len(ring) - 1


@inline
def extent(windows: Windows, run: int) -> tuple[int, int, int, int, int]:
    """Return a run's slice, where its centres start and stop there, and where their windows do."""
    number = run % SLICES
    start = windows.spans[number, 0] + run // SLICES * RUN
    stop = min(start + RUN, windows.spans[number, 1])
    first, beyond = start, stop
    for centre in range(np.uint64(start), np.uint64(stop)):
        first, beyond = min(first, windows.low[number, centre]), max(beyond, windows.high[number, centre])
    return number, start, stop, first, beyond


@inline
def average(
    windows: Windows, run: int, block: Block, vectors: np.ndarray, hidden: np.ndarray, sums: np.ndarray
) -> None:
    """Fill a block of `hidden` with the mean of each window of a run.

    A window's sum is a difference of running `sums`, so its cost does not depend on its width.
    """
    number, start, stop, first, beyond = extent(windows, run)
    running, window = registers(BLOCK), windows.spans[number, 0]
    for c in range(BLOCK):
        running[c] = splat(0)
    for place in range(first, stop + window + 1):
        row = start_of(vectors, windows.words[number, np.uint64(min(place, beyond - 1))], block)
        for c in range(BLOCK):
            if has(block, c):
                store(sums, slot(sums, place) + c * LANES, running[c])
                running[c] = running[c] + load(vectors, row + c * LANES)
        centre = place - window - 1
        if centre < start:
            continue
        low, high = windows.low[number, np.uint64(centre)], windows.high[number, np.uint64(centre)]
        scale, row = (
            splat(np.float32(1) / np.float32(high - low - 1)),
            start_of(hidden, centre - start, block),
        )
        for c in range(BLOCK):
            if has(block, c):
                at = c * LANES
                before = load(sums, slot(sums, centre) + at) - load(sums, slot(sums, low) + at)
                after = load(sums, slot(sums, high) + at) - load(sums, slot(sums, centre + 1) + at)
                store(hidden, row + at, (before + after) * scale)


@inline
def spread(
    windows: Windows,
    run: int,
    block: Block,
    vectors: np.ndarray,
    rates: np.ndarray | None,
    changes: np.ndarray,
    edges: np.ndarray,
    divide: bool,
) -> None:
    """Add a block of each row of `changes` to the words of its window. The ring `edges` is left zero.

    This is the reverse of `average`. It notes in `edges` where each change starts and stops applying, takes
    it from the centre, which is not of its own window, and then sums along.
    """
    number, start, stop, first, beyond = extent(windows, run)
    running, window = registers(BLOCK), windows.spans[number, 0]
    for c in range(BLOCK):
        running[c] = splat(0)
    for centre in range(start, beyond + window):
        if centre < stop:
            low, high = windows.low[number, np.uint64(centre)], windows.high[number, np.uint64(centre)]
            word, own = windows.words[number, np.uint64(centre)], start_of(changes, centre - start, block)
            scale = splat(np.float32(1) / np.float32(high - low - 1 if divide else 1))
            left, right, row = slot(edges, low), slot(edges, high), start_of(vectors, word, block)
            for c in range(BLOCK):
                if has(block, c):
                    at = c * LANES
                    change = load(changes, own + at) * scale
                    store(edges, left + at, load(edges, left + at) + change)
                    store(edges, right + at, load(edges, right + at) - change)
                    store(vectors, row + at, load(vectors, row + at) - change * pace(rates, word))
        if centre - window < first:
            continue
        # No later window reaches back as far as this word.
        word, edge = windows.words[number, np.uint64(centre - window)], slot(edges, centre - window)
        row = start_of(vectors, word, block)
        for c in range(BLOCK):
            if has(block, c):
                at = c * LANES
                running[c] = running[c] + load(edges, edge + at)
                store(edges, edge + at, splat(0))
                store(vectors, row + at, fma(running[c], pace(rates, word), load(vectors, row + at)))
    for c in range(BLOCK):
        store(edges, slot(edges, beyond) + c * LANES, splat(0))
