"""Texts with a label each, from the lines of a table, split into train, dev and test."""

import hashlib
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from hanvec.errors import HanvecError, warn
from hanvec.io.tables import Row, Table, parse_table
from hanvec.settings import nearest

MAX_TEXTS = 50_000
MAX_LABELS = 100

TEXT = "text sentence content review comment body 文本 内容 內容 句子 正文 评论 評論".split()  # noqa: SIM905
LABEL = "label category topic class cat tag sentiment 标签 標籤 类别 類別 分类 分類 主题 主題".split()  # noqa: SIM905
SPLIT = ["split", "subset", "划分", "劃分"]
_SPLITS = {
    **dict.fromkeys(["train", "training", "训练", "訓練"], "train"),
    **dict.fromkeys(["dev", "val", "valid", "validation", "验证", "驗證"], "dev"),
    **dict.fromkeys(["test", "testing", "测试", "測試"], "test"),
}
# How each label's texts are dealt out where the file does not say.
_DEAL = ("train", "test", "dev", "train", "train")


def has_header(lines: list[str], path: Path) -> bool:
    table = parse_table([line.replace('"', "") for line in lines], path, TEXT + LABEL)
    return table.column(TEXT) is not None and table.column(LABEL) is not None


def read(
    lines: list[str], path: Path, text_field: str | None = None, label_field: str | None = None
) -> list[list[Any]]:
    """Rows of text, label and split."""
    rows = read_unsplit(lines, path, text_field, label_field)
    if len(rows) > MAX_TEXTS:
        raise HanvecError(f"{path} has more than the limit of {MAX_TEXTS:,} texts. Use a sample of it.")
    labels = {row[1] for row in rows}
    if not 2 <= len(labels) <= MAX_LABELS:
        raise HanvecError(
            f"{path} needs 2 to {MAX_LABELS} different labels, and has {len(labels):,}. "
            "`label_field` names their column."
        )
    if not any(row[2] for row in rows):
        _deal(rows, _DEAL)
    elif not any(row[2] == "dev" for row in rows):
        _deal([row for row in rows if row[2] == "train"], ("train", "dev", "train", "train"))
    sizes = Counter(row[2] for row in rows)
    if len(sizes) < 3 or len({row[1] for row in rows if row[2] == "train"}) < 2:
        raise HanvecError(
            f"{path} has too few texts: {sizes['train']} to train on, {sizes['dev']} to tune on and "
            f"{sizes['test']} to test on. Give at least three different texts for each of two labels."
        )
    return rows


def read_unsplit(
    lines: list[str], path: Path, text_field: str | None = None, label_field: str | None = None
) -> list[list[Any]]:
    """The same, with an empty split unless the file has a column for it."""
    table = parse_table(lines, path, [*TEXT, *LABEL, *filter(None, [text_field, label_field])])
    rows = [row for row in table.rows if row.cells != table.header]
    text, label = _columns(table, rows, path, text_field, label_field)
    split = table.column(SPLIT)
    titles = list(table.above)
    # A header of names that we do not know: its "label" is the only one of its kind.
    if not table.header and len(rows) > 9:
        counts = Counter(_cell(row, label) for row in rows)
        if counts.pop(_cell(rows[0], label)) == 1 and min(counts.values(), default=0) > 1:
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
        if not _cell(row, text) or not _cell(row, label):
            raise HanvecError(f"{path}, line {row.line}: expected a text and its label.")
        part = "" if split is None else _SPLITS.get(_cell(row, split).lower().removesuffix("集"))
        if part is None:
            raise HanvecError(f"{path}, line {row.line}: the split must be train, dev or test.")
        name = spelling.setdefault(_cell(row, label).casefold(), _cell(row, label))
        found.append([_cell(row, text), name, part])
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
    values = {p: {_cell(row, p) for row in sample} - {""} for p in places[:100] if p != table.column(SPLIT)}
    if text is None:
        text = max(values.keys() - {label}, key=lambda p: sum(map(len, values[p])), default=None)
    if label is None:
        others = [place for place in values if place != text and len(values[place]) > 1]
        label = min(others, key=lambda place: len(values[place]), default=None)
    if text is None or label is None or text == label or not rows:
        raise HanvecError(f"{path}: expected a column of texts and a column of two or more labels.")
    return text, label


def _cell(row: Row, place: int) -> str:
    return row.cells[place] if place < len(row.cells) else ""


def _deal(rows: list[list[Any]], pattern: tuple[str, ...]) -> None:
    """By each text's hash, so the file's order does not matter and no test text is also learnt from."""
    by_label: dict[str, set[str]] = defaultdict(set)
    for text, label, _ in rows:
        by_label[label].add(text)
    dealt: dict[str, str] = {}
    for label in sorted(by_label):
        for number, text in enumerate(
            sorted(by_label[label], key=lambda t: hashlib.sha256(t.encode()).digest())
        ):
            dealt.setdefault(text, pattern[number % len(pattern)])
    for row in rows:
        row[2] = dealt[row[0]]
