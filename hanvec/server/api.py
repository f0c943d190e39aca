"""The routes under `/v1`."""

import base64
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Depends, Query, Request
from fastapi.security import HTTPBearer

from hanvec.errors import HanvecError
from hanvec.model.neighbours import unit
from hanvec.model.query import UnknownWord, Vectors
from hanvec.report.views.projection import principal_points
from hanvec.server import schemas
from hanvec.server.guard import Refusal
from hanvec.server.models import Served, Shelf

PASSAGES = 5

# The guard checks the token. This only gives the OpenAPI page its field for it.
router = APIRouter(prefix="/v1", dependencies=[Depends(HTTPBearer(auto_error=False))])


def choose(request: Request, model: str | None = None) -> Served:
    """Take the named model from the shelf, by default the first."""
    models = request.app.state.shelf.models
    served: Served | None = models.get(model or next(iter(models), ""))
    if not served:
        raise Refusal(404, f"there is no model {str(model)[:100]!r} here, only {', '.join(models)}", "model")
    return served


Chosen = Annotated[Served, Depends(choose)]
Words = Annotated[str, Query(min_length=1, max_length=schemas.MOST_QUERY_CHARACTERS)]
Count = Annotated[int, Query(ge=1, le=schemas.MOST_NEIGHBOURS)]


def identity(served: Served) -> dict[str, Any]:
    return {"model": served.name, "version": served.version, "space": served.vectors.space}


@router.post("/embeddings")
def embeddings(request: Request, asked: schemas.EmbeddingRequest) -> schemas.Embeddings:
    """A vector of length 1 for each text, as in OpenAI's API."""
    served = choose(request, asked.model)
    size = served.vectors.model.vectors.shape[1]
    if asked.dimensions not in (None, size):
        raise Refusal(400, f"the vectors of {served.name} have {size} dimensions, and no other", "dimensions")
    found = served.vectors.embedded(asked.input, normalize=True)
    rows: list[Any]
    if asked.encoding_format == "base64":
        rows = [base64.b64encode(row.tobytes()).decode() for row in found.vectors.astype("<f4")]
    else:
        rows = found.vectors.tolist()
    data = [
        schemas.Embedding(index=index, embedding=row, known=bool(found.known[index]))
        for index, row in enumerate(rows)
    ]
    tokens = int(found.tokens.sum())
    usage = schemas.Usage(prompt_tokens=tokens, total_tokens=tokens)
    return schemas.Embeddings(**identity(served), data=data, usage=usage)


@router.get("/neighbours")
def neighbours(served: Chosen, word: Words, n: Count = 10, points: bool = False) -> schemas.Neighbours:
    """The words nearest to a word or a sentence."""
    vectors = served.vectors
    spelling = vectors.spelling(word)
    try:
        query, tokens = _query(vectors, word)
    except UnknownWord as error:
        raise _unknown(error, served) from None
    found = _counted(vectors, vectors.nearest(query, n, tokens))
    answer = schemas.Neighbours(
        **identity(served), word=spelling, count=_count(vectors, spelling), tokens=tokens, neighbours=found
    )
    if points:
        places, _ = principal_points(unit(np.array([query, *(vectors.vector(one.word) for one in found)])))
        answer.points = places.tolist()
    return answer


@router.get("/analogies")
def analogies(served: Chosen, a: Words, b: Words, c: Words, n: Count = 10) -> schemas.Analogy:
    """`a` is to `b` as `c` is to what?"""
    try:
        found = served.vectors.analogy(a, b, c, n)
    except UnknownWord as error:
        raise _unknown(error, served) from None
    return schemas.Analogy(**identity(served), neighbours=_counted(served.vectors, found))


@router.get("/tokens")
def tokens(served: Chosen, text: Words) -> schemas.Tokens:
    """The tokens that a text's embedding is made of, and whether the model knows each."""
    found = served.vectors.sentence_tokens(text)
    known = served.vectors.sentence_rows(found).known.tolist() if found else []
    return schemas.Tokens(**identity(served), tokens=found, known=known)


@router.get("/passages")
def passages(request: Request, served: Chosen, word: Words) -> schemas.Passages:
    """Passages of the workspace's present corpus that hold a word. None is from a guarded source."""
    answer = schemas.Passages(**identity(served), passages=[])
    workspace = request.app.state.shelf.workspace
    if not workspace:
        answer.note = "The server was started outside a workspace, so it has no corpus."
        return answer
    try:
        from hanvec.corpus.where import passages as find

        found = find(word, workspace / "data", PASSAGES)
        answer.passages = [schemas.Passage(**passage._asdict()) for passage in found]
    except ImportError:
        answer.note = "Passages need the whole hanvec package."
    except (HanvecError, OSError):
        answer.note = "The workspace's corpus is absent, or is being made again."
    return answer


@router.get("/models")
def models(request: Request) -> schemas.Models:
    """The models being served. The first is the default."""
    shelf: Shelf = request.app.state.shelf
    return schemas.Models(data=[_card(served) for served in shelf.models.values()])


@router.get("/models/{model:path}")
def one_model(request: Request, model: str) -> schemas.ModelCard:
    return _card(choose(request, model))


def _card(served: Served) -> schemas.ModelCard:
    words, size = served.vectors.model.vectors.shape
    return schemas.ModelCard(**identity(served), id=served.name, dimensions=size, words=words)


def _unknown(error: UnknownWord, served: Served) -> Refusal:
    return Refusal(404, str(error), word=error.word, near=error.near, **identity(served))


def _query(vectors: Vectors, text: str) -> tuple[np.ndarray, list[str]]:
    """Make a vector among the words' own, which a sentence's embedding need not be, and list its parts."""
    parts = vectors.sentence_tokens(text)
    found = {part: vector for part in parts if (vector := vectors.find(part)) is not None}
    if not found:
        return vectors.vector(text), [vectors.spelling(text)]
    # A rare word says more about a sentence than a common one.
    total = vectors.model.counts.sum() + 1
    weights = np.log1p([total / (1 + _count(vectors, part)) for part in found])
    return weights @ unit(np.array(list(found.values()))), list(found)


def _count(vectors: Vectors, word: str) -> int:
    return int(vectors.model.counts[vectors.index[word]]) if word in vectors.index else 0


def _counted(vectors: Vectors, found: list[tuple[str, float]]) -> list[schemas.Neighbour]:
    return [schemas.Neighbour(word=word, similarity=cos, count=_count(vectors, word)) for word, cos in found]
