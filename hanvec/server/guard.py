"""Decide who may call the server, how much they may send, and how long they may take."""

import asyncio
import hmac
import ipaddress
import re
from typing import Any

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

MOST_BYTES = 4_000_000
# In flight at once: requests, and bytes of their bodies. A small body is taken even past the second limit.
MOST_REQUESTS, MOST_HELD_BYTES, SMALL_BYTES = 64, 4 * MOST_BYTES, 64_000
# The seconds that a client has to send its request, and to read its answer.
PATIENCE = 20
_BUSY = "the server is busy. Try again in a moment."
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
        headers = {401: {"www-authenticate": "Bearer"}, 503: {"retry-after": "1"}}.get(self.status)
        return JSONResponse({"error": error, **self.details}, self.status, headers)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def has_token(headers: Headers, token: str | None) -> bool:
    """Tell whether the request has the server's token, or the server asks for none."""
    scheme, _, given = headers.get("authorization", "").partition(" ")
    return not token or (scheme.lower() == "bearer" and hmac.compare_digest(given.encode(), token.encode()))


class ImpatientProtocol(H11Protocol):
    """Drop a client that stalls. Uvicorn itself times only the gap between two requests."""

    waited = 0  # seconds

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._tick()

    def on_response_complete(self) -> None:
        self.waited = 0
        super().on_response_complete()

    def _tick(self) -> None:
        has_request = self.cycle and not self.cycle.more_body and not self.cycle.response_complete
        self.waited = 0 if has_request and not self.flow.write_paused else self.waited + 1
        if self.waited > PATIENCE:
            self.transport.abort()
        elif self in self.connections:
            self.loop.call_later(1, self._tick)


class Guard:
    """Middleware that refuses strangers, and bounds the memory that requests in flight can take."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self.app, self.token = app, token
        self.requests = self.held_bytes = 0
        # A large request takes a hundred times its size while it is worked on. Small ones do not wait for it.
        self.small_turns, self.large_turns = asyncio.Semaphore(4), asyncio.Semaphore(1)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        body, is_api = bytearray(), scope["path"].startswith("/v1/")
        try:
            self._admit(is_api, Headers(scope=scope))
            if is_api:
                await self._read(receive, body)
                await self._answer(scope, bytes(body), send_with_headers)
            else:
                await self.app(scope, receive, send_with_headers)
        except Refusal as refusal:
            await refusal.response()(scope, receive, send_with_headers)
        finally:
            self.held_bytes -= len(body)

    async def _read(self, receive: Receive, body: bytearray) -> None:
        message: Message = {"more_body": True}
        while message.get("more_body"):
            message = await receive()
            body += message.get("body", b"")
            self.held_bytes += len(message.get("body", b""))
            if len(body) > MOST_BYTES:
                raise Refusal(413, f"a request may have at most {MOST_BYTES // 10**6} MB. Send fewer texts.")
            if len(body) > SMALL_BYTES and self.held_bytes > MOST_HELD_BYTES:
                raise Refusal(503, _BUSY)

    async def _answer(self, scope: Scope, body: bytes, send: Send) -> None:
        """Work on a request in its turn. It stays in flight until its client has read the answer."""
        if self.requests >= MOST_REQUESTS:
            raise Refusal(503, _BUSY)
        request, answer = asyncio.Queue[Message](), asyncio.Queue[Message]()
        request.put_nowait({"type": "http.request", "body": body})
        self.requests += 1
        try:
            async with self.large_turns if len(body) > SMALL_BYTES else self.small_turns:
                await self.app(scope, request.get, answer.put)
            while not answer.empty():
                await send({**answer.get_nowait(), "more_body": True})
            await send({"type": "http.response.body"})  # waits until the socket has taken the rest
        finally:
            self.requests -= 1

    def _admit(self, is_api: bool, headers: Headers) -> None:
        host = headers.get("host", "")
        # A site that points its own name at 127.0.0.1 would count as our own origin.
        if not self.token and not is_loopback(re.sub(r":\d+$", "", host).strip("[]")):
            raise Refusal(403, "call this server as 127.0.0.1 or localhost, or start it with a token")
        origin = headers.get("origin", f"//{host}").partition("//")[2]
        from_elsewhere = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        # A link from another site may still open the explorer.
        is_link = headers.get("sec-fetch-mode") == "navigate" and not is_api
        if origin != host or (from_elsewhere and not is_link):
            raise Refusal(403, "other sites' pages may not call this server")
        if is_api and not has_token(headers, self.token):
            raise Refusal(401, "this server needs its token, as `Authorization: Bearer TOKEN`")
