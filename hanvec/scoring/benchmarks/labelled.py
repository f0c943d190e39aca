"""Texts with a label each, from the lines of a table, split into train, dev and test."""

import hashlib
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from hanvec.errors import HanvecError, warn
from hanvec.io.columns import LABEL, TEXT
from hanvec.io.tables import Row, Table, parse_table
from hanvec.scoring.benchmarks.rows import Labelled
from hanvec.settings import nearest

MAX_TEXTS = 50_000
MAX_LABELS = 100

SPLIT = ["split", "subset", "划分", "劃分"]
_SPLITS = {
    **dict.fromkeys(["train", "training", "训练", "訓練"], "train"),
    **dict.fromkeys(["dev", "val", "valid", "validation", "验证", "驗證"], "dev"),
    **dict.fromkeys(["test", "testing", "测试", "測試"], "test"),
}
# How each label's texts are shared out where the file does not say.
_PATTERN = ("train", "test", "dev", "train", "train")


def has_header(lines: list[str], path: Path) -> bool:
    table = parse_table([line.replace('"', "") for line in lines], path, TEXT + LABEL)
    return table.column(TEXT) is not None and table.column(LABEL) is not None


def read(
    lines: list[str], path: Path, text_field: str | None = None, label_field: str | None = None
) -> list[Labelled]:
    """Read the texts, and split them where the file does not."""
    rows = read_unsplit(lines, path, text_field, label_field)
    if len(rows) > MAX_TEXTS:
        raise HanvecError(f"{path} has more than the limit of {MAX_TEXTS:,} texts. Use a sample of it.")
    labels = {row.label for row in rows}
    if not 2 <= len(labels) <= MAX_LABELS:
        raise HanvecError(
            f"{path} needs 2 to {MAX_LABELS} different labels, and has {len(labels):,}. "
            "`label_field` names their column."
        )
    if not any(row.split for row in rows):
        rows = _partition(rows, "", _PATTERN)
    elif not any(row.split == "dev" for row in rows):
        rows = _partition(rows, "train", ("train", "dev", "train", "train"))
    sizes = Counter(row.split for row in rows)
    if len(sizes) < 3 or len({row.label for row in rows if row.split == "train"}) < 2:
        raise HanvecError(
            f"{path} has too few texts: {sizes['train']} to train on, {sizes['dev']} to tune on and "
            f"{sizes['test']} to test on. Give at least three different texts for each of two labels."
        )
    return rows


def read_unsplit(
    lines: list[str], path: Path, text_field: str | None = None, label_field: str | None = None
) -> list[Labelled]:
    """The same, with an empty split unless the file has a column for it."""
    table = parse_table(lines, path, [*TEXT, *LABEL, *filter(None, [text_field, label_field])])
    rows = [row for row in table.rows if row.cells != table.header]
    text, label = _columns(table, rows, path, text_field, label_field)
    split = table.column(SPLIT)
    titles = list(table.above)
    # A header of names that we do not know: its "label" is the only one of its kind.
    if not table.header and len(rows) > 9:
        counts = Counter(row.cell(label) for row in rows)
        if counts.pop(rows[0].cell(label)) == 1 and min(counts.values(), default=0) > 1:
            titles.append(rows.pop(0))
    for row in titles:
        warn(f"{path}, line {row.line} is taken for a title or header: {' '.join(row.cells)[:60]!r}")

    width = len(table.header or []) or Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    spelling: dict[str, str] = {}
    found = []
    for row in rows:
        if len(row.cells) > width:
            raise HanvecError(
                f"{path}, line {row.line}: {len(row.cells)} cells in a table of {width} columns. "
                f"Put quotes around a text that holds {table.separator!r}."
            )
        if not row.cell(text) or not row.cell(label):
            raise HanvecError(f"{path}, line {row.line}: expected a text and its label.")
        part = "" if split is None else _SPLITS.get(row.cell(split).lower().removesuffix("集"))
        if part is None:
            raise HanvecError(f"{path}, line {row.line}: the split must be train, dev or test.")
        name = spelling.setdefault(row.cell(label).casefold(), row.cell(label))
        found.append(Labelled(row.cell(text), name, part))
    return found


def _columns(
    table: Table, rows: list[Row], path: Path, text_field: str | None, label_field: str | None
) -> tuple[int, int]:
    """Unless named, the texts are the longest column and the labels the one with the fewest values."""
    for field in filter(None, [text_field, label_field]):
        if table.column([field]) is None:
            hint = nearest(field, table.header) if table.header else "it has no header with that name"
            raise HanvecError(f"{path} has no column {field!r}: {hint}")
    text = table.column([text_field] if text_field else TEXT)
    label = table.column([label_field] if label_field else LABEL)
    sample = rows[:: len(rows) // 500 + 1]
    places = range(max((len(row.cells) for row in sample), default=0))
    values = {p: {row.cell(p) for row in sample} - {""} for p in places[:100] if p != table.column(SPLIT)}
    if text is None:
        text = max(values.keys() - {label}, key=lambda p: sum(map(len, values[p])), default=None)
    if label is None:
        others = [place for place in values if place != text and len(values[place]) > 1]
        label = min(others, key=lambda place: len(values[place]), default=None)
    if text is None or label is None or text == label or not rows:
        raise HanvecError(f"{path}: expected a column of texts and a column of two or more labels.")
    return text, label


def _partition(rows: list[Labelled], split: str, pattern: tuple[str, ...]) -> list[Labelled]:
    """Share out the rows of `split` by hash, so that order does not matter and no text is in two parts."""
    by_label: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        if row.split == split:
            by_label[row.label].add(row.text)
    parts: dict[str, str] = {}
    for label in sorted(by_label):
        texts = sorted(by_label[label], key=lambda text: hashlib.sha256(text.encode()).digest())
        for number, text in enumerate(texts):
            parts.setdefault(text, pattern[number % len(pattern)])
    return [replace(row, split=parts[row.text]) if row.split == split else row for row in rows]
