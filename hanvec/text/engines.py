"""jieba and rjieba behind one function, each with a user's words added to its dictionary."""

import re
import warnings
from collections.abc import Callable, Mapping
from typing import Any

# The text, and whether to guess unknown words. Spaces come back as tokens.
Cut = Callable[[str, bool], list[str]]

# No word of jieba's dictionary is longer, and no word that is added to it may be.
LONGEST_WORD = 16
# Both engines look up words only within runs of these characters, and of a few from ASCII.
CHARACTERS = "\u4e00-\u9fd5"
# A list with so many different frequencies for words that the engine knows was counted in another corpus.
COUNTED = 100
# One word's frequency must leave room for the others': the engines' own add up to 60 million.
_MOST_FREQUENT = 10_000_000
# jieba is quadratic in a run of characters that form no word, so it gets long runs a window at a time.
_WINDOW = 400
_LONG_RUN = re.compile(f"(?<![{CHARACTERS}])([{CHARACTERS}]{{{_WINDOW},}})")


def build_engine(name: str, words: list[str], frequencies: Mapping[str, int], splits: frozenset[str]) -> Cut:
    """Build an engine in which `words` compete with its own, and which never gives a word of `splits`."""
    splits = frozenset(word for word in splits if len(word) > 1)
    # Either engine has `cut`, `has_word`, `suggest_freq` and `add_word`.
    engine: Any = _Jieba() if name == "jieba" else _rjieba(shared=not words and not splits)
    for word in sorted(filter(engine.has_word, splits)):
        engine.add_word(word, 0, None)
        # rjieba would otherwise have no way past this character but the forgotten word.
        if not engine.has_word(word[0]):
            engine.add_word(word[0], 1, None)
    # The scale of counts in another corpus would let 上新 break 以上新能源.
    if len({frequency for word, frequency in frequencies.items() if engine.has_word(word)}) >= COUNTED:
        frequencies = {}
    # Short words go first, so that a long one is weighed against the pieces that it would really fall into.
    for word in sorted(words, key=len):
        given = min(frequencies.get(word, 0), _MOST_FREQUENT)
        engine.add_word(word, max(given, engine.suggest_freq(word)), None)
    if not splits:
        return engine.cut

    def cut(text: str, hmm: bool) -> list[str]:
        tokens: list[str] = engine.cut(text, hmm)
        if splits.isdisjoint(tokens):
            return tokens
        # Guessing has put a forgotten word together again.
        return [piece for t in tokens for piece in (engine.cut(t, False) if t in splits else [t])]

    return cut


def _rjieba(shared: bool) -> Any:
    import rjieba

    # The module has the same functions, on an engine that it has built already and that nobody may change.
    return rjieba if shared else rjieba.Jieba()


class _Jieba:
    def __init__(self) -> None:
        with warnings.catch_warnings(action="ignore"):  # about pkg_resources and old escapes
            import jieba

        # Its own start-up would share jieba.cache in the temp folder with every user, and is no faster.
        self._engine = engine = jieba.Tokenizer()
        engine.FREQ, engine.total = engine.gen_pfdict(engine.get_dict_file())
        engine.initialized = True

    def has_word(self, word: str) -> bool:
        return bool(self._engine.FREQ.get(word))

    def suggest_freq(self, segment: str) -> int:
        return int(self._engine.suggest_freq(segment))

    def add_word(self, word: str, freq: int, tag: None) -> None:
        # As in rjieba, the new frequency replaces the old one in the total.
        old = self._engine.FREQ.get(word, 0)
        if freq == 0:
            self._engine.FREQ[word] = 0  # its own `add_word` would split the word in every engine
        else:
            self._engine.add_word(word, freq)
        self._engine.total -= old

    def cut(self, text: str, hmm: bool) -> list[str]:
        words = []
        for number, piece in enumerate(_LONG_RUN.split(text)):
            at = 0
            while number % 2 and len(piece) - at > _WINDOW:
                # The last words of a window may be cut short, so the next window starts with them.
                stop = at + _WINDOW - 2 * LONGEST_WORD
                for word in self._engine.cut(piece[at : at + _WINDOW], HMM=hmm):
                    if at < stop:
                        words.append(word)
                        at += len(word)
            words += self._engine.cut(piece[at:], HMM=hmm)
        return words
