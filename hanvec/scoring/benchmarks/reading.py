"""Read a benchmark's file, and tell its kind from its rows."""

from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

from hanvec.errors import HanvecError, warn
from hanvec.io.columns import LABEL, TEXT, find_column, to_number
from hanvec.io.compression import plain_name
from hanvec.io.records import is_table
from hanvec.io.tables import table_lines
from hanvec.scoring.benchmarks import questions
from hanvec.scoring.benchmarks.columns import SAMPLE, SENTENCE, Columns, length, limited, read_columns
from hanvec.scoring.benchmarks.pairs import FIRST, RATING, SECOND, rated_pairs
from hanvec.scoring.benchmarks.questions import PASSAGE, QUESTION
from hanvec.scoring.benchmarks.sets import Benchmark
from hanvec.scoring.benchmarks.topics import labelled_texts
from hanvec.scoring.benchmarks.wordlists import analogies, is_rated, parse_words, word_columns
from hanvec.scoring.settings import BenchmarkSettings, Kind
from hanvec.settings import parse

# The names that mark the header of each kind's table.
HEADERS = {"sentences": FIRST + SECOND + RATING, "retrieval": QUESTION + PASSAGE, "topics": TEXT + LABEL}


def read_pairs(
    path: Path, pair_fields: object = None, label_field: str | None = None, encoding: str | None = None
) -> Benchmark:
    """Read a file that holds questions with their passages, or rated pairs of sentences."""
    keys = {"source": str(path), "pair_fields": pair_fields, "label_field": label_field, "encoding": encoding}
    found = read_benchmark(path, parse(BenchmarkSettings, keys), only_pairs=True)
    if found.guessed:
        warn(f"pairs: {found.guessed}")
    return found


def read_benchmark(path: Path, settings: BenchmarkSettings, only_pairs: bool = False) -> Benchmark:
    """Read a set, which is named after its file. What the settings leave open is guessed."""
    if not path.exists():
        raise HanvecError(f"there is no file {path}")
    kind, folder = settings.kind, questions.beir_folder(path)
    if folder and kind in (None, "retrieval"):
        asked, passages = questions.collect(questions.beir_judgements(folder, path, settings.encoding), path)
        return Benchmark(folder.resolve().name, "retrieval", asked, passages=passages)

    if not (kind or only_pairs or settings.pair_fields or settings.text_field) and is_table(path):
        kind = _word_kind(list(islice(table_lines(path, settings.encoding), SAMPLE)), path)
    sections: dict[int, str] = {}
    if kind in ("analogy", "similarity") and is_table(path) and not settings.pair_fields:
        words, sections = parse_words(list(limited(table_lines(path, settings.encoding), path)), path)
        table = word_columns(words, path)
    else:
        usual = HEADERS.get(kind or "") or [name for names in HEADERS.values() for name in names]
        given = filter(None, (*(settings.pair_fields or ()), settings.text_field, settings.label_field))
        table = read_columns(
            path, settings.encoding, [*usual, *(name for name in given if not name.isdecimal())]
        )
        kind = kind or _text_kind(table, settings, only_pairs)

    try:
        rows, passages = _rows(table, kind, settings, sections)
    except HanvecError as error:
        hint = f" (The file was taken for `kind: {kind}`; that key overrules it.)"
        raise HanvecError(f"{error}{'' if settings.kind or only_pairs else hint}") from None
    # A word set with no column to spare leaves nothing to guess.
    is_open = table.guessed and (kind in HEADERS or len(table.names) > len(table.guessed))
    guessed = f"read as `kind: {kind}`, with {_taken(table)}" if is_open else ""
    name = plain_name(path).stem.encode(errors="replace").decode()
    return Benchmark(name, kind, rows, passages=passages, guessed=guessed)


def _rows(
    table: Columns, kind: Kind, settings: BenchmarkSettings, sections: dict[int, str]
) -> tuple[list[Any], list[str]]:
    """Return a set's rows, and the passages that they search."""
    fields, label = settings.pair_fields, settings.label_field
    if kind == "analogy":
        return analogies(table, sections), []
    if kind == "topics":
        return labelled_texts(table, settings.text_field, label), []
    if kind != "retrieval":
        return rated_pairs(table, "words" if kind == "similarity" else "sentences", fields, label), []
    if _is_squad(table):
        return questions.collect(questions.squad_judgements(table), table.path)
    return questions.collect(questions.table_judgements(table, fields, label), table.path)


def _taken(table: Columns) -> str:
    """Say which columns were guessed, in the file's order."""
    roles = {column: role for role, column in table.guessed.items()}
    return ", ".join(
        f"{roles[name]} from column {number}" + ("" if name.isdecimal() else f" ({name[:40]})")
        for number, name in enumerate(table.names, 1)
        if name in roles
    )


def _word_kind(lines: list[str], path: Path) -> Kind | None:
    """Return the kind of a list of words, or None if it holds texts or has the header of a table of them."""
    words, _ = parse_words(lines, path)
    if not words.sample:
        return "analogy"
    for row in (words.above + words.sample)[:5]:
        both = ((QUESTION, PASSAGE), (TEXT, LABEL))
        if not is_rated(row) and any(all(find_column(names, row.cells) for names in pair) for pair in both):
            return None
    lengths = [
        [length(cell) for cell in row.cells if cell and to_number(cell) is None] for row in words.sample
    ]
    count = median(map(len, lengths))
    if count < 2 or median(max(row, default=0) for row in lengths) >= SENTENCE:
        return None
    if count < 4 and median(map(is_rated, words.sample)):
        return "similarity"
    return "analogy" if 3 <= count <= 5 else None


def _text_kind(table: Columns, settings: BenchmarkSettings, only_pairs: bool) -> Kind:
    label = table.named(LABEL)
    has_topics = not only_pairs and bool(settings.text_field or label in table.texts)
    if _is_squad(table) or (table.named(QUESTION) and table.named(PASSAGE) and not has_topics):
        return "retrieval"
    if settings.pair_fields:
        is_rated = settings.label_field or find_column(RATING, table.ratings) or table.unnamed_rating()
        return "sentences" if is_rated else "retrieval"
    if table.named(FIRST) and table.named(SECOND):
        return "sentences"
    if has_topics or (label and table.named(TEXT) and not only_pairs):
        return "topics"
    long = sorted((column for column in table.texts if table.length(column) >= SENTENCE), key=table.length)
    if table.ratings and len(long) == 2 and table.length(long[1]) < 3 * table.length(long[0]):
        return "sentences"
    if table.ratings and len(table.texts) == 2 and not long:
        return "sentences" if only_pairs else "similarity"
    # Labels repeat, and questions seldom do.
    is_varied = len(long) >= 2 and 2 * len(set(table.sample(long[-2]))) > len(table.sample(long[-2]))
    return "retrieval" if is_varied or only_pairs else "topics"


def _is_squad(table: Columns) -> bool:
    return "paragraphs" in table.names and not is_table(table.path)
