"""Run a list of jobs on any number of threads, with the result of running them in order on one.

Job `j` starts only when every job before `after[j]` has finished, and must share no written memory with
the jobs from `after[j]` up to it. Jobs can be as short as microseconds, so threads take them inside the
kernel, from a board in shared memory:

    @kernel
    def work(board, thread, ...):
        job = claim(board, thread, NONE)
        while job != NONE:
            ...
            job = claim(board, thread, job)
"""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, Self

import numpy as np
from numba import types
from numba.extending import intrinsic

from hanvec.parallel import workers
from hanvec.train.kernels.jit import inline

NONE = -1
# The board: the number of jobs, a flag for when all jobs are taken, a count below which all are
# finished on a cache line of its own, then each job's `after`, each job's home, and each job's state.
_JOBS, _ALL_TAKEN, _FINISHED, _AFTER = 0, 1, 16, 32
_FREE, _TAKEN, _DONE = 0, 1, 2
# How far past the first unfinished job a thread looks.
_REACH = 40
# A thread that finds nothing ready for this many looks (some 100 µs) naps, in case it is in another's way.
_LOOKS = 2000


class Jobs(NamedTuple):
    after: np.ndarray
    # Jobs with the same number go to the same thread where they can, since their rows are in its cache.
    homes: np.ndarray

    @classmethod
    def independent(cls, count: int) -> "Jobs":
        return cls(np.zeros(count, np.int64), np.arange(count))


class ThreadPool:
    def __init__(self, most: int = 16) -> None:
        """`most` is the number of jobs that can ever run at once."""
        self.size = min(workers(), most)
        self._pool = ThreadPoolExecutor(self.size)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown()

    def run(self, work: Callable[..., None], jobs: Jobs, *arguments: object) -> None:
        """Call `work(board, thread, *arguments)` on every thread until all jobs are done."""
        head = np.zeros(_AFTER, np.int64)
        head[_JOBS] = len(jobs.after)
        board = np.concatenate([head, jobs.after, jobs.homes % self.size, np.full(len(jobs.after), _FREE)])

        def serve(thread: int) -> None:
            try:
                work(board, thread, *arguments)
                while not board[_ALL_TAKEN]:
                    time.sleep(1e-5)
                    work(board, thread, *arguments)
            except BaseException:
                board[_ALL_TAKEN] = 1  # or the others would wait for this thread's job for ever
                raise

        others = [self._pool.submit(serve, thread) for thread in range(1, self.size)]
        serve(0)
        for other in others:
            other.result()


@inline
def claim(board: np.ndarray, thread: int, finished: int) -> int:
    """Report a job `finished` and take another. Returns `NONE` if none is left, or ready for a while."""
    jobs = board[_JOBS]
    homes, states = _AFTER + jobs, _AFTER + 2 * jobs
    if finished != NONE:
        _publish(board, states + finished, _DONE)
    for _ in range(_LOOKS):
        done = _observe(board, _FINISHED)
        while done < jobs and _observe(board, states + done) == _DONE:
            done += 1
        choice, left = NONE, done + _REACH < jobs
        for job in range(done, min(done + _REACH, jobs)):
            if _observe(board, states + job) == _FREE:
                left = True
                if board[_AFTER + job] <= done and (choice == NONE or board[homes + job] == thread):
                    choice = job
                    if board[homes + job] == thread:
                        break
        if not left:
            _publish(board, _ALL_TAKEN, 1)
            break
        if choice != NONE and _advance(board, states + choice, _FREE):
            _publish(board, _FINISHED, done)  # a late thread may lower it, which is only cautious
            return choice
    return NONE


def _cell(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.gep(context.make_array(signature.args[0])(context, builder, values[0]).data, [values[1]])


@intrinsic
def _observe(_: Any, board: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        cell = _cell(context, builder, signature, values)
        return builder.load_atomic(cell, "acquire", 8, typ=values[1].type)

    return types.int64(board, types.int64), generate


@intrinsic
def _publish(_: Any, board: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store_atomic(values[2], _cell(context, builder, signature, values), "release", 8)
        return context.get_dummy_value()

    return types.void(board, types.int64, types.int64), generate


@intrinsic
def _advance(_: Any, board: Any, index: Any, old: Any) -> Any:
    """Add one to a cell, unless another thread has already changed it from `old`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        cell, new = _cell(context, builder, signature, values), builder.add(values[2], values[2].type(1))
        return builder.extract_value(builder.cmpxchg(cell, values[2], new, "acq_rel", "acquire"), 1)

    return types.boolean(board, types.int64, types.int64), generate
