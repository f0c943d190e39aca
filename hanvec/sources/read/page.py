"""An article, record, row or line of a source, and where it stands there."""

from typing import NamedTuple


class Page(NamedTuple):
    text: str
    title: str | None = None  # only wikitext has one, and it is then cleaned as wikitext
    file: str = ""  # the path as it was given; a member of an archive is "a.zip/folder/b.txt"
    unit: str = "line"  # what `number` counts: line, row, record, page, paragraph, subtitle or article
    number: int = 0  # from 1; a dump's article has only its title
    # An article, record or row is a document by itself. A line, paragraph or page is a part of its file.
    is_document: bool = False
    name: str = ""  # a record's title, for its place
