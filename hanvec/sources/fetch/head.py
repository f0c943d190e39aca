"""Download only the first articles of a dump's part. A part of the new export holds half of the wiki."""

import bz2
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from hanvec.io.compression import as_file
from hanvec.io.files import staged
from hanvec.io.funnel import Tally
from hanvec.sources.fetch.transfer import WrongBytes
from hanvec.sources.fetch.web import TryAgain, request, shown, with_retries
from hanvec.sources.read.mediawiki import read_articles


def download_head(url: str, dest: Path, articles: int) -> None:
    """Make `dest` a whole export that ends soon after that many articles. bz2's own checksums guard it."""
    if not dest.exists():
        with_retries(url, lambda: _copy(url, dest, articles))


def _copy(url: str, dest: Path, articles: int) -> None:
    with staged(dest) as draft, bz2.open(draft, "wb") as out, request(url) as response:
        last = b""

        def copied() -> Iterator[str]:
            nonlocal last
            for last in _pages(url, response.iter_raw()):
                out.write(last)
                yield last.decode(errors="replace")

        for _ in islice(read_articles(copied(), dest, Tally("extract")), articles):
            pass
        if b"</mediawiki>" not in last:
            out.write(b"</mediawiki>\n")


def _pages(url: str, chunks: Iterator[bytes]) -> Iterator[bytes]:
    """The XML, cut after each page, so that where we stop does not depend on the network."""
    lines = []
    try:
        for line in bz2.BZ2File(as_file(chunks)):
            lines.append(line)
            if line.rstrip().endswith(b"</page>"):
                yield b"".join(lines)
                lines.clear()
    except EOFError:
        raise TryAgain("the transfer ended early") from None
    except OSError:
        raise WrongBytes(f"{shown(url)} is damaged. Try again later, or from a mirror.") from None
    yield b"".join(lines)
