"""`hanvec serve`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hanvec.errors import HanvecError


def serve(
    models: Annotated[
        list[str] | None,
        Argument(metavar="[MODEL]...", help="By default the workspace's champion and all its models."),
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[
        str, Option(help="The address to listen on. Any but loopback needs a token.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None, Option(envvar="HANVEC_TOKEN", help="Callers must send this, as OpenAI's API key.")
    ] = None,
    docs: Annotated[
        Path | None,
        Option(metavar="PATH", help="A file or folder for /v1/search and the explorer to search."),
    ] = None,
) -> None:
    """Serve embeddings, neighbours, search and an explorer over HTTP."""
    if not all(map(find_spec, ("fastapi", "fastapi_offline", "uvicorn"))):
        raise HanvecError("the server is not installed. Add it with: pip install 'hanvec-skinny[serve]'")
    from hanvec.registry.locate import find_workspace
    from hanvec.server import app
    from hanvec.server.models import Models

    with app.listen(host, port, token) as listener:
        app.serve(Models(models or [], find_workspace(), docs), listener, token)
