"""`hanvec similar` and `hanvec analogy`."""

import json
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hanvec.errors import HanvecError, printable

if TYPE_CHECKING:
    from hanvec.model.query import Vectors

ModelName = Annotated[
    str,
    typer.Argument(
        metavar="MODEL", help="A model's name or folder, champion, a models:/ address, or a vectors file."
    ),
]
Count = Annotated[int, typer.Option("-n", "--top", min=1, help="How many words to list.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]


def similar(
    model: ModelName,
    words: Annotated[list[str], typer.Argument(metavar="WORD...", help="Simplified or Traditional.")],
    n: Count = 10,
    as_json: Json = False,
) -> None:
    """List the words nearest to each WORD."""
    from hanvec.api import Vectors
    from hanvec.model.query import UnknownWord

    vectors = Vectors.open(model)
    vectors.indexed = len(words) > 50
    answers: list[dict[str, Any]] = []
    blocks, faults = [], []
    for word in words:
        answers.append(_describe(vectors, word))
        try:
            found = vectors.similar(word, n)
        except UnknownWord as error:
            # One unknown word should not cost the answers for the others.
            answers[-1] |= {"vector": None, "neighbours": [], "near_matches": error.near}
            faults.append(str(error))
        else:
            answers[-1]["neighbours"] = _entries(found)
            blocks.append(_listing(_label(answers[-1]), found))
    if as_json or blocks:
        print(json.dumps(answers, ensure_ascii=False) if as_json else "\n\n".join(blocks))
    if faults:
        sys.stdout.flush()
        raise HanvecError("\n".join(faults))


def analogy(
    model: ModelName,
    a: Annotated[str, typer.Argument(metavar="A", help="Such as 中国.")],
    b: Annotated[str, typer.Argument(metavar="B", help="Such as 北京.")],
    c: Annotated[str, typer.Argument(metavar="C", help="Such as 法国, to find 巴黎.")],
    n: Count = 10,
    as_json: Json = False,
) -> None:
    """A is to B as C is to what?"""
    from hanvec.api import Vectors

    vectors = Vectors.open(model)
    vectors.indexed = False
    found = vectors.analogy(a, b, c, n)
    question = [_describe(vectors, word) for word in (a, b, c)]
    if as_json:
        print(json.dumps({"question": question, "answers": _entries(found)}, ensure_ascii=False))
    else:
        print(_listing("{} is to {} as {} is to".format(*map(_label, question)), found))


def _describe(vectors: "Vectors", query: str) -> dict[str, Any]:
    word = vectors.spelling(query)
    return {"query": query, "word": word, "vector": "word" if word in vectors.index else "characters"}


def _label(entry: dict[str, Any]) -> str:
    return str(entry["word"]) + ("" if entry["vector"] == "word" else " (unseen; from its characters)")


def _entries(found: list[tuple[str, float]]) -> list[dict[str, Any]]:
    return [{"word": word, "similarity": round(cosine, 6)} for word, cosine in found]


def _listing(title: str, found: list[tuple[str, float]]) -> str:
    """List neighbours with the number first, as terminals do not agree on how wide Chinese characters are."""
    lines = [title, *(f"{cosine:7.3f}  {word}" for word, cosine in found)]
    return printable("\n".join(lines))
