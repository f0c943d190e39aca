"""The last step of the funnel: the rare words that a `min_count` leaves without a vector."""

from pathlib import Path
from typing import Any

import numpy as np

from hanvec.corpus.encoded import EncodedCorpus
from hanvec.scoring.scorers.lookup import spread

EXAMPLES = 5


def rare_words(folder: Path, min_count: int) -> dict[str, Any]:
    """Count the words of an encoded corpus that are kept and lost, and the tokens that an epoch loses."""
    corpus = EncodedCorpus(folder)
    kept = corpus.vocabulary(min_count)
    sample = set(spread(np.flatnonzero(kept.rows < 0), EXAMPLES).tolist())
    # The file has millions of lines, and is never parsed whole.
    with (folder / "vocab.tsv").open("rb") as file:
        examples = [line.decode().partition("\t")[0] for row, line in enumerate(file) if row in sample]
        file.seek(0)
        distinct = sum(1 for _ in file)
    return {
        "words": len(kept.words),
        "lost_words": distinct - len(kept.words),
        "lost_tokens": corpus.info["tokens"] - int(kept.seen.sum()),
        "examples": examples,
    }
