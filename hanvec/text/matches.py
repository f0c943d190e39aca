"""Warn of a dictionary that does nothing, as when its file has a layout or a script that was not expected."""

from collections.abc import Collection, Iterable
from itertools import islice

from hanvec.errors import warn
from hanvec.text.letters import fold_long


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
        warn_if_unmatched(self._terms, missing)


def warn_if_unmatched(terms: Collection[str], missing: Collection[str]) -> None:
    """Warn if most `terms` are `missing` from the text, and show a few as they were read."""
    if 2 * len(missing) > len(terms):
        shown = ", ".join(map(repr, islice(missing, 3)))
        warn(
            f"{len(missing):,} of the dictionary's {len(terms):,} terms never match the text, "
            f"such as {shown}. If you did not mean these terms, check the file's layout and encoding."
        )
