"""All of `params.yaml` as one typed value. Each group of settings lives beside the code that it steers."""

from functools import reduce
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from evaluation.settings import Benchmarks, BenchmarkSettings, ReportSettings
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
    name: Name = Field("hanvec", description="Its name in the MLflow registry: `models:/NAME@champion`.")
    promote: Literal["auto", "manual"] = Field(
        "auto", description="With `manual`, the checks are recorded and a person moves the alias."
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

    @field_validator("cron")
    @classmethod
    def _is_cron(cls, cron: str) -> str:
        from datetime import datetime

        from cronsim import CronSim, CronSimError

        try:
            CronSim(cron, datetime.now())
        except CronSimError as error:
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

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        for path, what, names, choices in (
            ("refresh.model", "model", [self.registered], [*self.models]),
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
    return settings
