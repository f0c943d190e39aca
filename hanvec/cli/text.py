"""`hanvec text`: what the text stages make of a file."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from hanvec.io.funnel import Tally

if TYPE_CHECKING:
    from hanvec.io.places import Batch
    from hanvec.io.shards import Step
    from hanvec.text.settings import ConvertSettings
    from hanvec.text.tokenizer import Stage, Tokenizer

# Shared with `hanvec terms`.
File = Annotated[Path, Argument(metavar="FILE", help="A corpus file or folder, in any supported format.")]
TextField = Annotated[
    list[str] | None, Option(help="The JSON key or table column that holds the text. May be repeated.")
]
FileFormat = Annotated[
    str | None, Option(help="How to read the files, whatever their names: text, table, json, html and so on.")
]
Unwrap = Annotated[bool, Option("--unwrap", help="Join hard-wrapped lines, and close spaces left by OCR.")]
Errors = Annotated[
    Literal["strict", "replace"], Option(help="replace skips bad bytes and unreadable documents.")
]
Encoding = Annotated[str | None, Option(help="The encoding of FILE, if detection is wrong.")]
MaxArticles = Annotated[int | None, Option(min=1, help="Stop after this many articles.")]
Deduplicate = Annotated[bool, Option(help="Drop paragraphs that repeat an earlier one.")]
Convert = Annotated[Literal["zhconv", "opencc", "none"], Option(help="Traditional to Simplified, by this.")]
Locale = Annotated[Literal["zh-hans", "zh-cn"], Option(help="zh-cn also changes regional words.")]
Segment = Annotated[Literal["rjieba", "jieba"], Option(help="The segmenter.")]
Dictionary = Annotated[str | None, Option(metavar="FILE", help="Terms that stay one token.")]
ListEncoding = Annotated[str | None, Option(help="That file's encoding, if detection is wrong.")]

Document = Annotated[
    Literal["file", "line"] | None, Option(help="What one document is: each file, or each line or record.")
]
Redact = Annotated[
    bool, Option("--redact", help="Remove phone and ID numbers, cards, e-mails, plates, URLs and accounts.")
]
Forget = Annotated[str | None, Option(metavar="FILE", help="Names or phrases to remove from the text.")]


def text(
    file: File,
    until: Annotated[
        Literal["extract", "convert", "segment", "filter"], Option(help="The last stage to run.")
    ] = "filter",
    text_field: TextField = None,
    encoding: Encoding = None,
    max_articles: MaxArticles = None,
    deduplicate: Deduplicate = True,
    segmented: Annotated[bool, Option("--segmented", help="FILE already has spaces between words.")] = False,
    convert: Convert = "zhconv",
    locale: Locale = "zh-hans",
    segment: Segment = "rjieba",
    hmm: Annotated[bool, Option(help="Guess words that are in no dictionary.")] = True,
    dictionary: Dictionary = None,
    dictionary_encoding: ListEncoding = None,
    keep: Annotated[Literal["han", "basic", "words", "all"], Option(help="Which tokens to keep.")] = "han",
    stopwords: Annotated[str | None, Option(metavar="FILE", help="Words to drop.")] = None,
    stopwords_encoding: ListEncoding = None,
    funnel: Annotated[bool, Option("--funnel", help="Show on stderr what each stage dropped.")] = False,
    format: FileFormat = None,
    errors: Errors = "strict",
    unwrap: Unwrap = False,
    places: Annotated[bool, Option("--places", help="Start each line with its place and a tab.")] = False,
    redact: Redact = False,
    redact_also: Annotated[
        list[str] | None,
        Option(metavar="KIND|PATTERN", help="Remove this kind, or a regular expression. May be repeated."),
    ] = None,
    forget: Forget = None,
    forget_encoding: ListEncoding = None,
    terms: Annotated[
        Literal["compete", "force"],
        Option(help="force cuts out every match of a term, even across two words."),
    ] = "compete",
) -> None:
    """Print a corpus as the text stages leave it, one paragraph a line."""
    from hanvec.io.shards import require_text
    from hanvec.parallel import ordered_map
    from hanvec.text.filter import warn_if_lossy
    from hanvec.text.matches import Matches

    cutting = {"engine": segment, "hmm": hmm, "dictionary": dictionary, "encoding": dictionary_encoding}
    tokenizer = make_tokenizer(
        convert={"engine": convert, "locale": locale},
        segment={**cutting, "terms": terms},
        filter={"keep": keep, "stopwords": stopwords, "encoding": stopwords_encoding},
    )
    stages: list[Stage] = ["convert", "segment", "filter"]
    steps = {stage: tokenizer.step(stage, segmented) for stage in stages[: ["extract", *stages].index(until)]}
    totals = [Tally(stage) for stage in ("extract", *steps)]
    source: dict[str, object] = {"format": format, "errors": errors, "unwrap": unwrap, "segmented": segmented}
    source |= {
        "redact": ["all"] * redact + (redact_also or []),
        "forget": forget,
        "forget_encoding": forget_encoding,
    }
    batches = read_corpus(
        file,
        totals[0],
        text_field,
        encoding,
        max_articles,
        deduplicate,
        hints=bool(steps),
        script=tokenizer.settings.convert,
        **source,
    )
    # The warning quotes terms, and those that a guard has removed would be the first.
    guarded = redact or redact_also or forget
    matches = Matches(tokenizer.dictionary if "segment" in steps and not guarded else ())
    for batch, tallies in (ordered_map if steps else map)(partial(_run, steps), batches):
        sys.stdout.write(_lines(batch, places))
        matches.add(" ".join(batch))
        for total, tally in zip(totals[1:], tallies, strict=True):
            total.add(tally)
    sys.stdout.flush()
    for total in totals:
        require_text(total)
        if funnel:
            print(total.summary(), file=sys.stderr)
    matches.warn()
    if until == "filter":
        warn_if_lossy(totals[-1])


def make_tokenizer(**groups: dict[str, object]) -> "Tokenizer":
    from hanvec.settings import parse
    from hanvec.text.settings import TextSettings
    from hanvec.text.tokenizer import Tokenizer

    return Tokenizer.from_settings(parse(TextSettings, groups), Path())


def read_corpus(
    file: Path,
    tally: Tally,
    field: str | list[str] | None,
    encoding: str | None,
    most: int | None,
    deduplicate: bool,
    hints: bool = False,
    script: "ConvertSettings | None" = None,
    **more: object,
) -> Iterator["Batch"]:
    """`hints` is for text that `script` will convert. `more` holds further keys of `SourceSettings`."""
    from hanvec.settings import parse
    from hanvec.sources.extract import paragraphs
    from hanvec.sources.fetch.local import list_files
    from hanvec.sources.settings import SourceSettings

    if isinstance(field, list) and len(field) == 1:
        field = field[0]
    values = {"text_field": field, "encoding": encoding, "max_articles": most, "deduplicate": deduplicate}
    settings = parse(SourceSettings, {"source": str(file), **values, **more})
    return paragraphs(list_files(file), settings, tally, hints, root=Path(), convert=script)


def _run(steps: dict["Stage", "Step"], batch: "Batch") -> tuple["Batch", list[Tally]]:
    from hanvec.io.places import Batch
    from hanvec.io.shards import run_step

    tallies = [Tally(stage) for stage in steps]
    for step, tally in zip(steps.values(), tallies, strict=True):
        paragraphs, kept = run_step(step, batch, tally)
        assert kept is not None  # our own steps always tell
        batch = Batch(paragraphs, batch.places.keeping(kept))
    return batch, tallies


def _lines(batch: "Batch", places: bool) -> str:
    if not places:
        return "\n".join([*batch, ""])
    pages = batch.places.pages_of_paragraphs().tolist()
    return "".join(f"{batch.places.name(page)}\t{text}\n" for page, text in zip(pages, batch, strict=True))
