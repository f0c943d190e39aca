"""`python -m evaluation VECTORS`: score anyone's vectors."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Option

import hanvec
from hanvec import stages

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
Files = list[Path] | None
MODEL = "A model's name or folder, champion, a models:/ address, or a vectors file."
NAMED = "builtin (the default), public, public-sentences, the name of one set, or a file of any kind."
RETRIEVAL = "Questions and passages: a table, SQuAD's JSON or a BEIR folder."
PAIR_FIELDS = "The two columns that hold a pair, or a question and its passage. By default they are guessed."


@app.command(no_args_is_help=True)
def main(
    vectors: Annotated[str, typer.Argument(metavar="VECTORS", help=MODEL)],
    analogy: Annotated[Files, Option(metavar="FILE", help="Four words a line.")] = None,
    similarity: Annotated[Files, Option(metavar="FILE", help="Two words and a rating a line.")] = None,
    sentences: Annotated[Files, Option(metavar="FILE", help="Two texts and a rating or label a row.")] = None,
    retrieval: Annotated[Files, Option(metavar="FILE", help=RETRIEVAL)] = None,
    topics: Annotated[Files, Option(metavar="FILE", help="A table of texts and their labels.")] = None,
    benchmarks: Annotated[list[str] | None, Option(metavar="NAME", help=NAMED)] = None,
    pair_fields: Annotated[str | None, Option(metavar="A,B", help=PAIR_FIELDS)] = None,
    label_field: Annotated[
        str | None, Option(metavar="NAME", help="The column of ratings or labels.")
    ] = None,
    against: Annotated[
        str | None, Option(metavar="VECTORS", help="Compare, on the items both cover.")
    ] = None,
    rows: Annotated[Literal["odd", "even"] | None, Option(help="Only these rows of each set.")] = None,
    top: Annotated[int | None, Option(min=1, help="Only the first this many words of the vectors.")] = None,
    encoding: Annotated[str | None, Option(help="The sets' encoding, if detection is wrong.")] = None,
    vectors_encoding: Annotated[str | None, Option(help="The vectors' encoding, likewise.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print every figure as JSON.")] = False,
) -> None:
    """Score word vectors. Every score comes with its 95% interval and its coverage."""
    columns = {"pair_fields": pair_fields, "label_field": label_field}
    # A word set is usually typed with no header, so it takes the columns' names only when it is alone.
    word_columns = {} if sentences or retrieval else columns
    files: list[tuple[Files, dict[str, Any]]] = [
        (analogy, {"kind": "analogy"}),
        (similarity, {"kind": "similarity", **word_columns}),
        (sentences, {"kind": "sentences", **columns}),
        (retrieval, {"kind": "retrieval", **columns}),
        (topics, {"kind": "topics", "label_field": label_field}),
    ]
    sets = [{"source": path, "encoding": encoding, **keys} for paths, keys in files for path in paths or []]
    sets += [{"source": name, "encoding": encoding, **columns} for name in benchmarks or []]
    result = hanvec.evaluate(
        vectors, sets or "builtin", against=against, rows=rows, top=top, encoding=vectors_encoding
    )
    print(json.dumps(result, ensure_ascii=False, indent=1) if as_json else result)


if __name__ == "__main__":
    with stages.running():
        app(prog_name="python -m evaluation")
