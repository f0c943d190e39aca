"""A model folder: plain arrays and text that describe themselves. `docs/formats.md` is its contract."""

import hashlib
import shutil
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from hanvec.errors import HanvecError
from hanvec.io.files import read_json, staged, write_json, write_text
from hanvec.model.compact import expand
from hanvec.text.tokenizer import Tokenizer

# The format that is written. It and all earlier ones are read.
FORMAT = 3
# Arrays that only `init_from` reads.
TRAINING_ARRAYS = ("context", "trained")
# What tuning adds to a token's learnt part and to its fixed part, and the factor on its weight.
TUNED_ARRAYS = ("tuned", "tuned_fixed", "tuned_weights")


@dataclass
class Model:
    words: list[str]
    counts: np.ndarray
    vectors: np.ndarray  # float32, a row a word
    # Of `model.json`: "parameters", "text", "corpus", and whatever else the trainer records.
    info: dict[str, Any] = field(default_factory=dict)
    # Each saved as NAME.npy. The rows of "chars" go with `chars`, and those of TUNED_ARRAYS with `tuned`.
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    chars: list[str] = field(default_factory=list)
    char_counts: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    folder: Path | None = None
    tuned: list[str] = field(default_factory=list)
    tuned_counts: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))

    @cached_property
    def char_rows(self) -> dict[str, int]:
        return {char: row for row, char in enumerate(self.chars)}

    @cached_property
    def space(self) -> str:
        """The id of its vector space. Vectors of models with the same id can be compared."""
        return str(self.info.get("space") or own_space(self))


def own_space(model: Model) -> str:
    """Return the id of the space that `model` starts unless it is rotated: a digest of its vectors."""
    digest = hashlib.sha256(np.ascontiguousarray(model.vectors).data)
    for name in sorted(model.arrays.keys() & {"pooling", *TUNED_ARRAYS}):
        digest.update(np.ascontiguousarray(model.arrays[name]).data)
    return digest.hexdigest()[:12]


def write_model(model: Model, out: Path, text: Path) -> None:
    """Write a newly trained model, with the tokenizer that is saved in the folder `text`."""
    info = model.info | {"text": read_json(text / "text.json"), "unseen": "ordered"}
    rewrite_model(replace(model, info=info, folder=text), out, own_space(model))


def rewrite_model(model: Model, out: Path, space: str, tokenizer: Tokenizer | None = None) -> None:
    """Write a model that was read and then changed. With no `tokenizer`, that of its folder is kept."""
    info = model.info | {"space": space, "format": FORMAT}
    with staged(out) as folder:
        folder.mkdir()
        for name, array in {"vectors": model.vectors, **model.arrays}.items():
            np.save(folder / f"{name}.npy", np.ascontiguousarray(array))
        _write_counts(folder / "vocab.tsv", model.words, model.counts)
        if "chars" in model.arrays:
            _write_counts(folder / "chars.tsv", model.chars, model.char_counts)
        if "tuned" in model.arrays:
            _write_counts(folder / "tuned.tsv", model.tuned, model.tuned_counts)
        if tokenizer:
            tokenizer.save(folder)
            info["text"] = read_json(folder / "text.json")
            (folder / "text.json").unlink()
        elif model.folder:
            for file in model.folder.glob("*.txt"):
                shutil.copyfile(file, folder / file.name)
        # Without the list, a copy that lost its dictionary would quietly cut text in another way.
        info["files"] = sorted(file.name for file in folder.iterdir())
        write_json(folder / "model.json", info)


def read_model(folder: Path) -> Model:
    """Read the model in `folder`, with its arrays memory-mapped. Refuse a newer or damaged one."""
    info = _read_info(folder)
    names = sorted({"vectors.npy", "vocab.tsv", *info.get("files", [])})
    for name in names:
        if not (folder / name).is_file():
            raise damaged(folder, f"{name} is missing")
    arrays = expand({name[:-4]: _read_array(folder / name) for name in names if name.endswith(".npy")})
    words, counts = _read_counts(folder / "vocab.tsv")
    model = Model(words, counts, arrays.pop("vectors"), info, arrays, folder=folder)
    if "chars" in arrays:
        model.chars, model.char_counts = _read_counts(folder / "chars.tsv")
    if "tuned" in arrays:
        model.tuned, model.tuned_counts = _read_counts(folder / "tuned.tsv")
    if "pooling" in arrays and not isinstance(info.get("pooling", {}).get("fixed"), float | int):
        raise damaged(folder, "'pooling' in model.json states no length for the fixed part")
    _check_shapes(model)
    return model


