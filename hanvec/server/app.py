"""Put the API, its guard and its pages together, and run them."""

import socket
import threading
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException

from hanvec import __version__
from hanvec.errors import HanvecError, warn
from hanvec.report import views
from hanvec.server import api, schemas
from hanvec.server.guard import Guard, ImpatientProtocol, Refusal, has_token, is_loopback
from hanvec.server.models import Models

EXPLORER = Path(__file__).parent / "explorer"


def make_app(models: Models, token: str | None = None) -> FastAPI:
    # FastAPI's own page at /docs would load its script from another site.
    app: FastAPI = FastAPIOffline(
        title="hanvec", version=__version__, redoc_url=None, swagger_ui_parameters={"validatorUrl": None}
    )
    app.state.models = models
    app.add_middleware(Guard, token=token)
    app.include_router(api.router)
    for kind in (Refusal, RequestValidationError, HTTPException, HanvecError):
        app.add_exception_handler(kind, _refuse)
    page = _explorer_page()

    @app.get("/", include_in_schema=False)
    def explorer() -> HTMLResponse:
        return HTMLResponse(page)

    @app.get("/health")
    def health(request: Request) -> schemas.Health:
        """Answers without a token too, for a monitor."""
        shown = models.served.values() if has_token(request.headers, token) else ()
        return schemas.Health(models=[schemas.Answer(**api.identity(served)) for served in shown])

    return app


def _explorer_page() -> str:
    page, style, labels, script = (
        (EXPLORER / name).read_text(encoding="utf-8")
        for name in ("page.html", "style.css", "labels.js", "explorer.js")
    )
    page = page.replace("/* style */", style + views.style())
    return page.replace("/* script */", "\n".join([views.script(), labels, script]))


def _refuse(_: Request, error: Exception) -> JSONResponse:
    """Answer any error in the form of OpenAI's."""
    if isinstance(error, HTTPException):
        error = Refusal(error.status_code, f"{error.detail}. /docs lists what this server answers.")
    elif isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        field = list(map(str, fault["loc"][1:]))
        if fault["type"] == "json_invalid" or not field:
            error = Refusal(400, "the body must be a JSON object, sent with Content-Type: application/json")
        else:
            error = Refusal(400, f"{'.'.join(field)}: {fault['msg'].removeprefix('Value error, ')}", field[0])
    elif not isinstance(error, Refusal):
        warn(str(error))  # it may name files, which are not for the caller
        error = Refusal(500, "the server cannot answer this. Its console says why.")
    return error.response()


def listen(host: str, port: int, token: str | None) -> socket.socket:
    """Take the port before the models load, so that a mistake shows at once."""
    if not token and not is_loopback(host):
        raise HanvecError(f"others could reach {host}, so it needs a token: set HANVEC_TOKEN or --token")
    if token and not (token.isascii() and token.isprintable() and " " not in token):
        raise HanvecError("the token may hold only ASCII letters, digits and signs")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise HanvecError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    # Connections inherit this. Without it, each answer's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(models: Models, listener: socket.socket, token: str | None) -> None:
    """Answer requests until the process is stopped."""
    app = make_app(models, token)
    config = uvicorn.Config(app, log_level="warning", http=ImpatientProtocol, ws="none", lifespan="off")
    host, port = listener.getsockname()[:2]
    address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    for served in models.served.values():
        print(f"Serving {served}")
    print(f"The explorer is at {address}/ and the API at {address}/docs", flush=True)
    threading.Thread(target=models.follow, daemon=True).start()
    uvicorn.Server(config).run([listener])
