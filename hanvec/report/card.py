"""A model's card: what it is, what it learnt from, how it scored, and what it cannot do."""

import re

from markdown_it import MarkdownIt

from hanvec.report.templates import render


def addressed(text: str, address: str) -> str:
    """Return a card whose example loads the registered version at `address`."""
    usage = render("usage.md", address=address)
    return re.sub(r"(?ms)^## Use\n.*?(?=^## )", lambda _: usage + "\n", text, count=1)


def as_html(text: str) -> str:
    """Return a card for a page: without its title, and with its headings below the page's."""
    body = text.partition("\n")[2].replace("\n## ", "\n#### ")
    return str(MarkdownIt("js-default").render(body))
