"""`python -m flows`. Prefect and MLflow load slowly, so each command imports its own."""

import os
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import typer
from ruamel.yaml import YAML, YAMLError

from flows import journal
from hanvec.errors import HanvecError, clean_exit
from hanvec.sources.fetch.proxies import mend_proxies
from hanvec.workspace import params, schema

app = typer.Typer(
    help="Run hanvec's pipeline under Prefect, and manage its MLflow registry.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _ready() -> None:
    """Fail on bad settings or an absent server before Prefect starts, which takes seconds."""
    schema.load()
    mend_proxies()
    if address := journal.own_server():  # its history and automations are the ones that people watch
        os.environ.setdefault("PREFECT_API_URL", address)
    from prefect import get_client
    from prefect.settings import PREFECT_API_URL

    if address := PREFECT_API_URL.value():
        with get_client(sync_client=True) as client:
            if error := client.api_healthcheck():
                raise HanvecError(f"no Prefect server answers at {address} (PREFECT_API_URL): {error}")


@app.command()
def run() -> None:
    """Bring every stage up to date, one Prefect task each."""
    _ready()
    from flows.pipeline import run

    run()


@app.command()
def refresh(force: Annotated[bool, typer.Option("--force", help="Even if nothing is new.")] = False) -> None:
    """Retrain if there is a newer dump or a changed input, and decide on the champion."""
    try:
        _ready()
    except HanvecError as error:
        if params.FILE.exists():
            journal.record("failed", str(error))
        raise
    from flows.refresh import refresh

    refresh(force)


@app.command()
def serve(port: Annotated[int, typer.Option(min=1, max=65535, help="Of the local server.")] = 4200) -> None:
    """Serve refresh on its schedule, and run and sweep on demand."""
    _ready()
    from flows.serve import serve

    serve(port)


@app.command()
def status() -> None:
    """Show the champion, the last and next refresh, and the disk. Fails if a refresh failed or is overdue."""
    from flows.status import report

    lines, problems = report(schema.load().refresh, datetime.now(UTC))
    for label, text in lines.items():
        print(f"{label + ':':<14}{text}")
    if problems:
        raise HanvecError("; ".join(problems))


@app.command()
def sweep(
    grid: Annotated[
        list[str] | None,
        typer.Argument(help="Such as size=100,200 window=5,10. By default `sweep` in params.yaml."),
    ] = None,
    model: Annotated[str | None, typer.Option(help="The entry of `models` to vary.")] = None,
) -> None:
    """Train and rank every combination of some model settings."""
    axes: dict[str, list[Any]] = {}
    for key, values in map(_axis, grid or []):
        axes.setdefault(key, []).extend(values)
    _ready()
    from flows.sweep import sweep

    sweep(axes, model)


def _axis(text: str) -> tuple[str, list[Any]]:
    key, _, values = text.partition("=")
    try:
        parsed = [YAML(typ="safe").load(value) for value in re.split("[,，]", values.strip("[] ")) if value]
    except YAMLError:
        parsed = []
    if not parsed:
        raise HanvecError(f"'{text}' is not of the form KEY=VALUE,VALUE, such as size=100,200")
    return key.strip(), parsed


@app.command()
def sync() -> None:
    """Rebuild the runs that MLflow lacks from DVC's outputs."""
    from hanvec.registry.runs import sync

    if not sync(list(schema.load().models)):
        raise HanvecError("there was nothing to log")


@app.command()
def promote(version: Annotated[str | None, typer.Argument(help="By default the newest.")] = None) -> None:
    """Make a registered version the champion."""
    from hanvec.registry.register import promote

    name = schema.load().refresh.name
    print(f"models:/{name}@champion is version {promote(name, version)}")


@app.command()
def rollback() -> None:
    """Go back to the previous champion."""
    from hanvec.registry.register import rollback

    name = schema.load().refresh.name
    print(f"models:/{name}@champion is version {rollback(name)}")


@app.command()
def align(
    out: Annotated[Path, typer.Argument(help="The model folder to write.")] = Path("aligned"),
    version: Annotated[str | None, typer.Option(help="By default the champion.")] = None,
    to: Annotated[str | None, typer.Option(help="By default the champion before it.")] = None,
) -> None:
    """Rotate one registered version's vectors into another's space."""
    from hanvec.registry.register import align

    version, to = align(schema.load().refresh.name, out, version, to)
    print(f"{out} holds version {version} in the space of version {to}")


@app.command()
def purge(yes: Annotated[bool, typer.Option("--yes", help="Delete what is found.")] = False) -> None:
    """List every stored copy that holds a word of a `forget` list, and with --yes delete them."""
    from flows.purge.command import purge

    purge(schema.load(), yes)


if __name__ == "__main__":
    with clean_exit():
        app(prog_name="python -m flows")
