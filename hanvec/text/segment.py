"""Cut text into words, among them a dictionary's terms."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from hanvec.text.engines import CHARACTERS, LONGEST_WORD, build_engine
from hanvec.text.letters import ACCENTED, HAN, LATIN, fold, fold_long, narrow_words
from hanvec.text.phrases import Phrases
from hanvec.text.settings import SegmentSettings

# Pairs of a word and the frequency that a dictionary gives it. A word of frequency 0 is split.
Frequencies = tuple[tuple[str, int], ...]

_CAN_COMPETE = re.compile(f"[{CHARACTERS}]{{2,{LONGEST_WORD}}}")
_SPACE = re.compile(r"\s")
_SPACE_BESIDE_HAN = re.compile(f"(?<=[{HAN}]) | (?=[{HAN}])")
_HAS_ACCENT = re.compile(f"[{ACCENTED}]")
_AT_ACCENT = re.compile(f" (?:(?<=[{LATIN}] )(?=[{ACCENTED}])|(?<=[{ACCENTED}] )(?=[{LATIN}]))")
_INSIDE_WORD = re.compile(rf"(?<=[{LATIN}0-9])[{LATIN}0-9]|(?<=[0-9]\.)[0-9]|(?<=[0-9])\.[0-9]")


class Segmenter:
    """An engine that has a dictionary's terms, and has forgotten the words of `without`.

    Terms of Han characters alone join the engine's dictionary, where they compete with its words. It would
    cut the others at a symbol or a space, so they are taken out before it sees the text.
    """

    def __init__(
        self,
        settings: SegmentSettings,
        terms: tuple[str, ...],
        without: frozenset[str],
        frequencies: Frequencies,
    ) -> None:
        competing = list(filter(_CAN_COMPETE.fullmatch, terms)) if settings.terms == "compete" else []
        forced = {term for term in terms if len(term) > 1}.difference(competing)
        splits = without.union(word for word, frequency in frequencies if frequency == 0)
        self._cut = build_engine(settings.engine, competing, dict(frequencies), splits)
        self._hmm = settings.hmm
        self._unspaced = unspaced_terms(settings, terms)
        self._terms = Phrases([*map(fold, forced), *self._unspaced]) if forced else None

    def __call__(self, paragraphs: list[str]) -> list[str]:
        """Return each paragraph with single spaces between its tokens."""
        text = narrow_words("\n".join([*paragraphs, ""]))
        if not self._terms:
            return [self._spaced(line) for line in text.split("\n")[:-1]]
        pieces: list[str] = []
        done = 0
        for start, end in self._find_terms(text, self._terms):
            term = _SPACE.sub("_", self._unspaced.get(fold(text[start:end]), text[start:end]))
            pieces += "\n".join(map(self._spaced, text[done:start].split("\n"))), term
            done = end
        pieces.append("\n".join(map(self._spaced, text[done:].split("\n"))))
        return [line.strip() for line in " ".join(filter(None, pieces)).split("\n")[:-1]]

    def _spaced(self, text: str) -> str:
        # Neither engine looks past a space.
        parts = [" ".join(self._cut(part, self._hmm)) for part in text.split(" ") if part]
        if _HAS_ACCENT.search(text):
            # Both engines cut café at the accent.
            parts = [_AT_ACCENT.sub("", part) for part in parts]
        return " ".join(parts)

    def _find_terms(self, text: str, terms: Phrases) -> Iterator[tuple[int, int]]:
        folded, done = fold_long(text), 0
        for start, end in terms.find(folded):
            if start < done or _INSIDE_WORD.match(folded, start) or _INSIDE_WORD.match(folded, end):
                continue
            if not self._in_longer_word(text, done, start, end):
                yield start, end
                done = end

    def _in_longer_word(self, text: str, done: int, start: int, end: int) -> bool:
        """Return whether a term lies inside a word that the engine knows, as 数据 does in 数据库."""
        at = max(start - LONGEST_WORD, done)
        at = max(at, text.rfind("\n", at, start) + 1)
        for word in self._cut(text[at : end + LONGEST_WORD].partition("\n")[0], False):
            if at + len(word) > start:
                return at + len(word) >= end and len(word) > end - start
            at += len(word)
        return False


def unspaced_terms(settings: SegmentSettings, terms: Sequence[str]) -> dict[str, str]:
    """Return terms such as `维生素 C` by their folded form without the space, which text seldom has."""
    if settings.terms == "force":
        return {}
    found = {fold(_SPACE_BESIDE_HAN.sub("", term)): term for term in reversed(terms) if " " in term}
    own = set(map(fold, terms)) if found else set()
    return {
        form: term for form, term in found.items() if form not in own and not _CAN_COMPETE.fullmatch(form)
    }


# Builds each segmenter once a process.
segmenter = lru_cache(maxsize=4)(Segmenter)
