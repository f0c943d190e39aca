"""Someone else's vectors as one of our models, so that they are scored, tracked and queried like the rest."""

from pathlib import Path

import numpy as np

from hanvec.errors import HanvecError, warn
from hanvec.io.files import read_json
from hanvec.model.folder import Model
from hanvec.model.read import read_vectors
from hanvec.text.tokenizer import Tokenizer


def imported(path: Path, text: Path, limit: int | None, encoding: str | None) -> Model:
    """Read the vectors at `path`, and spell their words as the saved tokenizer in `text` spells a query.

    Where two words then become one, the one that was spelt so already stays, or else the first.
    """
    theirs = read_vectors(path, encoding)
    given = theirs.words[:limit]
    spelt = Tokenizer.load(text, read_json(text / "text.json")).words(given)
    unchanged = {word for word, before in zip(spelt, given, strict=True) if word == before}
    rows: dict[str, int] = {}
    for row, word in enumerate(spelt):
        if word and (word == given[row] or word not in unchanged):
            rows.setdefault(word, row)
    if len(rows) < 2:
        raise HanvecError(f"{path} holds fewer than two words")
    if len(rows) < len(given):
        warn(
            f"{path}: {len(given) - len(rows):,} of {len(given):,} words were left out, as they are blank or "
            "only another spelling of a word, such as the Traditional one"
        )
    kept = np.fromiter(rows.values(), int)
    return Model(list(rows), theirs.counts[kept], np.asarray(theirs.vectors)[kept], {"loss": []})
