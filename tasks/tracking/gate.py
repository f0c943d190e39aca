"""Whether a new model may replace the champion."""

from dataclasses import dataclass, field
from pathlib import Path

from evaluation.results.compare import compare
from evaluation.score import evaluate
from hanvec.model.folder import Model
from hanvec.text.tokenizer import Tokenizer
from hanvec.text.wordlist import read_dictionary
from tasks.support.layout import user_path
from tasks.support.schema import RefreshSettings


@dataclass
class Findings:
    objections: list[str] = field(default_factory=list)
    figures: dict[str, str] = field(default_factory=dict)


def required_words(settings: RefreshSettings) -> list[str]:
    if isinstance(settings.required_words, list):
        return settings.required_words
    return read_dictionary(user_path(settings.required_words), settings.encoding)


def check_requirements(model: Model, settings: RefreshSettings) -> Findings:
    """What every champion must meet, the first one too."""
    verdict = Findings(figures={"vocabulary": str(len(model.words))})
    assert model.folder
    spelling, known = Tokenizer.load(model.folder, model.info["text"]).word, set(model.words)
    if missing := [word for word in required_words(settings) if spelling(word) not in known]:
        shown = ", ".join(missing[:20]) + (", ..." if len(missing) > 20 else "")
        verdict.objections.append(f"{len(missing):,} required words are missing: {shown}")
    for source, size in model.info["corpus"]["sources"].items():
        verdict.figures[f"tokens.{source}"] = str(size["tokens"])
        if size["tokens"] < (floor := settings.min_tokens.get(source, 0)):
            verdict.objections.append(
                f"source {source} has {size['tokens']:,} tokens, below its floor of {floor:,}"
            )
    return verdict


def check_against(
    verdict: Findings,
    model: Model,
    champion: Model,
    scores: Path,
    benchmarks: Path,
    scratch: Path,
    settings: RefreshSettings,
) -> None:
    """Add the comparison with `champion`, which is scored afresh so that both face today's benchmarks."""
    verdict.figures["champion_vocabulary"] = str(len(champion.words))
    if len(model.words) < settings.min_vocabulary * len(champion.words):
        verdict.objections.append(
            f"the vocabulary fell from {len(champion.words):,} words to {len(model.words):,}"
        )
    assert champion.folder
    evaluate(champion.folder, benchmarks, scratch / "scores")
    for result in compare(scores, scratch / "scores", together=True):
        figure = f"{result.verdict}, on {result.items:,} items"
        if result.difference is not None:
            figure += f": {result.difference:+.3f} ({result.low:+.3f} to {result.high:+.3f})"
        verdict.figures[f"benchmark.{result.benchmark}"] = figure
        if result.verdict == "worse":
            verdict.objections.append(f"{result.benchmark} is {figure}")
