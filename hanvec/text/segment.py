"""Cut text into words, keeping a dictionary's terms whole."""

import re
import warnings
from collections.abc import Callable, Iterator
from functools import lru_cache

from hanvec.io.funnel import Tally
from hanvec.text.letters import ACCENTED, LATIN, count_characters, fold, fold_long, narrow_words
from hanvec.text.phrases import Phrases
from hanvec.text.settings import SegmentSettings

# The text, and whether to guess unknown words. Spaces come back as tokens.
Cut = Callable[[str, bool], list[str]]

# Longer than any word of jieba's dictionary.
_CONTEXT = 16
# jieba is quadratic in a run of characters that form no word, so it gets long runs a window at a time.
_WINDOW = 400
_LONG_RUN = re.compile(f"(?<![\u4e00-\u9fd5])([\u4e00-\u9fd5]{{{_WINDOW},}})")
_SPACE = re.compile(r"\s")
_HAS_ACCENT = re.compile(f"[{ACCENTED}]")
_AT_ACCENT = re.compile(f" (?:(?<=[{LATIN}] )(?=[{ACCENTED}])|(?<=[{ACCENTED}] )(?=[{LATIN}]))")
_INSIDE_WORD = re.compile(rf"(?<=[{LATIN}0-9])[{LATIN}0-9]|(?<=[0-9]\.)[0-9]|(?<=[0-9])\.[0-9]")


class Segmenter:
    def __init__(self, settings: SegmentSettings, terms: tuple[str, ...], without: frozenset[str]) -> None:
        self._cut, self._hmm = _engine(settings.engine, without), settings.hmm
        self._terms = Phrases(fold(term) for term in terms if len(term) > 1) if terms else None

    def __call__(self, paragraphs: list[str]) -> list[str]:
        """Each paragraph with single spaces between its tokens."""
        text = narrow_words("\n".join([*paragraphs, ""]))
        if not self._terms:
            return [self._spaced(line) for line in text.split("\n")[:-1]]
        pieces: list[str] = []
        done = 0
        for start, end in self._find_terms(text, self._terms):
            term = _SPACE.sub("_", text[start:end])
            pieces += "\n".join(map(self._spaced, text[done:start].split("\n"))), term
            done = end
        pieces.append("\n".join(map(self._spaced, text[done:].split("\n"))))
        return [line.strip() for line in " ".join(filter(None, pieces)).split("\n")[:-1]]

    def _spaced(self, text: str) -> str:
        spaced = " ".join(self._cut(text, self._hmm))
        if _HAS_ACCENT.search(text):
            # Both engines cut café at the accent. The text's own spaces stand between two more.
            spaced = _AT_ACCENT.sub("", spaced)
        return " ".join(spaced.split()) if _SPACE.search(text) else spaced

    def _find_terms(self, text: str, terms: Phrases) -> Iterator[tuple[int, int]]:
        folded, done = fold_long(text), 0
        for start, end in terms.find(folded):
            if start < done or _INSIDE_WORD.match(folded, start) or _INSIDE_WORD.match(folded, end):
                continue
            if not self._in_longer_word(text, done, start, end):
                yield start, end
                done = end

    def _in_longer_word(self, text: str, done: int, start: int, end: int) -> bool:
        """The term 数据 must not break 数据库, a word that the segmenter knows."""
        at = max(start - _CONTEXT, done)
        at = max(at, text.rfind("\n", at, start) + 1)
        for word in self._cut(text[at : end + _CONTEXT].partition("\n")[0], False):
            if at + len(word) > start:
                return at + len(word) >= end and len(word) > end - start
            at += len(word)
        return False


@lru_cache(maxsize=4)
def segmenter(
    settings: SegmentSettings, terms: tuple[str, ...], without: frozenset[str] = frozenset()
) -> Segmenter:
    """Built once in each process, since neither engine pickles. It forgets the words of `without`."""
    return Segmenter(settings, terms, without)


def segment_step(
    settings: SegmentSettings, terms: tuple[str, ...], segmented: bool, paragraphs: list[str], tally: Tally
) -> list[str]:
    if segmented:
        spaced = [" ".join(narrow_words(paragraph).split()) for paragraph in paragraphs]
    else:
        spaced = segmenter(settings, terms)(paragraphs)
    # The `_` in a term stands for a space, and is no more a character than that was.
    characters = sum(map(count_characters, paragraphs))
    tally.taken["characters"] += characters
    tally.given["characters"] += characters
    tally.given["tokens"] += sum(line.count(" ") + 1 for line in spaced if line)
    return spaced


@lru_cache(maxsize=4)
def _engine(name: str, without: frozenset[str]) -> Cut:
    return _rjieba(without) if name == "rjieba" else _jieba(without)


def _rjieba(without: frozenset[str]) -> Cut:
    import rjieba

    if not without:
        return rjieba.cut
    engine = rjieba.Jieba()
    for word in sorted(filter(engine.has_word, without)):
        engine.add_word(word, 0, None)
    return engine.cut


def _jieba(without: frozenset[str]) -> Cut:
    with warnings.catch_warnings(action="ignore"):  # about pkg_resources and old escapes
        import jieba

    # Its own start-up would share jieba.cache in the temp folder with every user, and is no faster.
    engine = jieba.Tokenizer()
    engine.FREQ, engine.total = engine.gen_pfdict(engine.get_dict_file())
    engine.FREQ.update(dict.fromkeys(without & engine.FREQ.keys(), 0))
    engine.initialized = True

    def cut(text: str, hmm: bool) -> list[str]:
        words = []
        for number, piece in enumerate(_LONG_RUN.split(text)):
            at = 0
            while number % 2 and len(piece) - at > _WINDOW:
                # The last words of a window may be cut short, so the next window starts with them.
                stop = at + _WINDOW - 2 * _CONTEXT
                for word in engine.cut(piece[at : at + _WINDOW], HMM=hmm):
                    if at < stop:
                        words.append(word)
                        at += len(word)
            words += engine.cut(piece[at:], HMM=hmm)
        return words

    return cut
