"""Polite HTTP requests: who we are, when to try again, and what to say when we give up.

A retrying transport would not do: most faults come in the middle of a body, where the next try resumes.
"""

import os
import re
import time
from collections.abc import Callable
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from typing import TypeVar
from urllib.parse import quote
from urllib.request import getproxies, proxy_bypass

import httpx
from socksio import SOCKSError

from hanvec.errors import HanvecError, warn
from hanvec.io.compression import as_file
from hanvec.sources.fetch.proxies import mend_proxies
from hanvec.sources.fetch.urls import shown

USER_AGENT = f"hanvec/1 (a bot that builds Chinese word vectors from dumps) httpx/{httpx.__version__}"
# Seconds before each new try. The series starts afresh whenever a try gets further than any before it.
WAITS = (0.2, 1, 2, 4, 8, 15, 30, 60, 120, 120)
LONGEST_WAIT = 900
LARGEST_PAGE = 16 << 20

T = TypeVar("T")

# The servers that have answered this process.
_answered: set[bytes] = set()
# Loading the certificates takes longer than most of our requests.
_ssl_context = cache(httpx.create_ssl_context)


class Missing(HanvecError):
    """The server says that it has no such file."""


class Refused(HanvecError):
    """The server will not give the file, and asking again would not help."""


class TryAgain(Exception):
    """A fault that may pass. `wait` is how many seconds the server asked us to leave it alone."""

    def __init__(self, cause: str, wait: float = 0) -> None:
        super().__init__(cause)
        self.wait = wait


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


def get(url: str, use: Callable[[httpx.Response], T], start: Callable[[], int] = lambda: 0) -> T:
    """Return what `use` makes of the answer, and try again after each fault that may pass.

    `start` gives the byte from which the next try should go on.
    """
    waits, furthest = iter(WAITS), start()
    while True:
        try:
            return _request(url, use, start())
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.TooManyRedirects, UnicodeError) as error:
            raise HanvecError(f"cannot download {shown(url)}: {error}") from None
        except (httpx.TransportError, httpx.DecodingError, SOCKSError) as error:
            # A server that has answered is worth waiting for. Someone with no network wants to know now.
            is_unreached = isinstance(
                error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError | SOCKSError
            )
            if is_unreached and httpx.URL(url).netloc not in _answered:
                raise HanvecError(f"cannot reach {shown(url)} ({error}). {_what_to_check(url)}") from None
            fault = TryAgain(f"the connection failed ({str(error) or type(error).__name__})")
        except TryAgain as error:
            fault = error
        if start() > furthest:
            waits, furthest = iter(WAITS), start()
        wait = next(waits, None)
        if wait is None or fault.wait > LONGEST_WAIT:
            when = f"in {fault.wait / 60:,.0f} minutes, as it asks," if fault.wait > LONGEST_WAIT else "later"
            raise HanvecError(f"cannot download {shown(url)}: {fault}. Run again {when} to resume.")
        wait = max(wait, fault.wait)
        warn(f"{shown(url)}: {fault}; trying again in {wait:.1f} s")
        time.sleep(wait)


def read_page(url: str) -> str:
    """Return a small text such as a folder's listing. It is empty where the server has none."""
    try:
        data = get(url, lambda response: as_file(response.iter_bytes()).read(LARGEST_PAGE + 1))
    except Missing:
        return ""
    if len(data) > LARGEST_PAGE:
        raise HanvecError(f"{shown(url)} is over {LARGEST_PAGE >> 20} MB, too long for a listing")
    return data.decode(errors="replace")


def length(response: httpx.Response) -> int | None:
    """Return the size of the whole file, where the answer states it."""
    header = "Content-Length" if response.status_code == 200 else "Content-Range"
    value = response.headers.get(header, "").rpartition("/")[2]
    return int(value) if value.isdecimal() else None


def remote_size(url: str) -> int | None:
    """Return the size of a file, 0 if the server has no such file, or None if it will not say."""
    try:
        return _request(url, length, method="HEAD") or None
    except (HanvecError, TryAgain, httpx.HTTPError) as error:  # not every server takes HEAD
        return 0 if isinstance(error, Missing) else None


def _request(url: str, use: Callable[[httpx.Response], T], start: int = 0, method: str = "GET") -> T:
    """Ask once for the bytes from `start` on."""
    # Ranges and checksums are of the file as it is stored, so it must not be compressed on the way.
    headers = {"User-Agent": user_agent(url), "Accept-Encoding": "identity"}
    if start:
        headers["Range"] = f"bytes={start}-"
    mend_proxies()
    with httpx.stream(
        method, url, headers=headers, timeout=30, follow_redirects=True, verify=_ssl_context()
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
        return use(response)


def _what_to_check(url: str) -> str:
    proxy = getproxies().get(httpx.URL(url).scheme) or getproxies().get("all")
    if proxy and not proxy_bypass(httpx.URL(url).host):
        return f"Check the address, and that the proxy {shown(proxy)} is running and speaks that protocol."
    return "Check the address, the network and any proxy."


def _explanation(response: httpx.Response) -> str:
    """Return the first line of text in a refusal, which often says what to do."""
    body = next(response.iter_bytes(1 << 14), b"").decode(errors="replace")
    page = re.sub(r"(?is)<(head|style|script)\b.*?</\1>|<[^<>]*>", "", body)
    line = page.strip().partition("\n")[0].strip()[:300]
    return f": {line}" if line else ""


def _retry_after(value: str) -> float:
    """Return the seconds to wait. The header holds either seconds or a date."""
    if date := parsedate_tz(value):
        return mktime_tz(date) - time.time()
    return float(value) if value.isdecimal() else 0
