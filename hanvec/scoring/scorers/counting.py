"""TF-IDF and BM25: what counting characters and words achieves with no vectors at all.

Texts are prepared in one way for every model: in Simplified script, with numbers and Latin words kept.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from hanvec.model.search import Bm25
from hanvec.text.letters import fold
from hanvec.text.settings import TextSettings
from hanvec.text.tokenizer import Tokenizer

MOST_FEATURES = 50_000
# Texts segmented at a time.
BATCH = 1024
_WORD = re.compile(r"\w+")


def tfidf(texts: list[str], fitted_on: Iterable[int], longest: int = 1) -> Any:
    """Return a sparse unit row for each text, over runs of up to `longest` characters.

    Only the texts at the places `fitted_on` decide the features and their weights.
    """
    from scipy import sparse
    from sklearn.feature_extraction.text import TfidfVectorizer

    letters = ["".join(words) for words in _words(texts)]
    sample = [letters[place] for place in fitted_on]
    if not any(sample):
        return sparse.csr_matrix((len(texts), 1))
    counter = TfidfVectorizer(analyzer="char", ngram_range=(1, longest), max_features=MOST_FEATURES)
    return counter.fit(sample).transform(letters)


def bm25(questions: list[str], passages: list[str]) -> Iterator[np.ndarray]:
    """Yield each question's score for every passage, by their words."""
    return map(Bm25(_words(passages)).scores, _words(questions))


def _words(texts: list[str]) -> Iterator[list[str]]:
    tokenizer = Tokenizer(TextSettings())
    for start in range(0, len(texts), BATCH):
        for spaced in tokenizer.cut(texts[start : start + BATCH]):
            yield _WORD.findall(fold(spaced.replace(" ", "\n")))
