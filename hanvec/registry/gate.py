"""The checks that a new model must pass to replace the champion."""

from dataclasses import dataclass, field
from statistics import fmean

from hanvec.layout import BENCHMARKS, user_path
from hanvec.model.folder import Model
from hanvec.model.space import Alignment, OtherSpace, fit_alignment
from hanvec.privacy.forget import ForgetList
from hanvec.privacy.origin import is_tainted
from hanvec.registry.settings import RefreshSettings
from hanvec.scoring.benchmarks.sets import read_benchmarks
from hanvec.scoring.results.compare import compare
from hanvec.scoring.results.scores import Scored
from hanvec.scoring.score import score
from hanvec.scoring.scorers.lookup import Lookup
from hanvec.text.tokenizer import Tokenizer
from hanvec.text.wordlist import read_dictionary

# A source whose settings have not changed must keep this share of the tokens that it had in the champion.
MIN_SOURCE_SHARE = 0.8


def taint(model: Model, forget: ForgetList) -> str | None:
    """Say why a model may hold a name of the `forget` list, or return None. The name is never given."""
    if is_tainted(model.info.get("corpus"), forget):
        return "it, or the model that it started from, was made before today's `forget` list was applied"
    # Vectors that were published by others have no text to judge by.
    listed = len(forget.among(model.words))
    return f"{listed:,} of its words are on a `forget` list" if listed else None


def required_words(settings: RefreshSettings) -> list[str]:
    """Return the words of `refresh.required_words`, as the user wrote them."""
    if isinstance(settings.required_words, list):
        return settings.required_words
    return read_dictionary(user_path(settings.required_words), settings.encoding)


def required_spellings(model: Model, settings: RefreshSettings) -> list[str]:
    """Return the required words as the model's vocabulary would hold them."""
    assert model.folder
    return list(map(Tokenizer.load(model.folder, model.info["text"]).word, required_words(settings)))


@dataclass
class Gate:
    """Each check of `model` adds to its objections, and to the figures that are recorded either way."""

    model: Model
    settings: RefreshSettings
    objections: list[str] = field(default_factory=list)
    figures: dict[str, str] = field(default_factory=dict)

    def check_requirements(self, forget: ForgetList) -> None:
        """Check what every champion must meet, the first one too."""
        self.figures["vocabulary"] = str(len(self.model.words))
        self.objections += filter(None, [taint(self.model, forget)])
        known = set(self.model.words)
        required = zip(
            required_words(self.settings), required_spellings(self.model, self.settings), strict=True
        )
        missing = [forget.blank(word) for word, spelling in required if spelling not in known]
        if missing:
            shown = ", ".join(missing[:20]) + (", ..." if len(missing) > 20 else "")
            self.objections.append(f"{len(missing):,} required words are missing: {shown}")
        for name, source in self.model.info["corpus"]["sources"].items():
            tokens, floor = source["tokens"], self.settings.min_tokens.get(name, 0)
            self.figures[f"tokens.{name}"] = str(tokens)
            if tokens < floor:
                self.objections.append(f"source {name} has {tokens:,} tokens, below its floor of {floor:,}")

    def check_size(self, champion: Model) -> None:
        """Check that neither the vocabulary nor a source has shrunk much."""
        words, before = len(self.model.words), len(champion.words)
        if words < self.settings.min_vocabulary * before:
            self.objections.append(f"the vocabulary fell from {before:,} words to {words:,}")
        for name, source in self.model.info["corpus"]["sources"].items():
            old = champion.info["corpus"]["sources"].get(name, {"tokens": 0})
            # A champion that recorded no settings counts as unchanged, which errs towards holding.
            is_unchanged = old.get("settings") in (None, source.get("settings"))
            if is_unchanged and source["tokens"] < MIN_SOURCE_SHARE * old["tokens"]:
                self.objections.append(
                    f"source {name} fell from {old['tokens']:,} tokens to {source['tokens']:,}, though its "
                    "settings have not changed"
                )

    def check_space(self, champion: Model) -> Alignment | None:
        """Return how the model goes into the champion's space, or None if it cannot."""
        try:
            alignment = fit_alignment(self.model, champion)
            self.figures["continuity"] = f"{alignment.continuity:.3f}"
            self.figures["continuity_since_start"] = f"{alignment.since_start:.3f}"
            if alignment.continuity < self.settings.min_continuity:
                raise OtherSpace(
                    f"its continuity is {alignment.continuity:.2f}, and refresh.min_continuity is "
                    f"{self.settings.min_continuity:g}"
                )
        except OtherSpace as error:
            self.objections.append(f"it cannot keep the champion's space: {error}")
            return None
        return alignment

    def check_scores(self, scores: list[Scored], rival: Model, title: str) -> float:
        """Compare the model's `scores` with those of `rival`, and return its mean lead over that.

        The rival is scored afresh, so that both face today's benchmarks. The first one's figures are kept.
        """
        space = Lookup(rival)
        theirs = [score(space, benchmark) for benchmark in read_benchmarks(BENCHMARKS)]
        results = compare(scores, theirs, together=True)
        for result in results:
            figure = (
                f"on {result.items:,} items: "
                f"{result.difference:+.3f} ({result.low:+.3f} to {result.high:+.3f})"
            )
            self.figures.setdefault(f"benchmark.{result.benchmark}", f"{result.verdict}, {figure}")
            if result.verdict == "worse" and result.decides:
                self.objections.append(f"{result.benchmark} is worse than in {title}, {figure}")
        return fmean([result.difference for result in results if result.decides] or [0])
