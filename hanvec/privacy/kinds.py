"""What the `redact` key may hold: `true`, or a list of kinds and of the user's own patterns."""

import re
from typing import Annotated

from pydantic import BeforeValidator

from hanvec.settings import nearest

# Each kind, and what reports call it. Where two overlap, the earlier one is counted.
KINDS = {
    "email": "e-mail addresses",
    "url": "URLs",
    "id": "ID numbers",
    "card": "bank cards",
    "phone": "phone numbers",
    "plate": "plates",
    "account": "account names",
}
# Reports count all of the user's patterns as this kind, since a pattern may itself be private.
PATTERN = "pattern"
ALL = "all"

_SYNONYMS = {
    "email": "e-?mail(?:address(?:es)?)?|mail|邮箱|邮件",
    "url": "url|link|网址|链接",
    "id": "(?:national)?id(?:card|number)?|身份证号?",
    "card": "(?:bank)?card(?:number)?|bank|银行卡号?",
    "phone": "(?:phone|mobile|telephone|tel)(?:number)?|电话|手机号?",
    "plate": "(?:licen[cs]e|number)?plate|车牌号?",
    "account": "(?:account|user)(?:name)?|[账帐]号",
    ALL: "all|true",
}


def _checked(value: object) -> object:
    """Validate the key. A list comes back with each kind's own name, and `{pattern: ...}` for a pattern."""
    if value is None or isinstance(value, bool):
        return bool(value)
    entries = value if isinstance(value, list | tuple) else [value]
    return [checked for entry in entries for checked in _entry(entry)]


def _entry(entry: object) -> list[str | dict[str, str]]:
    match entry:
        case True:
            return [ALL]
        case dict() if entry:
            return [_pattern(pattern) for pattern in entry.values()]
        # Mere words are a kind, rightly or wrongly spelt: as a pattern, a typing error would redact nothing.
        case str() if re.fullmatch(r"(?:[^\W\d]|[ ,，、-])+", entry):
            return [_kind(word) for word in re.split("[,，、]", entry) if word.strip()]
        case str():
            return [_pattern(entry)]
    raise ValueError(f"expected true, or a list of kinds and patterns, not {entry!r}")


def _kind(word: str) -> str:
    for kind, names in _SYNONYMS.items():
        if re.fullmatch(f"(?:{names})s?", re.sub("[ _-]", "", word.lower())):
            return kind
    raise ValueError(
        f"{word.strip()!r} is no kind: {nearest(word, [*KINDS, ALL])} "
        "(a pattern of letters alone is written as {pattern: ...})"
    )


def _pattern(pattern: object) -> dict[str, str]:
    if not isinstance(pattern, str) or not pattern:
        raise ValueError(f"a pattern must be a regular expression in quotes, not {pattern!r}")
    try:
        return {PATTERN: re.compile(pattern).pattern}
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"{pattern!r} is not a regular expression ({error})") from None


Redaction = Annotated[bool | list[str | dict[str, str]], BeforeValidator(_checked)]


def kinds_and_patterns(redact: Redaction) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the kinds that a checked key names, in their own order, and its patterns."""
    entries = [ALL] if redact is True else redact or []
    kinds = tuple(kind for kind in KINDS if kind in entries or ALL in entries)
    return kinds, tuple(entry[PATTERN] for entry in entries if isinstance(entry, dict))
