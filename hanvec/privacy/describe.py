"""What a source's guards removed, in words for a report or a model card."""

from collections.abc import Mapping

from hanvec.privacy.kinds import KINDS, PATTERN


def describe_guards(guards: Mapping[str, Mapping[str, int]]) -> list[str]:
    """Return a sentence for each guard. `guards` is that key of a source in `corpus.json`."""
    sentences = []
    if redact := guards.get("redact"):
        names = {**KINDS, PATTERN: "matches of your own patterns"}
        counts = ", ".join(f"{redact[kind]:,} {name}" for kind, name in names.items() if kind in redact)
        sentences.append(f"redact removed {redact['characters']:,} characters: {counts}.")
    if forget := guards.get("forget"):
        sentences.append(
            f"forget removed {forget['mentions']:,} mentions of listed names and phrases, "
            f"{forget['characters']:,} characters in all."
        )
    if rare := guards.get("min_documents"):
        sentences.append(
            f"min_documents removed {rare['tokens']:,} tokens of {rare['words']:,} words that were in fewer "
            f"than {rare['least']:,} of the source's {rare['documents']:,} documents."
        )
        if rare.get("undecided"):
            sentences[-1] += (
                f" Another {rare['undecided']:,} such tokens count only where their word passes a model's "
                "min_count in a source without this guard."
            )
    return sentences
