"""The `refresh` section: when a refresh runs, what it registers, and what the gate demands."""

import re
from typing import Literal

from pydantic import Field, field_validator

from hanvec.settings import Encoding, Name, Settings


class RefreshSettings(Settings):
    cron: str = Field("0 3 * * *", description="When `serve` looks for new input, as a cron expression.")
    timezone: str = Field("UTC", description="The time zone of `cron`, such as `Asia/Shanghai`.")
    model: Name | None = Field(
        None, description="The entry of `models` to register; by default `best`, or else the first."
    )
    models: list[Name] | None = Field(
        [],
        description="The entries of `models` that a refresh trains besides the registered one. "
        "With `null` it trains all.",
    )
    name: Name = Field("hanvec", description="Its name in the MLflow registry: `models:/NAME@champion`.")
    promote: Literal["auto", "manual"] = Field(
        "auto", description="With `manual`, the checks are recorded and a person moves the alias."
    )
    align: bool = Field(
        True,
        description="Whether a new version is rotated into the champion's vector space before it is "
        "registered. With `false`, every version starts a space of its own.",
    )
    min_continuity: float = Field(
        0.6,
        ge=-1,
        le=1,
        description="A model is held if, after the rotation, its mean cosine with the champion over common "
        "words is below this.",
    )
    min_vocabulary: float = Field(
        0.8, ge=0, description="A vocabulary below this share of the champion's blocks a promotion."
    )
    required_words: list[str] | str = Field(
        [], description="Words whose absence blocks a promotion: a list, or a file like a user dictionary."
    )
    encoding: Encoding | None = Field(None, description="That file's encoding, if detection is wrong.")
    min_tokens: dict[Name, int] = Field(
        {}, description="The fewest tokens that each source may have, by name; `main` is `corpus.source`."
    )
    keep_dumps: int | None = Field(
        2, ge=1, description="How many Wikipedia dumps a refresh leaves on disk; `null` keeps all."
    )
    keep_versions: int | None = Field(
        3,
        ge=1,
        description="How many of the newest versions keep their files in MLflow and in DVC's cache. The "
        "champion, its predecessor and the best of its space stay too, and only what refreshes made is "
        "deleted. `null` keeps all.",
    )

    @field_validator("models", mode="before")
    @classmethod
    def _one_name(cls, names: object) -> object:
        return [names] if isinstance(names, str) else names

    @field_validator("cron")
    @classmethod
    def _is_cron(cls, cron: str) -> str:
        # Prefect runs schedules with croniter, and other libraries read the same fields differently.
        from croniter import croniter

        try:
            croniter(cron).get_next()
            if re.search(r"(?i)(^|[\s,])[rh]\b|\d+w|\blw\b", cron):
                raise ValueError("Prefect takes none of R, H and W")
        except ValueError as error:
            raise ValueError(f"{cron!r} is not a cron expression such as '0 3 * * *': {error}") from None
        return cron

    @field_validator("timezone")
    @classmethod
    def _is_zone(cls, zone: str) -> str:
        from zoneinfo import ZoneInfo

        try:
            ZoneInfo(zone)
        except (KeyError, ValueError, OSError):
            raise ValueError(f"{zone!r} is not a time zone such as 'Asia/Shanghai'") from None
        return zone
