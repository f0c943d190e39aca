"""The form in which the names of templates and sections are looked up."""

import re
from typing import TypeVar

from opencc import OpenCC

T = TypeVar("T")

_TO_SIMPLIFIED = OpenCC("t2s")
_UNPRINTABLE = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f\u200b-\u200f\ud800-\udfff\ufdd0-\ufdef]")


def tidy_name(written: str) -> str:
    """Return a name with single spaces, as MediaWiki reads it."""
    return " ".join(_UNPRINTABLE.sub("", written).replace("_", " ").split())


def name_key(written: str) -> str:
    """Return a name in lower case and Simplified characters.

    MediaWiki finds a page by its name in either script.
    """
    return str(_TO_SIMPLIFIED.convert(tidy_name(written).lower()))


def by_name(rows: dict[str, T]) -> dict[str, T]:
    """Return a table with one entry for each name, from rows whose keys list several, with commas between."""
    return {name.strip(): value for names, value in rows.items() for name in names.split(",")}


def pairs(text: str) -> dict[str, str]:
    """Return a table from words that alternate between key and value."""
    words = text.split()
    return dict(zip(words[::2], words[1::2], strict=True))
