"""Polite HTTP requests: who we are, when to try again, and what to say when we give up."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from ssl import SSLContext
from typing import TypeVar

import httpx

from hanvec.errors import HanvecError, warn

# Wikimedia blocks a missing or generic User-Agent.
USER_AGENT = f"hanvec/1 (a bot that builds Chinese word vectors from dumps) httpx/{httpx.__version__}"
TIMEOUT = httpx.Timeout(30, connect=5)
# Seconds before each new try. The series starts afresh whenever a try gets further than any before it.
WAITS = (0.2, 1, 2, 4, 8)
LONGEST_WAIT = 900
LARGEST_PAGE = 16 << 20

T = TypeVar("T")


class Missing(HanvecError):
    """The server says that it has no such file."""


class Unreachable(HanvecError):
    """No connection could be made at all."""


class TryAgain(Exception):
    """A fault that may pass. `wait` is how many seconds the server asked us to leave it alone."""

    def __init__(self, cause: str, wait: float = 0) -> None:
        super().__init__(cause)
        self.wait = wait


def shown(url: str) -> str:
    """`url` without the password or signed query that it may hold, as messages end up in logs."""
    return re.sub(r"//[^/]*@", "//", re.split(r"[?#]", url)[0])


@contextmanager
def request(url: str, start: int = 0, method: str = "GET") -> Iterator[httpx.Response]:
    """The open answer to one request for the bytes from `start` on. Call it within `with_retries`."""
    # Ranges and checksums are of the file as it is stored, so it must not be compressed on the way.
    headers = {"User-Agent": USER_AGENT, "Accept-Encoding": "identity"}
    if start:
        headers["Range"] = f"bytes={start}-"
    with httpx.stream(
        method, url, headers=headers, timeout=TIMEOUT, follow_redirects=True, verify=_trust()
    ) as response:
        status = response.status_code
        answer = f"the server answered {status} {response.reason_phrase}".rstrip()
        if status in (404, 410):
            raise Missing(f"{shown(url)} does not exist: {answer}")
        if status in (408, 429, 500, 502, 503, 504):
            raise TryAgain(answer, _retry_after(response.headers.get("Retry-After", "")))
        if status not in ((200, 206, 416) if start else (200,)):
            raise HanvecError(f"cannot download {shown(url)}: {answer}")
        yield response


def with_retries(url: str, attempt: Callable[[], T], reached: Callable[[], int] = lambda: 0) -> T:
    """Call `attempt` until it succeeds. `reached` says how far it has got, such as the bytes on disk."""
    waits, furthest, first = iter(WAITS), reached(), True
    while True:
        try:
            return attempt()
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.TooManyRedirects, UnicodeError) as error:
            raise HanvecError(f"cannot download {shown(url)}: {error}") from None
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            # A server that has answered is worth waiting for. Someone with no network wants to know now.
            if first:
                raise Unreachable(
                    f"cannot reach {shown(url)} ({error}). Check the address, the network and any proxy."
                ) from None
            fault = TryAgain(f"no connection ({error})")
        except (httpx.TransportError, httpx.DecodingError) as error:
            fault = TryAgain(f"the connection broke ({str(error) or type(error).__name__})")
        except TryAgain as error:
            fault = error
        first = False
        if reached() > furthest:
            waits, furthest = iter(WAITS), reached()
        wait = next(waits, None)
        if fault.wait > LONGEST_WAIT:
            raise HanvecError(
                f"cannot download {shown(url)}: {fault}, and asks us to wait {fault.wait / 60:,.0f} minutes. "
                "Run again after that."
            )
        if wait is None:
            raise HanvecError(f"cannot download {shown(url)}: {fault}. Run again later to resume.")
        wait = max(wait, fault.wait)
        warn(f"{shown(url)}: {fault}; trying again in {wait:.1f} s")
        time.sleep(wait)


def read_page(url: str) -> str | None:
    """A small text such as a folder's listing, or None where the server has none."""

    def attempt() -> str:
        data = bytearray()
        with request(url) as response:
            for chunk in response.iter_bytes():
                data += chunk
                if len(data) > LARGEST_PAGE:
                    raise HanvecError(f"{shown(url)} is over {LARGEST_PAGE >> 20} MB, too long for a listing")
        return data.decode(errors="replace")

    try:
        return with_retries(url, attempt)
    except Missing:
        return None


def length(response: httpx.Response) -> int | None:
    """The size of the whole file, where the answer states it."""
    header = "Content-Length" if response.status_code == 200 else "Content-Range"
    value = response.headers.get(header, "").rpartition("/")[2]
    return int(value) if value.isdecimal() else None


def remote_size(url: str) -> int | None:
    """The size of a file, if the server tells it at the first asking."""
    try:
        with request(url, method="HEAD") as response:
            return length(response)
    except (HanvecError, TryAgain, httpx.HTTPError):
        return None


@cache
def _trust() -> SSLContext:
    """Loading the certificates takes longer than most of our requests."""
    return httpx.create_ssl_context()


def _retry_after(value: str) -> float:
    """The header holds either seconds or a date."""
    if value.isdecimal():
        return float(value)
    date = parsedate_tz(value)
    return mktime_tz(date) - time.time() if date else 0
