"""The `tune` key of an entry of `models`, which is also what `hanvec tune` takes."""

from typing import Any, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from hanvec.privacy.kinds import Redaction
from hanvec.settings import Encoding, Settings
from hanvec.sources.settings import SourceSettings


class TuneSettings(Settings):
    # YAML reads a column's number as a number.
    model_config = ConfigDict(coerce_numbers_to_str=True)

    docs: SourceSettings | None = Field(
        None,
        description="The documents to be searched: a file, folder or URL, or `{source: PATH}` with the keys "
        "by which a corpus is read, such as `text_field`.",
    )
    pairs: str | None = Field(
        None,
        min_length=1,
        description="Questions with their answers, or rated pairs of sentences: a file that could be a "
        "`retrieval` or `sentences` benchmark.",
    )
    pair_fields: str | tuple[str, str] | None = Field(
        None, description="The two columns of `pairs` that hold the texts, such as `[问题, 答案]`."
    )
    label_field: str | None = Field(None, description="The column of `pairs` that holds the ratings.")
    encoding: Encoding | None = Field(None, description="The encoding of `pairs`, if detection is wrong.")
    redact: Redaction | None = Field(
        None,
        description="What is removed from the documents and pairs, as for a source. By default it is the "
        "list in `corpus.redact`, or else every kind. The `forget` lists apply too.",
    )
    min_documents: int | None = Field(
        None,
        ge=1,
        description="A token that the model lacks is added only if this many documents or answers hold it. "
        "By default it is `corpus.min_documents`, and at least 2.",
    )

    @field_validator("docs", mode="before")
    @classmethod
    def _as_source(cls, value: Any) -> Any:
        keys = value if isinstance(value, dict) or value is None else {"source": value}
        if keys and keys.keys() & {"redact", "min_documents", "forget"}:
            raise ValueError("put `redact` and `min_documents` beside `docs`, and `forget` in `corpus`")
        return keys

    @model_validator(mode="after")
    def _needs_text(self) -> Self:
        if not self.docs and not self.pairs:
            raise ValueError("give `docs`, `pairs` or both")
        if self.docs and self.docs.kind == "zhwiki":
            raise ValueError("`docs` are the documents that you search, and all of zhwiki is too much")
        return self
