"""The routes under `/v1`."""

import base64
from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Depends, Query, Request
from fastapi.security import HTTPBearer

from hanvec.errors import HanvecError
from hanvec.io.funnel import public_key
from hanvec.model.neighbours import unit
from hanvec.model.pooling import fixed_rows
from hanvec.model.query import UnknownWord, Vectors
from hanvec.model.sentences import SHORT
from hanvec.report.views.projection import principal_points
from hanvec.server import schemas
from hanvec.server.guard import Refusal
from hanvec.server.models import Served

PASSAGES = 5

# The guard checks the token. This only gives the OpenAPI page its field for it.
router = APIRouter(
    prefix="/v1", dependencies=[Depends(HTTPBearer(auto_error=False))], responses=schemas.ERRORS
)


def choose(request: Request, model: str | None = None) -> Served:
    """Return the named model, by default the first."""
    models = request.app.state.models.served
    served: Served | None = models.get(model or next(iter(models), ""))
    if not served:
        raise Refusal(404, f"there is no model {str(model)[:100]!r} here, only {', '.join(models)}", "model")
    return served


def _chosen(request: Request, model: str | None = None) -> Iterator[Served]:
    """Give a route its model, and answer for a word that the model does not know."""
    served = choose(request, model)
    try:
        yield served
    except UnknownWord as error:
        details = {"word": error.word, "reason": error.reason, "near": error.near}
        raise Refusal(404, str(error), None, **details, **identity(served)) from None


Chosen = Annotated[Served, Depends(_chosen)]
Words = Annotated[str, Query(min_length=1, max_length=schemas.MOST_QUERY_CHARACTERS)]
Count = Annotated[int, Query(ge=1, le=schemas.MOST_NEIGHBOURS)]


def identity(served: Served) -> dict[str, Any]:
    """Return the fields that every answer has."""
    space = served.vectors.space
    return {"model": served.name, "version": served.version, "space": space, "warning": served.warning}


