"""All of `params.yaml` as one typed value. Each group of settings lives beside the code that it steers."""

from datetime import date
from functools import reduce
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from evaluation.settings import Benchmarks, BenchmarkSettings, Objective, ReportSettings
from hanvec.corpus.settings import CorpusSettings
from hanvec.errors import HanvecError
from hanvec.io.funnel import MAIN
from hanvec.settings import Encoding, Name, Settings, nearest
from hanvec.text.settings import ConvertSettings, FilterSettings, SegmentSettings
from hanvec.train.settings import ModelSettings
from tasks.support import params

# DVC fails on a missing key that `dvc.yaml` names, and only after the stage has run.
NAMED_BY_DVC = {
    "corpus.source": "starter",
    "corpus.date": "null",
    "corpus.max_articles": "null",
    "convert": "{}",
    "segment": "{}",
    "filter": "{}",
    "benchmarks": "builtin",
}


class RefreshSettings(Settings):
    cron: str = Field("0 3 * * *", description="When `serve` looks for new input, as a cron expression.")
    timezone: str = Field("UTC", description="The time zone of `cron`, such as `Asia/Shanghai`.")
    model: Name | None = Field(
        None, description="The entry of `models` to register; by default `best`, or else the first."
    )
    models: list[Name] | None = Field(
        None,
        description="The entries of `models` that a refresh trains besides the registered one. "
        "With `[]` it trains only that one, and without the key it trains all.",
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
        None,
        ge=1,
        description="How many of the newest versions keep their files in MLflow and in DVC's cache. The "
        "champion, its predecessor and all that is committed to git stay too. Without the key, nothing is "
        "deleted.",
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


class Params(Settings):
    corpus: CorpusSettings = CorpusSettings()
    convert: ConvertSettings = ConvertSettings()
    segment: SegmentSettings = SegmentSettings()
    filter: FilterSettings = FilterSettings()
    benchmarks: Benchmarks = Field([BenchmarkSettings(source="builtin")])
    objective: Objective = None
    models: dict[Name, ModelSettings] = Field(min_length=1)
    report: ReportSettings = ReportSettings()
    refresh: RefreshSettings = RefreshSettings()
    sweep: dict[str, list[Any]] = Field(
        {}, description="The grid that `sweep` takes when it is given none: `{size: [100, 200]}`."
    )

    @property
    def registered(self) -> str:
        """The entry of `models` that a refresh registers."""
        return self.refresh.model or ("best" if "best" in self.models else next(iter(self.models)))

    @property
    def refreshed(self) -> list[str]:
        """The entries of `models` that a refresh trains."""
        if self.refresh.models is None:
            return list(self.models)
        return [name for name in self.models if name in (self.registered, *self.refresh.models)]

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        for path, what, names, choices in (
            ("refresh.model", "model", [self.registered], [*self.models]),
            ("refresh.models", "model", self.refresh.models or [], [*self.models]),
            ("refresh.min_tokens", "source", [*self.refresh.min_tokens], [MAIN, *self.corpus.extra]),
            ("sweep", "model setting", [*self.sweep], [*ModelSettings.model_fields]),
        ):
            for name in names:
                if name not in choices:
                    raise ValueError(f"{path}: there is no {what} '{name}', {nearest(name, choices)}")
        return self


def load() -> Params:
    settings = params.section(Params)
    raw = params.read()
    for path, default in NAMED_BY_DVC.items():
        *parents, key = path.split(".")
        if key not in reduce(lambda value, step: value.get(step, {}), parents, raw):
            raise HanvecError(
                f"{params.FILE}: {path}: DVC needs this key. Write `{key}: {default}` for the default."
            )
    if raw["corpus"].get("extra", {}) is None:
        raise HanvecError(f"{params.FILE}: corpus.extra: DVC cannot read it empty. Write `extra: {{}}`.")
    _refuse_dates(raw, [])
    return settings


def _refuse_dates(value: object, keys: list[str]) -> None:
    """YAML reads 2026-11-01 as a date, and DVC's parser crashes on one wherever it stands."""
    if isinstance(value, date):
        cure = f"{value:%Y%m%d}" if keys == ["corpus", "date"] else f'"{value}", in quotes'
        raise HanvecError(f"{params.FILE}: {'.'.join(keys)}: DVC cannot read {value}. Write {cure}.")
    if isinstance(value, list):
        value = dict(enumerate(value))
    if isinstance(value, dict):
        for key, inner in value.items():
            _refuse_dates(key, keys)
            _refuse_dates(inner, [*keys, str(key)])
