"""`hanvec where`: which sources and documents a word came from."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from hanvec.corpus.where import Usage


def where(
    word: Annotated[str, Argument(metavar="WORD", help="A word, in either script.")],
    top: Annotated[int, Option("--top", "-n", min=0, help="Quote this many passages from each source.")] = 5,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Count a word in each source of this workspace, and quote passages with their places."""
    from hanvec.corpus import where as search

    spelling, usages = search.where(word, search.find_data(Path.cwd()), top)
    count, documents = sum(usage.count for usage in usages), sum(usage.documents for usage in usages)
    if as_json:
        answer = {"word": spelling, "count": count, "documents": documents}
        print(json.dumps({**answer, "sources": list(map(_as_json, usages))}, ensure_ascii=False))
    elif not count:
        print(f"{spelling.replace(' ', '')} is a token in none of the sources.")
    else:
        cut = " (not one token, but these in a row)" if " " in spelling else ""
        print(f"{spelling}{cut}: {_amounts(count, documents)}")
        for usage in usages:
            print(f"\n{usage.source}: {_amounts(usage.count, usage.documents)}{_remark(usage)}")
            for passage in usage.passages:
                print(f"  {passage.place}\n    {passage.marked}")


def _as_json(usage: "Usage") -> dict[str, object]:
    quoted = [{**passage._asdict(), "text": passage.marked} for passage in usage.passages]
    return {**asdict(usage), "passages": quoted}


def _amounts(count: int, documents: int) -> str:
    return f"{count:,} time{'s' * (count != 1)} in {documents:,} document{'s' * (documents != 1)}"


def _remark(usage: "Usage") -> str:
    if 0 < usage.documents < (usage.min_documents or 0):
        return f", which is fewer than its min_documents of {usage.min_documents}"
    return ""
