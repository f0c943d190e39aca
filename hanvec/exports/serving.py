"""Write a serving copy: a model folder with only what queries need, in fewer words or bits if asked."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from hanvec.errors import HanvecError
from hanvec.io.files import read_json
from hanvec.model.compact import compact
from hanvec.model.folder import TRAINING_ARRAYS, rewrite_model
from hanvec.model.query import Vectors
from hanvec.model.selection import commonest

# In `model.json`. Only a folder that has it may be replaced by the next export.
MARK = "serving_copy"


def write_serving_copy(vectors: Vectors, out: Path, limit: int | None, dtype: str) -> None:
    """The copy stays in the space of the model, so their vectors can be compared."""
    if out.exists() and any(out.iterdir()) and not _is_serving_copy(out):
        raise HanvecError(f"{out} holds other files, which the copy would replace. Name a new folder.")
    model, kept = vectors.model, commonest(vectors.model, limit)
    if dtype == "float16" and max(kept.vectors.max(), -kept.vectors.min()) > np.finfo(np.float16).max:
        raise HanvecError("the vectors hold values that are too large for float16. Use int8 or float32.")
    unread = (*TRAINING_ARRAYS, "anchors")
    arrays = {name: array for name, array in model.arrays.items() if name not in unread}
    arrays |= compact("vectors", kept.vectors, dtype)
    if "chars" in arrays:
        arrays |= compact("chars", arrays["chars"], dtype)
    with TemporaryDirectory() as folder:
        text = Path(folder)
        vectors.tokenizer.save(text)
        info = model.info | {"text": read_json(text / "text.json"), MARK: {"dtype": dtype, "limit": limit}}
        info.pop("registered", None)
        rows = arrays.pop("vectors")
        copy = replace(model, words=kept.words, counts=kept.counts, vectors=rows, arrays=arrays)
        rewrite_model(replace(copy, info=info, folder=text), out, model.space)


def _is_serving_copy(folder: Path) -> bool:
    try:
        info = read_json(folder / "model.json")
        return MARK in info and {file.name for file in folder.iterdir()} <= {"model.json", *info["files"]}
    except (OSError, ValueError, TypeError, KeyError):
        return False