def _check_shapes(model: Model) -> None:
    """Refuse arrays that do not fit the word lists, or one another."""
    size = model.vectors.shape[-1] if model.vectors.ndim else 0
    shapes = {
        **dict.fromkeys(("vectors", *TRAINING_ARRAYS), ((len(model.words), size), "vocab.tsv")),
        **dict.fromkeys(("tuned", "tuned_fixed"), ((len(model.tuned), size), "tuned.tsv")),
        "tuned_weights": ((len(model.tuned),), "tuned.tsv"),
        "chars": ((len(model.chars), size), "chars.tsv"),
        "pooling": ((size + 1, size), "a centre with a whitening matrix"),
    }
    for name, array in {"vectors": model.vectors, **model.arrays}.items():
        shape, source = shapes.get(name, ((*array.shape[:1], size), ""))
        if array.shape[1:] != shape[1:] or not array.ndim or (array.dtype != np.float32 and name in shapes):
            raise damaged(model.folder, f"{name}.npy does not hold float32 rows of the right size")
        if len(array) != shape[0]:
            raise damaged(model.folder, f"{name}.npy has {len(array):,} rows, but {source} has {shape[0]:,}")


def check_finite(model: Model) -> None:
    """Refuse vectors that hold NaN or infinity. This reads them all, so opening a model does not."""
    word = first_not_finite(model)
    if word is not None:
        raise damaged(model.folder, f"the vector of {word!r} in vectors.npy holds NaN or infinity")


def first_not_finite(model: Model) -> str | None:
    """Return the first word whose vector holds NaN or infinity."""
    # A sum shows any of them, and needs no second array of the model's size.
    bad = np.flatnonzero(~np.isfinite(np.einsum("ij->i", model.vectors, dtype=np.float64)))
    return model.words[bad[0]] if len(bad) else None


def damaged(folder: Path | None, cause: str) -> HanvecError:
    return HanvecError(f"the model in {folder} is damaged: {cause}. Restore it, or train it again.")


def _read_info(folder: Path) -> dict[str, Any]:
    if not (folder / "model.json").is_file():
        if (folder / "vectors.npy").exists():
            raise damaged(folder, "model.json is missing")
        raise HanvecError(f"{folder} is not a model folder: there is no model.json there")
    try:
        info = read_json(folder / "model.json")
    except (ValueError, RecursionError):
        raise damaged(folder, "model.json is not valid JSON") from None
    version = info.get("format") if isinstance(info, dict) else None
    if not isinstance(version, int) or version < 1:
        raise damaged(folder, "model.json states no format version")
    if version > FORMAT:
        raise HanvecError(
            f"the model in {folder} has format {version}, which is newer than this hanvec can read "
            f"(format {FORMAT}). Upgrade hanvec."
        )
    files = info.get("files", [])
    if not isinstance(files, list) or not all(isinstance(f, str) and Path(f).name == f for f in files):
        raise damaged(folder, "'files' in model.json is not a list of file names")
    return dict(info)


def _read_array(path: Path) -> np.ndarray:
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except OSError:
        raise
    except Exception:  # NumPy parses the header as Python source, so damage there raises all sorts
        raise damaged(path.parent, f"{path.name} is cut short, or is not a NumPy array") from None


def _write_counts(path: Path, words: list[str], counts: np.ndarray) -> None:
    write_text(
        path, "".join(f"{word}\t{count}\n" for word, count in zip(words, counts.tolist(), strict=True))
    )


def _read_counts(path: Path) -> tuple[list[str], np.ndarray]:
    try:
        # An editor or git on Windows may have added a BOM and carriage returns; int() ignores the latter.
        text = path.read_bytes().decode("utf-8-sig").rstrip("\r\n")
        cells = text.replace("\t", "\n").split("\n") if text else []
        if len(cells) == 2 * text.count("\t"):
            return cells[::2], np.array(cells[1::2], dtype=np.int64)
    except (ValueError, OverflowError):
        pass
    raise damaged(path.parent, f"{path.name} is not UTF-8 lines of a word, a tab and a count")
