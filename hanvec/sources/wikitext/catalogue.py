"""What is known of a template, by its name."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from hanvec.sources.wikitext.arguments import Show, compile_pattern
from hanvec.sources.wikitext.countries import country_template
from hanvec.sources.wikitext.inline import CAPITALS, FAMILIES, NOTES, SIGNS, TEMPLATES
from hanvec.sources.wikitext.links import LANGUAGES
from hanvec.sources.wikitext.names import name_key, tidy_name
from hanvec.sources.wikitext.silent import is_silent

_PREFIX = re.compile(r"\A(?:(?:safe)?subst:|msg:|template:|t:|模板:|[樣样]板:| )+", re.IGNORECASE)
_TITLE = re.compile(r"(?:full|base|sub|root)?pagename(?:base)?|页面?名称?")
# Thousands of pages such as "PRC admin/data/11/01" count as one template, and so do a function's calls.
_DETAIL = re.compile(r"/\d.*|(?<!#invoke):.*", re.IGNORECASE)


class Template(NamedTuple):
    name: str  # as the funnel gives it
    # It shows text in its place, or at the end of the page, or the page's title; or is left out on purpose.
    role: Literal["inline", "note", "title", "silent", "unknown"]
    show: Show = compile_pattern("")


@lru_cache(maxsize=1 << 14)
def look_up(written: str) -> Template:
    """Return the template that a page calls by this name."""
    name = _PREFIX.sub("", tidy_name(written))
    key = name_key(name)
    if fixed := country_template(name) or SIGNS.get(key):
        return Template(name, "inline", lambda arguments: fixed)
    if show := CAPITALS.get(name) or TEMPLATES.get(key) or _of_family(key):
        return Template(name, "inline", compile_pattern(show) if isinstance(show, str) else show)
    if key in NOTES:
        return Template(name, "note", compile_pattern(NOTES[key]))
    if _TITLE.fullmatch(key):
        return Template(name, "title")
    if is_silent(key):
        return Template(name, "silent")
    return Template(_DETAIL.sub("", name) or name, "unknown")


def _of_family(key: str) -> str | Show | None:
    # A language's code marks the language of a source, or wraps words in that language.
    if len(key) == 2 and key in LANGUAGES:
        return "{1}"
    return next((show for names, show in FAMILIES if re.fullmatch(names, key)), None)
