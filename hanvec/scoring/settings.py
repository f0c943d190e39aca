"""Which benchmarks score the models, and what the report shows."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, field_validator, model_validator

from hanvec.settings import Encoding, Settings

Kind = Literal["analogy", "similarity", "sentences", "retrieval", "topics"]


def _two_names(value: Any) -> Any:
    """Split `question,answer`, as a command line or YAML gives it."""
    names = _as_names(value)
    if names and len(names) != 2:
        raise ValueError("name two columns, such as `question,answer`")
    return names


class BenchmarkSettings(Settings):
    # YAML reads the names 240 and 297 as numbers.
    model_config = ConfigDict(coerce_numbers_to_str=True)

    source: str = Field(
        min_length=1,
        description="The name of a set, or of a group of sets (`builtin`, `public`, `public-sentences`), "
        "or a file of your own. A retrieval set may also be a folder in BEIR's layout.",
    )
    public: bool = Field(
        False,
        description="Whether the report, the cards, MLflow and logs may quote your file and show its name. "
        "The named sets always may.",
    )
    name: str | None = Field(
        None,
        min_length=1,
        max_length=80,
        description="What to call your set. By default it is named after its file, but in the report, the "
        "cards and MLflow a private set is `own-` and its kind, such as `own-retrieval`.",
    )
    kind: Kind | None = Field(
        None, description="What your file holds; by default this is read from its rows."
    )
    encoding: Encoding | None = Field(
        None, description="Your file's encoding, such as `gbk`; by default detected."
    )
    text_field: str | None = Field(None, description="The column of a labelled file that holds the texts.")
    label_field: str | None = Field(
        None, description="The column that holds the labels, the ratings, or the passages' relevance."
    )
    pair_fields: Annotated[tuple[str, str] | None, BeforeValidator(_two_names)] = Field(
        None,
        description="The two columns that hold a pair's sentences, or a question and its passage, "
        "such as `[问题, 答案]`.",
    )

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        keys = {"source": value} if isinstance(value, str | int | Path) else value
        is_path = isinstance(keys, dict) and isinstance(keys.get("source"), Path)
        return keys | {"source": str(keys["source"])} if is_path else keys


def _as_list(value: Any) -> Any:
    if value is None or value == []:
        raise ValueError("name at least one: builtin, public, or a list of names and files")
    return value if isinstance(value, list | tuple) else [value]


Benchmarks = Annotated[
    list[BenchmarkSettings],
    Field(max_length=100),
    BeforeValidator(_as_list),
    Field(description="What scores the models: `builtin`, `public`, or a list of names and files."),
]


def _as_names(value: Any) -> Any:
    """Return a list of names. YAML takes `a, b` for one string, and the names 240 and 297 for numbers."""
    if isinstance(value, str):
        value = value.replace("，", ",").split(",")
    entries = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(entry, str | int | None) for entry in entries):
        raise ValueError("expected a name, or a list of names")
    return [name for entry in entries if entry is not None and (name := str(entry).strip())] or None


Objective = Annotated[
    list[str] | None,
    BeforeValidator(_as_names),
    Field(
        description="The sets whose mean ranks the models, and which alone can block a promotion. Name "
        "sets, files or groups from `benchmarks`, or a kind such as `retrieval`. `search` or "
        "`SET.search` judges retrieval sets by `search` as it is deployed. By default the word sets rank, "
        "and every set can block."
    ),
]


class ReportSettings(Settings):
    words: list[str] | None = Field(
        None,
        max_length=500,
        description="The words of the 3-D view and the neighbour lists; by default 100 everyday words.",
    )
    projector_words: int = Field(
        10_000, ge=1, description="How many of each model's commonest words go in its Projector files."
    )

    @field_validator("words", mode="before")
    @classmethod
    def _split(cls, value: Any) -> Any:
        """Split the words. YAML takes `[北京，上海]` or `北京 上海` for one string."""
        return re.findall(r"[^\s,，、;；]+", " ".join(_as_names(value) or [])) or None
