"""Estimate the disk and memory that a run needs, so that it stops now and not hours in.

The figures are fitted to the runs in docs/benchmarks.md, and rounded up.
"""

import hashlib
import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from hanvec.errors import HanvecError, warn
from hanvec.io.files import readable_size
from hanvec.layout import INPUTS, home, user_path, work
from hanvec.sources.fetch.local import list_files
from hanvec.sources.settings import CorpusSettings, SourceSettings
from hanvec.train.settings import ModelSettings
from hanvec.workspace.schema import Params

BYTES_A_TOKEN = {".txt": 6, ".md": 7, ".csv": 7, ".tsv": 7, ".jsonl": 7, ".json": 9, ".xml": 30}
OTHER_BYTES_A_TOKEN = 200
COMPRESSED, COMPRESSION = (".bz2", ".gz", ".xz", ".zst", ".zip"), 3.5
TOKENS_AN_ARTICLE = 220
WIKIPEDIA_TOKENS = 300e6
# What all the text stages together write for a token, and what GloVe keeps on disk for a pair of tokens.
TEXT_BYTES, PAIR_BYTES = 22, 1.5
# Python, the libraries, and a thread's buffers.
BASE_MEMORY = 0.6e9
# Training holds three matrices, and its words take about half of one. GloVe and an encoder need one more.
MATRICES = 3.5
TEXT_STAGES = ("download", "extract", "convert", "segment", "filter", "encode")


@dataclass(frozen=True)
class Needs:
    disk: float
    memory: float


def require_room(settings: Params) -> None:
    """Stop if the models of a refresh cannot be made, and warn if the others cannot."""
    if os.environ.get("HANVEC_SKIP_ESTIMATE"):
        return
    tokens, download = corpus_size(settings.corpus)
    is_new_text = not all(map(_has_run, TEXT_STAGES))
    text = download + tokens * TEXT_BYTES if is_new_text else 0
    pending = [name for name in settings.models if is_new_text or not _has_run(f"train/{name}")]
    least = needs([settings.models[name] for name in pending if name in settings.refreshed], tokens, text)
    most = needs([settings.models[name] for name in pending], tokens, text)
    if lack := _lack(least):
        raise HanvecError(
            f"{lack}. Make room, or set corpus.max_articles or a smaller model. "
            "To run in spite of this estimate, set HANVEC_SKIP_ESTIMATE=1."
        )
    if lack := _lack(most):
        warn(f"with all of the models, {lack}. `python -m flows refresh` trains fewer, and those fit.")
    elif most.disk > 1e9:
        disk, memory = readable_size(most.disk), readable_size(most.memory)
        print(f"With all of the models, this needs about {disk} of disk and {memory} of memory.")


def needs(models: list[ModelSettings], tokens: float, text: float = 0) -> Needs:
    """Return what it takes to train `models` one after another, after `text` bytes have been written."""
    disk, memory, temporary = text, 0.0, 0.0
    for model in models:
        matrix = _words(tokens * 5 / max(model.min_count, 5)) * model.size * 4
        is_glove = model.algorithm == "glove"
        disk += (3 if model.blended else 2) * matrix
        temporary = max(temporary, 2 * matrix + is_glove * tokens * model.window * PAIR_BYTES)
        memory = max(memory, BASE_MEMORY + (MATRICES + (is_glove or model.uses_encoder)) * matrix)
    return Needs(disk + temporary, memory)


def corpus_size(corpus: CorpusSettings) -> tuple[float, int]:
    """Return about how many tokens all sources hold, and how many bytes are still to be downloaded."""
    tokens = sum(_local_tokens(source) for source in (corpus, *corpus.extra.values()))
    if corpus.kind != "zhwiki":
        return tokens, 0
    from hanvec.sources.fetch.dumps import dump_size

    size = dump_size(corpus.date, work(), corpus.layout)
    in_dump = size * COMPRESSION / BYTES_A_TOKEN[".xml"]
    if corpus.max_articles:
        return tokens + min(in_dump, corpus.max_articles * TOKENS_AN_ARTICLE), 0
    stored = sum(file.stat().st_size for file in work().glob(f"dumps/{corpus.date}/*.bz2*"))
    return tokens + in_dump, max(size - stored, 0)


def memory_limit() -> int:
    """Return the machine's memory and swap, or a container's limit if that is lower."""
    limits = [psutil.virtual_memory().total + psutil.swap_memory().total]
    for file in ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            limits.append(int(Path(file).read_text()))
    return min(limits)


def _lack(needed: Needs) -> str | None:
    free, memory = shutil.disk_usage(home()).free, memory_limit()
    if needed.disk > free:
        wanted = readable_size(needed.disk)
        return f"the run needs about {wanted} of disk, and there is {readable_size(free)} free"
    if needed.memory > memory:
        wanted = readable_size(needed.memory)
        return f"training needs about {wanted} of memory, and this machine has {readable_size(memory)}"
    return None


def _words(tokens: float) -> float:
    """Return how many words reach `min_count` 5. Past Wikipedia's size, Heaps' law slows their growth."""
    share = tokens / WIKIPEDIA_TOKENS
    return min(tokens / 50, 30_000) + 1_300_000 * min(share, share**0.7)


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


def _has_run(stage: str) -> bool:
    """Return whether DVC has run a stage on the inputs that `check` has just written for it."""
    digest = hashlib.md5((INPUTS / f"{stage}.json").read_bytes(), usedforsecurity=False).hexdigest()
    return Path("dvc.lock").exists() and digest.encode() in Path("dvc.lock").read_bytes()
