"""Progress of long work, on stderr: a bar on a terminal, an occasional line in a log."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hanvec.errors import printable

LOG_SECONDS = 10


class _Lines:
    """A log has no line to redraw, so each state of the bar becomes a line of its own."""

    def write(self, text: str) -> None:
        if text.strip():
            print(text.strip(), file=sys.stderr, flush=True)


@contextmanager
def progress(
    label: str, total: float | None, unit: str, done: float = 0
) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with each amount of `unit` finished. `done` was finished earlier."""
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # no thread, since process pools fork while the bar is up
    tqdm.set_lock(threading.RLock())  # and no semaphore, which a killed process would leak
    options: dict[str, object] = {"delay": 0.5}
    if not sys.stderr.isatty():
        line = "{desc}: {percentage:.0f}%, {rate_noinv_fmt}, {remaining} left" if total else None
        options = {"file": _Lines(), "bar_format": line, "delay": LOG_SECONDS, "mininterval": LOG_SECONDS}
    with tqdm(
        desc=printable(label),
        total=total,
        initial=done,
        unit=f" {unit}",
        unit_scale=True,
        miniters=0,
        **options,
    ) as bar:

        def advance(amount: float) -> None:
            # Fractions that add up to a hair over the total would make tqdm warn.
            bar.update(min(amount, total - bar.n) if total else amount)

        yield advance
