"""Write the double as Wikimedia's site lays a dump out: multistream parts, and their status file."""

import bz2
import hashlib
import math
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np

from evaluation.speed.double.pages import ARTICLES, Markup, stream
from evaluation.speed.double.words import Prose
from hanvec.io.files import staged, write_json
from hanvec.parallel import workers
from hanvec.progress import progress

FULL_ARTICLES = 1_400_000
PARTS = 8
# From one month to the next, one stream in this many is written anew.
MONTHS_UNCHANGED = 20
_HEAD = b'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="zh">\n'
_TAIL = b"</mediawiki>\n"


def write_dump(site: Path, date: str, scale: float, seed: int, prose: Prose, markup: Markup) -> int:
    """Write `site/zhwiki/DATE/`, and return the size of its XML. `date` is of the form YYYYMMDD."""
    month = 12 * int(date[:4]) + int(date[4:6])
    streams = math.ceil(scale * FULL_ARTICLES / ARTICLES)

    def compressed(number: int) -> tuple[bytes, int]:
        random = np.random.RandomState([seed, number, (month + number) // MONTHS_UNCHANGED])
        xml = stream(100 * number + 1, prose, markup, random)
        return bz2.compress(xml), len(xml)

    files, total = {}, 0
    with (
        staged(site / "zhwiki" / date) as folder,
        ThreadPoolExecutor(workers()) as pool,
        progress("generate", streams, "streams") as advance,
    ):
        folder.mkdir()
        for part, numbers in enumerate(np.array_split(np.arange(streams), min(PARTS, streams)), 1):
            pages = f"p{100 * numbers[0] + 1}p{100 * numbers[-1] + 100}"
            path = folder / f"zhwiki-{date}-pages-articles-multistream{part}.xml-{pages}.bz2"
            with path.open("wb") as file:
                file.write(bz2.compress(_HEAD))
                for data, size in pool.map(compressed, numbers.tolist()):
                    file.write(data)
                    total += size
                    advance(1)
                file.write(bz2.compress(_TAIL))
            files[path.name] = _entry(path, date)
        job = {"status": "done", "files": files}
        write_json(folder / "dumpstatus.json", {"jobs": {"articlesmultistreamdump": job}})
    return total


def _entry(path: Path, date: str) -> dict[str, object]:
    with path.open("rb") as file:
        checksum = hashlib.file_digest(file, "sha1").hexdigest()
    return {"size": path.stat().st_size, "url": f"/zhwiki/{date}/{path.name}", "sha1": checksum}


def server(site: Path, port: int) -> ThreadingHTTPServer:
    """Make a server of `site` on loopback, for `HANVEC_DUMPS_URL`."""
    return ThreadingHTTPServer(("127.0.0.1", port), partial(SimpleHTTPRequestHandler, directory=str(site)))
