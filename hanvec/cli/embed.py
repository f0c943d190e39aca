"""`hanvec embed`."""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hanvec.cli.output import output_path
from hanvec.cli.query import ModelName
from hanvec.errors import HanvecError, warn
from hanvec.io.files import staged
from hanvec.progress import progress

if TYPE_CHECKING:
    import numpy as np

    from hanvec.api import Vectors

BATCH = 2048


def embed(
    model: ModelName,
    texts: Annotated[list[str] | None, typer.Argument(metavar="[TEXT]...", help="Raw sentences.")] = None,
    file: Annotated[
        Path | None, typer.Option(help="Read a text from each line; - is standard input.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="The file's encoding; detected if left out.")] = None,
    out: Annotated[Path | None, typer.Option(help="Write a .npy matrix, a row for each text.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON lines, with the tokens too.")] = False,
    normalize: Annotated[
        bool, typer.Option("--normalize", help="Give each vector length 1, so that dot products are cosines.")
    ] = False,
) -> None:
    """Print a vector for each sentence, cut into words just as in training."""
    from hanvec.api import Vectors
    from hanvec.io.text import read_lines

    if bool(texts) == bool(file):
        raise HanvecError("give either the texts themselves or --file FILE (- for standard input)")
    if out and (as_json or out.suffix.lower() != ".npy"):
        raise HanvecError("--out writes a NumPy matrix: name it FILE.npy, and leave out --json")
    vectors = Vectors.open(model)
    if file:
        lines = read_lines(Path("/dev/stdin") if str(file) == "-" else file.expanduser(), encoding)
    batches = _embedded(vectors, lines if file else iter(texts or []), normalize)
    if out:
        _save(batches, output_path(out, vectors.folder, file), vectors.model.vectors.shape[1])
        return
    for batch, rows in batches:
        for text, row in zip(batch, rows.astype(str).tolist(), strict=True):
            if as_json:
                entry = {
                    "text": text,
                    "tokens": vectors.sentence_tokens(text),
                    "vector": list(map(float, row)),
                }
                print(json.dumps(entry, ensure_ascii=False))
            else:
                print(*row)


def _embedded(
    vectors: "Vectors", texts: Iterator[str], normalize: bool
) -> Iterator[tuple[list[str], "np.ndarray"]]:
    counts, example = Counter[str](), list[str]()
    while batch := list(islice(texts, BATCH)):
        rows, _, known, left_out = vectors.embedded(batch, normalize)
        filled = rows.any(axis=1)
        counts.update(
            texts=len(batch),
            empty=int((~filled).sum()),
            unknown=int((filled & (known == 0)).sum()),
            lossy=sum(map(bool, left_out)),
        )
        example = example or next(filter(None, left_out), [])
        yield batch, rows
    if not counts["texts"]:
        raise HanvecError("there is no text to embed: the input is empty")
    if counts["lossy"]:
        vectors.warn_of_loss(counts["lossy"], counts["texts"], example)
    for kind, result in (
        ("empty", "got a vector of zeros"),
        ("unknown", "match only texts with the same tokens"),
    ):
        if counts[kind]:
            warn(
                f"{counts[kind]:,} of {counts['texts']:,} texts hold no word that the model knows, "
                f"and {result}"
            )


def _save(batches: Iterator[tuple[list[str], "np.ndarray"]], out: Path, size: int) -> None:
    """Write the rows as they come. NumPy pads a header, so it can be written again with their number."""
    from numpy.lib.format import write_array_header_1_0

    header = {"descr": "<f4", "fortran_order": False, "shape": (0, size)}
    total = 0
    with staged(out) as draft, draft.open("wb") as file, progress("embed", None, "texts") as advance:
        write_array_header_1_0(file, header)
        for _, rows in batches:
            file.write(rows.tobytes())
            total += len(rows)
            advance(len(rows))
        file.seek(0)
        write_array_header_1_0(file, header | {"shape": (total, size)})
    print(f"Wrote {total:,} vectors of size {size} to {out}", file=sys.stderr)
