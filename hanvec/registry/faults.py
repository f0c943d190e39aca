"""Telling MLflow's errors apart: an outage, which may pass, and a fault that a person must mend."""

import errno
import os
import re
import socket
import sqlite3
import traceback

from hanvec.errors import HanvecError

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


class Outage(HanvecError):
    """The store cannot be reached, or answers that it is out of order. That may pass by itself."""


def raise_as_ours(error: Exception, store: str) -> None:
    """Raise what an error of MLflow's means to a user. Return if it came from our own work between calls."""
    chain: list[BaseException] = [error]
    while (below := chain[-1].__cause__ or chain[-1].__context__) and below not in chain:
        chain.append(below)
    codes = {getattr(link, "errno", None) for link in chain}
    # Only this machine's disk counts, since a server's errors arrive as text.
    is_database_full = any(getattr(link, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL for link in chain)
    if is_database_full or codes & {errno.ENOSPC, errno.EDQUOT}:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) from error
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__))
    if not isinstance(error, sqlite3.Error) and not any(name.startswith("mlflow.") for name in modules):
        return
    if (
        any(isinstance(link, ConnectionError | TimeoutError | socket.gaierror) for link in chain)
        or codes & {errno.EHOSTUNREACH, errno.ENETUNREACH}
        or _OUT_OF_ORDER.search(str(error))
    ):
        raise Outage(f"MLflow at {store} is unreachable: {_cause(error, chain[-1])}") from error
    raise HanvecError(f"MLflow at {store} failed: {_cause(error, chain[-1])}") from error


def _cause(error: Exception, root: BaseException) -> str:
    """Say what went wrong, in one line, with the cure where it is known."""
    if "Invalid Host header" in str(error):
        return "it refuses this host name (403). Add the name to `mlflow server --allowed-hosts`."
    refusal = _REFUSED.get(getattr(error, "error_code", ""))
    if refusal:
        return f"{refusal}. Check MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD, or your token."
    if isinstance(root, ModuleNotFoundError):
        return f"it needs the Python package {root.name}, which is not installed"
    first_line = str(root).strip().partition("\n")[0]
    return without_password(first_line)[:300] or type(root).__name__


def without_password(text: str) -> str:
    """Return `text` with the user and password taken out of any address in it."""
    return re.sub(r"//[^/\s]*@", "//", text)
