"""`hanvec export`."""

from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from hanvec.cli.output import output_path
from hanvec.cli.query import ModelName
from hanvec.errors import HanvecError, warn

if TYPE_CHECKING:
    from hanvec.model.folder import Model
    from hanvec.model.query import Vectors

    # The words whose neighbours are wanted, the words to look among, how many, and the lowest cosine.
    Search = tuple[Model, Model, int, float]


class Format(StrEnum):
    WORD2VEC = "word2vec"
    BINARY = "word2vec-binary"
    GLOVE = "glove"
    GENSIM = "gensim"
    PROJECTOR = "projector"
    MATRIX = "matrix"
    NEIGHBOURS = "neighbours"
    SYNONYMS = "synonyms"
    MODEL2VEC = "model2vec"
    HANVEC = "hanvec"


# Any other suffix means word2vec's text format too, with a warning.
BY_SUFFIX = {
    **dict.fromkeys(("", ".txt", ".vec", ".w2v"), Format.WORD2VEC),
    ".bin": Format.BINARY,
    ".kv": Format.GENSIM,
    ".model": Format.GENSIM,
    ".npy": Format.MATRIX,
    ".csv": Format.NEIGHBOURS,
}
# Suffixes that promise what we would not deliver.
MISLEADING = {".bz2", ".xz", ".zst", ".zip", ".npz", ".json", ".xlsx", ".parquet"}
TABLES = (Format.NEIGHBOURS, Format.SYNONYMS)
MODELS = (Format.MODEL2VEC, Format.HANVEC)


def export(
    model: ModelName,
    out: Annotated[Path, Argument(metavar="OUT", help="The file or folder to write; .gz compresses a file.")],
    kind: Annotated[
        Format | None,
        Option(
            "--format",
            case_sensitive=False,
            metavar="FORMAT",
            help=f"One of {', '.join(Format)}. If left out, OUT's suffix tells: .txt, .bin, .kv, .npy, .csv.",
        ),
    ] = None,
    limit: Annotated[int | None, Option(min=1, help="Only this many of the commonest words.")] = None,
    chars: Annotated[bool, Option("--chars", help="The characters' vectors, not the words'.")] = False,
    vocab: Annotated[Path | None, Option(help="The words of this file, in its order.")] = None,
    encoding: Annotated[str | None, Option(help="The encoding of that file, or of --decisions.")] = None,
    n: Annotated[
        int | None,
        Option("-n", "--top", min=1, max=1000, help="Neighbours for each word; 10 if left out."),
    ] = None,
    min_similarity: Annotated[
        float | None, Option(min=-1, max=1, help="Leave out neighbours with a lower cosine.")
    ] = None,
    dtype: Annotated[
        Literal["float32", "float16", "int8"] | None,
        Option(help="For --format hanvec, how each value is stored; model2vec takes the first two."),
    ] = None,
    decisions: Annotated[
        Path | None,
        Option(metavar="FILE", help="For synonyms: propose pairs in this CSV, and write the accepted ones."),
    ] = None,
) -> None:
    """Write a model's vectors, or each word's nearest neighbours, for another program."""
    from hanvec.model.folder import check_finite
    from hanvec.model.query import Vectors
    from hanvec.model.selection import characters, commonest, listed

    kind = _format(out, kind or (Format.SYNONYMS if decisions else None))
    ranked = n or min_similarity is not None
    for misplaced, message in (
        (kind not in TABLES and ranked, "-n and --min-similarity go with --format neighbours or synonyms"),
        (kind not in TABLES and limit and vocab, "--vocab and --limit both choose the words: give only one"),
        (kind in MODELS and (chars or vocab), f"--format {kind} takes neither --chars nor --vocab"),
        (kind not in MODELS and dtype, "--dtype goes with --format hanvec or model2vec"),
        (kind is Format.MODEL2VEC and dtype == "int8", "sentence-transformers cannot read int8: use float16"),
        (kind is not Format.SYNONYMS and decisions, "--decisions goes with --format synonyms"),
    ):
        if misplaced:
            raise HanvecError(message)
    vectors = Vectors.open(model)
    path = output_path(out, vectors.folder, vocab, folder=kind in (Format.PROJECTOR, *MODELS))
    check_finite(vectors.model)
    source = characters(vectors.model) if chars else vectors.model
    rows = common = commonest(source, limit)
    if vocab:
        rows = listed(vectors, source, vocab.expanduser(), encoding, every_row=kind is Format.MATRIX)
    if kind in TABLES:
        # In the model's spelling, or 經濟 would be given 经济 as its nearest neighbour.
        rows = replace(rows, words=[vectors.spelling(word) for word in rows.words]) if vocab else rows
        search = rows, common, n or 10, -1 if min_similarity is None else min_similarity
        if decisions:
            _review(vectors, search, output_path(decisions, vectors.folder, path), encoding, path)
            return
        _write_table(kind, search, path)
    elif kind in MODELS:
        _write_model(kind, vectors, limit, dtype or "float32", path)
    else:
        _write_vectors(kind, rows, path)
    print(f"Wrote {len(rows.words):,} {'characters' if chars else 'words'} to {out} ({kind})")


