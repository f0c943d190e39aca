"""Write a serving copy: a model folder with only what queries need, in fewer words or bits if asked."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from hanvec.errors import HanvecError
from hanvec.exports.selection import commonest
from hanvec.model.compact import MATRICES, compact
from hanvec.model.folder import TRAINING_ARRAYS, Model, rewrite_model
from hanvec.model.query import Vectors
from hanvec.text.tokenizer import Tokenizer

# In `model.json`. Only a folder that has it may be replaced by the next export.
MARK = "serving_copy"


def write_serving_copy(vectors: Vectors, out: Path, limit: int | None, dtype: str) -> None:
    """Write the copy. It stays in the space of the model, so their vectors can be compared."""
    # A tuned token's row is added to its word's, so that word stays too.
    model, kept = vectors.model, commonest(vectors.model, limit, vectors.model.tuned)
    if dtype == "float16" and max(kept.vectors.max(), -kept.vectors.min()) > np.finfo(np.float16).max:
        raise HanvecError("the vectors hold values that are too large for float16. Use int8 or float32.")
    arrays = {name: array for name, array in model.arrays.items() if name not in TRAINING_ARRAYS}
    arrays["vectors"] = kept.vectors
    for name in arrays.keys() & MATRICES:
        arrays |= compact(name, arrays[name], dtype)
    rows, info = arrays.pop("vectors"), model.info | {MARK: {"dtype": dtype, "limit": limit}}
    copy = replace(model, words=kept.words, counts=kept.counts, vectors=rows, arrays=arrays, info=info)
    write_copy(copy, vectors.tokenizer, out, model.space)


def write_copy(model: Model, tokenizer: Tokenizer, out: Path, space: str) -> None:
    """Write a model that was made from a folder or a vectors file, without what ties it to a registry."""
    info = {key: value for key, value in model.info.items() if key != "registered"}
    arrays = {name: array for name, array in model.arrays.items() if name != "anchors"}
    rewrite_model(replace(model, info=info, arrays=arrays), out, space, tokenizer)
