"""From a source's files to plain paragraphs."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from hanvec.corpus.deduplicate import Seen, fingerprints
from hanvec.corpus.paragraphs import split_page
from hanvec.corpus.read.formats import read_pages
from hanvec.corpus.read.page import Page
from hanvec.corpus.settings import SourceSettings
from hanvec.io.files import staged
from hanvec.io.funnel import MAIN, Tally, write_funnel
from hanvec.io.shards import pack, require_text, shard_path
from hanvec.parallel import ordered_map
from hanvec.progress import progress

# About how many characters go to a worker at a time. What is left of them makes one shard.
BATCH = 1_000_000


def extract(files: list[Path], out: Path, settings: SourceSettings, name: str = MAIN) -> Tally:
    """Write a folder of shards. `name` is the source's name in the funnel."""
    tally = Tally("extract")
    with staged(out) as folder:
        folder.mkdir()
        for number, batch in enumerate(paragraphs(files, settings, tally)):
            shard_path(folder, number).write_bytes(pack(batch))
        require_text(tally)
        write_funnel(folder, {name: [tally]})
    return tally


def paragraphs(files: list[Path], settings: SourceSettings, tally: Tally) -> Iterator[list[str]]:
    """The paragraphs in order, in batches. `tally` is complete once they have all been taken."""
    seen = Seen()
    with progress("extract", sum(file.stat().st_size for file in files), "B") as advance:
        pages = islice(read_pages(files, settings, tally, advance), settings.max_articles)
        for batch, keys, counts in ordered_map(partial(_split, settings.deduplicate), _batches(pages)):
            tally.add(counts)
            size = _characters(batch)
            if settings.deduplicate:
                batch, before = [batch[place] for place in seen.admit(keys).tolist()], size
                size = _characters(batch)
                tally.drop("repeated paragraphs", paragraphs=len(keys) - len(batch), characters=before - size)
            tally.given.update(paragraphs=len(batch), characters=size)
            if batch:
                yield batch


def _batches(pages: Iterable[Page]) -> Iterator[list[Page]]:
    batch, size = [], 0
    for page in pages:
        batch.append(page)
        if (size := size + len(page.text) + 10) >= BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _split(deduplicate: bool, pages: list[Page]) -> tuple[list[str], np.ndarray, Tally]:
    tally = Tally("extract")
    found = [paragraph for page in pages for paragraph in split_page(page, tally)]
    return found, fingerprints(found if deduplicate else []), tally


def _characters(batch: list[str]) -> int:
    return sum(len(paragraph) - paragraph.count(" ") for paragraph in batch)
