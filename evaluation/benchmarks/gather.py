"""From the `benchmarks` setting to the sets themselves: in the package, downloaded, or the user's own."""

import difflib
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from evaluation.benchmarks import labelled
from evaluation.benchmarks.catalog import BUILTIN, NAMES, Entry
from evaluation.benchmarks.reading import read_benchmark
from evaluation.benchmarks.sets import Benchmark, write_benchmarks
from evaluation.settings import Benchmarks, BenchmarkSettings
from hanvec.errors import HanvecError, warn
from hanvec.io.files import sha256
from hanvec.io.text import read_lines
from hanvec.settings import parse

# The setting once parsed, or as it is written.
Named = Sequence[BenchmarkSettings | str] | str


def user_files(benchmarks: Named, root: Path) -> list[Path]:
    """The user's own files. Each is read, so that a fault in one shows before any long work."""
    own = [(source, settings) for source, settings in _sources(benchmarks, root) if isinstance(source, Path)]
    for path, settings in own:
        read_benchmark(path, settings)
    return [path for path, _ in own]


def collect(benchmarks: Named, out: Path, root: Path, store: Path) -> None:
    """Write every set to the folder `out`. Downloads are kept in `store`."""
    sets = load(benchmarks, root, store)
    names = unique([one.name for one in sets])
    write_benchmarks([replace(one, name=name) for one, name in zip(sets, names, strict=True)], out)


def load(benchmarks: Named, root: Path, store: Path) -> list[Benchmark]:
    return [
        read_benchmark(source, settings) if isinstance(source, Path) else _named(source, root, store)
        for source, settings in _sources(benchmarks, root)
    ]


def unique(names: list[str]) -> list[str]:
    """Files of one name in two folders become `name` and `name-2`."""
    taken: list[str] = []
    for name in names:
        choices = (f"{name}-{number}" if number > 1 else name for number in range(1, len(names) + 2))
        taken.append(next(choice for choice in choices if choice not in taken))
    return taken


def _sources(benchmarks: Named, root: Path) -> list[tuple[Entry | Path, BenchmarkSettings]]:
    """Each set once. A name with a `kind` or the like beside it can only be a file."""
    found: dict[object, tuple[Entry | Path, BenchmarkSettings]] = {}
    for settings in parse(Benchmarks, benchmarks, "benchmarks"):
        path = root / Path(settings.source).expanduser()
        name = settings.source.strip().lower()
        if name in NAMES and not (
            settings.model_dump(exclude_none=True).keys() - {"source"} and path.is_file()
        ):
            for entry in NAMES[name]:
                found.setdefault(entry.name, (entry, settings))
        elif path.exists():
            found.setdefault(
                (path, settings.kind, settings.label_field, settings.text_field), (path, settings)
            )
        else:
            close = difflib.get_close_matches(name, NAMES, n=1, cutoff=0.75)
            hint = f"; did you mean '{close[0]}'?" if close else ", and no set of that name"
            raise HanvecError(f"there is no benchmark file {path}{hint}")
    return list(found.values())


def _named(entry: Entry, root: Path, store: Path) -> Benchmark:
    paths = [_fetch(entry, file, root, store) for file in entry.files] or [BUILTIN / f"{entry.name}.txt"]
    if entry.kind == "topics":
        parts = {path.stem: labelled.read_unsplit(list(read_lines(path, "utf-8")), path) for path in paths}
        rows = [[text, label, split] for split, part in parts.items() for text, label, _ in part]
    else:
        settings = BenchmarkSettings.model_validate(
            {"source": entry.name, "kind": entry.kind, "encoding": "utf-8"}
        )
        rows = read_benchmark(paths[0], settings).rows
    return Benchmark(
        entry.name, entry.kind, rows, "public" if entry.files else "model-labelled", entry.credit
    )


def _fetch(entry: Entry, file: str, root: Path, store: Path) -> Path:
    """From `HANVEC_MIRROR`, the store or the pinned URL: the first that has the very bytes."""
    digest = entry.files[file]
    mirror = os.environ.get("HANVEC_MIRROR", "").strip()
    remote = mirror.lower().startswith(("http://", "https://"))
    local = root / Path(mirror.removeprefix("file://")).expanduser() / file
    if mirror and not remote:
        if local.is_file() and sha256(local) == digest:
            return local
        warn(f"HANVEC_MIRROR: {local} {'does not match its checksum' if local.is_file() else 'is missing'}")

    from hanvec.corpus.fetch.transfer import download

    dest = store / "benchmarks" / file
    if remote:
        try:
            download(f"{mirror.rstrip('/')}/{file}", dest, f"sha256:{digest}")
        except HanvecError as error:
            warn(f"HANVEC_MIRROR: {error}")
    try:
        download(entry.url(file), dest, f"sha256:{digest}")
    except HanvecError as error:
        raise HanvecError(
            f"cannot get the benchmark {entry.name}: {str(error).rstrip('.')}. Set HANVEC_MIRROR to a folder "
            "or URL that has it, or use the `builtin` benchmarks, which need no network."
        ) from None
    return dest
