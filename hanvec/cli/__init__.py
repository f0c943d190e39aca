"""The `hanvec` command. Each subcommand imports what it needs when it runs, so all start quickly."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from hanvec import __version__
from hanvec.cli import embed, export, query, search, serve, terms, text, tune, where
from hanvec.errors import clean_exit

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"hanvec {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Evaluated, versioned, reproducible Chinese word vectors."""


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to make the workspace.")],
    upgrade: Annotated[
        bool, typer.Option("--upgrade", help="Bring a workspace up to date. Edited files are set aside.")
    ] = False,
) -> None:
    """Make a workspace in which to train models."""
    from hanvec.workspace import init as workspace

    workspace.init(folder, upgrade)


for command in (
    init,
    text.text,
    where.where,
    terms.terms,
    query.similar,
    query.analogy,
    embed.embed,
    search.search,
    tune.tune,
    serve.serve,
    export.export,
):
    app.command()(command)


def main() -> None:
    with clean_exit():
        try:
            app(prog_name="hanvec")
        finally:
            sys.stdout.flush()  # a closed pipe or a full disk must show here, not while Python exits
