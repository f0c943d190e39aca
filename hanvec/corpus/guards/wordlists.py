"""Every model gets a copy of the dictionary and stop words, which must not hold what a guard removed."""

from collections.abc import Set
from dataclasses import replace
from pathlib import Path

from hanvec.corpus.guards.forget import ForgetList
from hanvec.io.files import read_json
from hanvec.text.tokenizer import Tokenizer


def save_without_private_words(text: Path, out: Path, counted: Set[str], forget: ForgetList) -> None:
    """Copy the tokenizer that is saved in `text`, with only the `counted` terms and no forgotten word."""
    tokenizer = Tokenizer.load(text, read_json(text / "text.json"))
    dictionary = [term for term in tokenizer.dictionary if tokenizer.word(term) in counted]
    replace(
        tokenizer, dictionary=_without(dictionary, forget), stopwords=_without([*tokenizer.stopwords], forget)
    ).save(out)


def _without(words: list[str], forget: ForgetList) -> tuple[str, ...]:
    private = set(forget.among(words))
    return tuple(word for place, word in enumerate(words) if place not in private)
