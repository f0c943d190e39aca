"""The usual names of a table's columns, and the numbers in its cells."""

import math
import re
import unicodedata
from collections.abc import Iterable

WORD = (
    *("word", "words", "token", "term", "terms", "keyword", "stopword", "stopwords"),
    *("词", "词语", "词汇", "单词", "词条", "术语", "关键词", "停用词"),
    *("詞", "詞語", "詞彙", "單詞", "詞條", "術語", "關鍵詞", "停用詞"),
)
TEXT = (
    *("text", "sentence", "content", "review", "comment", "body", "文本", "内容", "內容", "句子", "正文"),
    *("评论", "評論", "contents", "article", "document", "paragraph", "內文", "文章"),
)
# How the names of columns of text often end, as in 评论内容 or `review_text`.
ENDINGS = ("内容", "內容", "正文", "文本", "标题", "標題", "content", "text")
LABEL = (
    *("label", "category", "topic", "class", "cat", "tag", "sentiment"),
    *("标签", "標籤", "类别", "類別", "分类", "分類", "主题", "主題"),
)
ID = ("id", "index", "idx", "word_id", "token_id")

_NUMBER = re.compile(r"[-+]?[\d.,]*\d(?:[eE][-+]?\d+)?%?")


def column_key(name: str) -> str:
    """Return a column's name without its letter case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_-]+", "", name).casefold()


def find_column(names: Iterable[str], columns: Iterable[str]) -> str | None:
    """Return the column, as it is spelt, that has the first of `names`."""
    spelling = {column_key(column): column for column in reversed(list(columns))}
    return next((spelling[key] for key in map(column_key, names) if key in spelling), None)


def is_number(cell: str) -> bool:
    """Whether a cell is written like a number, which 1,234.5 and 2024.05.01 are too."""
    return len(cell) < 40 and bool(_NUMBER.fullmatch(cell))


def to_number(cell: str) -> float | None:
    """Return a cell's value, also with a decimal comma, full-width digits or a per cent sign."""
    text = unicodedata.normalize("NFKC", cell).replace("\u2212", "-").replace(",", ".").lstrip("'")
    try:
        value = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        return None
    return value if math.isfinite(value) else None
