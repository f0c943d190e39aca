"""Parser functions, `{{name:a|b}}`, that need nothing but their arguments."""

from collections.abc import Callable

from hanvec.sources.wikitext.arithmetic import evaluate
from hanvec.sources.wikitext.formulas import plain_formula
from hanvec.sources.wikitext.names import by_name
from hanvec.sources.wikitext.sentinels import GAP, HOLES, literal


def _part(parts: list[str], place: int) -> str:
    return parts[place] if place < len(parts) else ""


def _if(parts: list[str]) -> str:
    return _part(parts, 1 if parts[0] else 2)


def _if_equal(parts: list[str]) -> str:
    return _part(parts, 2 if parts[0] == _part(parts, 1) else 3)


def _expression(parts: list[str]) -> str | None:
    # An operand that is missing is its own template's fault.
    if hole := HOLES.search(parts[0]):
        return hole[0]
    return evaluate(parts[0])


def _if_expression(parts: list[str]) -> str | None:
    value = evaluate(parts[0])
    if value is None:
        return None
    return _part(parts, 2 if value == "0" else 1)


def _switch(parts: list[str]) -> str:
    matched, default = False, ""
    if len(parts) > 1 and "=" not in parts[-1]:
        default = parts[-1]
    for part in parts[1:]:
        case, equals, value = part.partition("=")
        matched = matched or case.strip() == parts[0]
        if equals and matched:
            return value.strip()
        if case.strip() == "#default":
            default = value.strip()
    return default


def _tag(parts: list[str]) -> str:
    name, content = parts[0].lower(), _part(parts, 1)
    if name in ("math", "chem", "ce"):
        return literal(plain_formula(HOLES.sub(r"\\", content))) or GAP + " "
    if name in ("poem", "span", "nowiki"):
        return content
    return GAP


# Each takes the parts between the pipes, and gives None where it cannot tell the text.
FUNCTIONS: dict[str, Callable[[list[str]], str | None]] = by_name(
    {
        "#if": _if,
        "#ifeq": _if_equal,
        "#ifexpr": _if_expression,
        "#switch": _switch,
        "#expr, #计算式": _expression,
        "#tag": _tag,
        "formatnum, 格式化数字, lcfirst, ucfirst, padleft, padright": lambda parts: parts[0],
        "lc": lambda parts: parts[0].lower(),
        "uc": lambda parts: parts[0].upper(),
        "defaultsort, defaultsortkey, 默认排序, displaytitle, 显示标题, #coordinates": lambda parts: GAP,
    }
)
