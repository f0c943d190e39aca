"""Roughly how much disk and memory the coming stages need, so that a run stops now and not hours in."""

import hashlib
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
from ruamel.yaml import YAML, YAMLError

from hanvec.errors import HanvecError, warn
from hanvec.io.files import readable_size
from hanvec.layout import INPUTS, home, user_path, work
from hanvec.sources.fetch.local import list_files
from hanvec.sources.settings import SourceSettings
from hanvec.train.settings import ModelSettings
from hanvec.workspace import params
from hanvec.workspace.schema import Params

# The figures are on the low side, since a run that would have fitted must not be stopped.
WIKIPEDIA_BYTES = 3_100_000_000
BYTES_A_TOKEN = {".txt": 7, ".md": 8, ".csv": 8, ".tsv": 8, ".jsonl": 8, ".json": 10, ".xml": 36}
OTHER_BYTES_A_TOKEN = 200
COMPRESSED, COMPRESSION = (".bz2", ".gz", ".xz", ".zst", ".zip"), 3.5
TOKENS_AN_ARTICLE = 200
# The bytes that each stage writes for a token of the corpus.
TEXT_STAGES = {"download": 0, "extract": 2.5, "convert": 2.5, "segment": 2.8, "filter": 2.3, "encode": 4.2}
# What GloVe keeps on disk while it trains. Most pairs of words come again, and are stored once.
BYTES_A_PAIR = 1.5


@dataclass(frozen=True)
class Needs:
    disk: float
    memory: float


def require_room(settings: Params) -> None:
    """Stop if the models of a refresh cannot be made, and warn if the others cannot."""
    if os.environ.get("HANVEC_SKIP_ESTIMATE"):
        return
    room = Needs(shutil.disk_usage(home()).free, memory_limit())
    tokens, download = corpus_size(settings)
    pending = _pending_stages(settings)
    least, most = (needs(settings, names, pending, tokens) for names in (settings.refreshed, settings.models))
    if lack := _lack(least, download, room):
        raise HanvecError(
            f"{lack}. Make room, or set corpus.max_articles or a smaller model. "
            "To run in spite of this estimate, set HANVEC_SKIP_ESTIMATE=1."
        )
    if lack := _lack(most, download, room):
        warn(f"with all of the models, {lack}. `python -m flows refresh` trains fewer, and those fit.")
    elif most.disk + download > 1e9:
        disk, memory = readable_size(most.disk + download), readable_size(most.memory)
        print(f"With all of the models, this needs about {disk} of disk and {memory} of memory.")


def needs(settings: Params, models: Iterable[str], pending: set[str], tokens: float) -> Needs:
    """Of the stages in `pending`, for the named models."""
    disk = tokens * sum(size for stage, size in TEXT_STAGES.items() if stage in pending)
    memory = checkpoint = 0.0
    for name in models:
        if f"train@{name}" in pending:
            model = settings.models[name]
            matrix = _matrix_bytes(model, tokens)
            stored = 3 if model.blended else 2
            disk += stored * matrix
            counts = tokens * model.window * BYTES_A_PAIR if model.algorithm == "glove" else 0
            checkpoint = max(checkpoint, 2 * matrix + counts)
            memory = max(memory, (stored + 1) * matrix)
    return Needs(disk + checkpoint, memory)


def corpus_size(settings: Params) -> tuple[float, int]:
    """About how many tokens all sources hold, and how many bytes are still to be downloaded."""
    corpus = settings.corpus
    tokens = sum(_local_tokens(source) for source in (corpus, *corpus.extra.values()))
    if corpus.kind != "zhwiki":
        return tokens, 0
    size, stored = _dump_size(settings)
    in_dump = size * COMPRESSION / BYTES_A_TOKEN[".xml"]
    if corpus.max_articles:
        return tokens + min(in_dump, corpus.max_articles * TOKENS_AN_ARTICLE), 0
    return tokens + in_dump, max(size - stored, 0)


def memory_limit() -> int:
    """The machine's memory and swap, or a container's limit if that is lower."""
    limits = [psutil.virtual_memory().total + psutil.swap_memory().total]
    for file in ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            limits.append(int(Path(file).read_text()))
    return min(limits)


def _lack(needed: Needs, download: int, room: Needs) -> str | None:
    if needed.disk + download > room.disk:
        disk = readable_size(needed.disk + download)
        return f"the run needs about {disk} of disk, and {home()} has {readable_size(room.disk)} free"
    if needed.memory > room.memory:
        memory = readable_size(needed.memory)
        return f"training needs about {memory} of memory, and this machine has {readable_size(room.memory)}"
    return None


def _matrix_bytes(model: ModelSettings, tokens: float) -> float:
    """By Heaps' law, as fitted to news and Wikipedia: about 100,000 words in 18M tokens at `min_count` 5."""
    words = 0.9 * (5 * tokens / max(model.min_count, 5)) ** 0.7
    return words * model.size * 4


def _local_tokens(source: SourceSettings) -> float:
    if source.kind != "local":
        return 0
    tokens = 0.0
    for file in list_files(user_path(source.source)):
        name, size = Path(file.name.lower()), float(file.stat().st_size)
        if name.suffix in COMPRESSED:
            name, size = name.with_suffix(""), size * COMPRESSION
        tokens += size / BYTES_A_TOKEN.get(name.suffix.partition("-")[0], OTHER_BYTES_A_TOKEN)
    return min(tokens, source.max_articles * TOKENS_AN_ARTICLE) if source.max_articles else tokens


def _dump_size(settings: Params) -> tuple[int, int]:
    """The bytes of the dump, and how many of them are here. Only a mirror is asked, and only once a dump."""
    from hanvec.sources.fetch.dumps import newest_date, stored_parts
    from hanvec.sources.fetch.dumpsite import WIKIMEDIA, list_parts, site

    date, layout = settings.corpus.date, settings.corpus.layout
    stored = sum(file.stat().st_size for file in work().glob(f"dumps/{date}/*.bz2*"))
    if site() == WIKIMEDIA:
        return WIKIPEDIA_BYTES, stored
    with suppress(HanvecError):  # the download will say what is wrong
        date = date or newest_date()
        parts = stored_parts(date, work(), layout) or list_parts(date, layout)
        return sum(part.size or 0 for part in parts), stored
    return 0, 0


def _pending_stages(settings: Params) -> set[str]:
    """The text and training stages that will run, as far as `dvc.lock` tells."""
    recorded: dict[str, Any] = {}
    with suppress(OSError, YAMLError, KeyError, TypeError):
        recorded = YAML(typ="safe").load(Path("dvc.lock"))["stages"]
    values = params.read()
    pending: set[str] = set()
    for stage in TEXT_STAGES:
        if pending or _has_changed(stage, recorded, values):
            pending.add(stage)
    trainings = [f"train@{name}" for name in settings.models]
    return pending | {stage for stage in trainings if pending or _has_changed(stage, recorded, values)}


def _has_changed(stage: str, recorded: dict[str, Any], values: dict[str, Any]) -> bool:
    entry = recorded.get(stage, {})
    inputs = INPUTS / f"{stage.replace('@', '/')}.json"
    digest = hashlib.md5(inputs.read_bytes(), usedforsecurity=False).hexdigest()
    if all(dependency.get("md5") != digest for dependency in entry.get("deps", ())):
        return True
    for path, before in entry.get("params", {}).get(params.FILE.name, {}).items():
        now: Any = values
        for key in path.split("."):
            now = now.get(key, {})
        if now != before:
            return True
    return False