@router.post("/embeddings")
def embeddings(request: Request, asked: schemas.EmbeddingRequest) -> schemas.Embeddings:
    """A vector of length 1 for each text, as in OpenAI's API."""
    served = choose(request, asked.model)
    size = served.vectors.model.vectors.shape[1]
    if asked.dimensions not in (None, size):
        raise Refusal(400, f"the vectors of {served.name} have {size} dimensions, and no other", "dimensions")
    found = served.vectors.embedded(asked.input, normalize=True)
    # Search engines refuse zeros, so a text in which nothing counts gets a hash of itself.
    empty = np.flatnonzero(~found.vectors.any(axis=1))
    found.vectors[empty] = fixed_rows([f"x{asked.input[place].encode().hex()}" for place in empty], size)
    encoded = [base64.b64encode(row.astype("<f4")).decode() for row in found.vectors]
    rows = encoded if asked.encoding_format == "base64" else found.vectors.tolist()
    data = [
        schemas.Embedding(
            index=index,
            embedding=row,
            known=bool(found.known[index]),
            left_out=list(dict.fromkeys(found.left_out[index])),
        )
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
    query, tokens, left_out = _query(vectors, word)
    found = _counted(vectors, vectors.nearest(query, n, tokens))
    answer = schemas.Neighbours(
        **identity(served),
        word=spelling,
        count=_count(vectors, spelling),
        tokens=tokens,
        left_out=left_out,
        neighbours=found,
    )
    if points:
        places, _ = principal_points(unit(np.array([query, *(vectors.vector(one.word) for one in found)])))
        answer.points = places.tolist()
    return answer


@router.get("/analogies")
def analogies(served: Chosen, a: Words, b: Words, c: Words, n: Count = 10) -> schemas.Analogy:
    """`a` is to `b` as `c` is to what?"""
    found = served.vectors.analogy(a, b, c, n)
    unseen = [word for word in map(served.vectors.spelling, (a, b, c)) if word not in served.vectors.index]
    return schemas.Analogy(**identity(served), unseen=unseen, neighbours=_counted(served.vectors, found))


@router.get("/tokens")
def tokens(served: Chosen, text: Words) -> schemas.Tokens:
    """The tokens that a text's embedding is made of, and whether the model knows each."""
    found = served.vectors.sentence_tokens(text)
    known = served.vectors.sentence_rows(found).known.tolist() if found else []
    (left_out,) = served.vectors.embedded([text]).left_out
    return schemas.Tokens(**identity(served), tokens=found, known=known, left_out=left_out)


@router.get("/passages")
def passages(request: Request, served: Chosen, word: Words) -> schemas.Passages:
    """Passages of the workspace's present corpus that hold a word. None is from a private source."""
    answer = schemas.Passages(**identity(served), passages=[])
    workspace = request.app.state.models.workspace
    if not workspace:
        answer.note = "The server was started outside a workspace, so it has no corpus."
        return answer
    try:
        from hanvec.corpus import where

        found = where.passages(word, workspace / "data", PASSAGES)
        answer.private = list(map(public_key, where.private_sources(workspace / "data")))
        # A model may hold 乾 as a token of its own, where today's corpus has only 干.
        is_own_token = word in served.vectors.index and served.vectors.tokenizer.word(word) != word
        answer.passages = [
            schemas.Passage(**one._asdict()) for one in found if one.word == word or not is_own_token
        ]
    except ImportError:
        answer.note = "Passages need the whole hanvec package."
    except (HanvecError, OSError):
        answer.note = "The workspace's corpus is absent, or is being made again."
    return answer


@router.get("/search")
def search(
    served: Chosen, q: Words, n: Annotated[int, Query(ge=1, le=schemas.MOST_HITS)] = 10
) -> schemas.Hits:
    """The passages of `--docs` that best answer a query, by BM25 and vectors together."""
    if not served.index:
        raise Refusal(404, "only the default model searches, and only after `hanvec serve --docs PATH`")
    hits = [schemas.Hit.model_validate(hit, from_attributes=True) for hit in served.index.search(q, n)]
    return schemas.Hits(**identity(served), query=q, hits=hits)


@router.get("/models")
def models(request: Request) -> schemas.Models:
    """The models being served. The first is the default."""
    served = request.app.state.models.served.values()
    return schemas.Models(data=list(map(_card, served)), documents=any(one.index for one in served))


@router.get("/models/{model:path}")
def one_model(request: Request, model: str) -> schemas.ModelCard:
    return _card(choose(request, model))


def _card(served: Served) -> schemas.ModelCard:
    words, size = served.vectors.model.vectors.shape
    return schemas.ModelCard(**identity(served), id=served.name, dimensions=size, words=words)


def _query(vectors: Vectors, text: str) -> tuple[np.ndarray, list[str], list[str]]:
    """Return a vector among the words' own, the parts that it is made of, and those that it lacks."""
    parts = vectors.sentence_tokens(text)
    found = {part: vector for part in parts if (vector := vectors.find(part)) is not None}
    lacking = [*(part for part in parts if part not in found), *vectors.embedded([text]).left_out[0]]
    left_out = list(dict.fromkeys(lacking))
    # A sentence can do without a part, but a word would become another: 维生素A is not 维生素.
    if not found or (left_out and len(found) + len(left_out) <= SHORT):
        return vectors.vector(text), [vectors.spelling(text)], []
    # A rare word says more about a sentence than a common one.
    total = vectors.model.counts.sum() + 1
    weights = np.log1p([total / (1 + _count(vectors, part)) for part in found])
    return weights @ unit(np.array(list(found.values()))), list(found), left_out


def _count(vectors: Vectors, word: str) -> int:
    return int(vectors.model.counts[vectors.index[word]]) if word in vectors.index else 0


def _counted(vectors: Vectors, found: list[tuple[str, float]]) -> list[schemas.Neighbour]:
    return [schemas.Neighbour(word=word, similarity=cos, count=_count(vectors, word)) for word, cos in found]
