"""The Wikipedia dumps that we keep: `STORE/dumps/DATE/` holds a dump's parts and our record of them."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel

from hanvec.errors import HanvecError
from hanvec.io.files import write_json
from hanvec.sources.fetch.dumpsite import Part, list_parts, newest_date, site
from hanvec.sources.fetch.head import save_head
from hanvec.sources.fetch.transfer import WrongBytes, bytes_in, download, leftovers, require_space
from hanvec.sources.fetch.web import Missing, get, remote_size
from hanvec.sources.read.mediawiki import count_articles

RECORD = "hanvec-dump.json"
# Of a larger part of the export, we download only the start if at most so many articles are wanted.
HEAD_FROM_BYTES = 1 << 20
HEAD_ARTICLES = 100_000


class _Record(BaseModel):
    parts: list[
        Part
    ] = []  # as the site listed them, so that a stored dump needs no network and never expires
    ours: list[str] = []  # the files that we downloaded, which are all that `prune` may delete


def fetch_dump(date: str, store: Path, max_articles: int | None, layout: str | None = None) -> list[Part]:
    """Put the dump in the store, or as many of its parts as hold `max_articles`, and return those."""
    folder = store / "dumps" / date
    stored = _stored_parts(folder, layout)
    try:
        return _take(stored or list_parts(date, layout), folder, max_articles)
    except (Missing, WrongBytes):
        # Since we last asked, the dump may have expired, or been published anew.
        if not stored or (parts := list_parts(date, layout)) == stored:
            raise
    return _take(parts, folder, max_articles)


def dump_size(date: str | None, store: Path, layout: str | None = None) -> int:
    """Return the bytes of a dump as the site states them, or 0 if it will not say."""
    with suppress(HanvecError):  # the download will say what is wrong
        folder = store / "dumps" / (date or newest_date())
        return sum(
            _size(part, folder) for part in _stored_parts(folder, layout) or list_parts(folder.name, layout)
        )
    return 0


def part_files(parts: list[Part], date: str, store: Path) -> list[Path]:
    """Return where these parts lie, after fetching any that the store lacks or holds damaged."""
    folder = store / "dumps" / date
    try:
        _require_space(parts, folder)
        return [_download(part, folder) for part in parts]
    except Missing:
        list_parts(date, parts[0].layout)  # its message for an expired dump names the dates that exist
        raise


def prune(store: Path, keep: int, protect: str | None) -> list[str]:
    """Delete what we downloaded of all dumps but the newest `keep` and `protect`. Returns their dates."""
    folders = sorted((record.parent for record in store.glob(f"dumps/*/{RECORD}")), reverse=True)
    old = [folder for folder in folders[keep:] if folder.name != protect]
    for folder in old:
        record = _read_record(folder)
        names = {*record.ours, *(part.name for part in record.parts)}
        unfinished = [file for name in names for file in leftovers(folder / name)]
        for file in (*unfinished, *(folder / name for name in record.ours), folder / RECORD):
            file.unlink(missing_ok=True)
        with suppress(OSError):  # someone's own files are still in it
            folder.rmdir()
    return sorted(folder.name for folder in old)


def _read_record(folder: Path) -> _Record:
    try:
        return _Record.model_validate_json((folder / RECORD).read_bytes())
    except (FileNotFoundError, ValueError):
        return _Record()


def _stored_parts(folder: Path, layout: str | None) -> list[Part]:
    """Return the parts of a dump as the site once listed them, or none."""
    return [part for part in _read_record(folder).parts if layout in (None, part.layout)]


def _take(parts: list[Part], folder: Path, articles: int | None) -> list[Part]:
    """Record a dump's parts, and download and return those that hold so many articles, or else all."""
    write_json(folder / RECORD, _Record(parts=parts, ours=_read_record(folder).ours).model_dump())
    if articles is None:
        _require_space(parts, folder)
    taken = []
    for part in parts:
        taken.append(_needed_of(part, folder, articles))
        file = _download(taken[-1], folder)
        if articles and len(taken) < len(parts):
            articles -= count_articles(file, articles)
        if articles == 0:
            break
    return taken


def _needed_of(part: Part, folder: Path, articles: int | None) -> Part:
    """Return the part, or only its start where that saves much."""
    if part.layout == "classic" or articles is None or articles > HEAD_ARTICLES:
        return part
    head = replace(part, articles=articles)
    if (folder / head.name).exists():
        return head
    return part if (folder / part.name).exists() or 0 < _size(part, folder) < HEAD_FROM_BYTES else head


def _size(part: Part, folder: Path) -> int:
    return part.size or bytes_in(folder / part.name) or remote_size(site() + part.path) or 0


def _require_space(parts: list[Part], folder: Path) -> None:
    """Refuse now what would otherwise fail at the last part, an hour from now."""
    missing = [part for part in parts if not part.articles and not (folder / part.name).exists()]
    needed = sum(_size(part, folder) - bytes_in(leftovers(folder / part.name)[0]) for part in missing)
    folder.mkdir(parents=True, exist_ok=True)
    require_space(folder, needed, f"the dump of {folder.name}")


def _download(part: Part, folder: Path) -> Path:
    file, record, articles = folder / part.name, _read_record(folder), part.articles
    if not file.exists() and part.name not in record.ours:
        write_json(folder / RECORD, record.model_dump() | {"ours": [*record.ours, part.name]})
    if articles and not file.exists():
        get(site() + part.path, lambda response: save_head(response, file, articles))
    # Without a checksum, nothing could show a stored file to be damaged.
    elif not articles and (part.checksum or not file.exists()):
        download(site() + part.path, file, part.checksum, part.size)
    return file
