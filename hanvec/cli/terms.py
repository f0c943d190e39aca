"""`hanvec terms`: words that the segmenter lacks."""

import json
from dataclasses import asdict
from typing import Annotated

from typer import Option

from hanvec.cli import text as shared
from hanvec.errors import warn
from hanvec.io.funnel import Tally


def terms(
    file: shared.File,
    top: Annotated[int, Option("--top", "-n", min=1, help="Propose at most this many words.")] = 2000,
    min_count: Annotated[int, Option(min=2, help="Propose no word that occurs less often.")] = 3,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with each word's statistics.")] = False,
    text_field: shared.TextField = None,
    encoding: shared.Encoding = None,
    max_articles: shared.MaxArticles = None,
    deduplicate: shared.Deduplicate = True,
    convert: shared.Convert = "zhconv",
    locale: shared.Locale = "zh-hans",
    segment: shared.Segment = "rjieba",
    dictionary: shared.Dictionary = None,
    dictionary_encoding: shared.ListEncoding = None,
    without: Annotated[
        str | None,
        Option(metavar="FILE", help="Words for the segmenter to forget, to see how many are found again."),
    ] = None,
    min_documents: Annotated[
        int, Option(min=1, help="Propose no word that is in fewer documents, and quote no sample.")
    ] = 1,
    document: shared.Document = None,
    format: shared.FileFormat = None,
    errors: shared.Errors = "strict",
    unwrap: shared.Unwrap = False,
    redact: shared.Redact = False,
    forget: shared.Forget = None,
    forget_encoding: shared.ListEncoding = None,
) -> None:
    """Propose words that the segmenter lacks, best first. The output is a user dictionary."""
    from hanvec.io.shards import require_text
    from hanvec.text.terms.propose import find_terms

    script: dict[str, object] = {"engine": convert, "locale": locale}
    tokenizer = shared.make_tokenizer(
        convert=script, segment={"engine": segment, "dictionary": dictionary, "encoding": dictionary_encoding}
    )
    forgotten = shared.make_tokenizer(convert=script, segment={"dictionary": without}).dictionary
    tally = Tally("extract")
    batches = shared.read_corpus(
        file,
        tally,
        text_field,
        encoding,
        max_articles,
        deduplicate,
        hints=True,
        script=tokenizer.settings.convert,
        document=document,
        format=format,
        errors=errors,
        unwrap=unwrap,
        redact=redact,
        forget=forget,
        forget_encoding=forget_encoding,
    )
    found = find_terms(batches, tokenizer, top, min_count, frozenset(forgotten), min_documents)
    require_text(tally)
    if as_json:
        print("[" + ",\n ".join(json.dumps(asdict(term), ensure_ascii=False) for term in found) + "]")
    else:
        for term in found:
            print(f"{term.word} {term.count} # {term.sample}".removesuffix(" # "))
    if not found:
        spread = f" in {min_documents} documents or more," if min_documents > 1 else ""
        warn(f"no new word occurs {min_count} times or more,{spread} among varied neighbours, in {file}")
