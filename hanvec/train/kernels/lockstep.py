"""Run batches on several threads in lockstep: no part of a batch starts until the batch before has ended.

A part takes only microseconds, so threads claim parts inside the kernel, from a board in shared memory:

    @kernel
    def work(board, thread, ...):
        batch, part = claim(board, thread, NONE)
        while part != NONE:
            ...
            batch, part = claim(board, thread, part)

A thread keeps to its own part, whose rows are in its cache. It takes another's only while that thread is
not running, so a busy machine costs little more than the cores that it withholds.
"""

import time
from collections.abc import Callable
from concurrent.futures import Executor
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from hanvec.train.kernels.jit import inline

NONE = -1
# The board has a row for each part, so long that no two share a cache line. A part's state counts two for
# each batch that it has finished, and one more while a thread has it.
_STATE, _BATCHES, _ROW = 0, 1, 16
# A thread that finds nothing ready in this many looks (some 200 µs) naps, in case it is in another's way.
_LOOKS = 20_000


def in_lockstep(
    pool: Executor, threads: int, batches: int, work: Callable[..., None], *arguments: object
) -> None:
    """Call `work(board, thread, *arguments)` on each thread until all batches, a part a thread, are done."""
    board = np.zeros((threads, _ROW), np.int64)
    board[:, _BATCHES] = batches

    def serve(thread: int) -> None:
        try:
            while board[:, _STATE].min() < 2 * board[0, _BATCHES]:
                work(board, thread, *arguments)
                time.sleep(1e-5)
        finally:
            board[:, _BATCHES] = 0  # or after an error, the others would wait for this part for ever

    list(pool.map(serve, range(threads)))


@inline
def claim(board: np.ndarray, thread: int, finished: int) -> tuple[int, int]:
    """Report the part `finished`, and take a batch's part. It is `NONE` if none is left, or ready soon."""
    if finished != NONE:
        _advance(board, finished * _ROW, _observe(board, finished * _ROW))
    batches = board[0, _BATCHES]
    for _ in range(_LOOKS):
        batch = batches
        for part in range(len(board)):
            batch = min(batch, _observe(board, part * _ROW) // 2)
        if batch == batches:
            break
        for turn in range(len(board)):
            part = (thread + turn) % len(board)
            if _observe(board, part * _ROW) == 2 * batch and _advance(board, part * _ROW, 2 * batch):
                return batch, part
    return 0, NONE


def _cell(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.gep(context.make_array(signature.args[0])(context, builder, values[0]).data, [values[1]])


@intrinsic
def _observe(_: Any, board: Any, offset: Any) -> Any:
    """Read a cell, and see all that was written before it last changed."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        cell = _cell(context, builder, signature, values)
        return builder.load_atomic(cell, "acquire", 8, typ=values[1].type)

    return types.int64(board, types.int64), generate


@intrinsic
def _advance(_: Any, board: Any, offset: Any, old: Any) -> Any:
    """Add one to a cell and return True, unless another thread has already changed it from `old`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        cell, new = _cell(context, builder, signature, values), builder.add(values[2], values[2].type(1))
        return builder.extract_value(builder.cmpxchg(cell, values[2], new, "acq_rel", "acquire"), 1)

    return types.boolean(board, types.int64, types.int64), generate
