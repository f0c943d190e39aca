"""The drift between two models as one page, which needs no script and no other file."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined


def drift_page(found: dict[str, Any], new: str, old: str) -> str:
    """`found` is what `drift` gave, and `new` and `old` are what the page calls the two models."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["count"] = "{:,}".format
    return environment.get_template("page.html").render(found, new=new, old=old)
