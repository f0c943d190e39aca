"""What Wikimedia's dump site, or a mirror of it, offers for zhwiki, in either of its two layouts."""

import datetime
import json
import os
import re
from dataclasses import dataclass
from typing import Any

from hanvec.errors import HanvecError, warn
from hanvec.sources.fetch.urls import shown
from hanvec.sources.fetch.web import Refused, read_page, remote_size

WIKIMEDIA = "https://dumps.wikimedia.org"
LAYOUTS = {"classic": "/zhwiki/", "export": "/other/mediawiki_content_current/zhwiki/"}
# The export of a month is ready some days before its classic dump, which is smaller and worth the wait.
CLASSIC_IS_FRESH = datetime.timedelta(days=45)
# All hold the same pages. Parts let `max_articles` stop early, and multistream files decompress in parallel.
JOBS = (
    "articlesmultistreamdump",
    "articlesdump",
    "articlesmultistreamdumprecombine",
    "articlesdumprecombine",
)
# The multistream indexes, which are left out, are `.txt`.
_XML = re.compile(r"\.xml[\w-]*\.bz2$")


@dataclass(frozen=True)
class Part:
    """One file of a dump. Its `path` is from the site's root, so it holds on any mirror."""

    path: str
    checksum: str  # empty where a mirror publishes none
    size: int | None = None
    articles: int | None = None  # if we take only so many from its start

    @property
    def name(self) -> str:
        name = re.split(r"[/\\]", self.path)[-1]
        return f"first-{self.articles}-of-{name}" if self.articles else name

    @property
    def layout(self) -> str:
        return "export" if self.path.startswith(LAYOUTS["export"]) else "classic"


def site() -> str:
    url = os.environ.get("HANVEC_DUMPS_URL", "").strip().rstrip("/") or WIKIMEDIA
    if not url.lower().startswith(("http://", "https://")):
        raise HanvecError(
            f"HANVEC_DUMPS_URL must start with http:// or https://, not {shown(url)!r}. "
            "For a dump that is already on disk, set corpus.source to its path."
        )
    return url


def newest_date() -> str:
    """Return the date of the newest complete dump, as YYYYMMDD. A fresh classic dump comes first."""
    listed, day = _listed_dates(), datetime.date.fromisoformat
    classic = next((date for date in listed["classic"] if _parts(date, "classic")), None)
    later = [date for date in listed["export"] if not classic or day(date) - day(classic) > CLASSIC_IS_FRESH]
    if newest := next((date for date in later if _parts(date, "export")), classic):
        return newest
    raise HanvecError(
        f"{shown(site())} lists no complete zhwiki dump. HANVEC_DUMPS_URL can name a mirror: "
        "give the address of the folder that holds zhwiki/."
    )


def list_parts(date: str, layout: str | None = None) -> list[Part]:
    """Return the files of that date's dump, in the order of their pages. The classic layout is preferred."""
    layouts = [layout] if layout else list(LAYOUTS)
    for choice in layouts:
        if parts := _parts(date, choice):
            return sorted(parts, key=_in_order)
    listed = _listed_dates()
    is_listed = any(date in listed[choice] for choice in layouts)
    state = "is not complete yet" if is_listed else "does not exist, or has expired"
    complete = {one for choice in listed for one in listed[choice] if _parts(one, choice)}
    dates = ", ".join(sorted(complete, reverse=True))
    cure = f"Set corpus.date to one of {dates}." if dates else "The site has no complete dump at all."
    if layout:
        state += f" (corpus.layout is {layout})"
    raise HanvecError(f"the zhwiki dump of {date} on {shown(site())} {state}. {cure}")


def _in_order(part: Part) -> str:
    """Numbers compare as numbers: part 2 comes before part 10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), part.name)


def _listed_dates() -> dict[str, list[str]]:
    """Return each layout's dates, newest first. A mirror may carry only one layout, and forbid the other."""
    listed, refusals = {layout: list[str]() for layout in LAYOUTS}, []
    link = r"""href=["'](?:[^"'>]*/)?(20\d\d)-?(0[1-9]|1[0-2])-?(0[1-9]|[12]\d|3[01])/?["']"""
    for layout, folder in LAYOUTS.items():
        try:
            dates = map("".join, re.findall(link, read_page(site() + folder), re.IGNORECASE))
            listed[layout] = sorted(set(dates), reverse=True)
        except Refused as error:
            refusals.append(error)
    for refusal in refusals:
        if not any(listed.values()):
            raise refusal
        warn(f"{refusal}. Going on with the rest of the site.")
    return listed


def _parts(date: str, layout: str) -> list[Part]:
    """Return the first set of files that holds the whole dump and is really there, or none."""
    try:
        for parts in _classic_parts(date) if layout == "classic" else _export_parts(date):
            # A mirror may copy the list before the files, or carry only some of them.
            if absent := next((p for p in parts if not _is_served(p)), None):
                warn(f"{shown(site())} lists {absent.name}, but does not have all of it. Looking further.")
                continue
            if not all(part.checksum for part in parts):
                warn(f"{shown(site())} gives no checksums for the dump of {date}, so only sizes are checked")
            return parts
    except Refused as error:
        warn(f"{error}. Looking further.")
    return []


def _is_served(part: Part) -> bool:
    size = remote_size(site() + part.path)
    return size is None or size >= (part.size or 1)


def _classic_parts(date: str) -> list[list[Part]]:
    """Return the files of each finished job, those with checksums first."""
    folder = f"{LAYOUTS['classic']}{date}/"
    page = read_page(f"{site()}{folder}dumpstatus.json")
    try:
        jobs = json.loads(page)["jobs"] if page else {}
        done = [
            jobs[name].get("files", {}) for name in JOBS if name in jobs and jobs[name]["status"] == "done"
        ]
        found = [[_part(folder + name, files[name]) for name in filter(_XML.search, files)] for files in done]
    except (ValueError, KeyError, TypeError, AttributeError):
        warn(f"{shown(site())}{folder}dumpstatus.json is no status file, so that dump counts as incomplete")
        return []
    checked = [parts for parts in found if parts and all(part.checksum for part in parts)]
    unchecked = [parts for parts in found if parts and parts not in checked]
    # Wikimedia publishes the checksums a little after the files, and they are worth the wait.
    return checked if site() == WIKIMEDIA else checked + unchecked


def _part(path: str, file: dict[str, Any]) -> Part:
    checksum = next((f"{kind}:{file[kind]}" for kind in ("sha1", "md5") if file.get(kind)), "")
    return Part(path, checksum, int(file["size"]) if "size" in file else None)


def _export_parts(date: str) -> list[list[Part]]:
    """Return the files of the successor layout, whose checksums appear only when it is complete."""
    folder = f"{LAYOUTS['export']}{date[:4]}-{date[4:6]}-{date[6:]}/xml/bzip2/"
    lines = re.findall(r"(?m)^([0-9a-fA-F]{64}) [ *]?(?:\./)?(\S+)", read_page(f"{site()}{folder}SHA256SUMS"))
    parts = [Part(folder + name, f"sha256:{digest}") for digest, name in lines if _XML.search(name)]
    return [parts] if parts else []
