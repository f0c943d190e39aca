"""Benchmark files, ours or a user's, as they were saved."""

from itertools import islice
from pathlib import Path
from statistics import median

from evaluation.benchmarks import labelled, wordsets
from evaluation.benchmarks.sets import Benchmark
from evaluation.settings import BenchmarkSettings, Kind
from hanvec.errors import HanvecError
from hanvec.io.compression import SUFFIXES
from hanvec.io.tables import is_number
from hanvec.io.text import read_lines

MAX_LINES = 250_000
MAX_CHARACTERS = 30_000_000
# Longer than nearly any word, and shorter than most sentences.
WORD = 12


def read_benchmark(path: Path, settings: BenchmarkSettings) -> Benchmark:
    """The set is named after the file. Without `settings.kind`, its rows show what it is."""
    if not path.exists() or path.is_dir():
        raise HanvecError(f"there is no benchmark file {path}")
    lines = _lines(path, settings.encoding)
    kind = settings.kind or ("topics" if settings.text_field or settings.label_field else _kind(lines, path))
    try:
        if kind == "topics":
            rows = labelled.read(lines, path, settings.text_field, settings.label_field)
        else:
            rows = (wordsets.read_analogies if kind == "analogy" else wordsets.read_pairs)(lines, path)
    except HanvecError as error:
        if settings.kind:
            raise
        raise HanvecError(
            f"{error} (The file was taken for `kind: {kind}`; that key overrules it.)"
        ) from None
    name = (path.with_suffix("") if path.suffix.lower() in SUFFIXES else path).stem
    return Benchmark(name.encode(errors="replace").decode(), kind, rows)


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


def _kind(lines: list[str], path: Path) -> Kind:
    head = list(islice(filter(str.strip, lines), 200))
    if labelled.has_header(head, path):
        return "topics"
    sheet = wordsets.split(head, path, whole=False)
    if not sheet.rows:
        return "analogy"
    words = median(sum(bool(cell) and not is_number(cell) for cell in row.cells) for row in sheet.rows)
    numbers = median(sum(map(is_number, row.cells)) for row in sheet.rows)
    if median(max(map(len, row.cells), default=0) for row in sheet.rows) > WORD and not sheet.sections:
        return "similarity" if sheet.header and numbers and words >= 2 else "topics"
    if numbers and 2 <= words < 4:
        return "similarity"
    return "analogy" if sheet.sections or words >= 3 else "topics"
