"""The `tune` key of an entry of `models`, which is also what `hanvec tune` takes."""

from typing import Self

from pydantic import ConfigDict, Field, model_validator

from hanvec.privacy.kinds import Redaction
from hanvec.settings import Encoding, Settings


class TuneSettings(Settings):
    # YAML reads a column's number, or a folder called 2024, as a number.
    model_config = ConfigDict(coerce_numbers_to_str=True)

    docs: str | None = Field(
        None, min_length=1, description="The documents to be searched: a file or folder, as for a corpus."
    )
    text_field: str | list[str] | None = Field(
        None, description="The fields of `docs` that hold the text. By default every field of prose is read."
    )
    pairs: str | None = Field(
        None,
        min_length=1,
        description="Questions with their answers, or rated pairs of sentences: a file that could be a "
        "`retrieval` or `sentences` benchmark.",
    )
    pair_fields: tuple[str, str] | None = Field(
        None, description="The two columns of `pairs` that hold the texts, such as `[问题, 答案]`."
    )
    label_field: str | None = Field(None, description="The column of `pairs` that holds the ratings.")
    encoding: Encoding | None = Field(None, description="The files' encoding, if detection is wrong.")
    redact: Redaction | None = Field(
        None,
        description="What is removed from the documents and pairs before tuning, as for a source. By default "
        "it is what a private source gets. Every `forget` list applies too.",
    )
    min_documents: int | None = Field(
        None,
        ge=1,
        description="A token that the model lacks is added only if this many documents or pairs hold it. By "
        "default it is `corpus.min_documents`, and at least 5.",
    )

    @model_validator(mode="after")
    def _needs_text(self) -> Self:
        if not self.docs and not self.pairs:
            raise ValueError("give `docs`, `pairs` or both")
        return self
