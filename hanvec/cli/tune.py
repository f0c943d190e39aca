"""`hanvec tune`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from hanvec.cli import options
from hanvec.cli.output import model_path
from hanvec.cli.query import ModelName
from hanvec.errors import HanvecError


@options.with_options(*options.READING, "document", "redact", "forget", "forget_encoding")
def tune(
    model: ModelName,
    out: Annotated[Path, Argument(metavar="OUT", help="The model folder to write.")],
    docs: Annotated[
        str | None, Option(metavar="PATH", help="The documents to be searched, in any format of a corpus.")
    ] = None,
    pairs: Annotated[
        str | None, Option(metavar="FILE", help="Questions with their answers, or rated pairs of sentences.")
    ] = None,
    pair_fields: Annotated[
        str | None, Option(metavar="A,B", help="The two columns of --pairs that hold the texts.")
    ] = None,
    label_field: Annotated[str | None, Option(help="The column of --pairs that holds the ratings.")] = None,
    min_documents: Annotated[
        int | None, Option(min=1, help="Add a new token only if so many documents hold it; 2 if left out.")
    ] = None,
    **reading: Any,
) -> None:
    """Tune a model's sentence vectors on your own documents and pairs."""
    from hanvec.api import Vectors
    from hanvec.privacy.forget import read_forget_file
    from hanvec.registry.locate import find_workspace
    from hanvec.settings import parse
    from hanvec.train.tuning.settings import TuneSettings
    from hanvec.workspace.tuning import tune_model

    if not docs and not pairs:
        raise HanvecError("give --docs PATH, --pairs FILE or both")
    source = options.section("corpus", reading)
    redact, forget, list_encoding = (source.pop(key, None) for key in ("redact", "forget", "forget_encoding"))
    keys = {
        "docs": {"source": docs, **source} if docs else None,
        "pairs": pairs,
        "pair_fields": pair_fields,
        "label_field": label_field,
        "encoding": reading["encoding"],
        "redact": redact,
        "min_documents": min_documents,
    }
    settings, vectors = parse(TuneSettings, keys), Vectors.open(model)
    names = read_forget_file(Path(forget).expanduser(), list_encoding) if forget else ()
    tune_model(vectors, model_path(out, vectors.folder, "tuning"), settings, Path(), find_workspace(), names)
    print(f"Wrote {out}")
