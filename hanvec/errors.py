"""The one error that users see, and how a command ends with it."""

import errno
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

PREFIX = "error: "
_CONTROL = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class HanvecError(Exception):
    """A fault in the input or the environment. The message names the cause and, if known, the cure."""


@contextmanager
def concerning(subject: str) -> Iterator[None]:
    """Put `subject`, such as a file or a key, before the message of an error in the block."""
    try:
        yield
    except HanvecError as error:
        raise HanvecError(f"{subject}: {error}") from None


def not_installed(package: str) -> HanvecError:
    """Return the error for a package that the whole hanvec has, and the light install lacks."""
    return HanvecError(
        f"this needs {package}, which is not installed. hanvec-skinny only loads, queries and embeds. "
        "For the rest, install the whole package: pip uninstall hanvec-skinny; pip install hanvec"
    )


def printable(message: str) -> str:
    """Spell out control characters, so that a file's name or content cannot steer the terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], message)


def warn(message: str) -> None:
    print(f"warning: {printable(message)}", file=sys.stderr, flush=True)


@contextmanager
def clean_exit() -> Iterator[None]:
    """Wrap a command so that faults which are not bugs end it with one line and no traceback."""
    # A pipe on Windows, or a locale that is not UTF-8, could not otherwise take Chinese.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        yield
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again on flushing at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise SystemExit(0) from None
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    except (HanvecError, OSError, ModuleNotFoundError) as error:
        print(PREFIX + printable(describe(error)), file=sys.stderr, flush=True)
        raise SystemExit(1) from None


def describe(error: Exception) -> str:
    """Put an error in one sentence for a person."""
    if isinstance(error, ModuleNotFoundError) and error.name and not find_spec("dvc"):
        return str(not_installed(error.name.partition(".")[0]))
    if not isinstance(error, OSError) or not error.strerror:
        return str(error)
    where = f"{error.filename}: " if error.filename else ""
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return f"{where}the disk is full. Free some space and run again: finished stages are kept."
    return where + error.strerror
