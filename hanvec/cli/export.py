"""`hanvec export`."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, get_args

from typer import Argument, Option

from hanvec.cli.output import model_path, output_path
from hanvec.errors import HanvecError, warn

if TYPE_CHECKING:
    from hanvec.model.query import Vectors

Format = Literal[
    "word2vec",
    "word2vec-binary",
    "glove",
    "gensim",
    "projector",
    "matrix",
    "neighbours",
    "synonyms",
    "model2vec",
    "hanvec",
]
# Any other suffix means word2vec's text format too, with a warning.
BY_SUFFIX = {
    **dict.fromkeys(("", ".txt", ".vec", ".w2v"), "word2vec"),
    ".bin": "word2vec-binary",
    ".kv": "gensim",
    ".model": "gensim",
    ".npy": "matrix",
    ".csv": "neighbours",
}
# Suffixes that promise what we would not deliver.
MISLEADING = {".bz2", ".xz", ".zst", ".zip", ".npz", ".json", ".xlsx", ".parquet"}
TABLES, MODELS = ("neighbours", "synonyms"), ("model2vec", "hanvec")
UNREVIEWED = (
    "near words are often opposites, such as 进口 and 出口, so a person must accept each rule. "
    "Add --decisions decisions.csv, write yes or no beside its pairs, and run the command again."
)


def export(
    paths: Annotated[
        list[str],
        Argument(
            metavar="[MODEL] OUT", help="The model, by default the champion, and the file or folder to write."
        ),
    ],
    kind: Annotated[
        Format | None,
        Option(
            "--format",
            case_sensitive=False,
            metavar="FORMAT",
            help=f"One of {', '.join(get_args(Format))}. If left out, OUT's suffix tells.",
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
    from hanvec.api import Vectors
    from hanvec.exports import model2vec, selection, serving, synonyms
    from hanvec.exports import vectors as write
    from hanvec.model.folder import check_finite

    model, out = _model_and_out(paths)
    form = _format(out, kind or ("synonyms" if decisions else None))
    ranked = n or min_similarity is not None
    for misplaced, message in (
        (form not in TABLES and ranked, "-n and --min-similarity go with --format neighbours or synonyms"),
        (form not in TABLES and limit and vocab, "--vocab and --limit both choose the words: give only one"),
        (form in MODELS and (chars or vocab), f"--format {form} takes neither --chars nor --vocab"),
        (form not in MODELS and dtype, "--dtype goes with --format hanvec or model2vec"),
        (form == "model2vec" and dtype == "int8", "sentence-transformers cannot read int8: use float16"),
        (form != "synonyms" and decisions, "--decisions goes with --format synonyms"),
        (form == "synonyms" and not decisions, UNREVIEWED),
    ):
        if misplaced:
            raise HanvecError(message)
    vectors = Vectors.open(model)
    path = output_path(out, vectors.folder, vocab, folder=form in ("projector", *MODELS))
    check_finite(vectors.model)
    source = selection.characters(vectors.model) if chars else vectors.model
    rows = common = selection.commonest(source, limit)
    if vocab:
        rows = selection.listed(vectors, source, vocab.expanduser(), encoding, every_row=form == "matrix")
    if vocab and form in TABLES:
        # In the model's spelling, or 經濟 would be given 经济 as its nearest neighbour.
        rows = replace(rows, words=list(map(vectors.spelling, rows.words)))
    search = rows, common, n or 10, -1 if min_similarity is None else min_similarity
    if decisions:
        _review(
            vectors,
            synonyms.mutual_pairs(*search),
            output_path(decisions, vectors.folder, path),
            encoding,
            path,
        )
        return
    if form == "hanvec":
        model_path(out, vectors.folder, serving.MARK)
    writers = {
        "word2vec": partial(write.write_word2vec, rows),
        "glove": partial(write.write_word2vec, rows, header=False),
        "word2vec-binary": partial(write.write_word2vec, rows, binary=True),
        "gensim": partial(write.write_gensim, rows),
        "projector": partial(write.write_projector, rows),
        "matrix": partial(write.write_matrix, rows),
        "neighbours": partial(write.write_neighbours, write.neighbours_of(*search)),
        "model2vec": partial(model2vec.write_model2vec, vectors, limit=limit, dtype=dtype or "float32"),
        "hanvec": partial(serving.write_serving_copy, vectors, limit=limit, dtype=dtype or "float32"),
    }
    writers[form](path)
    what = f"{len(rows.words):,} {'characters' if chars else 'words'}"
    print(f"Wrote {what} of {model} (space {vectors.space}) to {out} ({form})")


def _model_and_out(paths: list[str]) -> tuple[str, Path]:
    from hanvec.registry.locate import ALIAS, default_model, find_workspace, model_names

    if len(paths) == 2:
        return paths[0], Path(paths[1])
    out, workspace = Path(paths[0]), find_workspace()
    # A lone name of something that exists may be the model, with OUT forgotten.
    if (
        len(paths) > 2
        or not workspace
        or out.expanduser().exists()
        or paths[0] in (ALIAS, *model_names(workspace))
    ):
        raise HanvecError("give MODEL and OUT. MODEL may be left out only in a workspace, and for a new OUT.")
    return default_model(workspace), out


def _format(out: Path, given: str | None) -> str:
    suffix = Path(out.name.lower().removesuffix(".gz")).suffix
    if suffix in MISLEADING or str(out) == "-":
        raise HanvecError(f"cannot write {out}: use .txt, .bin, .kv, .npy or .csv, and add .gz to compress")
    if not given and suffix not in BY_SUFFIX:
        warn(f"hanvec writes no {suffix} format, so {out} is word2vec text. --format chooses another.")
    return given or BY_SUFFIX.get(suffix, "word2vec")


def _review(
    vectors: "Vectors", pairs: dict[tuple[str, str], float], file: Path, encoding: str | None, out: Path
) -> None:
    from hanvec.exports.decisions import Decisions
    from hanvec.exports.synonyms import propose, write_rules
    from hanvec.registry.locate import find_workspace

    decisions = Decisions(file, encoding, vectors.spelling)
    new = propose(pairs, decisions, vectors.tokenizer, (find_workspace() or Path()) / "data")
    if new or not file.exists():
        decisions.write()
    write_rules(decisions.accepted, vectors.tokenizer, out)
    verdicts = list(decisions.verdicts.values())
    print(
        f"Wrote the rules of {verdicts.count(True):,} accepted pairs to {out}. "
        f"In {file}, {verdicts.count(None):,} pairs wait for yes or no ({new:,} are new)."
    )
