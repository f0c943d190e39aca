"""`hanvec terms`: words that the segmenter lacks."""

import json
from dataclasses import asdict
from typing import Annotated, Any

from typer import Option

from hanvec.cli import options as shared
from hanvec.errors import warn
from hanvec.io.funnel import Tally


@shared.with_options(
    *shared.READING,
    *("max_articles", "deduplicate", "document"),
    *shared.GUARDS,
    *("convert", "locale", "segment", "dictionary", "dictionary_encoding"),
)
def terms(
    file: shared.File,
    top: Annotated[int, Option("--top", "-n", min=1, help="Propose at most this many words.")] = 3000,
    min_count: Annotated[int, Option(min=2, help="Propose no word that occurs less often.")] = 3,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with each word's statistics.")] = False,
    without: Annotated[
        str | None,
        Option(metavar="FILE", help="Words for the segmenter to forget, to see how many are found again."),
    ] = None,
    min_documents: Annotated[
        int, Option(min=1, help="Propose no word that is in fewer documents, and quote no sample.")
    ] = 1,
    **options: Any,
) -> None:
    """Propose words that the segmenter lacks, best first. The output is a user dictionary."""
    from hanvec.io.shards import require_text
    from hanvec.text.terms.propose import find_terms

    tokenizer, tally = shared.tokenizer(options), Tally("extract")
    forgotten = shared.tokenizer(options | {"dictionary": without, "dictionary_encoding": None}).dictionary
    batches = shared.read_corpus(file, options, tally, tokenizer.settings.convert)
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
