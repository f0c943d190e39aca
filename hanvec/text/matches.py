"""Name the terms of a dictionary that never occur, as when its file has a layout that was not expected."""

from collections.abc import Iterable

from hanvec.errors import warn
from hanvec.text.letters import fold_long

SHOWN = 20


class Matches:
    """Which of a dictionary's terms have come out as a token so far."""

    def __init__(self, terms: Iterable[str]) -> None:
        terms = list(terms)
        tokens = fold_long("".join(f"{term}\n" for term in terms)).split("\n")[:-1] if terms else []
        self._terms = dict(zip(tokens, terms, strict=True))
        self._missing = set(self._terms)

    def add(self, segmented: str) -> None:
        if self._missing:
            # Folding turns a space into `_`, and leaves a line feed as it is.
            self._missing.difference_update(fold_long(segmented.replace(" ", "\n")).split("\n"))

    def warn(self) -> None:
        missing = [term for token, term in self._terms.items() if token in self._missing]
        # Terms that still have markup or stray signs around them come first.
        shown = ", ".join(map(repr, sorted(missing, key=str.isalnum)[:SHOWN]))
        if missing:
            warn(
                f"{len(missing):,} of the dictionary's {len(self._terms):,} terms never match the text, such "
                f"as {shown}. If you did not mean these terms, check the file's layout and encoding."
            )
