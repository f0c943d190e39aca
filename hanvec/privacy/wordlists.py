"""Every model gets a copy of the dictionary and stop words, which must not hold what a guard removed."""

from collections.abc import Set
from itertools import compress
from pathlib import Path

from hanvec.io.files import read_json
from hanvec.privacy.forget import ForgetList
from hanvec.text.tokenizer import Tokenizer


def save_without_private_words(text: Path, out: Path, counted: Set[str], forget: ForgetList) -> None:
    """Copy the tokenizer that is saved in `text`, with only the `counted` terms and no forgotten word."""
    whole = Tokenizer.load(text, read_json(text / "text.json"))
    is_counted = (token in counted for token in whole.words([*whole.dictionary]))
    terms = _without([*compress(whole.dictionary, is_counted)], forget)
    # A word of frequency 0 is one that the segmenter must split, and is no term.
    allowed = {*terms, *_without([word for word, frequency in whole.frequencies if not frequency], forget)}
    frequencies = tuple(pair for pair in whole.frequencies if pair[0] in allowed)
    Tokenizer(whole.settings, terms, _without([*whole.stopwords], forget), frequencies).save(out)


def _without(words: list[str], forget: ForgetList) -> tuple[str, ...]:
    private = set(forget.among(words))
    return tuple(word for place, word in enumerate(words) if place not in private)
