"""Texts with a label each, split into train, dev and test."""

import hashlib
import unicodedata
from collections import Counter, defaultdict

from hanvec.errors import HanvecError
from hanvec.io.columns import LABEL, TEXT
from hanvec.scoring.benchmarks.columns import Columns
from hanvec.scoring.benchmarks.rows import Labelled

MAX_TEXTS = 50_000
MAX_LABELS = 100

SPLIT = ["split", "subset", "划分", "劃分"]
_SPLITS = {
    **dict.fromkeys(["train", "training", "训练", "訓練"], "train"),
    **dict.fromkeys(["dev", "val", "valid", "validation", "验证", "驗證"], "dev"),
    **dict.fromkeys(["test", "testing", "测试", "測試"], "test"),
}


def labelled_texts(table: Columns, text_field: str | None, label_field: str | None) -> list[Labelled]:
    """Read the rows. Unless named, the texts are the richest column, and the labels have fewest values."""
    split = table.named(SPLIT)
    text = table.choose("texts", text_field, table.named(TEXT), *table.richest(1, table.texts))
    values = {c: len(set(table.sample(c))) for c in table.texts + table.ratings if c not in (text, split)}
    fewest = sorted((column for column in values if values[column] > 1), key=values.__getitem__)
    label = table.choose("labels", label_field, table.named(LABEL), *fewest)
    # A header of names that are not known shows by its "label", which is the only one of its kind.
    counts = Counter(row.text(label) for row in table.rows)
    alone = [name for name in counts if counts[name] == 1]
    if label.isdecimal() and len(table.rows) > 9 and alone == [table.rows[0].text(label)]:
        table.drop_header()

    spelling: dict[str, str] = {}
    found = []
    for row in table.rows:
        if not row.text(text) or not row.text(label):
            raise table.fault(row, "expected a text and its label.")
        part = _SPLITS.get(row.text(split).lower().removesuffix("集"), "")
        if split and not part:
            raise table.fault(row, "the split must be train, dev or test.")
        key = unicodedata.normalize("NFKC", row.text(label)).casefold().rstrip(".。")
        found.append(Labelled(row.text(text), spelling.setdefault(key, row.text(label)), part))
    if len(found) > MAX_TEXTS or not 2 <= len(spelling) <= MAX_LABELS:
        raise HanvecError(
            f"{table.path} has {len(found):,} texts with {len(spelling):,} different labels. The limits are "
            f"{MAX_TEXTS:,} texts, and 2 to {MAX_LABELS} labels. `label_field` names their column."
        )

    if not split:
        found = _partition(found, "", ("train", "test", "dev", "train", "train"))
    elif not any(row.split == "dev" for row in found):
        found = _partition(found, "train", ("train", "dev", "train", "train"))
    sizes = Counter(row.split for row in found)
    if len(sizes) < 3 or len({row.label for row in found if row.split == "train"}) < 2:
        raise HanvecError(
            f"{table.path} has too few texts: {sizes['train']} to train on, {sizes['dev']} to tune on and "
            f"{sizes['test']} to test on. Give at least three different texts for each of two labels."
        )
    return found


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
    return [row._replace(split=parts[row.text]) if row.split == split else row for row in rows]
