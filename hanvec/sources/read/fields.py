"""Choose which fields of a file's records hold the text, and make a page of each record."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from hanvec.errors import HanvecError
from hanvec.io.columns import TEXT, column_key
from hanvec.io.funnel import Tally
from hanvec.settings import nearest
from hanvec.sources.read.markup import strip_tags
from hanvec.sources.read.page import Page
from hanvec.sources.read.remarks import Remark
from hanvec.text.letters import HAN, count_characters

SAMPLE = 200
# Another field is named in a warning if it has this share of the amount of text that was taken.
RIVAL = 0.2
_HAN = re.compile(f"[{HAN}]")
# The name of a line of prose among the rows of a table. It is always taken.
PROSE = "\n"

Fields = dict[str, str]


class Record(NamedTuple):
    unit: str
    number: int
    fields: Fields


def record_pages(
    records: Iterable[Record], path: Path, named: Sequence[str], tally: Tally, remark: Remark
) -> Iterator[Page]:
    """The text of the `named` fields, or else of the field that holds most of it."""
    records = iter(records)
    sample = list(islice(records, SAMPLE))
    if not sample:
        return
    key = cache(column_key)
    spelling = {key(name): name for record in sample for name in record.fields if name != PROSE}
    chosen = {found for name in named for found in _find(name, spelling, path)} or {_largest(sample, path)}
    file, sizes, others = str(path), Counter[str](), 0
    try:
        for unit, number, fields in chain(sample, records):
            texts = []
            for name, value in fields.items():
                if not value.isascii():
                    sizes[name] += len(value)
                if key(name) in chosen or name == PROSE:
                    texts.append(value)
                else:
                    others += count_characters(value)
            yield _cleaned(Page("\n".join(texts), None, file, unit, number, True), fields, tally)
    finally:  # `max_articles` may stop the reading
        tally.skip("fields other than the text", characters=others)
        if not named:
            _name_rivals(spelling[chosen.pop()], sizes, path, remark)


def _find(name: str, spelling: dict[str, str], path: Path) -> list[str]:
    """A nested field answers to its whole path, and to the end of it."""
    key = column_key(name)
    if key in spelling:
        return [key]
    ends = [known for known in spelling if known.endswith(f".{key}")]
    wrapped = [known for known in spelling if key.endswith(f".{known}")]
    if found := ends or sorted(wrapped, key=len)[-1:]:
        return found
    hint = nearest(name, [*spelling.values()][:30]) if spelling else "its records hold no text"
    raise HanvecError(f"{path} has no text field {name!r}: {hint}")


def _largest(sample: list[Record], path: Path) -> str:
    """The field with most Chinese in it. Other letters, and then a usual name, only decide a tie."""
    sizes: Counter[str] = Counter()
    for name, value in chain.from_iterable(record.fields.items() for record in sample):
        if name != PROSE:
            text = strip_tags(value[:10_000])
            size = 1000 * len(_HAN.findall(text)) + count_characters(text)
            sizes[column_key(name)] += size * max(len(value) // 10_000, 1)
    if not sizes:
        raise HanvecError(f"{path}: its first records hold no text")
    return max(sizes, key=lambda key: (sizes[key], _is_usual(key)))


def _is_usual(name: str) -> bool:
    return column_key(name).rpartition(".")[2] in TEXT


def _name_rivals(taken: str, sizes: Counter[str], path: Path, remark: Remark) -> None:
    others = [name for name, _ in sizes.most_common() if column_key(name) != column_key(taken)]
    if rivals := [n for n in others if n != PROSE and (sizes[n] >= RIVAL * sizes[taken] or _is_usual(n))]:
        listed = ", ".join(repr(name[:40]) for name in rivals[:5])
        remark(
            path,
            f"the text is taken from {taken!r}, and not from {listed}. "
            "The `text_field` setting (--text-field) names one field or several.",
        )


def _cleaned(page: Page, fields: Fields, tally: Tally) -> Page:
    is_extracted = "id" in fields and "curid=" in fields.get("url", "")
    if "title" in fields and (is_extracted or ("-{" in page.text and "}-" in page.text)):
        return wiki_page(page._replace(title=fields["title"]), tally)
    text = strip_tags(page.text)
    if text == page.text:
        return page
    tally.skip("tags and other markup", characters=count_characters(page.text) - count_characters(text))
    return page._replace(text=text)


def wiki_page(page: Page, tally: Tally) -> Page:
    """Make WikiExtractor's text fit for our cleaner, which removes the markup that it leaks."""
    lines = page.text.lstrip().split("\n")
    if lines[0].strip() == page.title:
        tally.skip("titles and headers", characters=count_characters(lines.pop(0)))
    return page._replace(text="\n\n".join(lines))
