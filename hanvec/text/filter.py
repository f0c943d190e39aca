"""Keep the tokens that deserve a vector, and count the rest by reason."""

import re
from collections import Counter
from functools import lru_cache

import numpy as np

from hanvec.errors import warn
from hanvec.io.funnel import Tally
from hanvec.io.places import Kept
from hanvec.text import letters
from hanvec.text.letters import fold, fold_long
from hanvec.text.phrases import Phrases, from_codes, to_codes
from hanvec.text.spaced import ANY_HAN, BASIC, DIGIT, FOREIGN, LATIN, SIGN, SPACE, Spaced

KEPT, PUNCTUATION, STOP_WORD = "", "punctuation and symbols", "stop words"
NUMBER, LATIN_WORD, MIXED = "numbers", "Latin words", "Han mixed with other characters"
EXTENDED, OTHER_SCRIPT = "Han outside the basic block", "other scripts"
_REASONS = [KEPT, PUNCTUATION, STOP_WORD, NUMBER, LATIN_WORD, MIXED, EXTENDED, OTHER_SCRIPT]
# Share of the text's characters. Chinese news and Wikipedia lose about a tenth to numbers and Latin words.
LOSSY = 0.3
_ALWAYS_KEPT = re.compile(f"[{letters.BASIC}]+")


class Filter:
    def __init__(self, keep: str, terms: tuple[str, ...], stopwords: tuple[str, ...]) -> None:
        self._folds = keep in ("words", "all")
        self._reasons = np.array([_REASONS.index(_reason(keep, bits)) for bits in range(SPACE)])
        # A term keeps the dictionary's spelling, or the first of them if the text has yet another.
        tokens = [term.replace(" ", "_") for term in terms if not _ALWAYS_KEPT.fullmatch(term)]
        self._terms = {fold(token): token for token in reversed(tokens)} | {token: token for token in tokens}
        self._spaces = {fold(term): term.count(" ") for term in terms if " " in term}
        self._term_finder = _whole_tokens(set(map(fold, tokens)))
        stopped = set(map(fold, stopwords)).difference(map(fold, terms)) if stopwords else set()
        self._stop_finder = _whole_tokens(stopped)

    def spelling(self, token: str) -> str:
        """The token as a vocabulary would hold it."""
        if self._folds:
            return fold(token)
        if not self._terms:
            return token
        return self._terms.get(token) or self._terms.get(fold(token), token)

    def __call__(self, paragraphs: list[str], tally: Tally) -> Kept:
        spaced = Spaced(paragraphs)
        text, codes, starts, ends = spaced.text, spaced.codes.copy(), spaced.starts, spaced.ends
        reasons, sizes = self._reasons[spaced.kinds], ends - starts
        breaks = np.flatnonzero(codes == ord("\n"))

        if self._folds or self._term_finder or self._stop_finder:
            folded = np.where(spaced.spaces, np.uint32(ord(" ")), to_codes(fold_long(text)))
            padded = from_codes(folded)
            stopped = _numbers(self._stop_finder, padded, starts)
            reasons[stopped[reasons[stopped] == 0]] = _REASONS.index(STOP_WORD)
            for number in _numbers(self._term_finder, padded, starts).tolist():
                place = slice(starts[number], ends[number])
                codes[place], reasons[number] = to_codes(self.spelling(text[place])), 0
                sizes[number] -= self._spaces.get(padded[place], 0)
            codes = folded if self._folds else codes

        kept = _join(codes, starts[reasons == 0], ends[reasons == 0], breaks)
        tokens, characters = (np.bincount(reasons, weights, len(_REASONS)) for weights in (None, sizes))
        tally.taken.update(tokens=len(starts), characters=int(sizes.sum()))
        tally.given.update(tokens=int(tokens[0]), characters=int(characters[0]))
        for number, reason in enumerate(_REASONS[1:], 1):
            if tokens[number]:
                first = int((reasons == number).argmax())
                example = text[starts[first] : ends[first]]
                tally.drop(reason, example, tokens=int(tokens[number]), characters=int(characters[number]))
        tally.drop("no token left", paragraphs=len(paragraphs) - len(kept))
        return kept


def _reason(keep: str, bits: int) -> str:
    allowed = {"basic": BASIC, "han": ANY_HAN}.get(keep, ANY_HAN | LATIN | DIGIT | SIGN)
    if bits & (ANY_HAN | LATIN) and not bits & ~allowed:
        return KEPT
    # Text that comes segmented may hold numbers with any symbol: 1,000 and 12:30.
    if keep == "all" and bits & DIGIT and not bits & FOREIGN:
        return KEPT
    if bits & ANY_HAN:
        return MIXED if bits & ~ANY_HAN else EXTENDED
    for bit, reason in ((FOREIGN, OTHER_SCRIPT), (LATIN, LATIN_WORD), (DIGIT, NUMBER)):
        if bits & bit:
            return reason
    return PUNCTUATION


def _whole_tokens(words: set[str]) -> Phrases | None:
    return Phrases(f" {word} " for word in words) if words else None


def _numbers(finder: Phrases | None, text: str, starts: np.ndarray) -> np.ndarray:
    """Which of the tokens that begin at `starts` the finder knows."""
    return np.searchsorted(starts, [space + 1 for space, _ in finder.find(text)] if finder else [])


def _join(codes: np.ndarray, starts: np.ndarray, ends: np.ndarray, breaks: np.ndarray) -> Kept:
    """Lines of the given tokens only. Each takes the character after it along, as its separator."""
    codes[ends] = ord(" ")
    last = np.searchsorted(ends, breaks, side="right") - 1
    codes[ends[last[last >= 0]]] = ord("\n")
    steps = np.zeros(len(codes) + 1, np.int8)
    steps[starts] = 1
    steps[ends + 1] -= 1
    lines = from_codes(codes[steps[:-1].cumsum(dtype=np.int8).view(bool)]).split("\n")[:-1]
    return Kept(lines, np.flatnonzero(np.diff(last)))


@lru_cache(maxsize=4)
def token_filter(keep: str, terms: tuple[str, ...], stopwords: tuple[str, ...]) -> Filter:
    return Filter(keep, terms, stopwords)


def filter_step(
    keep: str, terms: tuple[str, ...], stopwords: tuple[str, ...], paragraphs: list[str], tally: Tally
) -> Kept:
    return token_filter(keep, terms, stopwords)(paragraphs, tally)


def warn_if_lossy(tally: Tally) -> None:
    """Punctuation is no text, and stop words go by the user's own wish."""
    losses = Counter({reason: amounts["characters"] for reason, amounts in tally.dropped.items()})
    text = tally.taken["characters"] - losses.pop(PUNCTUATION, 0)
    del losses[STOP_WORD]
    if losses.total() <= LOSSY * text:
        return
    ((reason, _),) = losses.most_common(1)
    cure = {
        LATIN_WORD: " To keep them, set filter.keep to words.",
        NUMBER: " To keep them, set filter.keep to all.",
        MIXED: " To keep them, set filter.keep to words or name them in segment.dictionary.",
        EXTENDED: " To keep them, set filter.keep to han.",
        OTHER_SCRIPT: " If the text is Chinese, check its encoding.",
    }.get(reason, "")
    share = losses.total() / text
    warn(f"the filter dropped {share:.0%} of the text, punctuation aside; mostly {reason}.{cure}")
