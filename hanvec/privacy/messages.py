"""Keep a private source's text and file names out of warnings and errors, which end up in logs."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from typing import Any, TextIO, cast

from hanvec.errors import HanvecError, describe

BLANK = "***"
# Our own messages are in English, so any other letter comes from the source.
_QUOTED = re.compile(r"[^\W\0-\x7f]+")
# A member of an archive, up to where the message goes on.
_MEMBER = r"(?:/.*?(?=[,:] | (?:is|has|holds|and|does|cannot) |$))?"


def without_source(message: str, files: Sequence[Path]) -> str:
    """Return the message with a number for each of the files, and with stars for quoted text."""
    named = [(str(file), number) for number, file in enumerate(files, 1) if file.name in message]
    for path, number in sorted(named, reverse=True):
        message = re.sub(re.escape(path) + _MEMBER, f"file {number} of {len(files)}", message, flags=re.M)
    return _QUOTED.sub(BLANK, message)


@contextmanager
def filtered_messages(blank: Callable[[str], str], note: str) -> Iterator[None]:
    """Pass stderr and any error of the block through `blank`. `note` follows a message that it changes."""
    try:
        with redirect_stderr(cast(TextIO, _Filtered(sys.stderr, blank, note))):
            yield
    except (HanvecError, OSError) as error:
        blanked = blank(describe(error))
        if blanked == describe(error):
            raise
        raise HanvecError(f"{blanked} {note}".rstrip()) from None


class _Filtered:
    """A stream whose warnings go through `blank`."""

    def __init__(self, stream: TextIO, blank: Callable[[str], str], note: str) -> None:
        self._stream, self._blank, self._note = stream, blank, note

    def write(self, text: str) -> int:
        blanked = self._blank(text) if text.startswith("warning: ") else text
        return self._stream.write(text if blanked == text else f"{blanked} {self._note}".rstrip())

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