def _format(out: Path, given: Format | None) -> Format:
    suffix = Path(out.name.lower().removesuffix(".gz")).suffix
    if suffix in MISLEADING or str(out) == "-":
        raise HanvecError(f"cannot write {out}: use .txt, .bin, .kv, .npy or .csv, and add .gz to compress")
    if not given and suffix not in BY_SUFFIX:
        warn(f"hanvec writes no {suffix} format, so {out} is word2vec text. --format chooses another.")
    return given or BY_SUFFIX.get(suffix, Format.WORD2VEC)


def _write_vectors(kind: Format, rows: "Model", path: Path) -> None:
    from hanvec.exports import vectors as write

    match kind:
        case Format.WORD2VEC | Format.GLOVE:
            write.write_word2vec(rows, path, header=kind is Format.WORD2VEC)
        case Format.BINARY:
            write.write_word2vec_binary(rows, path)
        case Format.GENSIM:
            write.write_gensim(rows, path)
        case Format.PROJECTOR:
            write.write_projector(rows, path)
        case Format.MATRIX:
            write.write_matrix(rows, path)


def _write_model(kind: Format, vectors: "Vectors", limit: int | None, dtype: str, path: Path) -> None:
    from hanvec.exports.model2vec import write_model2vec
    from hanvec.exports.serving import write_serving_copy

    write = write_serving_copy if kind is Format.HANVEC else write_model2vec
    write(vectors, path, limit, dtype)


def _write_table(kind: Format, search: "Search", path: Path) -> None:
    from hanvec.exports.vectors import neighbours_of, write_neighbours, write_synonyms

    write = write_neighbours if kind is Format.NEIGHBOURS else write_synonyms
    write(neighbours_of(*search), path)


def _review(vectors: "Vectors", search: "Search", file: Path, encoding: str | None, out: Path) -> None:
    from hanvec.exports import synonyms
    from hanvec.exports.decisions import Decisions
    from hanvec.registry.locate import find_workspace

    decisions = Decisions.read(file, encoding, vectors.spelling)
    encoded = (find_workspace() or Path()) / "data/encoded"
    new = synonyms.propose(synonyms.mutual_pairs(*search), decisions, encoded if encoded.is_dir() else None)
    if new or not file.exists():
        decisions.write(file)
    synonyms.write_accepted(decisions, out)
    verdicts = list(decisions.verdicts.values())
    print(
        f"Wrote the rules of {verdicts.count(True):,} accepted pairs to {out}. "
        f"In {file}, {verdicts.count(None):,} pairs wait for yes or no ({new:,} are new)."
    )
