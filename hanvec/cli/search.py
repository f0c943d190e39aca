"""`hanvec search`."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from hanvec.cli import options
from hanvec.cli.query import ModelName
from hanvec.errors import printable

SHOWN = 200  # characters of a paragraph


@options.with_options(*options.READING)
def search(
    model: ModelName,
    docs: Annotated[Path, Argument(metavar="DOCS", help="A file or folder, in any format of a corpus.")],
    queries: Annotated[list[str], Argument(metavar="QUERY...", help="Each is searched for by itself.")],
    n: Annotated[int, Option("-n", "--top", min=1, help="Passages for each query.")] = 10,
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON for each query.")] = False,
    **reading: Any,
) -> None:
    """Rank the passages of a file or folder by BM25 and vectors together."""
    from hanvec.api import Vectors
    from hanvec.model.search import Index

    index = Index.of(Vectors.open(model), docs, **options.section("corpus", reading))
    for query in queries:
        hits = index.search(query, n)
        if as_json:
            print(json.dumps({"query": query, "hits": list(map(vars, hits))}, ensure_ascii=False))
            continue
        print(printable(query))
        for hit in hits:
            lines = [line[:SHOWN] + "…" * (len(line) > SHOWN) for line in hit.text.splitlines()]
            print(printable("\n         ".join([f"  {hit.score:5.2f}  {hit.place}", *lines])))
        if not hits:
            print("  Nothing: neither the documents nor the model know any of its words.")
