"""From a source's settings to the files that hold its text."""

import hashlib
import re
import shutil
from contextlib import AbstractContextManager
from dataclasses import asdict
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from hanvec.errors import HanvecError
from hanvec.io.files import read_json, staged, write_json
from hanvec.io.funnel import public_key
from hanvec.privacy.messages import filtered_messages
from hanvec.sources.fetch.local import list_files
from hanvec.sources.fetch.starter import write_starter
from hanvec.sources.fetch.urls import shown
from hanvec.sources.settings import SourceSettings

MANIFEST = "manifest.json"
FILES = "files"


def fetch(
    settings: SourceSettings, out: Path, store: Path, date: str | None = None, layout: str | None = None
) -> None:
    """Write the folder `out`. Dumps, and transfers that are unfinished, stay in `store`.

    `out` holds a manifest, and for the starter corpus or a URL the files themselves. A dump's manifest has
    its date and checksums, so `out` changes just when the text does, and nobody stores 3 GB twice.
    """
    manifest: dict[str, Any] = {"kind": settings.kind}
    with staged(out) as folder:
        (folder / FILES).mkdir(parents=True)
        if settings.kind == "zhwiki":
            from hanvec.sources.fetch.dumps import fetch_dump
            from hanvec.sources.fetch.dumpsite import newest_date

            date = date or newest_date()
            parts = fetch_dump(date, store, settings.max_articles, layout)
            manifest |= {"date": date, "layout": parts[0].layout, "parts": [asdict(part) for part in parts]}
        elif settings.kind == "starter":
            write_starter(folder / FILES)
        elif settings.kind == "url":
            _fetch_url(settings.source, folder / FILES, store, settings.format == "html")
        write_json(folder / MANIFEST, manifest)


def source_files(settings: SourceSettings, out: Path, store: Path, root: Path) -> list[Path]:
    """Return the files to extract, given `fetch`'s `out`. Parts of a dump that `store` lacks are fetched."""
    if settings.kind == "local":
        return list_files(root / Path(settings.source).expanduser())
    if settings.kind == "zhwiki":
        from hanvec.sources.fetch.dumps import part_files
        from hanvec.sources.fetch.dumpsite import Part

        manifest = read_json(out / MANIFEST)
        return part_files([Part(**part) for part in manifest["parts"]], manifest["date"], store)
    return sorted((out / FILES).iterdir())


def withheld_messages(settings: SourceSettings, name: str, root: Path) -> AbstractContextManager[None]:
    """Return a context whose warnings and errors do not show where a private source's files are."""
    place = (
        shown(settings.source) if settings.kind == "url" else str(root / Path(settings.source).expanduser())
    )
    # A file below the source's folder is named up to where the message goes on.
    pattern = re.compile(re.escape(place) + r"(/.*?(?=: |$))?")
    note = f"(Its path is withheld, since {public_key(name)} is not true.)"
    return filtered_messages(lambda text: text if settings.public else pattern.sub("the source", text), note)


def _fetch_url(url: str, folder: Path, store: Path, is_page_wanted: bool) -> None:
    from hanvec.sources.fetch.transfer import download

    # The file keeps its name, whose suffixes tell its format, less what some file system would refuse.
    name = re.sub(r"[^\w.-]", "_", unquote(shown(url).rpartition("/")[2]))[-60:].lstrip(".") or "corpus"
    transfer = store / "transfers" / hashlib.sha256(url.encode()).hexdigest()[:16]
    download(url, transfer / name)
    shutil.move(transfer / name, folder / name)
    shutil.rmtree(transfer)
    with (folder / name).open("rb") as opened:
        is_page = re.match(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html)", opened.read(1024), re.IGNORECASE)
    if is_page and not is_page_wanted:
        raise HanvecError(
            f"{shown(url)} is a web page, not a corpus file. Give the file's direct (raw) address; "
            "if it needs a login, download it yourself and give its path. "
            "If the page itself is the text, set `format: html`."
        )
