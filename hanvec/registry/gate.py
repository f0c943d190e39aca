"""Whether a new model may replace the champion."""

from dataclasses import dataclass, field
from pathlib import Path

from hanvec.layout import home, user_path
from hanvec.model.folder import Model
from hanvec.model.space import Alignment, OtherSpace, fit_alignment
from hanvec.privacy.forget import read_forget_lists
from hanvec.registry.settings import RefreshSettings
from hanvec.scoring.results.compare import compare
from hanvec.scoring.score import evaluate
from hanvec.sources.settings import CorpusSettings
from hanvec.text.tokenizer import Tokenizer
from hanvec.text.wordlist import read_dictionary
from hanvec.workspace import params


@dataclass
class Findings:
    objections: list[str] = field(default_factory=list)
    figures: dict[str, str] = field(default_factory=dict)


def required_words(settings: RefreshSettings) -> list[str]:
    if isinstance(settings.required_words, list):
        return settings.required_words
    return read_dictionary(user_path(settings.required_words), settings.encoding)


def required_spellings(model: Model, settings: RefreshSettings) -> list[str]:
    """The required words as the model's vocabulary would hold them."""
    assert model.folder
    return list(map(Tokenizer.load(model.folder, model.info["text"]).word, required_words(settings)))


def forgotten(words: list[str]) -> set[str]:
    """Those of `words` that hold an entry of a `forget` list. They must not be written anywhere."""
    lists = read_forget_lists(params.section(CorpusSettings, "corpus"), home())
    return {words[place] for place in lists.among(words)} if lists else set()


def check_requirements(model: Model, settings: RefreshSettings) -> Findings:
    """What every champion must meet, the first one too."""
    findings = Findings(figures={"vocabulary": str(len(model.words))})
    if private := forgotten(model.words):
        findings.objections.append(
            f"{len(private):,} of its words are on a `forget` list. They come from `init_from`, or from a "
            "source that does not name the list"
        )
    known, spellings = set(model.words), required_spellings(model, settings)
    required = zip(required_words(settings), spellings, strict=True)
    if missing := [word for word, spelling in required if spelling not in known]:
        private = forgotten(missing)
        names = ["(one on a `forget` list)" if word in private else word for word in missing]
        shown = ", ".join(names[:20]) + (", ..." if len(missing) > 20 else "")
        findings.objections.append(f"{len(missing):,} required words are missing: {shown}")
    for source, size in model.info["corpus"]["sources"].items():
        findings.figures[f"tokens.{source}"] = str(size["tokens"])
        if size["tokens"] < (floor := settings.min_tokens.get(source, 0)):
            findings.objections.append(
                f"source {source} has {size['tokens']:,} tokens, below its floor of {floor:,}"
            )
    return findings


def check_space(
    findings: Findings, model: Model, champion: Model, settings: RefreshSettings
) -> Alignment | None:
    """How `model` goes into the champion's space, or None if it is to start one of its own."""
    if not settings.align or forgotten(model.words):  # such a model is held, and needs no further copy
        return None
    try:
        alignment = fit_alignment(model, champion)
    except OtherSpace as error:
        findings.objections.append(f"it cannot keep the champion's space: {error}")
        return None
    findings.figures["continuity"] = f"{alignment.continuity:.3f}"
    findings.figures["continuity_since_start"] = f"{alignment.since_start:.3f}"
    if alignment.continuity < settings.min_continuity:
        findings.objections.append(
            f"it cannot keep the champion's space: its continuity is {alignment.continuity:.2f}, "
            f"and refresh.min_continuity is {settings.min_continuity:g}"
        )
        return None
    return alignment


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
        if result.verdict == "worse" and result.decides:
            verdict.objections.append(f"{result.benchmark} is {figure}")
