"""Write vectors in the formats that other programs read."""

import csv
import gzip
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np

from hanvec.errors import warn
from hanvec.io.files import staged, write_text
from hanvec.model.folder import Model
from hanvec.model.neighbours import FastSearch
from hanvec.progress import progress

BLOCK = 1024  # rows at a time
QUERIES = 4096  # words whose neighbours are sought at a time

# Each word with its nearest words and their cosines.
Neighbours = Iterator[tuple[str, list[tuple[str, float]]]]


def write_word2vec(model: Model, out: Path, header: bool = True, binary: bool = False) -> None:
    """Write word2vec's text or binary format. Text without the header is GloVe's."""
    # A space ends a word. Only imported vectors have words that hold one.
    spaced = sum(" " in word for word in model.words)
    if spaced:
        warn(f"{spaced:,} words hold a space, which this format cannot; it is written as '_'")
    rows = (
        map(np.ndarray.tobytes, np.asarray(model.vectors, "<f4")) if binary else _as_text(model.vectors, " ")
    )
    with create(out) as file:
        if header:
            file.write(b"%d %d\n" % model.vectors.shape)
        for word, values in zip(model.words, rows, strict=True):
            file.write(b"%s %s\n" % (word.replace(" ", "_").encode(), values))


def write_gensim(model: Model, out: Path) -> None:
    from gensim.models import KeyedVectors

    from hanvec.model.keyed import fill

    keyed = fill(KeyedVectors(model.vectors.shape[1]), model.words, model.counts, np.asarray(model.vectors))
    # Given a name, gensim would put a large matrix in a second file, which is easily left behind.
    with create(out) as file:
        keyed.save(file)


def write_matrix(model: Model, out: Path) -> None:
    with create(out) as file:
        np.save(file, model.vectors)


def write_projector(model: Model, folder: Path, limit: int | None = None) -> None:
    """Write the first `limit` words for the Embedding Projector. One column of labels takes no header."""
    with create(folder / "vectors.tsv") as file:
        file.writelines(values + b"\n" for values in _as_text(model.vectors[:limit], "\t"))
    write_text(folder / "metadata.tsv", "".join(f"{word}\n" for word in model.words[:limit]))


def neighbours_of(queries: Model, among: Model, n: int, floor: float) -> Neighbours:
    """Yield the `n` nearest to each word of `queries`, less any whose cosine is under `floor`."""
    search = FastSearch(among.vectors)
    index = {word: [row] for row, word in enumerate(among.words)}
    with progress("neighbours", len(queries.words), "words") as advance:
        for start in range(0, len(queries.words), QUERIES):
            words, rows = queries.words[start : start + QUERIES], queries.vectors[start : start + QUERIES]
            found = search.nearest(rows, n, [index.get(word, []) for word in words])
            for word, pairs in zip(words, found, strict=True):
                yield word, [(among.words[row], cosine) for row, cosine in pairs if cosine >= floor]
            advance(len(words))


def write_neighbours(neighbours: Neighbours, out: Path) -> None:
    # Without the byte-order mark, Excel reads the file in the local code page.
    with create(out) as file, io.TextIOWrapper(file, "utf-8-sig", newline="") as text:
        table = csv.writer(text)
        table.writerow(["word", "rank", "neighbour", "similarity"])
        for word, pairs in neighbours:
            for rank, (other, cosine) in enumerate(pairs, 1):
                table.writerow([as_cell(word), rank, as_cell(other), f"{cosine:.4f}"])


def as_cell(word: str) -> str:
    """Quote a word for a spreadsheet, which would run a cell that starts like a formula."""
    return f"'{word}" if word.lstrip().startswith(tuple("=+-@＝＋－＠")) else word


@contextmanager
def create(out: Path) -> Iterator[IO[bytes]]:
    """Open a file that appears only once it is whole. A name that ends in .gz is compressed."""
    with staged(out) as draft, draft.open("wb") as file:
        if out.suffix.lower() != ".gz":
            yield file
            return
        # No name and no time, so that the same model gives the same bytes. Higher levels gain little here.
        with io.BufferedWriter(gzip.GzipFile("", "wb", 1, file, mtime=0)) as packed:
            yield packed


def _as_text(vectors: np.ndarray, separator: str) -> Iterator[bytes]:
    """Yield each row in the fewest digits that read back as the same float32 values."""
    import pyarrow as pa
    import pyarrow.compute as pc

    with progress("export", len(vectors), "words") as advance:
        for start in range(0, len(vectors), BLOCK):
            block = np.asarray(vectors[start : start + BLOCK])
            cells = pa.array(block.ravel()).cast(pa.string())
            rows = pa.ListArray.from_arrays(np.arange(0, block.size + 1, block.shape[1]), cells)
            yield from pc.binary_join(rows, separator).cast(pa.binary()).to_pylist()
            advance(len(block))
