"""Polite HTTP requests: who we are, when to try again, and what to say when we give up.

A retrying transport would not do: most faults come in the middle of a body, where the next try resumes.
"""

import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from ssl import SSLContext
from typing import TypeVar
from urllib.parse import quote
from urllib.request import getproxies, proxy_bypass

import httpx
from socksio import SOCKSError

from hanvec.errors import HanvecError, warn
from hanvec.sources.fetch.proxies import mend_proxies

USER_AGENT = f"hanvec/1 (a bot that builds Chinese word vectors from dumps) httpx/{httpx.__version__}"
TIMEOUT = httpx.Timeout(30)
# Seconds before each new try. The series starts afresh whenever a try gets further than any before it.
WAITS = (0.2, 1, 2, 4, 8, 15, 30, 60, 120, 120)
LONGEST_WAIT = 900
LARGEST_PAGE = 16 << 20

T = TypeVar("T")

# The servers that have answered this process.
_answered: set[bytes] = set()


class Missing(HanvecError):
    """The server says that it has no such file."""


class Refused(HanvecError):
    """The server will not give the file, and asking again would not help."""


class TryAgain(Exception):
    """A fault that may pass. `wait` is how many seconds the server asked us to leave it alone."""

    def __init__(self, cause: str, wait: float = 0) -> None:
        super().__init__(cause)
        self.wait = wait


def shown(url: str) -> str:
    """Return `url` without the password or signed query that it may hold, as messages end up in logs."""
    return re.sub(r"//[^/]*@", "//", re.split(r"[?#]", url)[0])


def user_agent(url: str) -> str:
    """Return our User-Agent. Wikimedia blocks those who do not say in it how to reach them."""
    contact = quote(" ".join(os.environ.get("HANVEC_CONTACT", "").split()), safe=" @:/+?=&#%,;")
    if contact:
        return USER_AGENT.replace(")", f"; {contact})", 1)
    if f".{httpx.URL(url).host}".endswith(".wikimedia.org"):
        raise HanvecError(
            "Wikimedia asks everyone who downloads for a way to reach them. Set HANVEC_CONTACT to your "
            "e-mail address or a URL, or set HANVEC_DUMPS_URL to a mirror."
        )
    return USER_AGENT


@contextmanager
def request(url: str, start: int = 0, method: str = "GET") -> Iterator[httpx.Response]:
    """Yield the answer to one request for the bytes from `start` on. Call it within `with_retries`."""
    # Ranges and checksums are of the file as it is stored, so it must not be compressed on the way.
    headers = {"User-Agent": user_agent(url), "Accept-Encoding": "identity"}
    if start:
        headers["Range"] = f"bytes={start}-"
    mend_proxies()
    with httpx.stream(
        method, url, headers=headers, timeout=TIMEOUT, follow_redirects=True, verify=_trust()
    ) as response:
        _answered.add(httpx.URL(url).netloc)
        status = response.status_code
        answer = f"the server answered {status} {response.reason_phrase}".rstrip()
        if status in (404, 410):
            raise Missing(f"{shown(url)} does not exist: {answer}")
        if status in (408, 429, 500, 502, 503, 504):
            raise TryAgain(answer, _retry_after(response.headers.get("Retry-After", "")))
        if status not in ((200, 206, 416) if start else (200,)):
            raise Refused(f"cannot download {shown(url)}: {answer}{_explanation(response)}")
        yield response


def with_retries(url: str, attempt: Callable[[], T], reached: Callable[[], int] = lambda: 0) -> T:
    """Call `attempt` until it succeeds. `reached` says how far it has got, such as the bytes on disk."""
    waits, furthest = iter(WAITS), reached()
    while True:
        try:
            return attempt()
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.TooManyRedirects, UnicodeError) as error:
            raise HanvecError(f"cannot download {shown(url)}: {error}") from None
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, SOCKSError) as error:
            # A server that has answered is worth waiting for. Someone with no network wants to know now.
            if httpx.URL(url).netloc not in _answered:
                raise HanvecError(f"cannot reach {shown(url)} ({error}). {_what_to_check(url)}") from None
            fault = TryAgain(f"no connection ({error})")
        except (httpx.TransportError, httpx.DecodingError) as error:
            fault = TryAgain(f"the connection broke ({str(error) or type(error).__name__})")
        except TryAgain as error:
            fault = error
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
    """Return a small text such as a folder's listing, or None where the server has none."""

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
    """Return the size of the whole file, where the answer states it."""
    header = "Content-Length" if response.status_code == 200 else "Content-Range"
    value = response.headers.get(header, "").rpartition("/")[2]
    return int(value) if value.isdecimal() else None


def remote_size(url: str) -> int | None:
    """Return the size of a file, 0 if the server has no such file, or None if it will not say."""
    try:
        with request(url, method="HEAD") as response:
            return length(response) or None
    except (HanvecError, TryAgain, httpx.HTTPError) as error:  # not every server takes HEAD
        return 0 if isinstance(error, Missing) else None


def _what_to_check(url: str) -> str:
    proxies = getproxies()
    proxy = proxies.get(httpx.URL(url).scheme) or proxies.get("all")
    if proxy and not proxy_bypass(httpx.URL(url).host):
        return f"Check the address, and that the proxy {shown(proxy)} is running and speaks that protocol."
    return "Check the address, the network and any proxy."


def _explanation(response: httpx.Response) -> str:
    """Return the first line of text in a refusal, which often says what to do."""
    body = b""
    with suppress(httpx.HTTPError):
        body = next(response.iter_bytes(1 << 14), b"")
    page = re.sub(r"(?is)<(head|style|script)\b.*?</\1>|<[^<>]*>", "", body.decode(errors="replace"))
    line = page.strip().partition("\n")[0].strip()[:300]
    return f": {''.join(filter(str.isprintable, line))}" if line else ""


@cache
def _trust() -> SSLContext:
    """Load the certificates, once, since that takes longer than most of our requests."""
    return httpx.create_ssl_context()


def _retry_after(value: str) -> float:
    """Return the seconds to wait. The header holds either seconds or a date."""
    if value.isdecimal():
        return float(value)
    date = parsedate_tz(value)
    return mktime_tz(date) - time.time() if date else 0
