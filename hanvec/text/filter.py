"""Keep the tokens that deserve a vector, and count the rest by reason."""

import re
from collections import Counter

import numpy as np

from hanvec.errors import warn
from hanvec.io.funnel import Tally
from hanvec.text import letters
from hanvec.text.letters import fold, fold_long
from hanvec.text.mixed import foreign_runs
from hanvec.text.phrases import Phrases, from_codes, to_codes
from hanvec.text.spaced import ANY_HAN, BASIC, DIGIT, FOREIGN, LATIN, SIGN, SPACE, Spaced

KEPT, PUNCTUATION, STOP_WORD = "", "punctuation and symbols", "stop words"
NUMBER, LATIN_WORD, MIXED = "numbers", "Latin words", "Han mixed with other characters"
EXTENDED, OTHER_SCRIPT = "Han outside the basic block", "other scripts"
FOREIGN_TEXT = "runs of foreign text"
_REASONS = [KEPT, PUNCTUATION, STOP_WORD, NUMBER, LATIN_WORD, MIXED, EXTENDED, OTHER_SCRIPT, FOREIGN_TEXT]
# Share of the text's characters. Chinese news and Wikipedia lose about a tenth to numbers and Latin words.
LOSSY = 0.3
_ALWAYS_KEPT = re.compile(f"[{letters.BASIC}]+")


class Filter:
    def __init__(self, keep: str, terms: tuple[str, ...], stopwords: tuple[str, ...]) -> None:
        self._keep = keep
        self._folds = keep not in ("han", "basic")
        self._reasons = np.array([_REASONS.index(_reason(keep, bits)) for bits in range(SPACE)], np.int8)
        # A term keeps the dictionary's spelling, or the first of them if the text has yet another.
        tokens = [term.replace(" ", "_") for term in terms if not _ALWAYS_KEPT.fullmatch(term)]
        self._terms = {fold(token): token for token in reversed(tokens)}
        if keep != "chinese":
            self._terms = {} if self._folds else self._terms | {token: token for token in tokens}
        self._spaces = {fold(term): term.count(" ") for term in terms if " " in term}
        stopped = set(map(fold, stopwords)).difference(map(fold, terms)) if stopwords else set()
        # The spaces make a finder match whole tokens only.
        self._term_finder = Phrases(f" {fold(token)} " for token in tokens)
        self._stop_finder = Phrases(f" {word} " for word in stopped)

    def spelling(self, token: str) -> str:
        """Return the token as a vocabulary would hold it."""
        folded = fold(token)
        return self._terms.get(token) or self._terms.get(folded, folded if self._folds else token)

    def __call__(self, paragraphs: list[str], tally: Tally, in_context: bool = True) -> list[str]:
        """Return what is left of each segmented paragraph. Without `in_context`, tokens are judged alone."""
        spaced = Spaced(paragraphs)
        text, codes, starts, ends = spaced.text, spaced.codes.copy(), spaced.starts, spaced.ends
        reasons, sizes = self._reasons[spaced.kinds], ends - starts
        breaks = np.flatnonzero(codes == ord("\n"))
        if in_context and self._keep == "chinese":
            reasons[(reasons == 0) & _are_foreign(spaced, breaks)] = _REASONS.index(FOREIGN_TEXT)
        if self._folds:
            codes = fold_long.table.take(codes)

        if self._term_finder.phrases or self._stop_finder.phrases:
            padded = from_codes(np.where(spaced.spaces, np.uint32(ord(" ")), fold_long.table.take(codes)))
            stopped = _numbers(self._stop_finder, padded, starts)
            reasons[stopped[reasons[stopped] == 0]] = _REASONS.index(STOP_WORD)
            for number in _numbers(self._term_finder, padded, starts).tolist():
                place = slice(starts[number], ends[number])
                codes[place], reasons[number] = to_codes(self.spelling(text[place])), 0
                sizes[number] -= self._spaces.get(padded[place], 0)

        kept = _join(codes, starts[reasons == 0], ends[reasons == 0], breaks)
        tokens, characters = (np.bincount(reasons, weights, len(_REASONS)) for weights in (None, sizes))
        tally.taken.update(tokens=len(starts), characters=int(sizes.sum()))
        tally.given.update(tokens=int(tokens[0]), characters=int(characters[0]))
        for number, reason in enumerate(_REASONS[1:], 1):
            if tokens[number]:
                first = int((reasons == number).argmax())
                example = text[starts[first] : ends[first]]
                tally.drop(reason, example, tokens=int(tokens[number]), characters=int(characters[number]))
        tally.drop("no token left", paragraphs=kept.count(""))
        return kept


def _are_foreign(spaced: Spaced, breaks: np.ndarray) -> np.ndarray:
    """Return whether each token has no Han, and lies in a foreign run or in a paragraph with no Han."""
    has_han = (spaced.kinds & ANY_HAN).astype(bool)
    is_foreign = np.zeros(len(has_han), bool)
    firsts = np.searchsorted(spaced.starts, breaks)
    is_chinese = np.diff(np.searchsorted(np.flatnonzero(has_han), firsts)) > 0
    spans = [*foreign_runs(spaced.text), *zip(breaks[:-1][~is_chinese], breaks[1:][~is_chinese], strict=True)]
    for first, last in np.searchsorted(spaced.starts, spans).tolist():
        is_foreign[first:last] = True
    return is_foreign & ~has_han


def _reason(keep: str, bits: int) -> str:
    allowed = {"basic": BASIC, "han": ANY_HAN}.get(keep, ANY_HAN | LATIN | DIGIT | SIGN)
    if keep == "chinese":
        allowed |= FOREIGN  # of α受体 and TNF-α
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


def _numbers(finder: Phrases, text: str, starts: np.ndarray) -> np.ndarray:
    """Return which of the tokens that begin at `starts` the finder knows."""
    return np.searchsorted(starts, [space + 1 for space, _ in finder.find(text)] if finder.phrases else [])


def _join(codes: np.ndarray, starts: np.ndarray, ends: np.ndarray, breaks: np.ndarray) -> list[str]:
    """Return the lines with the given tokens only. Each takes the character after it along, as a space."""
    codes[ends] = ord(" ")
    codes[breaks] = ord("\n")
    steps = np.zeros(len(codes) + 1, np.int8)
    steps[starts] = 1
    steps[ends + 1] -= 1
    is_kept = steps[:-1].cumsum(dtype=np.int8).view(bool)
    is_kept[breaks] = True
    return [line.rstrip(" ") for line in from_codes(codes[is_kept]).split("\n")[1:-1]]


def warn_if_lossy(tally: Tally) -> None:
    """Warn if much of the text was dropped. Punctuation is no text, and stop words go by the user's wish."""
    losses = Counter({reason: amounts["characters"] for reason, amounts in tally.dropped.items()})
    text = tally.taken["characters"] - losses.pop(PUNCTUATION, 0)
    del losses[STOP_WORD]
    if losses.total() <= LOSSY * text:
        return
    ((reason, _),) = losses.most_common(1)
    cure = {
        LATIN_WORD: " To keep them, set filter.keep to chinese or words.",
        FOREIGN_TEXT: " To keep them, set filter.keep to words.",
        NUMBER: " To keep them, set filter.keep to all.",
        MIXED: " To keep them, set filter.keep to chinese.",
        EXTENDED: " To keep them, set filter.keep to han.",
        OTHER_SCRIPT: " If the text is Chinese, check its encoding.",
    }.get(reason, "")
    share = losses.total() / text
    warn(f"the filter dropped {share:.0%} of the text, punctuation aside; mostly {reason}.{cure}")
