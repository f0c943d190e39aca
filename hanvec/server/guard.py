"""Decide who may call the server, and how much they may send."""

import hmac
import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_BYTES = 4_000_000
# The pages may load nothing from elsewhere, and no other site may frame them.
_HEADERS = [
    (b"content-security-policy", b"default-src 'self' 'unsafe-inline' data:; frame-ancestors 'none'"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]


class Refusal(Exception):
    """A request that cannot be answered, with its HTTP status."""

    def __init__(self, status: int, message: str, param: str | None = None, **details: object) -> None:
        super().__init__(message)
        self.status, self.param, self.details = status, param, details

    def response(self) -> JSONResponse:
        """Give the cause in the form of OpenAI's errors, which its clients show."""
        message = str(self).encode(errors="replace").decode()
        kind = "server_error" if self.status >= 500 else "invalid_request_error"
        error = {"message": message, "type": kind, "param": self.param, "code": None}
        headers = {"www-authenticate": "Bearer"} if self.status == 401 else None
        return JSONResponse({"error": error, **self.details}, self.status, headers)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def has_token(headers: Headers, token: str | None) -> bool:
    """Whether the request has the server's token, or the server asks for none."""
    scheme, _, given = headers.get("authorization", "").partition(" ")
    return not token or (scheme.lower() == "bearer" and hmac.compare_digest(given.encode(), token.encode()))


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self.app, self.token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        try:
            self._admit(scope["path"], Headers(scope=scope))
            pending = [await _whole_body(receive)]
        except Refusal as refusal:
            await refusal.response()(scope, receive, send_with_headers)
            return

        async def replay() -> Message:
            return pending.pop() if pending else await receive()

        await self.app(scope, replay, send_with_headers)

    def _admit(self, path: str, headers: Headers) -> None:
        host, is_api = headers.get("host", ""), path.startswith("/v1/")
        # A site that points its own name at 127.0.0.1 would count as our own origin.
        if not self.token and not is_loopback(_host_name(host)):
            raise Refusal(403, "call this server as 127.0.0.1 or localhost, or start it with a token")
        origin = headers.get("origin", f"//{host}").partition("//")[2]
        from_elsewhere = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        # A link from another site may still open the explorer.
        is_link = headers.get("sec-fetch-mode") == "navigate" and not is_api
        if origin != host or (from_elsewhere and not is_link):
            raise Refusal(403, "other sites' pages may not call this server")
        if is_api and not has_token(headers, self.token):
            raise Refusal(401, "this server needs its token, as `Authorization: Bearer TOKEN`")


def _host_name(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


async def _whole_body(receive: Receive) -> Message:
    body = bytearray()
    while True:
        message = await receive()
        body += message.get("body", b"")
        if len(body) > MOST_BYTES:
            raise Refusal(413, f"a request may have at most {MOST_BYTES // 10**6} MB. Send fewer texts.")
        if not message.get("more_body"):
            return {**message, "body": bytes(body)}
