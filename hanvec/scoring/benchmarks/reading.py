"""Benchmark files, ours or a user's, as they were saved."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from statistics import median

from hanvec.errors import HanvecError
from hanvec.io.columns import is_number
from hanvec.io.compression import plain_name
from hanvec.io.text import read_lines
from hanvec.scoring.benchmarks import labelled, pairs, questions, wordsets
from hanvec.scoring.benchmarks.beir import beir_folder, read_beir
from hanvec.scoring.benchmarks.records import Records, first_records, is_table, read_records
from hanvec.scoring.benchmarks.sets import Benchmark
from hanvec.scoring.settings import BenchmarkSettings, Kind
from hanvec.settings import parse

MAX_LINES = 250_000
MAX_CHARACTERS = 30_000_000
# Longer than nearly any word, and shorter than most sentences.
WORD = 12


def read_benchmark(path: Path, settings: BenchmarkSettings) -> Benchmark:
    """Read a set, which is named after its file. Without `settings.kind`, its rows show what it is."""
    if not path.exists():
        raise HanvecError(f"there is no benchmark file {path}")
    if settings.kind in (None, "retrieval") and (folder := beir_folder(path)):
        return _retrieval(folder.resolve().name, read_beir(folder, path, settings.encoding))
    if path.is_dir():
        raise HanvecError(f"{path} is a folder, but a set of `kind: {settings.kind}` is one file")
    if settings.kind in ("sentences", "retrieval") or (not settings.kind and not is_table(path)):
        return _from_records(path, settings, settings.kind)
    lines = _lines(path, settings.encoding)
    kind = settings.kind or _kind(lines, path, settings)
    if kind in ("sentences", "retrieval"):
        return _from_records(path, settings, kind)
    with _guessed(kind, settings):
        if kind == "topics":
            rows = labelled.read(lines, path, settings.text_field, settings.label_field)
            return Benchmark(_name(path), kind, rows)
        read = wordsets.read_analogies if kind == "analogy" else wordsets.read_pairs
        return Benchmark(_name(path), kind, read(lines, path))


def _from_records(path: Path, settings: BenchmarkSettings, kind: Kind | None) -> Benchmark:
    records = read_records(path, settings.encoding, _header_names(settings, kind))
    kind = kind or _kind_of_texts(records, settings) or "sentences"
    with _guessed(kind, settings):
        if kind == "retrieval":
            return _retrieval(_name(path), questions.read_questions(records, settings))
        return Benchmark(_name(path), kind, pairs.read_sentence_pairs(records, settings))


def _retrieval(name: str, found: questions.Collection) -> Benchmark:
    return Benchmark(name, "retrieval", found.questions(), passages=list(found.places))


def _name(path: Path) -> str:
    return plain_name(path).stem.encode(errors="replace").decode()


def _header_names(settings: BenchmarkSettings, kind: Kind | None = None) -> list[str]:
    """Return the names that mark a table's header. A setting may also give a column's number."""
    usual = {"sentences": pairs.NAMES, "retrieval": questions.NAMES}.get(kind or "")
    given = [name for name in (*(settings.pair_fields or ()), settings.label_field) if name]
    return [*(usual or pairs.NAMES + questions.NAMES), *(name for name in given if not name.isdecimal())]


@contextmanager
def _guessed(kind: Kind, settings: BenchmarkSettings) -> Iterator[None]:
    """A file that fails may only have been taken for the wrong kind, so the error says which."""
    try:
        yield
    except HanvecError as error:
        if settings.kind:
            raise
        hint = f"The file was taken for `kind: {kind}`; that key overrules it."
        raise HanvecError(f"{error} ({hint})") from None


def _lines(path: Path, encoding: str | None) -> list[str]:
    lines, size = [], 0
    for line in read_lines(path, encoding):
        lines.append(line)
        size += len(line)
        if len(lines) > MAX_LINES or size > MAX_CHARACTERS:
            raise HanvecError(
                f"{path} is past the limit for a benchmark, {MAX_LINES:,} lines and "
                f"{MAX_CHARACTERS:,} characters. Use a sample of it."
            )
    if not any(map(str.strip, lines)):
        raise HanvecError(f"{path} is empty")
    return lines


def _kind(lines: list[str], path: Path, settings: BenchmarkSettings) -> Kind:
    head = list(islice(filter(str.strip, lines), 200))
    if not settings.pair_fields and (settings.text_field or labelled.has_header(head, path)):
        return "topics"
    if kind := _kind_of_texts(first_records(head, path, _header_names(settings)), settings):
        return kind
    return "topics" if settings.label_field else _kind_of_words(head, path)


def _kind_of_texts(records: Records, settings: BenchmarkSettings) -> Kind | None:
    if questions.holds_questions(records):
        return "retrieval"
    if pairs.holds_pairs(records):
        return "sentences"
    if settings.pair_fields:
        return "sentences" if settings.label_field or records.named(pairs.RATING) else "retrieval"
    return None


def _kind_of_words(head: list[str], path: Path) -> Kind:
    sheet = wordsets.split(head, path, whole=False)
    if not sheet.rows:
        return "analogy"
    texts = [[cell for cell in row.cells if cell and not is_number(cell)] for row in sheet.rows]
    words = median(map(len, texts))
    numbers = median(sum(map(is_number, row.cells)) for row in sheet.rows)
    if median(max(map(len, cells), default=0) for cells in texts) > WORD and not sheet.sections:
        return "similarity" if sheet.header and numbers and words >= 2 else "topics"
    if numbers and 2 <= words < 4:
        return "similarity"
    return "analogy" if sheet.sections or words >= 3 else "topics"


def read_pairs(
    path: Path, pair_fields: object = None, label_field: str | None = None, encoding: str | None = None
) -> Benchmark:
    """Read a file that holds questions with their passages, or rated pairs of sentences."""
    keys = {"source": str(path), "pair_fields": pair_fields, "label_field": label_field, "encoding": encoding}
    return read_benchmark(path, parse(BenchmarkSettings, keys))
