"""Where a word stands in a workspace's sources.

The shards of tokens are searched as they lie. That takes seconds, and an index would cost disk every month.
"""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hanvec.corpus.passages import Passage, quote
from hanvec.errors import HanvecError
from hanvec.io.files import read_json
from hanvec.io.funnel import MAIN, guards_of, read_funnel
from hanvec.io.shards import SEGMENTED, list_shards, read_places, read_shard_bytes
from hanvec.parallel import workers
from hanvec.text.tokenizer import Tokenizer

_THREADS = 8


@dataclass
class Usage:
    """A word in one source, counted before repeating and before `min_documents`."""

    source: str
    guards: list[str]
    min_documents: int | None
    count: int = 0
    documents: int = 0
    passages: list[Passage] = field(default_factory=list)


class _Hits(NamedTuple):
    shard: Path
    total: int
    paragraphs: np.ndarray  # each once
    documents: np.ndarray  # of each of those


def find_data(start: Path) -> Path:
    """The `data` folder of the workspace that holds `start`."""
    for folder in (start, *start.parents):
        if (folder / "data/encoded/corpus.json").is_file():
            return folder / "data"
        if (folder / "dvc.yaml").is_file():
            raise HanvecError(
                f"{folder} has no encoded corpus yet. Run `dvc repro encode` or `dvc pull` there."
            )
    raise HanvecError(f"{start} is not inside a hanvec workspace. Change to the one that made the model.")


def where(word: str, data: Path, limit: int = 5) -> tuple[str, list[Usage]]:
    """The word as the corpus spells it, and its use in each source, with up to `limit` passages from each.

    A word that is never one token is sought as the tokens into which it is cut, with spaces between them.
    """
    tokenizer, sources = _tokenizer(data), _sources(data)
    spelling = tokenizer.word(word)
    if not spelling:
        raise HanvecError("give a word to look for")
    found = [_usage(spelling, source, data, limit) for source in sources]
    pieces = tokenizer.tokens(word)
    if not any(usage.count for usage in found) and len(pieces) > 1 and "".join(pieces) == spelling:
        spelling = " ".join(pieces)
        found = [_usage(spelling, source, data, limit) for source in sources]
    return spelling, found


def passages(word: str, data: Path, limit: int = 5) -> list[Passage]:
    """Up to `limit` passages, from different documents. None is from a guarded source."""
    spelling, found = _tokenizer(data).word(word), list[Passage]()
    for source in _sources(data) if spelling else ():
        if source in private_sources(data):
            continue
        last = -1
        for hits in _search(spelling, data / "tokens" / source):
            chosen = _first_of_each_document(hits, last)[: limit - len(found)]
            found += quote(source, hits.shard, _segmented(data, source), chosen, spelling)
            last = hits.documents[-1]
            if len(found) >= limit:
                return found
    return found


def private_sources(data: Path) -> list[str]:
    """Return the sources that `passages` does not search."""
    sources = read_json(data / "encoded/corpus.json")["sources"]
    return [name for name, about in sources.items() if not about.get("public")]


def _tokenizer(data: Path) -> Tokenizer:
    folder = data / "encoded/text"
    return Tokenizer.load(folder, read_json(folder / "text.json"))


def _sources(data: Path) -> list[str]:
    """Those of the encoded corpus. `tokens` may also hold a source that has since been removed."""
    names = list(read_json(data / "encoded/corpus.json")["sources"])
    for name in names:
        if not list_shards(data / "tokens" / name):
            raise HanvecError(f"{data / 'tokens' / name} is missing. Run `dvc repro encode` or `dvc pull`.")
    return names


def _segmented(data: Path, source: str) -> Path:
    return data / SEGMENTED if source == MAIN else data / "tokens" / source / SEGMENTED


def _usage(spelling: str, source: str, data: Path, limit: int) -> Usage:
    guards = guards_of(*read_funnel(data / "tokens" / source).values())
    usage, last = Usage(source, list(guards), guards.get("min_documents", Counter()).get("least")), -1
    # Each document's first passage is preferred. Its later ones are quoted only if there is room.
    samples: list[tuple[bool, Path, int]] = []
    for hits in _search(spelling, data / "tokens" / source):
        firsts = _first_of_each_document(hits, last)
        usage.count += hits.total
        usage.documents += len(firsts)
        samples += ((False, hits.shard, number) for number in firsts[:limit])
        samples += (
            (True, hits.shard, n) for n in hits.paragraphs[:limit].tolist() if n not in firsts[:limit]
        )
        samples, last = sorted(samples)[:limit], hits.documents[-1]
    for shard in sorted({shard for _, shard, _ in samples}):
        numbers = sorted(number for _, other, number in samples if other == shard)
        usage.passages += quote(source, shard, _segmented(data, source), numbers, spelling)
    return usage


def _first_of_each_document(hits: _Hits, last: int) -> list[int]:
    return list(hits.paragraphs[np.diff(hits.documents, prepend=last) != 0].tolist())


def _search(spelling: str, folder: Path) -> Iterator[_Hits]:
    """The shards that hold the word, in order. Only a few are read ahead, since the caller may stop early."""
    shards, threads = list_shards(folder), min(workers(), _THREADS)
    search = partial(_search_shard, spelling.encode(errors="replace"))
    with ThreadPoolExecutor(threads) as pool:
        for start in range(0, len(shards), 4 * threads):
            yield from filter(None, pool.map(search, shards[start : start + 4 * threads]))


def _search_shard(word: bytes, shard: Path) -> _Hits | None:
    text = np.frombuffer(read_shard_bytes(shard), np.uint8)
    # In UTF-8 a character's last byte is its most varied one, so it leaves the fewest places to test.
    starts = np.flatnonzero(text[len(word) - 1 : -1] == word[-1])
    for offset, byte in enumerate(word[:-1]):
        starts = starts[text[starts + offset] == byte]
    # Before the first token, -1 is the shard's last line feed.
    starts = starts[(text[starts - 1] <= ord(" ")) & (text[starts + len(word)] <= ord(" "))]
    if not len(starts):
        return None
    if (places := read_places(shard)) is None:
        raise HanvecError(f"{shard.parent} does not record its documents. Run `dvc repro encode` again.")
    paragraphs = np.searchsorted(np.flatnonzero(text == ord("\n")), starts)
    paragraphs = paragraphs[np.diff(paragraphs, prepend=-1) != 0]
    return _Hits(shard, len(starts), paragraphs, places.documents_of_paragraphs()[paragraphs])
