"""Warnings and errors name files and fields, and end up in logs, where a forgotten name must not be."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from typing import Any, TextIO, cast

from hanvec.errors import HanvecError
from hanvec.privacy.forget import ForgetList


@contextmanager
def blanked_messages(forget: ForgetList | None) -> Iterator[None]:
    """Within the block, stderr and any `HanvecError` have stars for the entries of the list."""
    if not forget:
        yield
        return
    try:
        with redirect_stderr(cast(TextIO, _Blanked(sys.stderr, forget))):
            yield
    except HanvecError as error:
        raise HanvecError(forget.blank(str(error))) from None


class _Blanked:
    def __init__(self, stream: TextIO, forget: ForgetList) -> None:
        self._stream, self._forget = stream, forget

    def write(self, text: str) -> int:
        return self._stream.write(self._forget.blank(text))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
