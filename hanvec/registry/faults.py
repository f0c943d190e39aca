"""Telling MLflow's errors apart: an outage, which may pass, and a fault that a person must mend."""

import errno
import re
import socket
import sqlite3
import traceback

# MLflow and the database drivers keep little more than the text of these.
_OUT_OF_ORDER = re.compile(
    r"error code 5\d\d|too many (5\d\d|429) error|\b5\d\d Server Error|connection (refused|broken|timed out)"
    r"|could not connect to server|can't connect to|could not translate host|server closed the connection"
    r"|has gone away|lost connection|system is (starting up|shutting down)",
    re.IGNORECASE,
)
_REFUSED = {
    "UNAUTHENTICATED": "it refused the login (401)",
    "PERMISSION_DENIED": "it denied access (403)",
}


def is_from_mlflow(error: BaseException) -> bool:
    """Return whether it was raised in MLflow or its store, and not by our own work between two calls."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__))
    return isinstance(error, sqlite3.Error) or any(name.startswith("mlflow.") for name in modules)


def is_full_disk(error: BaseException) -> bool:
    """Return whether this machine's disk is full. A server's errors arrive as text, and do not count."""
    return any(
        getattr(link, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(link, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        for link in _chain(error)
    )


def is_outage(error: BaseException) -> bool:
    """Return whether no connection could be made or kept, or the server answered with a status of 5xx."""
    no_connection = any(
        isinstance(link, ConnectionError | TimeoutError | socket.gaierror)
        or getattr(link, "errno", None) in (errno.EHOSTUNREACH, errno.ENETUNREACH)
        for link in _chain(error)
    )
    return no_connection or bool(_OUT_OF_ORDER.search(str(error)))


def cause(error: BaseException) -> str:
    """Say what went wrong, in one line, with the cure where it is known."""
    if "Invalid Host header" in str(error):
        return "it refuses this host name (403). Add the name to `mlflow server --allowed-hosts`."
    refusal = _REFUSED.get(getattr(error, "error_code", ""))
    if refusal:
        return f"{refusal}. Check MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD, or your token."
    root = _chain(error)[-1]
    if isinstance(root, ModuleNotFoundError):
        return f"it needs the Python package {root.name}, which is not installed"
    first_line = str(root).strip().partition("\n")[0]
    return without_password(first_line)[:300] or type(root).__name__


def without_password(text: str) -> str:
    """Return `text` with the user and password taken out of any address in it."""
    return re.sub(r"//[^/\s]*@", "//", text)


def _chain(error: BaseException) -> list[BaseException]:
    chain = [error]
    while (below := chain[-1].__cause__ or chain[-1].__context__) and below not in chain:
        chain.append(below)
    return chain
