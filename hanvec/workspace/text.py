"""What the text stages share: the workspace's tokenizer, and running one of its steps over shards."""

from pathlib import Path
from typing import Literal

from hanvec.io.shards import map_shards
from hanvec.layout import home
from hanvec.text.filter import warn_if_lossy
from hanvec.text.settings import ConvertSettings, FilterSettings, SegmentSettings, TextSettings
from hanvec.text.tokenizer import Tokenizer
from hanvec.workspace import params


def tokenizer() -> Tokenizer:
    settings = TextSettings(
        convert=params.section(ConvertSettings, "convert"),
        segment=params.section(SegmentSettings, "segment"),
        filter=params.section(FilterSettings, "filter"),
    )
    return Tokenizer.from_settings(settings, home())


def run_step(
    stage: Literal["convert", "segment", "filter"], source: Path, out: Path, segmented: bool = False
) -> None:
    tally = map_shards(stage, tokenizer().step(stage, segmented), source, out)
    print(tally.summary())
    if stage == "filter":
        warn_if_lossy(tally)
