"""The last step of the funnel: the rare words that each `min_count` leaves without a vector."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hanvec.corpus.encoded import EncodedCorpus
from hanvec.report.about import About
from hanvec.scoring.scorers.lookup import spread

EXAMPLES = 5


class Cut(NamedTuple):
    min_count: int
    models: list[str]
    words: int
    lost_words: int
    lost_tokens: int  # in one epoch
    examples: list[str]


def cuts(corpus: Path, models: Mapping[str, About]) -> list[Cut]:
    """Return the cut of each `min_count` that a model has."""
    names: dict[int, list[str]] = {}
    for name, about in models.items():
        if "min_count" in about.settings:
            names.setdefault(about.settings["min_count"], []).append(name)
    encoded, found = EncodedCorpus(corpus), []
    for min_count in sorted(names):
        kept = encoded.vocabulary(min_count)
        sample = set(spread(np.flatnonzero(kept.rows < 0), EXAMPLES).tolist())
        examples, lines = [], 0
        # The file has millions of lines, and is never held whole.
        with (corpus / "vocab.tsv").open("rb") as file:
            for lines, line in enumerate(file, 1):
                if lines - 1 in sample:
                    examples.append(line.decode().partition("\t")[0])
        lost_words = lines - len(kept.words)
        lost_tokens = encoded.info["tokens"] - int(kept.seen.sum())
        found.append(Cut(min_count, names[min_count], len(kept.words), lost_words, lost_tokens, examples))
    return found
