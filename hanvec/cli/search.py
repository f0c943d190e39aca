"""`hanvec search`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hanvec.cli import text as shared
from hanvec.cli.query import ModelName
from hanvec.errors import printable

SHOWN = 200  # characters of a passage


def search(
    model: ModelName,
    docs: Annotated[Path, Argument(metavar="DOCS", help="A file or folder, in any format of a corpus.")],
    queries: Annotated[list[str], Argument(metavar="QUERY...", help="Each is searched for by itself.")],
    n: Annotated[int, Option("-n", "--top", min=1, help="Passages for each query.")] = 10,
    text_field: shared.TextField = None,
    encoding: Annotated[str | None, Option(help="The encoding of DOCS, if detection is wrong.")] = None,
    format: shared.FileFormat = None,
    errors: shared.Errors = "strict",
    unwrap: shared.Unwrap = False,
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON for each query.")] = False,
) -> None:
    """Rank the paragraphs of a file or folder by BM25 and vectors together."""
    from hanvec.model.query import Vectors
    from hanvec.model.search import Index

    reading = {"text_field": text_field, "encoding": encoding, "format": format}
    index = Index.of(Vectors.open(model), docs, **reading, errors=errors, unwrap=unwrap)
    for query in queries:
        hits = index.search(query, n)
        if as_json:
            print(json.dumps({"query": query, "hits": [hit._asdict() for hit in hits]}, ensure_ascii=False))
            continue
        print(printable(query))
        for hit in hits:
            more = "…" if len(hit.text) > SHOWN else ""
            print(printable(f"  {hit.score:5.2f}  {hit.place}\n         {hit.text[:SHOWN]}{more}"))
        if not hits:
            print("  Nothing: neither the documents nor the model know any of its words.")
