"""From the `benchmarks` and `objective` settings to the sets: in the package, public, or the user's own."""

import difflib
import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import Any, cast

from hanvec.errors import HanvecError, printable
from hanvec.privacy.messages import filtered_messages, without_source
from hanvec.scoring.benchmarks.catalog import BUILTIN, NAMES, Entry
from hanvec.scoring.benchmarks.columns import read_columns
from hanvec.scoring.benchmarks.fetch import fetch
from hanvec.scoring.benchmarks.questions import beir_folder
from hanvec.scoring.benchmarks.reading import read_benchmark
from hanvec.scoring.benchmarks.rows import Labelled
from hanvec.scoring.benchmarks.sets import Benchmark
from hanvec.scoring.settings import Benchmarks, BenchmarkSettings, Objective
from hanvec.settings import nearest, parse

# The setting once parsed, or as it is written.
Named = Sequence[Any] | Mapping[str, Any] | Path
# Each set with where it comes from. A named set has no rows yet, so that listing downloads nothing.
Listed = list[tuple[Entry | Path, Benchmark]]
MAX_QUESTIONS = 50_000
WITHHELD = "(Its name and text are withheld: `public: true` in that entry shows them.)"
_QUOTED = re.compile(r"""(?<!\w)(['"])(?!\W\1).*?\1(?!\w)""")


def gather(
    benchmarks: Named, objective: Objective, root: Path, store: Path, public: bool = False
) -> list[Benchmark]:
    """Load the sets, and mark those that `objective` names. Downloads are kept in `store`.

    With `public`, the user's own sets are all named after their files and may be quoted.
    """
    sets = []
    for source, one in _listed(benchmarks, objective, root, public):
        if one.guessed:
            guessed = one.guessed if one.public else without_source(one.guessed, [])
            print(printable(f"{one.alias}: {guessed}"), file=sys.stderr)
        sets.append(_fetched(source, one, root, store) if isinstance(source, Entry) else one)
    return sets


def user_files(benchmarks: Named, root: Path) -> list[Path]:
    """List the user's own files and folders. Each is read, so that a fault shows before any long work."""
    return [
        beir_folder(source) or source
        for source, _ in _listed(benchmarks, None, root)
        if isinstance(source, Path)
    ]


def objective_sets(benchmarks: Named, objective: Objective, root: Path) -> list[str]:
    """Return the names of the sets that `objective` stands for. Nothing is downloaded."""
    listed = _listed(benchmarks, objective, root) if objective else []
    return [one.name + ".search" * one.by_search for _, one in listed if one.objective]


def _listed(benchmarks: Named, objective: Objective, root: Path, public: bool = False) -> Listed:
    """List each set once, under a name of its own: a second `faq` becomes `faq-2`."""
    found: dict[object, tuple[Entry | Path, Benchmark]] = {}
    for number, settings in enumerate(parse(Benchmarks, benchmarks, "benchmarks"), 1):
        path, name = root / Path(settings.source).expanduser(), settings.source.strip().lower()
        place = f"entry {number} of `benchmarks`"
        # A name with a `kind` or the like beside it can only be a file.
        is_described = len(settings.model_dump(exclude_defaults=True)) > 1
        if name in NAMES and not (is_described and (path.exists() if settings.kind else path.is_file())):
            for entry in NAMES[name]:
                origin = "public" if entry.files else "model-labelled"
                found[entry.name] = (
                    entry,
                    Benchmark(entry.name, entry.kind, [], origin=origin, credit=entry.credit, public=True),
                )
        elif path.exists():
            key = path, settings.kind, settings.label_field, settings.text_field, settings.pair_fields
            found[key] = path, _own(path, settings, place, public or settings.public)
        else:
            close = difflib.get_close_matches(name, NAMES, n=1, cutoff=0.75)
            hint = f"; did you mean '{close[0]}'?" if close else ", and no set of that name"
            shown = settings.source if public or settings.public else f"for {place}"
            raise HanvecError(f"there is no benchmark file {shown}{hint}")
    listed: Listed = []
    for source, one in found.values():
        one.alias = _unique(one.alias or one.name, [other.alias for _, other in listed])
        one.name = _unique(one.name, [other.name for _, other in listed])
        listed.append((source, one))
    for word in parse(cast(type[list[str]], Objective), objective, "objective") or []:
        _mark_objective(listed, word, root)
    return listed


def _unique(name: str, taken: list[str]) -> str:
    numbered = (f"{name}-{number}" for number in count(2))
    return next(choice for choice in chain([name], numbered) if choice not in taken)


def _own(path: Path, settings: BenchmarkSettings, entry: str, public: bool) -> Benchmark:
    """Read a user's file. Unless it is public, messages call it `entry` and quote none of it."""

    def withheld(message: str) -> str:
        message = message.replace(str(path), entry).replace(str(beir_folder(path) or path), entry)
        return without_source(_QUOTED.sub("'...'", message), [])

    with nullcontext() if public else filtered_messages(withheld, WITHHELD):
        found = read_benchmark(path, settings)
        if found.kind == "retrieval" and len(found.rows) > MAX_QUESTIONS:
            raise HanvecError(
                f"{path} has more than the limit of {MAX_QUESTIONS:,} questions. Use a sample of it."
            )
    alias = settings.name or (found.name if public else f"own-{found.kind}")
    credit = f"Your own set, {entry}"
    return replace(found, name=settings.name or found.name, alias=alias, credit=credit, public=public)


def _mark_objective(listed: Listed, word: str, root: Path) -> None:
    """Mark the sets that one word of `objective` names. `search` is that score of every retrieval set."""
    named, (owner, _, measure) = _matching(listed, word, root), word.rpartition(".")
    by_search = not named and measure.lower() == "search"
    if by_search:
        owners = _matching(listed, owner, root) if owner else [one for _, one in listed]
        named = [one for one in owners if one.kind == "retrieval"]
    if not named:
        is_known = word.lower() in NAMES or (root / word).exists()
        hint = "add it there too" if is_known else nearest(word, [one.alias for _, one in listed])
        hint = "only a retrieval set is scored by `search`" if by_search else hint
        raise HanvecError(f"'{word}' is not among `benchmarks`: {hint}")
    for one in named:
        one.objective, one.by_search = True, one.by_search or by_search


def _matching(listed: Listed, word: str, root: Path) -> list[Benchmark]:
    """Return the sets that one word of `objective` stands for: a name, a file, a group or a kind."""
    key, path = word.lower(), (root / Path(word).expanduser()).resolve()
    # Names come first, so that a file called `sentences.csv` does not stand for its kind.
    return [one for _, one in listed if key in (one.name.lower(), one.alias.lower())] or [
        one
        for source, one in listed
        if key == one.kind
        or source in NAMES.get(key, [])
        or (isinstance(source, Path) and (source.resolve() == path or source.name == path.name))
    ]


def _fetched(entry: Entry, empty: Benchmark, root: Path, store: Path) -> Benchmark:
    paths = [fetch(entry, file, root, store) for file in entry.files] or [BUILTIN / f"{entry.name}.txt"]
    if entry.kind == "topics":
        parts = {path.stem: read_columns(path, "utf-8", ["text"]).rows for path in paths}
        rows = [
            Labelled(row.text("text"), row.text("category"), split) for split in parts for row in parts[split]
        ]
        return replace(empty, rows=rows)
    found = read_benchmark(
        paths[0], parse(BenchmarkSettings, {"source": entry.name, "kind": entry.kind, "encoding": "utf-8"})
    )
    return replace(empty, rows=found.rows, passages=found.passages)
