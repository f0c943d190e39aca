"""Download only the first articles of a dump's part. A part of the new export holds half of the wiki."""

import bz2
from collections.abc import Iterator
from pathlib import Path

import httpx

from hanvec.io.compression import as_file
from hanvec.io.files import staged
from hanvec.io.funnel import Tally
from hanvec.sources.fetch.transfer import WrongBytes
from hanvec.sources.fetch.urls import shown
from hanvec.sources.fetch.web import TryAgain
from hanvec.sources.read.mediawiki import split_export


def save_head(response: httpx.Response, dest: Path, articles: int) -> None:
    """Make `dest` a whole export that ends after that many articles. bz2's own checksums guard it."""
    with staged(dest) as draft, bz2.open(draft, "wb") as out:
        for page in split_export(_lines(response), dest, 0):
            out.write(page.xml)
            articles -= len(list(page.articles(Tally("extract"))))
            if articles <= 0 and not page.is_last:
                out.write(b"\n</mediawiki>\n")
                return


def _lines(response: httpx.Response) -> Iterator[bytes]:
    try:
        yield from bz2.BZ2File(as_file(response.iter_raw()))
    except EOFError:
        raise TryAgain("the transfer ended early") from None
    except OSError:
        raise WrongBytes(
            f"{shown(str(response.url))} is damaged. Try again later, or from a mirror."
        ) from None
