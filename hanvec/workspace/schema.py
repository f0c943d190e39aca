"""All of `params.yaml` as one typed value. Each group of settings lives beside the code that it steers."""

from datetime import date
from typing import Any, Self

from pydantic import Field, model_validator

from hanvec.errors import HanvecError
from hanvec.io.funnel import MAIN
from hanvec.registry.settings import RefreshSettings
from hanvec.scoring.settings import Benchmarks, BenchmarkSettings, Objective, ReportSettings
from hanvec.settings import Name, Settings, nearest
from hanvec.sources.settings import CorpusSettings
from hanvec.text.settings import ConvertSettings, FilterSettings, SegmentSettings
from hanvec.train.settings import ModelSettings
from hanvec.workspace import params

BUILTIN = ("builtin", "builtin-sentences", "builtin-retrieval")
# DVC fails on a missing key that `dvc.yaml` names, and only after the stage has run.
NAMED_BY_DVC = {
    "corpus.source": "starter",
    "corpus.date": "null",
    "corpus.max_articles": "null",
    "convert": "{}",
    "segment": "{}",
    "filter": "{}",
    "benchmarks": f"[{', '.join(BUILTIN)}]",
}


class Params(Settings):
    """All of `params.yaml`, checked, with the default of each key that is left out."""

    corpus: CorpusSettings = CorpusSettings()
    convert: ConvertSettings = ConvertSettings()
    segment: SegmentSettings = SegmentSettings()
    filter: FilterSettings = FilterSettings()
    benchmarks: Benchmarks = Field([BenchmarkSettings(source=name) for name in BUILTIN])
    objective: Objective = None
    models: dict[Name, ModelSettings] = Field(min_length=1)
    report: ReportSettings = ReportSettings()
    refresh: RefreshSettings = RefreshSettings()
    sweep: dict[str, list[Any]] = Field(
        {}, description="The grid that `sweep` takes when it is given none: `{size: [100, 200]}`."
    )

    @property
    def registered(self) -> str:
        """Return the entry of `models` that a refresh registers."""
        return self.refresh.model or ("best" if "best" in self.models else next(iter(self.models)))

    @property
    def refreshed(self) -> list[str]:
        """Return the entries of `models` that a refresh trains."""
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
    """Return all of `params.yaml`, checked."""
    settings = params.section(Params)
    if params.section(dict, "corpus").get("extra", {}) is None:
        raise HanvecError(f"{params.FILE}: corpus.extra: DVC cannot read it empty. Write `extra: {{}}`.")
    _refuse_dates(params.read(), [])
    return settings


def _refuse_dates(value: object, keys: list[str]) -> None:
    """Refuse a value such as 2026-11-01, which YAML reads as a date and DVC's parser crashes on."""
    if isinstance(value, date):
        cure = f"{value:%Y%m%d}" if keys == ["corpus", "date"] else f'"{value}", in quotes'
        raise HanvecError(f"{params.FILE}: {'.'.join(keys)}: DVC cannot read {value}. Write {cure}.")
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            _refuse_dates(inner, [*keys, str(key)])
