"""`GET /v1/search`."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query
from fastapi.security import HTTPBearer
from pydantic import BaseModel, Field

from hanvec.server import api, schemas
from hanvec.server.guard import Refusal

MOST_HITS = 100

router = APIRouter(prefix="/v1", dependencies=[Depends(HTTPBearer(auto_error=False))])


class Hit(BaseModel):
    place: str
    text: str
    score: float = Field(description="The cosine, plus the model's weight times `bm25` over the highest.")
    bm25: float
    cosine: float


class Hits(schemas.Answer):
    query: str
    hits: list[Hit]


@router.get("/search")
def search(served: api.Chosen, q: api.Words, n: Annotated[int, Query(ge=1, le=MOST_HITS)] = 10) -> Hits:
    """The passages of `--docs` that best answer a query, by BM25 and vectors together."""
    if not served.index:
        raise Refusal(404, "only the default model searches, and only after `hanvec serve --docs PATH`")
    hits = [Hit(**hit._asdict()) for hit in served.index.search(q, n)]
    return Hits(**api.identity(served), query=q, hits=hits)
