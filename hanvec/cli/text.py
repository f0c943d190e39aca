"""`hanvec text`: what the text stages make of a file."""

import sys
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from hanvec.cli import options as shared
from hanvec.errors import warn
from hanvec.io.funnel import Tally

if TYPE_CHECKING:
    from hanvec.io.places import Batch
    from hanvec.io.shards import Step
    from hanvec.text.tokenizer import Stage


@shared.with_options(*(name for name in shared.KEYS if name != "document"))
def text(
    file: shared.File,
    until: Annotated[
        Literal["extract", "convert", "segment", "filter"], Option(help="The last stage to run.")
    ] = "filter",
    funnel: Annotated[bool, Option("--funnel", help="Show on stderr what each stage dropped.")] = False,
    places: Annotated[bool, Option("--places", help="Start each line with its place and a tab.")] = False,
    **options: Any,
) -> None:
    """Print a corpus as the text stages leave it, one paragraph a line."""
    from hanvec.io.shards import require_text
    from hanvec.parallel import ordered_map
    from hanvec.text.filter import warn_if_lossy
    from hanvec.text.letters import fold

    tokenizer = shared.tokenizer(options)
    stages: list[Stage] = ["convert", "segment", "filter"]
    stages = stages[: ["extract", *stages].index(until)]
    steps = {stage: tokenizer.step(stage, bool(options["segmented"])) for stage in stages}
    totals = [Tally(stage) for stage in ("extract", *steps)]
    batches = shared.read_corpus(file, options, totals[0], tokenizer.settings.convert, hints=bool(steps))
    missing = {fold(term): term for term in tokenizer.dictionary if "segment" in steps}
    for batch, tallies in (ordered_map if steps else map)(partial(_run, steps), batches):
        sys.stdout.write(_lines(batch, places))
        for token in set(" ".join(batch).split()) if missing else ():
            missing.pop(fold(token), None)
        for total, tally in zip(totals[1:], tallies, strict=True):
            total.add(tally)
    sys.stdout.flush()
    for total in totals:
        require_text(total)
        if funnel:
            print(total.summary(), file=sys.stderr)
    if missing:
        # Terms that still have markup or stray signs around them come first.
        shown = ", ".join(map(repr, sorted(missing.values(), key=str.isalnum)[:20]))
        warn(
            f"{len(missing):,} of the dictionary's {len(tokenizer.dictionary):,} terms never match the text, "
            f"such as {shown}. If you did not mean these terms, check the file's layout and encoding."
        )
    if until == "filter":
        warn_if_lossy(totals[-1])


def _run(steps: dict["Stage", "Step"], batch: "Batch") -> tuple["Batch", list[Tally]]:
    from hanvec.io.shards import run_step

    tallies = [Tally(stage) for stage in steps]
    for step, tally in zip(steps.values(), tallies, strict=True):
        batch = run_step(step, batch, tally)
    return batch, tallies


def _lines(batch: "Batch", places: bool) -> str:
    if not places:
        return "\n".join([*batch, ""])
    pages = batch.places.pages_of_paragraphs().tolist()
    return "".join(f"{batch.places.name(page)}\t{text}\n" for page, text in zip(pages, batch, strict=True))
