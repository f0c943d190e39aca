"""`python -m flows`. Prefect loads slowly, so only the commands that need it import it."""

import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from hanvec import HanvecError, operations

app = typer.Typer(
    help="Run hanvec's pipeline under Prefect, and manage its MLflow registry.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _check() -> None:
    """Fail on bad settings or an absent server before a flow starts, which takes seconds."""
    operations.load_params()
    from prefect import get_client
    from prefect.settings import PREFECT_API_URL

    if address := PREFECT_API_URL.value():
        with get_client(sync_client=True) as client:
            if error := client.api_healthcheck():
                raise HanvecError(f"no Prefect server answers at {address} (PREFECT_API_URL): {error}")


@app.command()
def run() -> None:
    """Bring every stage up to date, one Prefect task each."""
    _check()
    from flows.pipeline import run

    run()


@app.command()
def refresh(force: Annotated[bool, typer.Option("--force", help="Even if nothing is new.")] = False) -> None:
    """Retrain if there is a newer dump or a changed input, and decide on the champion."""
    try:
        _check()
    except HanvecError as error:
        if Path("params.yaml").exists():
            operations.record_refresh("failed", str(error))
        raise
    from flows.refresh import refresh

    refresh(force)


@app.command()
def serve(port: Annotated[int, typer.Option(min=1, max=65535, help="Of the local server.")] = 4200) -> None:
    """Serve refresh on its schedule, and run and sweep on demand."""
    _check()
    from flows.serve import serve

    serve(port)


@app.command()
def sweep(
    grid: Annotated[
        list[str] | None,
        typer.Argument(help="Such as size=100,200 window=5,10. By default `sweep` in params.yaml."),
    ] = None,
    model: Annotated[str | None, typer.Option(help="The entry of `models` to vary.")] = None,
) -> None:
    """Train and rank every combination of some model settings."""
    axes = operations.parse_grid(grid or [])
    _check()
    from flows.sweep import sweep

    sweep(axes, model)


@app.command()
def status() -> None:
    """Show the champion, any held version, the last and next refresh, and the disk. Fails if one is wrong."""
    lines, problems = operations.health(operations.load_params().refresh, datetime.now(UTC))
    print("\n".join(f"{label + ':':<14}{text}" for label, text in lines.items()))
    if problems:
        raise HanvecError("; ".join(problems))


@app.command()
def sync() -> None:
    """Rebuild the runs that MLflow lacks from DVC's outputs."""
    settings = operations.load_params()
    if not operations.sync(list(settings.models), settings.refresh.name):
        raise HanvecError("there was nothing to log")


@app.command()
def promote(version: Annotated[str | None, typer.Argument(help="By default the newest.")] = None) -> None:
    """Make a registered version the champion."""
    settings = operations.load_params()
    version = operations.promote(settings.refresh.name, settings.corpus.forget_list(Path()), version)
    print(f"models:/{settings.refresh.name}@champion is version {version}")


@app.command()
def rollback() -> None:
    """Go back to the previous champion."""
    settings = operations.load_params()
    version = operations.rollback(settings.refresh.name, settings.corpus.forget_list(Path()))
    print(f"models:/{settings.refresh.name}@champion is version {version}")


@app.command()
def align(
    out: Annotated[Path, typer.Argument(help="The model folder to write.")] = Path("aligned"),
    version: Annotated[str | None, typer.Option(help="By default the champion.")] = None,
    to: Annotated[str | None, typer.Option(help="By default the champion before it.")] = None,
) -> None:
    """Rotate one registered version's vectors into another's space."""
    version, to = operations.align(operations.load_params().refresh.name, out, version, to)
    print(f"{out} holds version {version} in the space of version {to}")


@app.command()
def restore(experiment: Annotated[str, typer.Argument(help="Such as refresh-20261101-1a2b3c4d.")]) -> None:
    """Bring back the settings and outputs of an earlier refresh. The champion stays as it is."""
    operations.restore(experiment)
    print(f"Restored {experiment}. Any edits that it replaced are in the stash refs/exps/apply/stash.")


@app.command()
def purge(yes: Annotated[bool, typer.Option("--yes", help="Delete what is found.")] = False) -> None:
    """List every stored copy from before the `forget` list was applied, and with --yes delete them."""
    operations.purge(operations.load_params(), yes, _delete_history)


def _delete_history() -> None:
    """Delete the finished runs from Prefect, with their logs and artifacts."""
    from prefect import get_client
    from prefect.client.schemas.filters import FlowRunFilter, LogFilter

    started = FlowRunFilter.model_validate({"start_time": {"is_null_": False}})
    with get_client(sync_client=True) as client:
        while artifacts := client.read_artifacts():
            for artifact in artifacts:
                client.delete_artifact(artifact.id)
        while runs := client.read_flow_runs(flow_run_filter=started):
            for found in runs:
                client.delete_flow_run(found.id)
            theirs = LogFilter.model_validate({"flow_run_id": {"any_": [found.id for found in runs]}})
            deadline = time.monotonic() + 600
            while client.read_logs(theirs):  # the server deletes them in the background
                if time.monotonic() > deadline:
                    raise HanvecError(
                        "Prefect has kept the runs' logs. Delete .work/prefect to be rid of them."
                    )
                time.sleep(0.5)


if __name__ == "__main__":
    with operations.clean_exit():
        app(prog_name="python -m flows")
