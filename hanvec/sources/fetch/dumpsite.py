"""What Wikimedia's dump site, or a mirror of it, offers for zhwiki, in either of its two layouts."""

import datetime
import json
import os
import re
from dataclasses import dataclass
from typing import Any

from hanvec.errors import HanvecError, warn
from hanvec.sources.fetch.web import Refused, read_page, remote_size, shown

WIKIMEDIA = "https://dumps.wikimedia.org"
CLASSIC = "/zhwiki/"
EXPORTS = "/other/mediawiki_content_current/zhwiki/"
LAYOUTS = {"classic": CLASSIC, "export": EXPORTS}
# The export of a month is ready some days before its classic dump, which is smaller and worth the wait.
CLASSIC_IS_FRESH = datetime.timedelta(days=45)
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
    checksum: str  # empty where a mirror publishes none
    size: int | None = None
    articles: int | None = None  # if we take only so many from its start

    @property
    def name(self) -> str:
        name = re.split(r"[/\\]", self.path)[-1]
        return f"first-{self.articles}-of-{name}" if self.articles else name

    @property
    def layout(self) -> str:
        return "export" if self.path.startswith(EXPORTS) else "classic"


def site() -> str:
    url = os.environ.get("HANVEC_DUMPS_URL", "").strip().rstrip("/") or WIKIMEDIA
    if not url.lower().startswith(("http://", "https://")):
        raise HanvecError(
            f"HANVEC_DUMPS_URL must start with http:// or https://, not {shown(url)!r}. "
            "For a dump that is already on disk, set corpus.source to its path."
        )
    return url


def best_date() -> str | None:
    """Return the newest complete classic dump while that is fresh, or else the newest complete export."""
    listed = _listed_dates()
    classic = next((date for date in listed["classic"] if _parts(date, "classic")), None)
    for date in listed["export"]:
        if (
            classic
            and datetime.date.fromisoformat(date) - datetime.date.fromisoformat(classic) <= CLASSIC_IS_FRESH
        ):
            break
        if _parts(date, "export"):
            return date
    return classic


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
    listed, refusals = {}, []
    for layout, folder in LAYOUTS.items():
        try:
            listing = read_page(site() + folder) or ""
        except Refused as error:
            listing = ""
            refusals.append(error)
        link = r"""href=["'](?:[^"'>]*/)?(20\d\d)-?(0[1-9]|1[0-2])-?(0[1-9]|[12]\d|3[01])/?["']"""
        listed[layout] = sorted({"".join(date) for date in re.findall(link, listing, re.I)}, reverse=True)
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
    url = f"{site()}{CLASSIC}{date}/dumpstatus.json"
    page = read_page(url)
    if page is None:
        return []
    try:
        jobs = json.loads(page)["jobs"]
        done = [
            jobs[name].get("files", {}) for name in JOBS if name in jobs and jobs[name]["status"] == "done"
        ]
        found = [[_part(date, name, files[name]) for name in files if _is_xml(name)] for files in done]
    except (ValueError, KeyError, TypeError, AttributeError):
        warn(f"{shown(url)} is not a dump's status file, so that dump counts as incomplete")
        return []
    checked = [parts for parts in found if parts and all(part.checksum for part in parts)]
    if site() == WIKIMEDIA:  # it publishes the checksums a little after the files
        return checked
    return checked + [parts for parts in found if parts and parts not in checked]


def _part(date: str, name: str, file: dict[str, Any]) -> Part:
    checksum = next((f"{kind}:{file[kind]}" for kind in ("sha1", "md5") if file.get(kind)), "")
    return Part(f"{CLASSIC}{date}/{name}", checksum, int(file["size"]) if "size" in file else None)


def _export_parts(date: str) -> list[list[Part]]:
    """Return the files of the successor layout, whose checksums appear only when it is complete."""
    folder = f"{EXPORTS}{date[:4]}-{date[4:6]}-{date[6:]}/xml/bzip2/"
    page = read_page(f"{site()}{folder}SHA256SUMS") or ""
    lines = re.findall(r"^([0-9a-fA-F]{64}) [ *]?(?:\./)?(\S+)", page, re.MULTILINE)
    parts = [Part(folder + name, f"sha256:{digest}") for digest, name in lines if _is_xml(name)]
    return [parts] if parts else []


def _is_xml(name: str) -> bool:
    """Leaves out the multistream indexes, which are `.txt`."""
    return bool(re.search(r"\.xml[\w-]*\.bz2$", name))
