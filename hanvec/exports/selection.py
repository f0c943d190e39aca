"""Which rows an export holds: the commonest words, the characters, or a user's own vocabulary."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter, ValidationError

from hanvec.errors import HanvecError, warn
from hanvec.io.columns import ID, WORD, is_number
from hanvec.io.tables import read_table
from hanvec.io.text import read_lines
from hanvec.io.workbooks import SUFFIXES
from hanvec.model.folder import Model
from hanvec.model.query import Vectors

# Ids may leave gaps for special tokens, but one stray id must not ask for a matrix of terabytes.
LARGEST_GAP = 100_000
# [PAD] and <unk> are not spelt with their letters.
_SPECIAL = re.compile(r"\[\w+\]|</?\w+>")


def taken(model: Model, rows: Sequence[int]) -> Model:
    """Return these rows of the model's words, counts and vectors."""
    return Model([model.words[row] for row in rows], model.counts[rows], model.vectors[rows])


def commonest(model: Model, limit: int | None, also: Iterable[str] = ()) -> Model:
    """Return the `limit` commonest words, and after them those of `also` that the model has."""
    if limit is None:
        return model
    rows, also = np.argsort(-model.counts, stable=True).tolist(), set(also)
    return taken(model, rows[:limit] + [row for row in rows[limit:] if model.words[row] in also])


def characters(model: Model) -> Model:
    if "chars" not in model.arrays:
        raise HanvecError("this model has no character vectors. One trained with `characters` has them.")
    return Model(model.chars, model.char_counts, model.arrays["chars"])


def listed(vectors: Vectors, source: Model, path: Path, encoding: str | None, every_row: bool) -> Model:
    """Return the words of the file at `path`, in its order and spelling, with their vectors from `source`.

    With `every_row` a word that has no vector gets zeros. Otherwise it is left out, and so are repeats.
    """
    words = _read_vocabulary(path, encoding)
    if not every_row:
        words = list(dict.fromkeys(filter(None, words)))
    broken = [word for word in words if word.strip() and re.search("[\t\n\r]", word)]
    if broken and not every_row:
        raise HanvecError(
            f"{path}: the word {broken[0][:40]!r} holds a tab or a line break, which would break "
            "the rows of the exported file. Remove it from the list."
        )
    index = {word: row for row, word in enumerate(source.words)}
    found = Model(words, np.zeros(len(words), int), np.zeros((len(words), source.vectors.shape[1]), "f4"))
    composed, missing = 0, {}
    for place, word in enumerate(words):
        row = index.get(word, index.get(vectors.spelling(word)))
        if row is not None:
            found.vectors[place], found.counts[place] = source.vectors[row], source.counts[row]
        elif source is vectors.model and not _SPECIAL.fullmatch(word) and vectors.find(word) is not None:
            found.vectors[place] = vectors.find(word)
            composed += 1
        else:
            missing[place] = word
    some = ", ".join(repr(word[:20]) for word in list(missing.values())[:5])
    if len(missing) == len(words):
        raise HanvecError(
            f"{path} lists no word that the model knows ({some or 'it is empty'}). "
            "It should have a word on each line; --encoding can name its encoding."
        )
    if composed:
        warn(f"{path}: {composed:,} of {len(words):,} words are unknown, and were made from their characters")
    if missing:
        fate = "got a row of zeros" if every_row else "were left out"
        warn(f"{path}: {len(missing):,} of {len(words):,} words have no vector and {fate}, such as {some}")
    return found if every_row else taken(found, [row for row in range(len(words)) if row not in missing])


def _read_vocabulary(path: Path, encoding: str | None) -> list[str]:
    """Return the word for each id, from 0. An id that has none gets ""."""
    suffixes = {suffix.lower() for suffix in path.suffixes}
    if ".json" in suffixes:
        return _from_json(path, encoding)
    if suffixes & {".csv", ".tsv", *SUFFIXES}:
        return _from_table(path, encoding)
    # A word's id is its line's number, as tokenizers read such files, so a blank line keeps its place.
    lines = "\n".join(line.strip(" \t") for line in read_lines(path, encoding)).rstrip("\n").split("\n")
    return [re.split(r"\t| -?\d[\d.]*(?: |$)", line, maxsplit=1)[0].rstrip(" ") for line in lines]


def _from_json(path: Path, encoding: str | None) -> list[str]:
    try:
        data: list[str] | dict[str, int] = TypeAdapter(list[str] | dict[str, int]).validate_json(
            "\n".join(read_lines(path, encoding)), strict=True
        )
    except ValidationError as error:
        raise HanvecError(
            f'{path} should hold a JSON list of words, or an object such as {{"word": 0}} of their ids: '
            + error.errors()[0]["msg"]
        ) from None
    return data if isinstance(data, list) else _by_id(path, list(data.items()))


def _from_table(path: Path, encoding: str | None) -> list[str]:
    table = read_table(path, encoding, WORD)
    column, ids = table.column(WORD), table.column(ID)
    if column is None:  # the first column, unless that only numbers the rows
        column = int(all(len(row.cells) > 1 and is_number(row.cells[0]) for row in table.sample))
    rows = list(table.rows)
    if ids is None:
        return [row.cell(column) for row in rows]
    for row in rows:
        if not re.fullmatch(r"\d{1,18}(\.0+)?", row.cell(ids)):
            raise HanvecError(f"{path}, line {row.line}: the id {row.cell(ids)!r} is not a whole number")
    return _by_id(path, [(row.cell(column), int(row.cell(ids).partition(".")[0])) for row in rows])


def _by_id(path: Path, entries: list[tuple[str, int]]) -> list[str]:
    words: dict[int, str] = {}
    for word, number in entries:
        if not 0 <= number < len(entries) + LARGEST_GAP:
            raise HanvecError(f"{path}: {number} cannot be the id of {word!r} among {len(entries):,} words")
        if number in words:
            raise HanvecError(f"{path}: {words[number]!r} and {word!r} both have the id {number}")
        words[number] = word
    return [words.get(number, "") for number in range(max(words, default=-1) + 1)]
