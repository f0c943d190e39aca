"""Every model gets a copy of the dictionary and stop words, which must not hold what a guard removed."""

from collections.abc import Mapping, Set
from dataclasses import replace

from hanvec.privacy.forget import ForgetList
from hanvec.privacy.kinds import KINDS, PATTERN
from hanvec.privacy.scrub import Scrubber
from hanvec.text.tokenizer import Tokenizer


def without_private_words(
    tokenizer: Tokenizer, counted: Set[str], guards: Mapping[str, Mapping[str, int]], forget: ForgetList
) -> Tokenizer:
    """Return the tokenizer without the words that the sources' `guards` may have removed from the text.

    `counted` holds the terms that count in the corpus.
    """
    redacted = guards.get("redact", {})
    scrubber = Scrubber(tuple(kind for kind in KINDS if kind in redacted), (), forget)
    # Under these guards, nothing tells a term that was removed from one that never occurred.
    is_strict = bool(forget or "min_documents" in guards or PATTERN in redacted)
    words = [*tokenizer.dictionary, *tokenizer.stopwords, *(word for word, _ in tokenizer.frequencies)]
    private = {word for word, shown in zip(words, scrubber.blank(words), strict=True) if shown != word}
    tokens = zip(tokenizer.dictionary, tokenizer.words([*tokenizer.dictionary]), strict=True)
    counting = {term for term, token in tokens if token in counted}
    private = (private.union(tokenizer.dictionary) if is_strict else private) - counting
    private.update(words[place] for place in forget.among(words))
    return replace(
        tokenizer,
        dictionary=tuple(word for word in tokenizer.dictionary if word not in private),
        stopwords=tuple(word for word in tokenizer.stopwords if word not in private),
        frequencies=tuple(pair for pair in tokenizer.frequencies if pair[0] not in private),
    )
