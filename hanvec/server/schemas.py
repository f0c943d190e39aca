"""What the API takes and gives. The OpenAPI page is made from these."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, field_validator

MOST_TEXTS, MOST_CHARACTERS = 2048, 100_000
MOST_NEIGHBOURS, MOST_HITS, MOST_QUERY_CHARACTERS = 1000, 100, 2000

Text = Annotated[str, StringConstraints(max_length=MOST_CHARACTERS)]


class EmbeddingRequest(BaseModel):
    model_config = ConfigDict(json_schema_extra={"examples": [{"input": ["今年的经济发展很快"]}]})

    input: list[Text] = Field(min_length=1, max_length=MOST_TEXTS, description="A text, or a list of texts.")
    model: str | None = Field(
        None, description="One of `/v1/models`; by default the first, which is the champion."
    )
    encoding_format: Literal["float", "base64"] | None = "float"
    dimensions: int | None = Field(None, description="If given, it must be the model's size.")

    @field_validator("input", mode="before")
    @classmethod
    def _texts(cls, value: Any) -> Any:
        if isinstance(value, list) and any(isinstance(item, int | list) for item in value):
            raise ValueError(
                "send texts, and not token numbers (in LangChain: check_embedding_ctx_length=False)"
            )
        return [value] if isinstance(value, str) else value


class Answer(BaseModel):
    model: str
    version: str = Field(description="The registry's version, or else a digest of the model's vectors.")
    space: str = Field(description="Vectors can be compared only if this is the same.")
    warning: str | None = Field(None, description="Says so if the model is not in the champion's space.")


class Embedding(BaseModel):
    object: Literal["embedding"] = "embedding"
    index: int
    embedding: list[float] | str
    known: bool = Field(description="False if the model knows no token of the text.")
    left_out: list[str] = Field(description="The parts of the text that the vector does not reflect.")


class Usage(BaseModel):
    prompt_tokens: int
    total_tokens: int


class Embeddings(Answer):
    object: Literal["list"] = "list"
    data: list[Embedding]
    usage: Usage


class Neighbour(BaseModel):
    word: str
    similarity: float
    count: int


class Neighbours(Answer):
    word: str = Field(description="The query, as the model spells it.")
    count: int = Field(description="How often the corpus has it; 0 if it is not in the vocabulary.")
    tokens: list[str] = Field(description="What the query's vector was made of.")
    left_out: list[str] = Field(description="The parts of a sentence for which the model has no vector.")
    neighbours: list[Neighbour]
    points: list[list[float]] | None = Field(None, description="The query and its neighbours in 3-D.")


class Analogy(Answer):
    unseen: list[str] = Field(description="Those of the three words whose vectors were made of their parts.")
    neighbours: list[Neighbour]


class Tokens(Answer):
    tokens: list[str]
    known: list[bool]
    left_out: list[str] = Field(description="The parts of the text that its embedding does not reflect.")


class ModelCard(Answer):
    id: str
    object: Literal["model"] = "model"
    created: int = 0
    owned_by: str = "hanvec"
    dimensions: int
    words: int


class Models(BaseModel):
    object: Literal["list"] = "list"
    data: list[ModelCard]
    documents: bool = Field(description="Whether `/v1/search` has documents to search.")


class Passage(BaseModel):
    source: str
    place: str
    before: str
    word: str
    after: str


class Passages(Answer):
    passages: list[Passage]
    private: list[str] = Field([], description="The key that would make each private source public.")
    note: str | None = Field(None, description="Why no source could be searched.")


class Hit(BaseModel):
    place: str
    text: str
    score: float = Field(description="The cosine, plus the model's weight times `bm25` over the highest.")
    bm25: float
    cosine: float


class Hits(Answer):
    query: str
    hits: list[Hit]


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    models: list[Answer] = Field(description="Empty for a caller who lacks the token.")


class Cause(BaseModel):
    message: str
    type: Literal["invalid_request_error", "server_error"]
    param: str | None


class Error(BaseModel):
    error: Cause


ERRORS: dict[int | str, dict[str, Any]] = {
    400: {"model": Error, "description": "A field is missing, is of the wrong kind, or is past its limit."},
    401: {"model": Error, "description": "The server's token is missing or wrong."},
    404: {"model": Error, "description": "No such model, or an unknown word: see `reason` and `near`."},
    "4XX": {"model": Error, "description": "403: a call from another site's page. 413: a body of over 4 MB."},
    503: {"model": Error, "description": "Too much work is in flight. Try again in a moment."},
}
