"""Extract plain paragraphs from a source's files."""

import codecs
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from hanvec.io.compression import read_bytes
from hanvec.io.files import staged
from hanvec.io.funnel import MAIN, Tally, write_funnel
from hanvec.io.places import Batch
from hanvec.io.shards import require_text, write_shards
from hanvec.parallel import ordered_map
from hanvec.privacy.forget import ForgetList
from hanvec.progress import progress
from hanvec.sources.batches import Cleaned, Cleaner, group_pages
from hanvec.sources.deduplicate import Seen
from hanvec.sources.paragraphs import load_cleaner
from hanvec.sources.read.formats import read_pages
from hanvec.sources.read.mediawiki import is_plain_export, split_export
from hanvec.sources.resume import checkpoints, clean_pieces
from hanvec.sources.settings import SourceSettings
from hanvec.text.hints import without_hints
from hanvec.text.letters import count_in_lines
from hanvec.text.settings import ConvertSettings

# How many bytes of a dump's XML a worker takes at a time.
PIECE = 3_000_000


def extract(
    files: list[Path],
    out: Path,
    settings: SourceSettings,
    name: str = MAIN,
    *,
    work: Path | None = None,
    root: Path | None = None,
    convert: ConvertSettings | None = None,
    forget: ForgetList | None = None,
) -> Tally:
    """Write a folder of shards. `name` is the source's name in the funnel.

    With `work`, a folder for this source alone, a killed extraction of a dump goes on where it stopped.
    The settings' relative paths start at `root`. `convert` is the conversion that will follow, and
    `forget` the names to remove, by default those of the source's own list.
    """
    tally = Tally("extract")
    cleaner = Cleaner.of(files, settings, forget, convert, root, hints=True)
    cleaner.start(tally)
    with cleaner.messages(name, files), staged(out) as folder:
        folder.mkdir()
        with checkpoints(work, files, cleaner) as store:
            write_shards(folder, _batches(files, cleaner, tally, store))
        require_text(tally)
        write_funnel(folder, {name: [tally]})
    return tally


def paragraphs(
    files: list[Path],
    settings: SourceSettings,
    tally: Tally,
    hints: bool = False,
    *,
    root: Path | None = None,
    convert: ConvertSettings | None = None,
    forget: ForgetList | None = None,
) -> Iterator[Batch]:
    """Yield the paragraphs in order, in batches. `tally` is complete once they have all been taken.

    With `hints` they carry what their page says about conversion. The rest is as for `extract`.
    """
    cleaner = Cleaner.of(files, settings, forget, convert, root, hints)
    cleaner.start(tally)
    yield from _batches(files, cleaner, tally)


def _reads_in_pieces(settings: SourceSettings) -> bool:
    """Whether a piece of an export can be read with no knowledge of the pages before it."""
    is_utf8 = codecs.lookup(settings.encoding or "utf-8").name == "utf-8" and settings.errors == "strict"
    return is_utf8 and not (settings.max_articles or settings.format or settings.document)


def _batches(files: list[Path], cleaner: Cleaner, tally: Tally, store: Path | None = None) -> Iterator[Batch]:
    settings = cleaner.settings
    is_dump = all(file.is_file() and is_plain_export(file) for file in files)
    if is_dump:
        load_cleaner()
    with progress("extract", sum(file.stat().st_size for file in files), "B") as advance:
        if is_dump and _reads_in_pieces(settings):
            tally.taken["files"] = tally.given["files"] = len(files)
            pieces = (piece for f in files for piece in split_export(read_bytes(f, advance), f, PIECE))
            cleaned = clean_pieces(pieces, cleaner, store)
        else:
            pages = islice(read_pages(files, settings, tally, advance), settings.max_articles)
            cleaned = ordered_map(cleaner, group_pages(pages))
        yield from _deduplicated(cleaned, settings.deduplicate, tally)


def _deduplicated(cleaned: Iterable[Cleaned], deduplicate: bool, tally: Tally) -> Iterator[Batch]:
    """Yield the batches without repeated paragraphs, and with their documents numbered through the source."""
    seen, last_document = Seen(), 0
    for part in cleaned:
        tally.add(part.tally)
        documents = [last_document + number for number in part.batch.places.documents]
        batch = Batch(part.batch, replace(part.batch.places, documents=documents))
        last_document = documents[-1]
        if deduplicate and len(new := seen.admit(part.keys)) < len(batch):
            repeats = [without_hints(batch[n]) for n in np.delete(np.arange(len(batch)), new).tolist()]
            lost = {"paragraphs": len(repeats), "characters": count_in_lines(repeats)}
            tally.drop("repeated paragraphs", repeats[0], **lost)
            tally.given.subtract(lost)
            batch = Batch((batch[number] for number in new.tolist()), batch.places.keeping(new))
        if batch:
            yield batch
