"""What Wikimedia's dump site, or a mirror of it, offers for zhwiki, in either of its two layouts."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

from hanvec.corpus.fetch.web import read_page, shown
from hanvec.errors import HanvecError, warn

WIKIMEDIA = "https://dumps.wikimedia.org"
CLASSIC = "/zhwiki/"
EXPORTS = "/other/mediawiki_content_current/zhwiki/"
# All hold the same pages. Parts let `max_articles` stop early, and multistream files decompress in parallel.
JOBS = (
    "articlesmultistreamdump",
    "articlesdump",
    "articlesmultistreamdumprecombine",
    "articlesdumprecombine",
)


@dataclass(frozen=True)
class Part:
    """One file of a dump. Its `path` is from the site's root, so it holds on any mirror."""

    path: str
    checksum: str
    size: int | None = None

    @property
    def name(self) -> str:
        return re.split(r"[/\\]", self.path)[-1]


def site() -> str:
    url = os.environ.get("HANVEC_DUMPS_URL", "").strip().rstrip("/") or WIKIMEDIA
    if not url.lower().startswith(("http://", "https://")):
        raise HanvecError(
            f"HANVEC_DUMPS_URL must start with http:// or https://, not {shown(url)!r}. "
            "For a dump that is already on disk, set corpus.source to its path."
        )
    return url


def complete_dates() -> Iterator[str]:
    """The dates whose articles can be downloaded, newest first."""
    return (date for date in _listed_dates() if _parts(date))


def list_parts(date: str) -> list[Part]:
    """The files of that date's dump, in the order of their pages."""
    if parts := _parts(date):
        # Numbers compare as numbers: part 2 comes before part 10.
        return sorted(parts, key=lambda part: re.sub(r"\d+", lambda number: number[0].zfill(12), part.name))
    state = "is not complete yet" if date in _listed_dates() else "does not exist, or has expired"
    dates = ", ".join(complete_dates())
    cure = f"Set corpus.date to one of {dates}." if dates else "The site has no complete dump at all."
    raise HanvecError(f"the zhwiki dump of {date} on {shown(site())} {state}. {cure}")


def _listed_dates() -> list[str]:
    listings = "".join(read_page(site() + folder) or "" for folder in (CLASSIC, EXPORTS))
    links = re.findall(r"""href=["'](?:[^"'>]*/)?(\d{4})-?(\d\d)-?(\d\d)/?["']""", listings, re.IGNORECASE)
    return sorted({"".join(link) for link in links}, reverse=True)


def _parts(date: str) -> list[Part]:
    return _classic_parts(date) or _export_parts(date)


def _classic_parts(date: str) -> list[Part]:
    url = f"{site()}{CLASSIC}{date}/dumpstatus.json"
    page = read_page(url)
    if page is None:
        return []
    try:
        jobs = json.loads(page)["jobs"]
        for job in (jobs[name] for name in JOBS if name in jobs and jobs[name]["status"] == "done"):
            files = {name: file for name, file in job.get("files", {}).items() if _is_xml(name)}
            # Checksums are published a little after the files.
            if files and all(file.get("sha1") or file.get("md5") for file in files.values()):
                return [
                    Part(
                        f"{CLASSIC}{date}/{name}",
                        f"sha1:{file['sha1']}" if file.get("sha1") else f"md5:{file['md5']}",
                        int(file["size"]) if "size" in file else None,
                    )
                    for name, file in files.items()
                ]
    except (ValueError, KeyError, TypeError, AttributeError):
        warn(f"{shown(url)} is not a dump's status file, so that dump counts as incomplete")
    return []


def _export_parts(date: str) -> list[Part]:
    """The successor layout. Its list of checksums appears only when the export is complete."""
    folder = f"{EXPORTS}{date[:4]}-{date[4:6]}-{date[6:]}/xml/bzip2/"
    page = read_page(f"{site()}{folder}SHA256SUMS") or ""
    lines = re.findall(r"^([0-9a-fA-F]{64}) [ *]?(?:\./)?(\S+)", page, re.MULTILINE)
    return [Part(folder + name, f"sha256:{digest}") for digest, name in lines if _is_xml(name)]


def _is_xml(name: str) -> bool:
    """Leaves out the multistream indexes, which are `.txt`."""
    return bool(re.search(r"\.xml[\w-]*\.bz2$", name))
