"""The Wikipedia dumps that we keep: `STORE/dumps/DATE/` holds a dump's parts and our record of them."""

from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from hanvec.errors import HanvecError
from hanvec.io.files import read_json, write_json
from hanvec.sources.fetch.dumpsite import Part, best_date, list_parts, site
from hanvec.sources.fetch.head import download_head
from hanvec.sources.fetch.transfer import WrongBytes, bytes_in, download, leftovers, require_space
from hanvec.sources.fetch.web import Missing, remote_size, shown
from hanvec.sources.read.mediawiki import count_articles

RECORD = "hanvec-dump.json"
# Of a larger part of the export, we download only the start if at most so many articles are wanted.
HEAD_FROM_BYTES = 1 << 20
HEAD_ARTICLES = 100_000


@dataclass
class _Record:
    parts: list[Part]  # as the site listed them, so that a stored dump needs no network and never expires
    ours: list[str]  # the files that we downloaded, which are all that `prune` may delete

    @classmethod
    def read(cls, folder: Path) -> "_Record":
        try:
            record = read_json(folder / RECORD)
            return cls([Part(**part) for part in record["parts"]], record["ours"])
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return cls([], [])

    def write(self, folder: Path) -> None:
        write_json(folder / RECORD, asdict(self))


def newest_date() -> str:
    """Return the date of the newest complete dump, as YYYYMMDD. A fresh classic dump comes first."""
    if date := best_date():
        return date
    raise HanvecError(
        f"{shown(site())} lists no complete zhwiki dump. HANVEC_DUMPS_URL can name a mirror: "
        "give the address of the folder that holds zhwiki/."
    )


def fetch_dump(date: str, store: Path, max_articles: int | None, layout: str | None = None) -> list[Part]:
    """Put the dump in the store, or as many of its parts as hold `max_articles`, and return those."""
    folder = store / "dumps" / date
    stored = stored_parts(date, store, layout)
    try:
        return _take(stored or list_parts(date, layout), folder, max_articles)
    except (Missing, WrongBytes):
        # Since we last asked, the dump may have expired, or been published anew.
        if not stored or (parts := list_parts(date, layout)) == stored:
            raise
    return _take(parts, folder, max_articles)


def stored_parts(date: str, store: Path, layout: str | None = None) -> list[Part]:
    """Return the parts of that date's dump as the site once listed them, or none."""
    return [part for part in _Record.read(store / "dumps" / date).parts if layout in (None, part.layout)]


def dump_size(date: str | None, store: Path, layout: str | None = None) -> int:
    """Return the bytes of a dump as the site states them, or 0 if it will not say."""
    with suppress(HanvecError):  # the download will say what is wrong
        date = date or newest_date()
        parts = stored_parts(date, store, layout) or list_parts(date, layout)
        return sum(_size(part, store / "dumps" / date) for part in parts)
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
        record = _Record.read(folder)
        for name in {*record.ours, *(part.name for part in record.parts)}:
            for file in leftovers(folder / name):
                file.unlink(missing_ok=True)
        for name in [*record.ours, RECORD]:
            (folder / name).unlink(missing_ok=True)
        with suppress(OSError):  # someone's own files are still in it
            folder.rmdir()
    return sorted(folder.name for folder in old)


def _take(parts: list[Part], folder: Path, max_articles: int | None) -> list[Part]:
    _Record(parts, _Record.read(folder).ours).write(folder)
    if max_articles is None:
        _require_space(parts, folder)
    taken = []
    for part in parts:
        taken.append(_needed_of(part, folder, max_articles))
        file = _download(taken[-1], folder)
        if max_articles is not None and len(taken) < len(parts):
            max_articles -= count_articles(file, max_articles)
            if max_articles <= 0:
                break
    return taken


def _needed_of(part: Part, folder: Path, articles: int | None) -> Part:
    """Return the part, or only its start where that saves much."""
    if part.layout == "classic" or articles is None or articles > HEAD_ARTICLES:
        return part
    head = replace(part, articles=articles)
    if (folder / head.name).exists():
        return head
    if (folder / part.name).exists() or 0 < (remote_size(site() + part.path) or 0) < HEAD_FROM_BYTES:
        return part
    return head


def _size(part: Part, folder: Path) -> int:
    return part.size or bytes_in(folder / part.name) or remote_size(site() + part.path) or 0


def _require_space(parts: list[Part], folder: Path) -> None:
    """Refuse now what would otherwise fail at the last part, an hour from now."""
    missing = [part for part in parts if not part.articles and not (folder / part.name).exists()]
    needed = sum(_size(part, folder) - bytes_in(leftovers(folder / part.name)[0]) for part in missing)
    folder.mkdir(parents=True, exist_ok=True)
    require_space(folder, needed, f"the dump of {folder.name}")


def _download(part: Part, folder: Path) -> Path:
    file, record = folder / part.name, _Record.read(folder)
    if not file.exists() and part.name not in record.ours:
        _Record(record.parts, [*record.ours, part.name]).write(folder)
    if part.articles:
        download_head(site() + part.path, file, part.articles)
    elif part.checksum or not file.exists():  # without a checksum, nothing could show it to be damaged
        download(site() + part.path, file, part.checksum, part.size)
    return file
