"""Run a sequence of turns on several threads, each turn in parts. No part gets more than a turn ahead.

A turn takes only microseconds, so threads keep in step inside the kernel, by a board in shared memory:

    @kernel
    def work(board, thread, ...):
        turn, part = claim(board, thread, NONE)
        while part != NONE:
            ...  # what the other parts' next turn waits for
            publish(board, part)
            ...  # the rest, during which the news reaches the other cores
            turn, part = claim(board, thread, part)

A thread keeps its part, whose rows are in its cache. It takes another only if no thread has that one, so a
busy machine costs little more than the cores that it withholds.
"""

import time
from collections.abc import Callable
from concurrent.futures import Executor
from typing import Any

import numpy as np
from numba import types

from hanvec.io.jit import inline
from hanvec.train.kernels.simd import instruction

NONE = -1
# The board has a row for each part: the turns that it has published, whether a thread has it, and the number
# of turns. Each is on a cache line of its own.
_DONE, _TAKEN, _TURNS, _ROW = 0, 16, 32, 48
# A thread that finds nothing ready in this many looks (some 200 µs) naps, in case it is in another's way.
_LOOKS = 20_000


def in_lockstep(
    pool: Executor, threads: int, turns: int, work: Callable[..., None], *arguments: object
) -> None:
    """Call `work(board, thread, *arguments)` on each thread until all turns, of a part a thread, are done."""
    board = np.zeros((threads, _ROW), np.int64)
    board[:, _TURNS] = turns

    def serve(thread: int) -> None:
        try:
            while board[:, _DONE].min() < board[0, _TURNS]:
                work(board, thread, *arguments)
                time.sleep(1e-5)
        finally:
            board[:, _TURNS] = 0  # or after an error, the others would wait for this part for ever

    list(pool.map(serve, range(threads)))


@inline
def claim(board: np.ndarray, thread: int, held: int) -> tuple[int, int]:
    """Return a turn that is ready, and its part: `held` if it can be, and `NONE` if none is ready soon."""
    turn, part = 0, NONE
    for _ in range(_LOOKS):
        turn = board[0, _TURNS]
        for other in range(len(board)):
            turn = min(turn, _observe(board, other * _ROW + _DONE))
        if turn == board[0, _TURNS]:
            break
        if held != NONE and board[held, _DONE] == turn:
            return turn, held
        part = _take(board, thread, turn)
        if part != NONE:
            break
    if held != NONE:
        _announce(board, held * _ROW + _TAKEN, 0)
    return turn, part


@inline
def _take(board: np.ndarray, thread: int, turn: int) -> int:
    """Take a part that no thread has and whose next turn is `turn`. A thread tries its own first."""
    for offset in range(len(board)):
        part = (thread + offset) % len(board)
        taken = part * _ROW + _TAKEN
        if not _observe(board, taken) and _seize(board, taken):
            if board[part, _DONE] == turn:
                return part
            _announce(board, taken, 0)
    return NONE


@inline
def publish(board: np.ndarray, part: int) -> None:
    """Tell the other parts that they may start their next turn."""
    _announce(board, part * _ROW + _DONE, board[part, _DONE] + 1)


@instruction(types.int64, types.Array, types.intp)
def _observe(builder: Any, board: Any, offset: Any) -> Any:
    """Read a cell, and see all that was written before it was announced."""
    return builder.load_atomic(builder.gep(board, [offset]), "acquire", 8, typ=offset.type)


@instruction(types.void, types.Array, types.intp, types.int64)
def _announce(builder: Any, board: Any, offset: Any, value: Any) -> None:
    builder.store_atomic(value, builder.gep(board, [offset]), "release", 8)


@instruction(types.boolean, types.Array, types.intp)
def _seize(builder: Any, board: Any, offset: Any) -> Any:
    """Change a cell from 0 to 1 and return True, unless another thread was first."""
    outcome = builder.cmpxchg(
        builder.gep(board, [offset]), offset.type(0), offset.type(1), "acq_rel", "acquire"
    )
    return builder.extract_value(outcome, 1)
