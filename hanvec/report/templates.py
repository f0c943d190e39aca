"""Fill in the templates of this folder."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from hanvec.io.funnel import public_key
from hanvec.io.markdown import plain
from hanvec.privacy.describe import describe_guards
from hanvec.scoring.results.compare import against_counting
from hanvec.scoring.results.scores import estimate
from hanvec.scoring.results.summary import percent, show

_FILTERS = against_counting, describe_guards, estimate, percent, plain, public_key, show
_ENVIRONMENT = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=select_autoescape(),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_ENVIRONMENT.filters |= {function.__name__: function for function in _FILTERS} | {"count": "{:,}".format}
_ENVIRONMENT.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}


def render(template: str, **values: Any) -> str:
    """Return a template's text. HTML escapes every value; Markdown needs the filter `plain`."""
    return _ENVIRONMENT.get_template(template).render(values)
