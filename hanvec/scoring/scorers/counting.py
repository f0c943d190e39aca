"""TF-IDF: what counting characters achieves with no vectors at all."""

import re
from collections.abc import Iterable
from typing import Any

from hanvec.text.convert import convert
from hanvec.text.letters import fold_long, plain
from hanvec.text.settings import ConvertSettings

MOST_FEATURES = 50_000
# Texts converted at a time.
BATCH = 1024
_NOT_LETTERS = re.compile(r"[^\w\n]+|_")


def tfidf(texts: list[str], fitted_on: Iterable[int], longest: int = 1) -> Any:
    """Return a sparse unit row for each text, over runs of up to `longest` characters.

    Texts are prepared in one way for every model: in Simplified script, with numbers and Latin words kept.
    Only those at the places `fitted_on` decide the features and their weights.
    """
    from scipy import sparse
    from sklearn.feature_extraction.text import TfidfVectorizer

    letters = bare(texts)
    sample = [letters[place] for place in fitted_on]
    if not any(sample):
        return sparse.csr_matrix((len(texts), 1))
    counter = TfidfVectorizer(analyzer="char", ngram_range=(1, longest), max_features=MOST_FEATURES)
    return counter.fit(sample).transform(letters)


def bare(texts: list[str]) -> list[str]:
    """Return each text's letters and digits alone, in Simplified script and in narrow lower case."""
    found = []
    for start in range(0, len(texts), BATCH):
        lines = "\n".join(" ".join(text.split()) for text in texts[start : start + BATCH])
        found += _NOT_LETTERS.sub("", fold_long(convert(ConvertSettings(), plain(lines)))).split("\n")
    return found
