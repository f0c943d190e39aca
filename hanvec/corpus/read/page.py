"""An article, record, row or line of a source."""

from typing import NamedTuple


class Page(NamedTuple):
    text: str
    title: str | None = None  # only wikitext has one
