"""From the `benchmarks` and `objective` settings to the sets: in the package, public, or the user's own."""

import difflib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

from hanvec.errors import HanvecError
from hanvec.io.text import read_lines
from hanvec.scoring.benchmarks import labelled
from hanvec.scoring.benchmarks.beir import beir_folder
from hanvec.scoring.benchmarks.catalog import BUILTIN, NAMES, Entry
from hanvec.scoring.benchmarks.fetch import fetch
from hanvec.scoring.benchmarks.reading import read_benchmark
from hanvec.scoring.benchmarks.sets import Benchmark, write_benchmarks
from hanvec.scoring.settings import Benchmarks, BenchmarkSettings, Objective
from hanvec.settings import nearest, parse

# The setting once parsed, or as it is written.
Named = Sequence[BenchmarkSettings | str] | str
Source = tuple[Entry | Path, BenchmarkSettings]


def user_files(benchmarks: Named, root: Path) -> list[Path]:
    """List the user's own files and folders. Each is read, so that a fault shows before any long work."""
    own = [(source, settings) for source, settings in _sources(benchmarks, root) if isinstance(source, Path)]
    for path, settings in own:
        read_benchmark(path, settings)
    return [beir_folder(path) or path for path, _ in own]


def collect(benchmarks: Named, out: Path, root: Path, store: Path) -> None:
    """Write every set to the folder `out`. Downloads are kept in `store`."""
    write_benchmarks(gather(benchmarks, None, root, store), out)


def gather(benchmarks: Named, objective: Objective, root: Path, store: Path) -> list[Benchmark]:
    """Load the sets, give each a name of its own, and mark those that `objective` names."""
    sets, chosen = load(benchmarks, root, store), objective_sets(benchmarks, objective, root)
    names = unique([one.name for one in sets])
    return [replace(one, name=name, objective=name in chosen) for one, name in zip(sets, names, strict=True)]


def load(benchmarks: Named, root: Path, store: Path) -> list[Benchmark]:
    return [
        read_benchmark(source, settings) if isinstance(source, Path) else _named(source, root, store)
        for source, settings in _sources(benchmarks, root)
    ]


def objective_sets(benchmarks: Named, objective: Objective, root: Path) -> list[str]:
    """Return the names of the sets that `objective` stands for. Nothing is downloaded."""
    wanted = parse(cast(type[list[str]], Objective), objective, "objective")
    if not wanted:
        return []
    sources = _sources(benchmarks, root)
    sets = [read_benchmark(at, settings) if isinstance(at, Path) else at for at, settings in sources]
    names = unique([one.name for one in sets])
    chosen: set[str] = set()
    for word in wanted:
        key, path = word.lower(), (root / Path(word).expanduser()).resolve()
        # A set's own name comes first, so that a file called `sentences.csv` does not stand for its kind.
        found = [name for name in names if name.lower() == key] or [
            name
            for name, one, (source, _) in zip(names, sets, sources, strict=True)
            if key == one.kind or source in NAMES.get(key, []) or _is_file(source, path)
        ]
        if not found:
            hint = "add it there too" if key in NAMES or path.exists() else nearest(word, names)
            raise HanvecError(f"'{word}' is not among `benchmarks`: {hint}")
        chosen.update(found)
    return [name for name in names if name in chosen]


def unique(names: list[str]) -> list[str]:
    """Rename repeats: files of one name in two folders become `name` and `name-2`."""
    taken: list[str] = []
    for name in names:
        choices = (f"{name}-{number}" if number > 1 else name for number in range(1, len(names) + 2))
        taken.append(next(choice for choice in choices if choice not in taken))
    return taken


def _is_file(source: Entry | Path, path: Path) -> bool:
    return isinstance(source, Path) and (source.resolve() == path or source.name == path.name)


def _sources(benchmarks: Named, root: Path) -> list[Source]:
    """List each set once. A name with a `kind` or the like beside it can only be a file."""
    found: dict[object, Source] = {}
    for settings in parse(Benchmarks, benchmarks, "benchmarks"):
        path = root / Path(settings.source).expanduser()
        name = settings.source.strip().lower()
        described = settings.model_dump(exclude_defaults=True).keys() - {"source"}
        if name in NAMES and not (described and path.exists()):
            for entry in NAMES[name]:
                found.setdefault(entry.name, (entry, settings))
        elif path.exists():
            columns = settings.label_field, settings.text_field, settings.pair_fields
            found.setdefault((path, settings.kind, columns), (path, settings))
        else:
            close = difflib.get_close_matches(name, NAMES, n=1, cutoff=0.75)
            hint = f"; did you mean '{close[0]}'?" if close else ", and no set of that name"
            raise HanvecError(f"there is no benchmark file {path}{hint}")
    return list(found.values())


def _named(entry: Entry, root: Path, store: Path) -> Benchmark:
    paths = [fetch(entry, file, root, store) for file in entry.files] or [BUILTIN / f"{entry.name}.txt"]
    if entry.kind == "topics":
        parts = {path.stem: labelled.read_unsplit(list(read_lines(path, "utf-8")), path) for path in paths}
        rows = [[text, label, split] for split, part in parts.items() for text, label, _ in part]
        found = Benchmark(entry.name, entry.kind, rows)
    else:
        settings = {"source": entry.name, "kind": entry.kind, "encoding": "utf-8"}
        found = read_benchmark(paths[0], BenchmarkSettings.model_validate(settings))
    if entry.files:
        return replace(found, name=entry.name, origin="public", credit=entry.credit)
    return replace(found, origin="model-labelled", credit=entry.credit)
