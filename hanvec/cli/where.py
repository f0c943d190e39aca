"""`hanvec where`: which sources and documents a word came from."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from hanvec.corpus.where import Occurrences


def where(
    word: Annotated[str, Argument(metavar="WORD", help="A word, in either script.")],
    top: Annotated[int, Option("--top", "-n", min=0, help="Quote this many passages from each source.")] = 5,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Count a word in each source of this workspace, and quote passages with their places."""
    from hanvec.corpus import where as search

    spelling, sources = search.where(word, search.find_data(Path.cwd()), top)
    count, documents = sum(source.count for source in sources), sum(source.documents for source in sources)
    if as_json:
        answer = {"word": spelling, "count": count, "documents": documents}
        print(json.dumps({**answer, "sources": list(map(_as_json, sources))}, ensure_ascii=False))
    elif not count:
        print(f"{spelling.replace(' ', '')} is a token in none of the sources.")
    else:
        cut = " (not one token, but these in a row)" if " " in spelling else ""
        print(f"{spelling}{cut}: {_amounts(count, documents)}")
        for source in sources:
            is_rare = 0 < source.documents < (source.min_documents or 0)
            remark = f", which is fewer than its min_documents of {source.min_documents}" if is_rare else ""
            print(f"\n{source.source}: {_amounts(source.count, source.documents)}{remark}")
            for passage in source.passages:
                print(f"  {passage.place}\n    {passage.marked}")


def _as_json(source: "Occurrences") -> dict[str, object]:
    quoted = [{**passage._asdict(), "text": passage.marked} for passage in source.passages]
    return {**asdict(source), "passages": quoted}


def _amounts(count: int, documents: int) -> str:
    return f"{count:,} time{'s' * (count != 1)} in {documents:,} document{'s' * (documents != 1)}"
