"""Map a pure function over work items, in a process pool or on a Dask cluster, keeping their order."""

import gc
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache, partial
from itertools import chain, islice
from multiprocessing import parent_process
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from hanvec.errors import HanvecError

# A process pool on Windows takes no more.
MOST_WORKERS = 61

Item = TypeVar("Item")
Result = TypeVar("Result")


def workers() -> int:
    """Return how many processes or threads to use. No output depends on it."""
    value = os.environ.get("HANVEC_WORKERS", "").strip()
    if not value:
        return _cpus()
    if not value.isdecimal() or int(value) < 1:
        raise HanvecError(f"HANVEC_WORKERS must be a whole number above 0, not {value!r}")
    return int(value)


@cache
def _cpus() -> int:
    """Count the CPUs that this process may use. joblib also knows of a container's quota."""
    from joblib import cpu_count

    return min(int(cpu_count()), MOST_WORKERS)


def ordered_map(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yield `function` of each item, in order. Only a few are in flight, so `items` may be of any length.

    Both arguments must pickle, paths must be absolute, and `function` must be safe to run twice on an
    item, as a cluster does when it loses a worker.
    """
    items = iter(items)
    # Once glibc has freed a block this large, it reuses smaller ones, where it would map and zero each anew.
    bytes(30 << 20)
    if address := os.environ.get("HANVEC_DASK"):
        yield from _on_cluster(function, items, address)
        return
    head = list(islice(items, 2))
    if workers() == 1 or len(head) < 2:
        yield from map(function, chain(head, items))
        return
    pool = ProcessPoolExecutor(workers(), initializer=_start_worker)
    try:
        yield from _in_order(lambda item: pool.submit(function, item), chain(head, items), 2 * workers())
    except BrokenProcessPool:
        raise HanvecError(
            "a worker process was killed, most often for lack of memory. Try a lower HANVEC_WORKERS."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _in_order(submit: Callable[[Item], Any], items: Iterator[Item], ahead: int) -> Iterator[Any]:
    pending = deque(map(submit, islice(items, ahead)))
    while pending:
        result = pending.popleft().result()
        pending.extend(map(submit, islice(items, 1)))
        yield result


def _start_worker() -> None:
    gc.freeze()  # or each collection would walk, and so copy, all that the parent had imported
    gc.set_threshold(50_000)  # the work makes many objects, and few cycles
    threading.Thread(target=_end_with, args=[parent_process()], daemon=True).start()


def _end_with(parent: BaseProcess) -> None:
    """End this worker when its parent ends. After `kill -9` of that, it would otherwise wait for ever."""
    parent.join()
    os._exit(1)


def _on_cluster(function: Callable[[Item], Result], items: Iterator[Item], address: str) -> Iterator[Result]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise HanvecError("HANVEC_DASK is set, but Dask is missing: pip install distributed") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise HanvecError(f"no Dask scheduler answers at {address} (HANVEC_DASK)") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=120)
        except TimeoutError:
            raise HanvecError(f"the Dask cluster at {address} has no workers (HANVEC_DASK)") from None
        ahead = 2 * max(sum(client.nthreads().values()), 1)
        try:
            # Wrapped in `partial`, or Dask would search the item for tasks and futures.
            yield from _in_order(
                lambda item: client.submit(partial(function, item), pure=False), items, ahead
            )
        except KilledWorker:
            raise HanvecError("one shard keeps killing Dask workers, most often for lack of memory") from None
