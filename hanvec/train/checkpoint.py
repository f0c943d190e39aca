"""Save a training's arrays now and then, so that a killed run resumes and ends with the same bytes."""

import hashlib
import json
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from filelock import BaseFileLock, FileLock, Timeout

from hanvec.errors import warn
from hanvec.io.files import remove, staged

# Saves are this many seconds apart for a small model, and up to five minutes for a large one.
# With 0, every chance is taken.
SECONDS = 5.0
_LONGEST_SECONDS = 300.0
_BYTES_A_SECOND = 3e6


class Checkpoint:
    def __init__(self, work: Path, inputs: object) -> None:
        """`inputs` is JSON for all that decides the result. What other inputs left in `work` is deleted."""
        digest = hashlib.sha256(json.dumps(inputs, sort_keys=True).encode())
        for source in sorted(Path(__file__).parent.rglob("*.py")):
            digest.update(source.read_bytes())
        # A trainer may keep other files of this run here too.
        self.folder = work / f"checkpoint-{digest.hexdigest()[:16]}"
        self._file = self.folder / "state.bin"
        work.mkdir(parents=True, exist_ok=True)
        # Held until `clear`, or the end of the process. A second run with the same inputs waits here.
        self._lock = _lock_of(self.folder)
        self._lock.acquire()
        for old in work.glob("checkpoint-" + "?" * 16):
            if old != self.folder:
                _remove_unless_in_use(old)
        for draft in self.folder.glob(".*.part"):
            remove(draft)
        self.folder.mkdir(exist_ok=True)
        self._saved = time.monotonic()

    def restore(self, arrays: Sequence[np.ndarray]) -> int:
        """Fill `arrays` as they were last saved and return that step; or leave them, and return 0."""
        if not self._file.exists():
            return 0
        size = sum(array.nbytes for array in arrays)
        if self._file.stat().st_size == size + 16:
            with self._file.open("rb") as file:
                step, expected = np.fromfile(file, np.uint64, 2).tolist()
                pieces = iter(lambda: file.read(1 << 22), b"")
                if _checksum(step, [_sum(np.frombuffer(piece, np.uint8)) for piece in pieces]) == expected:
                    file.seek(16)
                    for array in arrays:
                        file.readinto(array.data)
                    return step
        warn(f"{self._file} is damaged, so training starts again")
        return 0

    def offer(self, step: int, arrays: Sequence[np.ndarray]) -> None:
        """Save the state after `step` steps if a save is due. Arrays are contiguous, of 4 or 8 byte items."""
        size = sum(array.nbytes for array in arrays)
        pause = max(SECONDS, min(size / _BYTES_A_SECOND, _LONGEST_SECONDS))
        if SECONDS and time.monotonic() < self._saved + pause:
            return
        with staged(self._file) as draft, draft.open("wb") as file:
            file.write(np.array([step, _checksum(step, [_sum(a) for a in arrays])], np.uint64).data)
            for array in arrays:
                file.write(array.data)
        self._saved = time.monotonic()

    def clear(self) -> None:
        remove(self.folder)
        _release(self._lock)


def _lock_of(folder: Path) -> BaseFileLock:
    return FileLock(folder.absolute().with_suffix(".lock"), is_singleton=True)


def _release(lock: BaseFileLock) -> None:
    with suppress(OSError):  # Windows cannot delete an open file
        Path(lock.lock_file).unlink()
    lock.release(force=True)


def _remove_unless_in_use(folder: Path) -> None:
    """Delete another run's checkpoint, unless that run is alive, as a parallel experiment is."""
    lock = _lock_of(folder)
    with suppress(Timeout):
        lock.acquire(blocking=False)
        remove(folder)
        _release(lock)


def _sum(array: np.ndarray) -> int:
    return int(array.reshape(-1).view(np.uint32).sum(dtype=np.uint32))


def _checksum(step: int, sums: list[int]) -> int:
    """Catches the holes that a power cut leaves, for far less than `fsync` or a real hash would cost."""
    return (step + sum(sums)) % 2**32
