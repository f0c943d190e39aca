"""`hanvec export`."""

from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hanvec.cli.output import output_path
from hanvec.cli.query import ModelName
from hanvec.errors import HanvecError


class Format(StrEnum):
    WORD2VEC = "word2vec"
    BINARY = "word2vec-binary"
    GLOVE = "glove"
    GENSIM = "gensim"
    PROJECTOR = "projector"
    MATRIX = "matrix"
    NEIGHBOURS = "neighbours"
    SYNONYMS = "synonyms"


# Any other suffix means word2vec's text format.
BY_SUFFIX = {
    ".bin": Format.BINARY,
    ".kv": Format.GENSIM,
    ".model": Format.GENSIM,
    ".npy": Format.MATRIX,
    ".csv": Format.NEIGHBOURS,
}
# Suffixes that promise what we would not deliver.
MISLEADING = {".bz2", ".xz", ".zst", ".zip", ".npz", ".json", ".xlsx", ".parquet"}
TABLES = (Format.NEIGHBOURS, Format.SYNONYMS)


def export(
    model: ModelName,
    out: Annotated[Path, typer.Argument(metavar="OUT", help="The file to write; .gz compresses it.")],
    kind: Annotated[
        Format | None,
        typer.Option(
            "--format",
            case_sensitive=False,
            metavar="FORMAT",
            help=f"One of {', '.join(Format)}. If left out, OUT's suffix tells: .txt, .bin, .kv, .npy, .csv.",
        ),
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Only this many of the commonest words.")] = None,
    chars: Annotated[bool, typer.Option("--chars", help="The characters' vectors, not the words'.")] = False,
    vocab: Annotated[Path | None, typer.Option(help="The words of this file, in its order.")] = None,
    encoding: Annotated[str | None, typer.Option(help="That file's encoding; detected if left out.")] = None,
    n: Annotated[
        int | None,
        typer.Option("-n", "--top", min=1, max=1000, help="Neighbours for each word; 10 if left out."),
    ] = None,
    min_similarity: Annotated[
        float | None, typer.Option(min=-1, max=1, help="Leave out neighbours with a lower cosine.")
    ] = None,
) -> None:
    """Write a model's vectors, or each word's nearest neighbours, for another program."""
    from hanvec.model import write as writers
    from hanvec.model.folder import check_finite
    from hanvec.model.query import Vectors
    from hanvec.model.selection import characters, commonest, listed

    kind = _format(out, kind)
    if kind not in TABLES and (n or min_similarity is not None):
        raise HanvecError("-n and --min-similarity go with --format neighbours or synonyms")
    if kind not in TABLES and limit and vocab:
        raise HanvecError("--vocab and --limit both choose the words: give only one")
    vectors = Vectors.open(model)
    path = output_path(out, vectors.folder, vocab, folder=kind is Format.PROJECTOR)
    check_finite(vectors.model)
    source = characters(vectors.model) if chars else vectors.model
    rows = common = commonest(source, limit)
    if vocab:
        rows = listed(vectors, source, vocab.expanduser(), encoding, every_row=kind is Format.MATRIX)
    match kind:
        case Format.WORD2VEC | Format.GLOVE:
            writers.write_word2vec(rows, path, header=kind is Format.WORD2VEC)
        case Format.BINARY:
            writers.write_word2vec_binary(rows, path)
        case Format.GENSIM:
            writers.write_gensim(rows, path)
        case Format.PROJECTOR:
            writers.write_projector(rows, path)
        case Format.MATRIX:
            writers.write_matrix(rows, path)
        case Format.NEIGHBOURS | Format.SYNONYMS:
            # In the model's spelling, or 經濟 would be given 经济 as its nearest neighbour.
            rows = replace(rows, words=[vectors.spelling(word) for word in rows.words]) if vocab else rows
            found = writers.neighbours_of(
                rows, common, n or 10, min_similarity if min_similarity is not None else -1
            )
            (writers.write_neighbours if kind is Format.NEIGHBOURS else writers.write_synonyms)(found, path)
    print(f"Wrote {len(rows.words):,} {'characters' if chars else 'words'} to {out} ({kind})")


def _format(out: Path, given: Format | None) -> Format:
    suffix = Path(out.name.lower().removesuffix(".gz")).suffix
    if suffix in MISLEADING or str(out) == "-":
        raise HanvecError(f"cannot write {out}: use .txt, .bin, .kv, .npy or .csv, and add .gz to compress")
    return given or BY_SUFFIX.get(suffix, Format.WORD2VEC)
