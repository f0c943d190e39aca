"""Tell prose from a citation or a label, where the markup does not say which it is."""

import re

_CITATION = re.compile(
    r"ISBN|\d\s?[页頁]|[页頁]\s?\d|\bpp?\.\s?\d|(?:出版社|[书書]局|印[书書][馆館])[，,.。]"
    r"|[，,.]\s?\d{4}年?版?[.。]?\W{0,9}\Z|\A\W{0,9}\[(?:https?:)?//|\A[^，。]{1,20}[：:，]《[^》]{1,60}》[，,.。]"
)
_CLAUSE = re.compile("[\u4e00-\u9fff][^，。；！？]{0,20}[，。；！？]")
_SHORTEST_PASSAGE = 20


def is_prose(note: str) -> bool:
    """Return whether a note says something in Chinese, and does not only name a source."""
    return bool(_CLAUSE.search(note)) and not _CITATION.search(note)


def is_passage(text: str) -> bool:
    """Return whether text is surely prose, even if nothing is known of where it stands."""
    return len(text) >= _SHORTEST_PASSAGE and "。" in text and is_prose(text)
