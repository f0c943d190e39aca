"""Save a training's arrays now and then, so that a killed run resumes and ends with the same bytes."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import numpy as np
from filelock import BaseFileLock, FileLock, Timeout

from hanvec.errors import warn
from hanvec.io import digests
from hanvec.io.files import remove, remove_drafts, staged
from hanvec.progress import progress

# Saves are this many seconds apart for a small model, and up to five minutes for a large one.
# With 0, every step is saved.
SECONDS = 5.0
_LONGEST_SECONDS = 300.0
_BYTES_A_SECOND = 3e6


def training_key(inputs: object) -> str:
    """Return a short digest of `inputs`, which are JSON, and of the code and libraries that train."""
    return digests.of_value([inputs, _code_digest()])[:16]


@cache
def _code_digest() -> str:
    return digests.of_code(["train", "corpus/encoded.py"], ["numpy", "numba", "gensim"])


class Checkpoint:
    def __init__(self, work: Path, inputs: object) -> None:
        """Open the checkpoint of the training that `inputs` describe, and delete others' from `work`."""
        # A trainer may keep other files of this run here too.
        self.folder = work / f"checkpoint-{training_key(inputs)}"
        self._file = self.folder / "state.npz"
        # Held until `clear`, or the end of the process. A second run with the same inputs waits here.
        self._lock = _lock_of(self.folder)
        self._lock.acquire()
        for old in set(work.glob("checkpoint-" + "?" * 16)) - {self.folder}:
            with suppress(Timeout):  # its run is alive, as a parallel experiment is
                _remove(old, _lock_of(old).acquire(blocking=False).lock)
        self.folder.mkdir(exist_ok=True)
        remove_drafts(self.folder)
        self._saved = time.monotonic()

    def steps(
        self, count: int, state: Sequence[np.ndarray], label: str, size: float, unit: str = "words"
    ) -> Iterator[int]:
        """Restore `state`, and yield the number of each step that is left. Save and show progress between.

        A step reads `size` of `unit`, and must change nothing that later steps read but `state`.
        """
        done = self.restore(state)
        with progress(label, count * size, unit, done * size) as advance:
            for step in range(done, count):
                yield step
                advance(size)
                self.offer(step + 1, state)

    def restore(self, arrays: Sequence[np.ndarray]) -> int:
        """Fill `arrays` as they were last saved and return that step; or leave them, and return 0."""
        if not self._file.exists():
            return 0
        if not _is_whole(self._file, len(arrays) + 1):
            warn(f"{self._file} is damaged, so training starts again")
            return 0
        with np.load(self._file) as saved:
            for number, array in enumerate(arrays):
                array[:] = saved[f"arr_{number}"]
            return int(saved["step"])

    def offer(self, step: int, arrays: Sequence[np.ndarray]) -> None:
        """Save the state after `step` steps, if a save is due."""
        size = sum(array.nbytes for array in arrays)
        pause = max(SECONDS, min(size / _BYTES_A_SECOND, _LONGEST_SECONDS))
        if SECONDS and time.monotonic() < self._saved + pause:
            return
        with staged(self._file) as draft, draft.open("wb") as file:
            np.savez(file, *arrays, step=step)
        self._saved = time.monotonic()

    def clear(self) -> None:
        """Delete the checkpoint."""
        _remove(self.folder, self._lock)


def _is_whole(file: Path, arrays: int) -> bool:
    """Check the archive's checksums, which show the holes that a power cut leaves."""
    with suppress(BadZipFile, OSError, EOFError), ZipFile(file) as archive:
        return len(archive.namelist()) == arrays and archive.testzip() is None
    return False


def _lock_of(folder: Path) -> BaseFileLock:
    return FileLock(folder.absolute().with_suffix(".lock"), is_singleton=True)


def _remove(folder: Path, lock: BaseFileLock) -> None:
    """Delete a checkpoint whose `lock` is held, and the lock."""
    remove(folder)
    with suppress(OSError):  # Windows cannot delete an open file
        Path(lock.lock_file).unlink()
    lock.release(force=True)
