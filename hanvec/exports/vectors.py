"""Write vectors in the formats that other programs read."""

import csv
import gzip
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np

from hanvec.errors import warn
from hanvec.io.files import staged, write_text
from hanvec.model.folder import Model
from hanvec.model.neighbours import Search
from hanvec.progress import progress

BLOCK = 1024  # rows at a time
_PRODUCTS_A_MINUTE = 2e12

# Each word with its nearest words and their cosines.
Neighbours = Iterator[tuple[str, list[tuple[str, float]]]]


def write_word2vec(model: Model, out: Path, header: bool = True) -> None:
    """word2vec's text format. Without the header it is GloVe's."""
    with _create(out) as file:
        if header:
            file.write(b"%d %d\n" % model.vectors.shape)
        for word, values in zip(_without_spaces(model.words), _as_text(model.vectors, " "), strict=True):
            file.write(b"%s %s\n" % (word, values))


def write_word2vec_binary(model: Model, out: Path) -> None:
    with _create(out) as file:
        file.write(b"%d %d\n" % model.vectors.shape)
        for word, vector in zip(_without_spaces(model.words), np.asarray(model.vectors, "<f4"), strict=True):
            file.write(b"%s %s\n" % (word, vector.tobytes()))


def write_gensim(model: Model, out: Path) -> None:
    from gensim.models import KeyedVectors

    from hanvec.model.keyed import fill

    keyed = fill(KeyedVectors(model.vectors.shape[1]), model.words, model.counts, np.asarray(model.vectors))
    # Given a name, gensim would put a large matrix in a second file, which is easily left behind.
    with _create(out) as file:
        keyed.save(file)


def write_matrix(model: Model, out: Path) -> None:
    with _create(out) as file:
        np.save(file, model.vectors)


def write_projector(model: Model, folder: Path, limit: int | None = None) -> None:
    """The first `limit` words for TensorFlow's Embedding Projector. One column of labels takes no header."""
    with _create(folder / "vectors.tsv") as file:
        file.writelines(values + b"\n" for values in _as_text(model.vectors[:limit], "\t"))
    write_text(folder / "metadata.tsv", "".join(f"{word}\n" for word in model.words[:limit]))


def neighbours_of(queries: Model, among: Model, n: int, floor: float) -> Neighbours:
    """The `n` nearest to each word of `queries`, less any whose cosine is under `floor`."""
    minutes = len(queries.words) * among.vectors.size / _PRODUCTS_A_MINUTE
    if minutes > 5:
        warn(
            f"comparing {len(queries.words):,} words with {len(among.words):,} takes about {minutes:.0f} "
            "minutes on one core. --limit or --vocab chooses fewer."
        )
    search = Search(among.vectors)
    index = {word: [row] for row, word in enumerate(among.words)}
    with progress("neighbours", len(queries.words), "words") as advance:
        for start in range(0, len(queries.words), BLOCK):
            words = queries.words[start : start + BLOCK]
            found = search.nearest(
                queries.vectors[start : start + BLOCK], n, [index.get(w, []) for w in words]
            )
            for word, pairs in zip(words, found, strict=True):
                yield word, [(among.words[row], cosine) for row, cosine in pairs if cosine >= floor]
            advance(len(words))


def write_neighbours(neighbours: Neighbours, out: Path) -> None:
    # Without the byte-order mark, Excel reads the file in the local code page.
    with _create(out) as file, io.TextIOWrapper(file, "utf-8-sig", newline="") as text:
        table = csv.writer(text)
        table.writerow(["word", "rank", "neighbour", "similarity"])
        for word, pairs in neighbours:
            for rank, (other, cosine) in enumerate(pairs, 1):
                table.writerow([as_cell(word), rank, as_cell(other), f"{cosine:.4f}"])


def write_synonyms(neighbours: Neighbours, out: Path) -> None:
    """Solr's format, which Elasticsearch reads too. Rules run one way, as nearness is not mutual."""
    with _create(out) as file:
        for word, pairs in neighbours:
            if pairs:
                # A rule replaces its left side, so the word itself must be on the right as well.
                terms = [_term(word), *(_term(other) for other, _ in pairs)]
                file.write(f"{terms[0]} => {', '.join(terms)}\n".encode())


def as_cell(word: str) -> str:
    """Quote a word for a spreadsheet, which would run a cell that starts like a formula."""
    return f"'{word}" if word.lstrip().startswith(tuple("=+-@＝＋－＠")) else word


def _term(word: str) -> str:
    return re.sub(r"[\\,=>#]", r"\\\g<0>", word)


@contextmanager
def _create(out: Path) -> Iterator[IO[bytes]]:
    with staged(out) as draft, draft.open("wb") as file:
        if out.suffix.lower() != ".gz":
            yield file
            return
        # No name and no time, so that the same model gives the same bytes. Higher levels gain little here.
        with io.BufferedWriter(gzip.GzipFile("", "wb", 1, file, mtime=0)) as packed:
            yield packed


def _without_spaces(words: list[str]) -> Iterator[bytes]:
    """A space ends the word in these formats. Only a model continued from someone else's can have one."""
    if spaced := sum(" " in word for word in words):
        warn(f"{spaced:,} words hold a space, which this format cannot; it is written as '_'")
    return (word.replace(" ", "_").encode() for word in words)


def _as_text(vectors: np.ndarray, separator: str) -> Iterator[bytes]:
    """Each row in the fewest digits that read back as the same float32 values."""
    import pyarrow as pa
    import pyarrow.compute as pc

    with progress("export", len(vectors), "words") as advance:
        for start in range(0, len(vectors), BLOCK):
            block = np.asarray(vectors[start : start + BLOCK])
            cells = pa.array(block.ravel()).cast(pa.string())
            rows = pa.ListArray.from_arrays(np.arange(0, block.size + 1, block.shape[1]), cells)
            yield from pc.binary_join(rows, separator).cast(pa.binary()).to_pylist()
            advance(len(block))
