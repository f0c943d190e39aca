"""Short formulas as plain text, since a sentence often uses one as a word."""

import re
from html.entities import html5

_LONGEST_SOURCE = 100
_LONGEST_SHOWN = 30
# Commands that only change spacing, size or typeface.
_STYLE = re.compile(
    r"\\(?:[,;:! ]|(?:math[a-z]{2,4}|text[a-z]{0,5}|[ds][a-z]{4,11}style|[mh]box|operatorname|boldsymbol|bold"
    r"|rm|bf|it|ce|left|right|[bB]igg?|q?quad|hat|vec|bar|tilde|dot|overline)(?![a-zA-Z]))"
)
_FRACTION = re.compile(r"\\[dt]?frac\s*\{([^{}+-]+)\}\s*\{([^{}+-]+)\}")
_COMMAND = re.compile(r"\\([a-zA-Z]+|%)")
# HTML's entities have the rest of the symbols, and the Greek letters, under TeX's names.
_SYMBOLS = {
    **{name: name for name in ("sin", "cos", "tan", "log", "ln", "exp", "lim", "max", "min", "det", "%")},
    **dict.fromkeys(["dots", "ldots", "cdots"], "…"),
    **{"cdot": "·", "circ": "°", "infty": "∞", "to": "→", "partial": "∂", "neq": "≠", "sqrt": "√"},
    **dict(zip("NZQRC", "ℕℤℚℝℂ", strict=True)),
}
_POWER = re.compile(r"\^(?:(\d|°)|\{([\d+°-]+)\})")
_RAISED = str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻")
_SILENT = str.maketrans("", "", "{}_~ \t\n")


def plain_formula(tex: str) -> str:
    """Return a formula in TeX as one short line, such as `v`, `E=hν` or `H2O`; or "" if it has none."""
    if len(tex) > _LONGEST_SOURCE:
        return ""
    text = _FRACTION.sub(r"\1/\2", _STYLE.sub(" ", tex))
    text = _COMMAND.sub(_symbol, text)
    text = _POWER.sub(lambda power: (power[1] or power[2]).translate(_RAISED), text).translate(_SILENT)
    if "\\" in text or len(text) > _LONGEST_SHOWN:
        return ""
    return text


def _symbol(command: re.Match[str]) -> str:
    return _SYMBOLS.get(command[1]) or html5.get(command[1] + ";", command[0])
