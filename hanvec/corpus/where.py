"""Where a word stands in a workspace's sources.

The shards of tokens are searched as they lie. That takes seconds, and an index would cost disk every month.
"""

import math
import re
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hanvec.corpus.passages import Passage, quote
from hanvec.errors import HanvecError
from hanvec.io.files import read_json
from hanvec.io.funnel import MAIN, Tally
from hanvec.io.shards import SEGMENTED, list_shards, read_places, read_shard_bytes, scan_shards
from hanvec.text.convert import convert
from hanvec.text.tokenizer import Tokenizer

# `passages` judges a source's share by this many bytes of its shards, if they hold enough passages.
_SAMPLED = 20_000_000
_FOLDER = re.compile(r"^(?:[/~]|\.\./|[A-Za-z]:/)(?:[^,]*/)?")


@dataclass
class Occurrences:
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
    """Return the `data` folder of the workspace that holds `start`."""
    for folder in (start, *start.parents):
        if (folder / "data/encoded/corpus.json").is_file():
            return folder / "data"
        if (folder / "dvc.yaml").is_file():
            raise HanvecError(
                f"{folder} has no encoded corpus yet. Run `dvc repro encode` or `dvc pull` there."
            )
    raise HanvecError(f"{start} is not inside a hanvec workspace. Change to the one that made the model.")


def where(word: str, data: Path, limit: int = 5) -> tuple[str, list[Occurrences]]:
    """Return the word as the corpus spells it, and each source's counts with up to `limit` passages.

    A phrase is sought as the tokens into which it is cut, and comes back with spaces between them.
    """
    if not word.strip():
        raise HanvecError("give a word to look for")
    # Conversion goes by context, so 乾 and 於 are tokens too. A longer word is meant in either script.
    return _find(word, data, list(_sources(data)), limit, len(word) == 1, math.inf)


def passages(word: str, data: Path, limit: int = 5) -> list[Passage]:
    """Return up to `limit` passages from the public sources, each in proportion to its share of the word."""
    public = [name for name, about in _sources(data).items() if about.get("public")]
    if not word.strip() or not public:
        return []
    _, found = _find(word, data, public, limit, True, _SAMPLED if len(public) > 1 else 0)
    ranked = [
        ((rank + 0.5) / one.count, passage) for one in found for rank, passage in enumerate(one.passages)
    ]
    chosen = [passage for _, passage in sorted(ranked, key=lambda pair: pair[0])[:limit]]
    # A source that lies outside the workspace is named without its folders.
    return [passage._replace(place=_FOLDER.sub("", passage.place)) for passage in chosen]


def private_sources(data: Path) -> list[str]:
    """Return the sources that `passages` does not search."""
    return [name for name, about in _sources(data).items() if not about.get("public")]


def _sources(data: Path) -> dict[str, Any]:
    """Return what the encoded corpus says of each source. `tokens` may also hold a removed one."""
    return dict(read_json(data / "encoded/corpus.json")["sources"])


def _find(
    word: str, data: Path, sources: list[str], limit: int, as_written: bool, sampled: float
) -> tuple[str, list[Occurrences]]:
    """Seek one token, or else a phrase. With `as_written`, a word of the vocabulary is not converted."""
    tokenizer = Tokenizer.open(data / "encoded/text")
    spelling, entry = tokenizer.word(word), f"\n{word}\t".encode(errors="replace")
    if as_written and spelling != word and entry in b"\n" + (data / "encoded/vocab.tsv").read_bytes():
        spelling = word
    found = [_occurrences(spelling, source, data, limit, sampled) for source in sources]
    (phrase,) = tokenizer.step("segment")(
        [convert(tokenizer.settings.convert, " ".join(word.split()))], Tally("")
    )
    if any(one.count for one in found) or " " not in phrase:
        return spelling, found
    return phrase, [_occurrences(phrase, source, data, limit, sampled) for source in sources]


def _occurrences(spelling: str, source: str, data: Path, limit: int, sampled: float) -> Occurrences:
    """Count a word in one source. Past `sampled` bytes and `limit` documents, the rest is estimated."""
    segmented = data / SEGMENTED if source == MAIN else data / "tokens" / source / SEGMENTED
    # A phrase's tokens must be adjacent before the filter, which drops the punctuation between clauses.
    folder = segmented if " " in spelling and segmented.exists() else data / "tokens" / source
    sizes = {shard: shard.stat().st_size for shard in list_shards(folder)}
    if not sizes:
        raise HanvecError(f"data/tokens/{source} is missing. Run `dvc repro encode` or `dvc pull`.")
    guards = _sources(data)[source].get("guards", {})
    found, last = Occurrences(source, list(guards), guards.get("min_documents", {}).get("least")), -1
    # Each document's first passage is preferred. Its later ones are quoted only if there is room.
    samples: list[tuple[bool, Path, int]] = []
    search = partial(_search_shard, spelling.encode(errors="replace").lower())
    for hits in filter(None, scan_shards(search, list(sizes))):
        firsts = hits.paragraphs[np.diff(hits.documents, prepend=last) != 0].tolist()
        found.count += hits.total
        found.documents += len(firsts)
        later = set(hits.paragraphs[:limit].tolist()).difference(firsts[:limit])
        samples += [(False, hits.shard, n) for n in firsts[:limit]] + [(True, hits.shard, n) for n in later]
        samples, last = sorted(samples)[:limit], hits.documents[-1]
        searched = sum(size for shard, size in sizes.items() if shard <= hits.shard)
        if found.documents >= limit and searched >= sampled:
            found.count = round(found.count * sum(sizes.values()) / searched)
            break
    for shard in sorted({shard for _, shard, _ in samples}):
        numbers = sorted(number for _, other, number in samples if other == shard)
        found.passages += quote(source, shard, segmented, numbers, spelling)
    return found


def _search_shard(word: bytes, shard: Path) -> _Hits | None:
    data = read_shard_bytes(shard)
    text = np.frombuffer(data.lower() if word.islower() else data, np.uint8)
    # In UTF-8 a character's last byte is its most varied one, so it leaves the fewest places to test.
    starts = np.flatnonzero(text[len(word) - 1 : -1] == word[-1])
    for offset, byte in enumerate(word[:-1]):
        starts = starts[text[starts + offset] == byte]
    # Before the first token, -1 is the shard's last line feed.
    starts = starts[(text[starts - 1] <= ord(" ")) & (text[starts + len(word)] <= ord(" "))]
    if not len(starts):
        return None
    paragraphs = np.searchsorted(np.flatnonzero(text == ord("\n")), starts)
    paragraphs = paragraphs[np.diff(paragraphs, prepend=-1) != 0]
    return _Hits(shard, len(starts), paragraphs, read_places(shard).documents_of_paragraphs()[paragraphs])
