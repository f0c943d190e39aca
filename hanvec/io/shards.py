"""Text between stages: a folder of zstd shards, one paragraph a line, with its funnel."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import zstandard

from hanvec.errors import HanvecError
from hanvec.io.files import staged
from hanvec.io.funnel import Tally, read_funnel, write_funnel
from hanvec.parallel import ordered_map
from hanvec.progress import progress

# A stage's work on the paragraphs of one shard. It counts into the tally, and must pickle.
Step = Callable[[list[str], Tally], list[str]]


def shard_path(folder: Path, number: int) -> Path:
    return folder / f"{number:06}.txt.zst"


def list_shards(folder: Path) -> list[Path]:
    return sorted(folder.absolute().glob("[0-9]*.txt.zst"))


def pack(paragraphs: list[str]) -> bytes:
    """A shard's bytes. No paragraph may hold a line feed."""
    return zstandard.compress("\n".join([*paragraphs, ""]).encode(), level=1)


def read_shard_bytes(path: Path) -> bytes:
    return zstandard.decompress(path.read_bytes())


def read_shard(path: Path) -> list[str]:
    return read_shard_bytes(path).decode().split("\n")[:-1]


def map_shards(stage: str, step: Step, source: Path, out: Path) -> Tally:
    """Run `step` on every shard of `source`, on all workers, and write `out` with the longer funnel."""
    shards = list_shards(source)
    ((name, tallies),) = read_funnel(source).items()
    total = Tally(stage)
    with staged(out) as draft, progress(stage, len(shards), "shards") as advance:
        draft.mkdir()
        # Only this process writes, so a worker that is killed or run twice leaves nothing behind.
        for number, (data, tally) in enumerate(ordered_map(partial(_map_shard, stage, step), shards)):
            shard_path(draft, number).write_bytes(data)
            total.add(tally)
            advance(1)
        require_text(total)
        write_funnel(draft, {name: [*tallies, total]})
    return total


def require_text(tally: Tally) -> None:
    """Stop at the stage that emptied the corpus, with its account of where the text went."""
    if not tally.given["paragraphs"]:
        raise HanvecError(f"the {tally.stage} stage left no text to learn from.\n{tally.summary()}")


def _map_shard(stage: str, step: Step, path: Path) -> tuple[bytes, Tally]:
    tally = Tally(stage)
    before = read_shard(path)
    after = step(before, tally)
    tally.taken["paragraphs"], tally.given["paragraphs"] = len(before), len(after)
    return pack(after), tally
